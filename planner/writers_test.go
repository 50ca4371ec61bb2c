package planner_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/host"
	pt "github.com/iceplan/iceplan/planner/internal/plannertest"
)

// writtenAs returns a table in which a filter on each column keeps one file,
// with its manifests and its list in a format.
func writtenAs(format pt.Format) pt.Table {
	file := func(path string, day, n int) pt.Entry {
		return withStats(in(path, day, n), longs(9, 0, 0), longs(8, 0, 0), longs(3, int64(n), int64(n)))
	}
	return pt.Table{
		Schemas: []pt.Schema{pt.Columns("ts timestamp", "n int", "id long")},
		Specs:   []pt.Spec{{{Source: 1, Name: "ts.day", Transform: "day"}, identity(2, "9n")}},
		Snapshots: []pt.Snapshot{{ID: 77, Format: format, Manifests: []pt.Manifest{
			{Format: format, Entries: []pt.Entry{file("a", 1, 10), file("b", 2, 20)}, Summaries: []pt.Summary{ints(1, 2), ints(10, 20)}},
			{Format: format, Entries: []pt.Entry{file("c", 3, 30)}, Summaries: []pt.Summary{ints(3, 3), ints(30, 30)}},
		}}},
	}
}

func replacing(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }

func withoutIDs(schema string) string {
	return regexp.MustCompile(`,"field-id":\d+`).ReplaceAllString(schema, "")
}

func TestOtherWritersHabits(t *testing.T) {
	legacy := replacing("added_files", "added_data_files", "existing_files", "existing_data_files", "deleted_files", "deleted_data_files")
	for name, format := range map[string]pt.Format{
		"as Java":            {},
		"contrary to Java":   {Contrary: true},
		"legacy count names": {Declare: legacy},
		"no counts":          {Omit: []string{"added_files_count", "existing_files_count", "deleted_files_count", "added_rows_count", "existing_rows_count"}},
		"two-field entries":  {Omit: []string{"snapshot_id", "sequence_number", "file_sequence_number"}},
		"no field ids":       {Declare: withoutIDs},
		"no ids, old names":  {Declare: func(s string) string { return withoutIDs(legacy(s)) }},
		"ids as text":        {Declare: func(s string) string { return regexp.MustCompile(`(field-id":)(\d+)`).ReplaceAllString(s, `$1"$2"`) }},
		"swapped names":      {Declare: replacing(`"lower_bounds"`, `"upper_bounds"`, `"file_path"`, `"file_format"`, `"file_format"`, `"file_path"`)},
		"unknown fields":     {Declare: replacing(`"field-id":105`, `"field-id":9105`, `"field-id":109`, `"field-id":9109`)},
		"junk in the header": {Header: map[string]string{"schema": "{junk", "partition-spec": "[]", "partition-spec-id": "9", "format-version": "1", "content": "deletes"}},
		"version 1 shape":    {Version: 1},
		"version 3 shape":    {Version: 3},
		"illegal names":      {Declare: replacing(`"p0"`, `"a.b 😀"`, `"p1"`, `"9col"`, `"r102"`, `"r-102"`)},
		"escaped names":      {Declare: replacing(`"p0"`, `"ts_x2Eday"`, `"p1"`, `"_9n"`)},
		"day as a plain int": {Types: map[string]string{"p0": `?"int"`}},
		"other nullability":  {Types: map[string]string{"p0": `"int"`, "p1": `"long"`, "file_path": `?"string"`, "record_count": `?"int"`}},
	} {
		t.Run(name, func(t *testing.T) {
			assertKept(t, writtenAs(format), kept{`true`: {"a", "b", "c"}, `ts = '1970-01-03 12:00'`: {"b"}, `n = 10`: {"a"}, `id < 20`: {"a"}})
		})
	}
}

func TestMatchingByNameWarnsOnce(t *testing.T) {
	h := pt.Host{Files: writtenAs(pt.Format{Declare: withoutIDs}).Build(), Declines: declineFork}
	_, err := h.Plan(wholeTable)
	require.NoError(t, err)
	require.Len(t, h.Warnings, 1)
	assert.Contains(t, h.Warnings[0], "no field ids")
}

