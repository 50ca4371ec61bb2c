// Package plannertest builds tables in memory and runs the planner on them
// natively. Its writer is hamba/avro, which shares no code with the reader.
package plannertest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Where a table's files are, unless it has a Location of its own.
const (
	Location     = "mem://warehouse/t"
	Folder       = Location + "/metadata"
	MetadataPath = Folder + "/v1.metadata.json"
)

// ListPath returns the manifest list of a table's nth snapshot, from 1.
func ListPath(n int) string { return fmt.Sprintf("%s/snap-%d.avro", Folder, n) }

// ManifestPath returns a table's nth manifest, from 1, over all its snapshots.
func ManifestPath(n int) string { return fmt.Sprintf("%s/m-%d.avro", Folder, n) }

// Object is a JSON object or an Avro record.
type Object = map[string]any

// Table describes a table. The last schema, spec and snapshot are current, and
// the ids of schemas and specs are their positions.
type Table struct {
	// Version defaults to 2.
	Version  int
	Location string
	Schemas  []Schema
	// Specs default to one without fields.
	Specs      []Spec
	Snapshots  []Snapshot
	Properties map[string]string
	// Edit changes the metadata before it is written.
	Edit func(metadata Object)
}

// Schema is the columns of a table.
type Schema []Column

// Column is a field of a schema. Its Type is a name, or a nested type's Object.
type Column struct {
	ID       int    `json:"id"`
	Name     string `json:"name"`
	Type     any    `json:"type"`
	Required bool   `json:"required"`
}

// Columns returns optional columns with ids from 1, given as "name type".
func Columns(columns ...string) Schema {
	schema := make(Schema, len(columns))
	for i, column := range columns {
		name, kind, _ := strings.Cut(column, " ")
		schema[i] = Column{ID: i + 1, Name: name, Type: kind}
	}
	return schema
}

// Spec is the fields of a partition spec.
type Spec []Field

// Field is a partition field. Its ID defaults to 1000 plus its position.
type Field struct {
	ID        int    `json:"field-id"`
	Source    int    `json:"source-id"`
	Name      string `json:"name"`
	Transform string `json:"transform"`
}

// Snapshot is a commit on top of the one before it. The nth has sequence
// number n, and by default the id n and the time 1000n.
type Snapshot struct {
	ID int64
	// Operation defaults to append.
	Operation string
	Schema    int
	// Manifests are those that it adds. It keeps its parent's, unless Fresh is set.
	Manifests []Manifest
	Fresh     bool
	// Drops are paths of its parent's manifests that it does not keep.
	Drops []string
	// Format is that of the manifest list.
	Format Format
	// Edit changes the snapshot's JSON before it is written.
	Edit func(snapshot Object)
}

// Append returns the snapshots of a table whose one commit added manifests.
func Append(manifests ...Manifest) []Snapshot { return []Snapshot{{Manifests: manifests}} }

// Build returns the table's files. It panics on a table that cannot be written.
func (t Table) Build() Files {
	b := &builder{Table: t, files: Files{}}
	b.Version, b.Location = cmp.Or(t.Version, 2), cmp.Or(t.Location, Location)
	b.files[b.path(Folder+"/version-hint.text")] = []byte("1")
	metadata := Object{
		"format-version": b.Version, "table-uuid": "5c5f3a43-1f0c-4d55-9d0e-6f1f0a6b7c8d", "location": b.Location,
		"last-updated-ms": 1000 * len(t.Snapshots), "last-sequence-number": len(t.Snapshots), "last-column-id": 999,
		"properties": t.Properties, "default-sort-order-id": 0, "sort-orders": []Object{{"order-id": 0, "fields": []any{}}},
	}
	b.addSchemas(metadata)
	b.addSpecs(metadata)
	b.addSnapshots(metadata)
	if t.Edit != nil {
		t.Edit(metadata)
	}
	b.files[b.path(MetadataPath)] = must(json.Marshal(metadata))
	return b.files
}

type builder struct {
	Table
	files     Files
	manifests int
	// listed are the records of the latest manifest list.
	listed    []Object
	nextRowID int64
}

func (b *builder) path(usual string) string { return b.Location + strings.TrimPrefix(usual, Location) }

func (b *builder) addSchemas(metadata Object) {
	var schemas []Object
	for id, schema := range b.Schemas {
		schemas = append(schemas, Object{"type": "struct", "schema-id": id, "fields": schema})
	}
	metadata["schemas"], metadata["current-schema-id"] = schemas, len(schemas)-1
}

func (b *builder) addSpecs(metadata Object) {
	b.Specs = slices.Clone(b.Specs)
	if b.Specs == nil {
		b.Specs = []Spec{{}}
	}
	var specs []Object
	for id, spec := range b.Specs {
		b.Specs[id] = append(Spec{}, spec...)
		for i, f := range spec {
			b.Specs[id][i].ID = cmp.Or(f.ID, 1000+i)
		}
		specs = append(specs, Object{"spec-id": id, "fields": b.Specs[id]})
	}
	metadata["partition-specs"], metadata["default-spec-id"], metadata["last-partition-id"] = specs, len(specs)-1, 1999
}

func (b *builder) addSnapshots(metadata Object) {
	var snapshots, log []Object
	refs := Object{}
	for i, s := range b.Snapshots {
		n := i + 1
		s.ID = cmp.Or(s.ID, int64(n))
		b.addList(s, n)
		snapshot := Object{
			"snapshot-id": s.ID, "parent-snapshot-id": metadata["current-snapshot-id"], "timestamp-ms": 1000 * n,
			"schema-id": s.Schema, "manifest-list": b.path(ListPath(n)), "summary": b.summary(s),
		}
		if b.Version > 1 {
			snapshot["sequence-number"] = n
		}
		if s.Edit != nil {
			s.Edit(snapshot)
		}
		snapshots, log = append(snapshots, snapshot), append(log, Object{"snapshot-id": s.ID, "timestamp-ms": 1000 * n})
		metadata["current-snapshot-id"], refs["main"] = s.ID, Object{"type": "branch", "snapshot-id": s.ID}
	}
	metadata["snapshots"], metadata["snapshot-log"], metadata["refs"] = snapshots, log, refs
	if b.Version > 2 {
		metadata["next-row-id"] = b.nextRowID
	}
}

func (b *builder) summary(s Snapshot) Object {
	var totals [2]int64
	for _, m := range b.listed {
		totals[m["content"].(int)] += m[liveFiles].(int64)
	}
	return Object{
		"operation":        cmp.Or(s.Operation, "append"),
		"total-data-files": strconv.FormatInt(totals[0], 10), "total-delete-files": strconv.FormatInt(totals[1], 10),
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
