// Package metadata reads and edits table metadata JSON.
package metadata

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/fault"
	"github.com/iceplan/iceplan/planner/internal/jsontext"
	"github.com/iceplan/iceplan/planner/internal/partition"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// Table is one metadata file. Snapshots, schemas and logs can run to many
// megabytes, so they are indexed at first, and parsed when asked for.
type Table struct {
	FormatVersion      int
	UUID, Location     string
	LastSequenceNumber int64
	LastUpdatedMs      int64
	NextRowID          int64
	Properties         map[string]string
	CurrentSchema      *types.Schema
	DefaultSpecID      int
	// CurrentSnapshotID is nil for an empty table.
	CurrentSnapshotID *int64
	// Refs are sorted by name.
	Refs []abi.Ref
	// OversizedIDs is set when some snapshot id is beyond a signed 64-bit integer.
	OversizedIDs bool

	doc       *jsontext.Object
	specs     []partition.Spec // Their fields have no types yet.
	snapshots []indexedSnapshot
	byID      map[int64]int
	schemas   []indexedSchema // Sorted by id.
	// anyColumn holds the columns of the newest schemas, as many as were searched.
	anyColumn map[int]*types.Column
	searched  int
	work      func(bytes int)
}

// Parse reads table metadata. work is told how many bytes were passed, then and later.
func Parse(text string, maxDepth int, work func(bytes int)) (*Table, error) {
	t := &Table{doc: &jsontext.Object{}, anyColumn: map[int]*types.Column{}, work: work}
	s := jsontext.NewScanner(text, maxDepth)
	s.Work = work
	s.Open('{')
	for key, ok := s.NextKey(); ok; key, ok = s.NextKey() {
		start := s.Mark()
		switch isArray := s.Peek() == '['; {
		case key == "snapshots" && isArray:
			t.snapshots = indexSnapshots(s)
		case key == "schemas" && isArray:
			t.schemas = indexSchemas(s)
		default:
			s.Value()
		}
		t.doc.Members = append(t.doc.Members, jsontext.Member{Key: key, Value: s.Since(start)})
	}
	if err := s.End(); err != nil {
		return nil, err
	}
	if err := t.readVersion(); err != nil {
		return nil, err
	}
	t.readScalars()
	for _, read := range []func() error{t.readSchemas, t.readSpecs, t.checkSnapshots, t.readRefs} {
		if t.doc.Err() == nil {
			t.doc.Fail(read())
		}
	}
	return t, t.doc.Err()
}

func (t *Table) readVersion() error {
	if !t.doc.Has("format-version") {
		return fault.Corrupt(`this is not Iceberg table metadata: "format-version" is missing`)
	}
	t.FormatVersion = t.doc.Int("format-version")
	if t.doc.Err() == nil && (t.FormatVersion < 1 || t.FormatVersion > 3) {
		return fault.Unsupported("format version %d is not supported; iceplan reads versions 1 to 3", t.FormatVersion)
	}
	return t.doc.Err()
}

func (t *Table) readScalars() {
	o := t.doc
	t.UUID = jsontext.Or(o, "table-uuid", (*jsontext.Object).Str, "")
	t.Location = strings.TrimRight(o.Str("location"), "/")
	t.LastUpdatedMs = o.Long("last-updated-ms")
	t.Properties = o.Strings("properties")
	if t.FormatVersion > 1 {
		t.LastSequenceNumber = o.Long("last-sequence-number")
	}
	t.NextRowID = jsontext.Or(o, "next-row-id", (*jsontext.Object).Long, 0)
	if id := jsontext.Or(o, "current-snapshot-id", getID, -1); id != -1 {
		t.CurrentSnapshotID = &id
	}
}

// LongProperty returns a property that is a number of at least 0, or else fallback.
func (t *Table) LongProperty(key string, fallback int64) int64 {
	if n, err := strconv.ParseInt(strings.TrimSpace(t.Properties[key]), 10, 64); err == nil && n >= 0 {
		return n
	}
	return fallback
}

// FileTargetSize returns the size that writers aim at for a data file.
func (t *Table) FileTargetSize() int64 {
	return cmp.Or(t.LongProperty("write.target-file-size-bytes", 0), 512<<20)
}

// ManifestTargetSize returns the size that writers aim at for a manifest.
func (t *Table) ManifestTargetSize() int64 {
	return cmp.Or(t.LongProperty("commit.manifest.target-size-bytes", 0), 8<<20)
}

// HasNextRowID reports whether the table says where new row ids start.
func (t *Table) HasNextRowID() bool { return t.doc.Has("next-row-id") }
