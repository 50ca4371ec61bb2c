package plannertest

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strconv"
)

// Manifest describes a manifest. It holds deletes if its first entry does.
type Manifest struct {
	Spec      int
	Entries   []Entry
	Summaries []Summary
	Format    Format
	// Edit changes the manifest's record in the list before it is written.
	Edit func(listed Object)
}

// Of returns a manifest of the first spec, without summaries.
func Of(entries ...Entry) Manifest { return Manifest{Entries: entries} }

// Summary is the range of a partition field. NaN is a bool or nil.
type Summary struct {
	Null         bool
	NaN          any
	Lower, Upper []byte
}

// Status is that of an entry, numbered so that the zero value is the usual one.
type Status int

// The statuses.
const (
	Added Status = iota
	Existing
	Deleted
)

// The contents of a delete file.
const (
	PositionDeletes = 1
	EqualityDeletes = 2
)

// Entry describes a file. By default it is Parquet, of 10 rows and 1000 bytes.
type Entry struct {
	Path      string
	Status    Status
	Content   int
	Partition []any
	Stats     []Stat
	// With sets any other field of the entry or its file, by its name in the spec.
	With Object
}

// Stat is the statistics of one column. What is nil is left out.
type Stat struct {
	ID                  int
	Values, Nulls, NaNs any
	Lower, Upper        []byte
}

// Int returns the bound of an int or a date.
func Int(n int32) []byte { return binary.LittleEndian.AppendUint32(nil, uint32(n)) }

// Long returns the bound of a long, a time or a timestamp.
func Long(n int64) []byte { return binary.LittleEndian.AppendUint64(nil, uint64(n)) }

// Float returns the bound of a float.
func Float(f float32) []byte { return Int(int32(math.Float32bits(f))) }

// Double returns the bound of a double.
func Double(f float64) []byte { return Long(int64(math.Float64bits(f))) }

// liveFiles is a key of a list's record that is never written, so Edit cannot
// make the snapshot's summary lie.
const liveFiles = "live files"

func (b *builder) addList(s Snapshot, n int) {
	if s.Fresh {
		b.listed = nil
	}
	b.listed = slices.DeleteFunc(b.listed, func(m Object) bool { return slices.Contains(s.Drops, m["manifest_path"].(string)) })
	for _, m := range s.Manifests {
		listed := b.addManifest(m)
		listed["added_snapshot_id"], listed["sequence_number"], listed["min_sequence_number"] = s.ID, n, n
		if m.Edit != nil {
			m.Edit(listed)
		}
		b.listed = append(b.listed, listed)
	}
	b.files[b.path(ListPath(n))] = s.Format.write(b.listSchema(s.Format), b.listed)
}

func (b *builder) addManifest(m Manifest) (listed Object) {
	var records []Object
	var files, rows [3]int64
	for _, e := range m.Entries {
		record := e.record()
		records = append(records, record)
		files[e.Status]++
		rows[e.Status] += integer(record["record_count"])
	}
	b.manifests++
	path := b.path(ManifestPath(b.manifests))
	b.files[path] = m.Format.write(b.entrySchema(m.Format, b.Specs[m.Spec]), records)

	listed = Object{
		"manifest_path": path, "manifest_length": len(b.files[path]), "partition_spec_id": m.Spec, "content": 0,
		"added_files_count": files[Added], "existing_files_count": files[Existing], "deleted_files_count": files[Deleted],
		"added_rows_count": rows[Added], "existing_rows_count": rows[Existing], "deleted_rows_count": rows[Deleted],
		liveFiles: files[Added] + files[Existing],
	}
	if len(m.Entries) > 0 && m.Entries[0].Content != 0 {
		listed["content"] = 1
	} else {
		listed["first_row_id"] = b.nextRowID
		b.nextRowID += rows[Added] + rows[Existing]
	}
	for _, s := range m.Summaries {
		push(listed, "partitions", Object{"contains_null": s.Null, "contains_nan": s.NaN, "lower_bound": s.Lower, "upper_bound": s.Upper})
	}
	return listed
}

// record returns one object that serves as both the entry and its data_file.
func (e Entry) record() Object {
	tuple := Object{}
	for i, v := range e.Partition {
		tuple["p"+strconv.Itoa(i)] = v
	}
	record := Object{
		"status": [...]int{Existing: 0, Added: 1, Deleted: 2}[e.Status], "content": e.Content, "partition": tuple,
		"file_path": cmp.Or(e.Path, "file"), "file_format": "PARQUET",
		"record_count": 10, "file_size_in_bytes": 1000, "block_size_in_bytes": 64 << 20,
	}
	for _, s := range e.Stats {
		for name, v := range (Object{
			"value_counts": s.Values, "null_value_counts": s.Nulls, "nan_value_counts": s.NaNs, "lower_bounds": s.Lower, "upper_bounds": s.Upper,
		}) {
			if !isNull(v) {
				push(record, name, Object{"key": s.ID, "value": v})
			}
		}
	}
	for name, v := range e.With {
		record[name] = v
	}
	record["data_file"] = record
	return record
}

func push(record Object, key string, item Object) {
	items, _ := record[key].([]Object)
	record[key] = append(items, item)
}
