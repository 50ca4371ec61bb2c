package metadata

import (
	"iter"
	"strconv"
	"strings"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/fault"
	"github.com/iceplan/iceplan/planner/internal/jsontext"
)

// The operations of a snapshot.
const (
	Append    = "append"
	Replace   = "replace"
	Overwrite = "overwrite"
	Delete    = "delete"
)

// SnapshotCost is the work of parsing one snapshot.
const SnapshotCost = 10_000

// Snapshot is the state of a table after one commit.
type Snapshot struct {
	abi.Snapshot
	// InlineManifests stand in for the manifest list in early version 1 tables.
	InlineManifests []string
	Encrypted       bool
}

type indexedSnapshot struct {
	id, parentID, sequenceNumber, text jsontext.Value
}

// parseID reads a snapshot id. Some scripts write unsigned ones, which are
// taken as the signed number with the same 64 bits.
func parseID(v jsontext.Value) (int64, bool) {
	if id, ok := v.Long(); ok {
		return id, true
	}
	id, err := strconv.ParseUint(string(v), 10, 64)
	return int64(id), err == nil
}

func getID(o *jsontext.Object, key string) int64 {
	if id, ok := parseID(o.Get(key)); ok {
		return id
	}
	return o.Long(key) // It fails, and says why.
}

func indexSnapshots(s *jsontext.Scanner) (index []indexedSnapshot) {
	for s.Open('['); s.NextElement(); {
		var entry indexedSnapshot
		start := s.Mark()
		s.Open('{')
		for key, ok := s.NextKey(); ok; key, ok = s.NextKey() {
			switch v := s.Value(); key {
			case "snapshot-id":
				entry.id = v
			case "parent-snapshot-id":
				entry.parentID = v
			case "sequence-number":
				entry.sequenceNumber = v
			}
		}
		entry.text = s.Since(start)
		index = append(index, entry)
	}
	return index
}

func (t *Table) checkSnapshots() error {
	if t.doc.Has("snapshots") && !t.doc.Get("snapshots").IsArray() {
		return fault.Corrupt(`"snapshots" must be an array`)
	}
	t.byID = make(map[int64]int, len(t.snapshots))
	for i, entry := range t.snapshots {
		t.work(50)
		id, ok := parseID(entry.id)
		t.OversizedIDs = t.OversizedIDs || id < 0 && entry.id[0] != '-'
		if !ok {
			return fault.Corrupt(`a "snapshot-id" must be a 64-bit integer, but is %s`, fault.Quote(string(entry.id)))
		}
		t.byID[id] = i
		if len(t.byID) <= i {
			return fault.Corrupt("snapshot id %d is used twice", id)
		}
		if t.FormatVersion == 1 || entry.sequenceNumber == "" {
			continue
		}
		if n, _ := entry.sequenceNumber.Long(); n > t.LastSequenceNumber {
			return fault.Corrupt(`snapshot %d has sequence number %d, above the "last-sequence-number" of %d`, id, n, t.LastSequenceNumber)
		}
	}
	if id := t.CurrentSnapshotID; id != nil && !t.HasSnapshot(*id) {
		return fault.Corrupt("the current snapshot, %d, is not among the snapshots", *id)
	}
	return nil
}

// SnapshotIDs returns those of the retained snapshots, in the file's order.
func (t *Table) SnapshotIDs() []int64 {
	ids := make([]int64, len(t.snapshots))
	for id, i := range t.byID {
		t.work(10)
		ids[i] = id
	}
	return ids
}

// HasSnapshot reports whether a snapshot is retained.
func (t *Table) HasSnapshot(id int64) bool {
	_, ok := t.byID[id]
	return ok
}

