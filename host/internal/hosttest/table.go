package hosttest

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/host/internal/jsonout"
)

// Table describes a v2 table with one snapshot, whose plans are easy to reason
// about. Its columns are id (long), part (int, the partition) and name (string).
// File number n holds the 100 ids from 100n, in partition n mod [Partitions].
type Table struct {
	Location string
	// Manifests each hold Files files.
	Manifests, Files int
	Properties       map[string]string
	// Branch, if set, names a second branch at the same snapshot as main.
	Branch string
}

// What every [Table] has.
const (
	Partitions = 4
	SnapshotID = 7_000_000_000_000_000_001
	FileSize   = 1000
	// BlockEntries is the number of entries in a full block of a manifest.
	BlockEntries = 500
)

const (
	schemaJSON = `{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"id","required":true,"type":"long"},
{"id":2,"name":"part","required":true,"type":"int"},{"id":3,"name":"name","required":false,"type":"string"}]}`
	specJSON = `[{"name":"part","transform":"identity","source-id":2,"field-id":1000}]`

	entrySchema = `{"type":"record","name":"manifest_entry","fields":[{"name":"status","type":"int","field-id":0},
{"name":"snapshot_id","type":["null","long"],"field-id":1},{"name":"sequence_number","type":["null","long"],"field-id":3},
{"name":"file_sequence_number","type":["null","long"],"field-id":4},
{"name":"data_file","field-id":2,"type":{"type":"record","name":"r2","fields":[{"name":"content","type":"int","field-id":134},
{"name":"file_path","type":"string","field-id":100},{"name":"file_format","type":"string","field-id":101},
{"name":"partition","field-id":102,"type":{"type":"record","name":"r102","fields":[{"name":"part","type":["null","int"],"field-id":1000}]}},
{"name":"record_count","type":"long","field-id":103},{"name":"file_size_in_bytes","type":"long","field-id":104},
{"name":"lower_bounds","field-id":125,"type":["null",{"type":"array","logicalType":"map","items":{"type":"record","name":"k126_v127",
"fields":[{"name":"key","type":"int","field-id":126},{"name":"value","type":"bytes","field-id":127}]}}]},
{"name":"upper_bounds","field-id":128,"type":["null",{"type":"array","logicalType":"map","items":{"type":"record","name":"k129_v130",
"fields":[{"name":"key","type":"int","field-id":129},{"name":"value","type":"bytes","field-id":130}]}}]}]}}]}`

	listSchema = `{"type":"record","name":"manifest_file","fields":[{"name":"manifest_path","type":"string","field-id":500},
{"name":"manifest_length","type":"long","field-id":501},{"name":"partition_spec_id","type":"int","field-id":502},
{"name":"content","type":"int","field-id":517},{"name":"sequence_number","type":"long","field-id":515},
{"name":"min_sequence_number","type":"long","field-id":516},{"name":"added_snapshot_id","type":"long","field-id":503},
{"name":"added_files_count","type":"int","field-id":504},{"name":"existing_files_count","type":"int","field-id":505},
{"name":"deleted_files_count","type":"int","field-id":506},{"name":"added_rows_count","type":"long","field-id":512},
{"name":"existing_rows_count","type":"long","field-id":513},{"name":"deleted_rows_count","type":"long","field-id":514}]}`

	metadataJSON = `{"format-version":2,"table-uuid":"5c5f3a43-1f0c-4d55-9d0e-6f1f0a6b7c8d","location":%s,
"last-sequence-number":1,"last-updated-ms":1700000000000,"last-column-id":3,"current-schema-id":0,"schemas":[%s],
"default-spec-id":0,"partition-specs":[{"spec-id":0,"fields":%s}],"last-partition-id":1000,
"default-sort-order-id":0,"sort-orders":[{"order-id":0,"fields":[]}],"properties":%s,
"current-snapshot-id":%[5]d,"refs":{"main":{"snapshot-id":%[5]d,"type":"branch"}},
"snapshots":[{"snapshot-id":%[5]d,"sequence-number":1,"timestamp-ms":1700000000000,"schema-id":0,
"summary":{"operation":"append"},"manifest-list":%[6]s}],
"snapshot-log":[{"timestamp-ms":1700000000000,"snapshot-id":%[5]d}],"metadata-log":[]}`
)

// MetadataPath returns the table's metadata file.
func (t Table) MetadataPath() string { return t.Location + "/metadata/v1.metadata.json" }