func TestEntriesInheritFromTheList(t *testing.T) {
	twoFields := pt.Of(in("two fields"))
	twoFields.Format.Omit = []string{"snapshot_id", "sequence_number", "file_sequence_number"}
	table := flat("id long")
	table.Version, table.Snapshots = 3, commits(twoFields, pt.Of(
		with("pruned", longs(1, 0, 0)),
		pt.Entry{Path: "gone", Status: pt.Deleted},
		pt.Entry{Path: "explicit", Status: pt.Existing, With: pt.Object{"sequence_number": 1, "snapshot_id": 1, "first_row_id": 500}},
		in("added"),
	))
	opened := open(t, table)
	numbers := map[string][]*int64{}
	for _, task := range plan(t, where(opened, `id > 0`)) {
		numbers[task.File.Path] = []*int64{task.File.DataSequenceNumber, task.File.FileSequenceNumber, task.File.FirstRowID}
	}
	n := func(n int64) *int64 { return &n }
	assert.Equal(t, map[string][]*int64{"two fields": {n(1), n(1), n(0)}, "explicit": {n(1), nil, n(500)}, "added": {n(2), n(2), n(20)}}, numbers)

	paths, err := appends(t, opened.NewIncrementalAppendScan().ToSnapshot(1))
	assert.NoError(t, err)
	assert.Equal(t, []string{"two fields"}, paths, "its snapshot id is inherited")
}

func TestCountsInTheListThatAreNotBelieved(t *testing.T) {
	for name, edits := range map[string]pt.Object{
		"null":             {"added_files_count": nil, "added_rows_count": nil},
		"negative":         {"added_files_count": -1},
		"too low":          {"added_files_count": 1},
		"rows, no files":   {"added_files_count": 0},
		"length too short": {"manifest_length": 1},
		"length too long":  {"manifest_length": 1 << 50},
		"length negative":  {"manifest_length": -1},
	} {
		table := flat("id long", in("a"), in("b"))
		table.Snapshots[0].Edit = func(s pt.Object) { s["summary"] = pt.Object{"operation": "append"} }
		table.Snapshots[0].Manifests[0].Edit = func(listed pt.Object) {
			for field, value := range edits {
				listed[field] = value
			}
		}
		assert.Equal(t, []string{"a", "b"}, pathsOf(plan(t, open(t, table).NewScan())), name)
	}
}

func TestPartitionTimesInOtherUnits(t *testing.T) {
	millis := pt.Of(in("second", 1000), in("millisecond", 1))
	millis.Format.Types = map[string]string{"p0": `?{"type":"long","logicalType":"timestamp-millis"}`}
	assertKept(t, partitioned("ts timestamp", "identity", millis), kept{`ts = '1970-01-01 00:00:01'`: {"second"}})
}

func TestPartitionsThatCannotBeReadAreNotNull(t *testing.T) {
	for want, format := range map[string]pt.Format{
		"lacks the field p":    {Omit: []string{"p0"}},
		"cannot hold a string": {Types: map[string]string{"p0": `?"double"`}},
	} {
		table := partitioned("s string", "identity", pt.Manifest{Format: format, Entries: []pt.Entry{in("f", 1.5)}})
		_, err := tryPlan(t, table.Build(), pt.Location)
		assertRefused(t, err, host.ErrCorrupt, pt.ManifestPath(1), want)
	}
}

func TestInlineManifestsOfVersion1(t *testing.T) {
	table := partitioned("x int", "identity", pt.Of(in("one", 1)), pt.Of(in("two", 2)))
	table.Version = 1
	table.Snapshots[0].Edit = func(s pt.Object) {
		delete(s, "manifest-list")
		s["manifests"] = []string{pt.ManifestPath(1), pt.ManifestPath(2)}
	}
	table.Edit = func(metadata pt.Object) {
		metadata["schema"] = metadata["schemas"].([]pt.Object)[0]
		metadata["partition-spec"] = []pt.Object{{"name": "p", "transform": "identity", "source-id": 1}}
		for _, key := range []string{"schemas", "current-schema-id", "partition-specs", "default-spec-id", "refs", "table-uuid", "last-sequence-number"} {
			delete(metadata, key)
		}
	}
	assertKept(t, table, kept{`true`: {"one", "two"}, `x = 2`: {"two"}})
}

func TestPathsAreOpaque(t *testing.T) {
	paths := []string{"s3://b/t/data/ts=10%3A00/k=a%2Fb/f.parquet", "s3://b//t/../a b+c?d#e", `C:\data\é`, "not UTF-8: \xff"}
	table := flat("id int", in(paths[0]), in(paths[1]), in(paths[2]), in(paths[3]))
	const escaped = pt.Folder + "/m%2F1 %3A+.avro"
	table.Snapshots[0].Manifests[0].Edit = func(listed pt.Object) { listed["manifest_path"] = escaped }
	files := table.Build()
	files[escaped] = files[pt.ManifestPath(1)]
	delete(files, pt.ManifestPath(1))

	got, err := tryPlan(t, files, pt.Location)
	require.NoError(t, err)
	assert.Equal(t, paths, got)
}