// Snapshot returns a retained snapshot.
func (t *Table) Snapshot(id int64) (*Snapshot, error) {
	if i, ok := t.byID[id]; ok {
		return parseSnapshot(t.snapshots[i])
	}
	const shown = 5
	var newest []string
	for i := len(t.snapshots) - 1; i >= max(len(t.snapshots)-shown, 0); i-- {
		newest = append(newest, string(t.snapshots[i].id))
	}
	return nil, fault.Argument("unknown snapshot %d; the newest snapshots are: %s; the refs are: %s", id, fault.List(newest), fault.List(t.refNames()))
}

// CurrentSnapshot returns nil for an empty table.
func (t *Table) CurrentSnapshot() (*Snapshot, error) {
	if t.CurrentSnapshotID == nil {
		return nil, nil
	}
	return t.Snapshot(*t.CurrentSnapshotID)
}

// Snapshots yields every retained snapshot, in the file's order.
func (t *Table) Snapshots() iter.Seq2[*Snapshot, error] {
	return func(yield func(*Snapshot, error) bool) {
		for _, entry := range t.snapshots {
			if !yield(parseSnapshot(entry)) {
				return
			}
		}
	}
}

// Replacements returns the snapshots whose operation is [Replace], and parses few others.
func (t *Table) Replacements() (found []*Snapshot) {
	for _, entry := range t.snapshots {
		t.work(len(entry.text) / 4)
		if !strings.Contains(string(entry.text), `"`+Replace+`"`) {
			continue
		}
		t.work(4 * len(entry.text))
		if s, err := parseSnapshot(entry); err == nil && s.Operation == Replace {
			found = append(found, s)
		}
	}
	return found
}

// ParentID returns the parent of a retained snapshot, without parsing the rest of it.
func (t *Table) ParentID(id int64) (parent *int64, err error) {
	i, retained := t.byID[id]
	if !retained || t.snapshots[i].parentID.Absent() {
		return nil, nil
	}
	if parent, ok := parseID(t.snapshots[i].parentID); ok {
		return &parent, nil
	}
	_, err = parseSnapshot(t.snapshots[i]) // It fails, and says why.
	return nil, err
}

// Ancestors returns the ids of a snapshot and its parents, up to the first that has expired.
func (t *Table) Ancestors(id int64) (line []int64, err error) {
	for next := &id; next != nil && t.HasSnapshot(*next); {
		if len(line) == len(t.snapshots) {
			return nil, fault.Corrupt("the parents of snapshot %d form a cycle", id)
		}
		t.work(50)
		line = append(line, *next)
		if next, err = t.ParentID(*next); err != nil {
			return nil, err
		}
	}
	return line, nil
}

func parseSnapshot(entry indexedSnapshot) (*Snapshot, error) {
	o := entry.text.Object()
	long := (*jsontext.Object).Long
	s := &Snapshot{Encrypted: o.Has("key-id"), Snapshot: abi.Snapshot{
		ID:             getID(o, "snapshot-id"),
		ParentID:       jsontext.Optional(o, "parent-snapshot-id", getID),
		SequenceNumber: jsontext.Or(o, "sequence-number", long, 0),
		TimestampMs:    o.Long("timestamp-ms"),
		Summary:        o.Strings("summary"),
		SchemaID:       jsontext.Optional(o, "schema-id", (*jsontext.Object).Int),
		FirstRowID:     jsontext.Optional(o, "first-row-id", long),
		AddedRows:      jsontext.Optional(o, "added-rows", long),
	}}
	// An unnamed operation must never pass for an append.
	s.Operation = s.Summary["operation"]
	if s.Operation == "" && len(s.Summary) > 0 {
		s.Operation = Overwrite
	}
	delete(s.Summary, "operation")
	if o.Has("manifest-list") || !o.Has("manifests") {
		s.ManifestList = o.Str("manifest-list")
		if s.ManifestList == "" {
			o.Fail(fault.Corrupt(`"manifest-list" is empty`))
		}
	} else {
		for _, path := range o.Array("manifests") {
			s.InlineManifests = append(s.InlineManifests, path.Text())
		}
	}
	if err := o.Err(); err != nil {
		return nil, fault.Prefix(err, "snapshot %s", entry.id)
	}
	return s, nil
}