// ListPath returns the table's manifest list.
func (t Table) ListPath() string { return t.Location + "/metadata/snap-1.avro" }

// ManifestPath returns manifest number m.
func (t Table) ManifestPath(m int) string { return fmt.Sprintf("%s/metadata/m-%d.avro", t.Location, m) }

// DataPath returns data file number n.
func (t Table) DataPath(n int) string { return t.Location + "/data/" + strconv.Itoa(n) + ".parquet" }

// DataPaths returns every data file, in the order of a plan.
func (t Table) DataPaths() []string {
	paths := make([]string, t.Manifests*t.Files)
	for n := range paths {
		paths[n] = t.DataPath(n)
	}
	return paths
}

// Build returns the table's files by path.
func (t Table) Build() map[string][]byte {
	files := map[string][]byte{t.Location + "/metadata/version-hint.text": []byte("1")}
	var list []byte
	for m := range t.Manifests {
		manifest := t.manifest(m)
		files[t.ManifestPath(m)] = manifest
		list = text(list, t.ManifestPath(m))
		for _, v := range []int64{int64(len(manifest)), 0, 0, 1, 1, SnapshotID, int64(t.Files), 0, 0, 100 * int64(t.Files), 0, 0} {
			list = Long(list, v)
		}
	}
	files[t.ListPath()] = Block(Header(listSchema, "format-version", "2"), int64(t.Manifests), Deflate(list))

	properties := map[string]any{"commit.retry.min-wait-ms": "1", "commit.status-check.min-wait-ms": "1"}
	for name, value := range t.Properties {
		properties[name] = value
	}
	files[t.MetadataPath()] = fmt.Appendf(nil, metadataJSON, jsonout.String(nil, t.Location), schemaJSON, specJSON,
		jsonout.Value(nil, properties), int64(SnapshotID), jsonout.String(nil, t.ListPath()))
	if t.Branch != "" {
		refs := fmt.Appendf(nil, `"refs":{%q:{"snapshot-id":%d,"type":"branch"},`, t.Branch, int64(SnapshotID))
		files[t.MetadataPath()] = bytes.Replace(files[t.MetadataPath()], []byte(`"refs":{`), refs, 1)
	}
	return files
}

// ManifestHeader returns what each manifest starts with.
func ManifestHeader() []byte {
	return Header(entrySchema, "schema", schemaJSON, "partition-spec", specJSON,
		"partition-spec-id", "0", "format-version", "2", "content", "data")
}

func (t Table) manifest(m int) []byte {
	file := ManifestHeader()
	for first := 0; first < t.Files; first += BlockEntries {
		count := min(BlockEntries, t.Files-first)
		var block []byte
		for i := range count {
			block = t.entry(block, m*t.Files+first+i)
		}
		file = Block(file, int64(count), Deflate(block))
	}
	return file
}

func (t Table) entry(dst []byte, n int) []byte {
	const null, present = 0, 2
	dst = append(Long(dst, 1), null, null, null) // Added, and inheriting the rest.
	dst = text(text(Long(dst, 0), t.DataPath(n)), "PARQUET")
	dst = Long(Long(Long(append(dst, present), n%Partitions), 100), FileSize)
	for _, bound := range []int{100 * n, 100*n + 99} {
		dst = Long(Long(append(dst, present), 1), 1) // One bound, for field 1.
		dst = Long(text(dst, binary.LittleEndian.AppendUint64(nil, uint64(bound))), 0)
	}
	return dst
}

// Write puts the table on disk, in a new folder unless it has a location.
func (t Table) Write(tb testing.TB) Table {
	t.Location = cmp.Or(t.Location, filepath.ToSlash(filepath.Join(TempDir(tb), "table")))
	t.writeTo(tb, t.Location)
	return t
}

// Download returns a new folder with a copy of the table, which still records its location.
func (t Table) Download(tb testing.TB) string {
	folder := TempDir(tb)
	t.writeTo(tb, folder)
	return folder
}

func (t Table) writeTo(tb testing.TB, folder string) {
	require.NoError(tb, os.MkdirAll(folder+"/metadata", 0o755))
	for path, data := range t.Build() {
		require.NoError(tb, os.WriteFile(folder+path[len(t.Location):], data, 0o644))
	}
}

// Store returns a new store that holds the table.
func (t Table) Store() *Store { return NewStore(t.Build()) }
