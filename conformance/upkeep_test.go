package conformance

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/host"
)

// erasure is what Java 1.12.0 does when it copies a manifest after a partition's source column
// was dropped: it writes null for that field.
var erasure = []any{"summary", "misfiled-delete"}

// knownDamage gives the kinds of damage that a table really has in some snapshot.
var knownDamage = map[string][]any{
	"delete-under-wrong-spec":   {"misfiled-delete"},
	"impossible-bucket-summary": {"summary"},
	"duplicate-subtracted-once": {"live-twice"}, // In its first snapshot.
	"equality_deletes":          {"missing"},    // An old manifest list was not published with it.
	"random-6001507":            erasure,
	"random-6001998":            erasure,
}

// eachTable runs a test on the suite's tables, and with the committed suite on those that others wrote.
func eachTable(t *testing.T, test func(t *testing.T, name string, table *host.Table)) {
	rt, roots := newRuntime(t, host.Options{}), []string{filepath.Join(suite, "tables")}
	for _, variable := range []string{"ICEPLAN_PUBLIC_TABLES", "ICEPLAN_ODD_TABLES"} {
		if root := os.Getenv(variable); root != "" && suite == committed {
			roots = append(roots, root)
		}
	}
	for _, root := range roots {
		folders, err := filepath.Glob(filepath.Join(root, "*", "metadata"))
		require.NoError(t, err)
		require.NotEmpty(t, folders, root)
		for _, folder := range folders {
			name := filepath.Base(filepath.Dir(folder))
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				table, err := rt.OpenTable(t.Context(), folder)
				require.NoError(t, err)
				test(t, name, table)
			})
		}
	}
}

func rowsOf(t *testing.T, inspection host.Inspection) []host.Row {
	t.Helper()
	rows, err := host.Collect(inspection.Rows(t.Context()))
	require.NoError(t, err)
	return rows
}

func TestVerifyCallsNoSoundTableDamaged(t *testing.T) {
	eachTable(t, func(t *testing.T, name string, table *host.Table) {
		damage := table.Verify(host.VerifyOptions{AllSnapshots: true}).Filter(host.Where("severity != 'harmless' AND kind != 'verdict'"))
		found, possible := []any{}, knownDamage[name]
		if suite != committed && lacksASourceColumn(table) {
			possible = erasure
		}
		for _, row := range rowsOf(t, damage) {
			assert.Contains(t, possible, row.Get("kind"), "%v", row.Values)
			found = append(found, row.Get("kind"))
		}
		assert.Subset(t, found, knownDamage[name])
	})
}

func lacksASourceColumn(table *host.Table) bool {
	for _, spec := range table.Specs() {
		for _, field := range spec.Fields {
			if !slices.Contains(fieldIDs(table.Schema()), field.SourceID) {
				return true
			}
		}
	}
	return false
}

func TestHealthCountsTheFilesThatAreLive(t *testing.T) {
	eachTable(t, func(t *testing.T, _ string, table *host.Table) {
		totals := map[any]any{}
		for _, row := range rowsOf(t, table.Health(host.HealthOptions{})) {
			totals[row.Get("check")] = row.Get("total")
		}
		assert.EqualValues(t, len(rowsOf(t, table.Inspect("data_files").Select("content"))), totals["small-files"])
		assert.EqualValues(t, len(rowsOf(t, table.Inspect("delete_files").Select("content"))), totals["dangling-deletes"])
	})
}

// liveFile is what a diff must know of a file.
type liveFile struct {
	path           string
	offset         any
	isData         bool
	records, bytes int64
	partition      string
}

func liveFileOf(row host.Row) liveFile {
	f := liveFile{
		path: row.Get("file_path").(string), offset: row.Get("content_offset"), isData: row.Get("content") == int64(0),
		records: max(row.Get("record_count").(int64), 0), bytes: row.Get("file_size_in_bytes").(int64), partition: partitionOf(row),
	}
	if size, isVector := row.Get("content_size_in_bytes").(int64); isVector {
		f.bytes = size
	}
	return f
}

func partitionOf(row host.Row) string { return fmt.Sprint(row.Get("spec_id"), row.Get("partition")) }

// addFiles adds a change to the count of each file of a snapshot. The data files must be those of a full plan.
func addFiles(t *testing.T, counts map[liveFile]int64, table *host.Table, id, change int64) {
	var listed, planned []string
	columns := []string{"content", "file_path", "spec_id", "record_count", "file_size_in_bytes", "content_offset", "content_size_in_bytes"}
	inspection := table.Inspect("files").UseSnapshot(id)
	if _, err := inspection.Select("partition").Columns(t.Context()); err == nil {
		columns = append(columns, "partition")
	}
	for _, row := range rowsOf(t, inspection.Select(columns...)) {
		f := liveFileOf(row)
		if counts[f] += change; counts[f] == 0 {
			delete(counts, f)
		}
		if f.isData {
			listed = append(listed, f.path)
		}
	}
	for task, err := range table.NewScan().UseSnapshot(id).PlanFiles(t.Context()) {
		if err != nil {
			require.ErrorIs(t, err, host.ErrCorrupt) // Its deletes contradict its data.
			return
		}
		planned = append(planned, task.File.Path)
	}
	assert.Equal(t, listed, planned)
}

// sums holds the totals of a diff that are not 0, by partition and column. "" is all partitions.
type sums map[[2]string]int64

func (s sums) add(partition, column string, n int64) {
	if n != 0 {
		s[[2]string{partition, column}] += n
	}
}

func (s sums) addFile(partition string, f liveFile, change int64) {
	side, files, records := "added_", "data_files", "records"
	if change < 0 {
		side, change = "removed_", -change
	}
	if !f.isData {
		files, records = "delete_files", "deletes"
	}
	s.add(partition, side+files, change)
	s.add(partition, side+records, change*f.records)
	s.add(partition, side+"size_in_bytes", change*f.bytes)
}

func TestDiffEqualsTheDifferenceOfTwoPlans(t *testing.T) {
	eachTable(t, func(t *testing.T, name string, table *host.Table) {
		rowsOf(t, table.Diff(host.DiffOptions{}))
		snapshots, err := host.Collect(table.Snapshots(t.Context()))
		require.NoError(t, err)
		if name == "equality_deletes" {
			snapshots = snapshots[len(snapshots)-3:]
		}
		random := rand.New(rand.NewPCG(uint64(len(snapshots)), 0))
		for range min(len(snapshots)*(len(snapshots)-1), 8) {
			assertDiff(t, table, snapshots[random.IntN(len(snapshots))].ID, snapshots[random.IntN(len(snapshots))].ID)
		}
	})
}

func assertDiff(t *testing.T, table *host.Table, from, to int64) {
	want, got := map[liveFile]int64{}, map[liveFile]int64{}
	addFiles(t, want, table, from, -1)
	addFiles(t, want, table, to, 1)
	options := host.DiffOptions{From: strconv.FormatInt(from, 10), To: strconv.FormatInt(to, 10), Files: true}
	for _, row := range rowsOf(t, table.Diff(options)) {
		got[liveFileOf(row)] += map[any]int64{"added": 1, "removed": -1}[row.Get("change")]
	}
	require.Equal(t, want, got, "%+v", options)

	options.Files = false
	wantSums, gotSums, shown := sums{}, sums{}, map[string]bool{}
	for _, row := range rowsOf(t, table.Diff(options).Filter(host.Where("kind IN ('total', 'partition')"))) {
		var partition string
		if row.Get("kind") == "partition" {
			partition = partitionOf(row)
		}
		shown[partition] = true
		data, compaction := row.Get("data_change").(map[string]any), row.Get("compaction").(map[string]any)
		for _, measure := range []string{"data_files", "records", "delete_files", "deletes", "size_in_bytes"} {
			added, removed := "added_"+measure, "removed_"+measure
			gotSums.add(partition, added, row.Get(added).(int64))
			gotSums.add(partition, removed, row.Get(removed).(int64))
			net := func(part map[string]any) int64 { return part[added].(int64) - part[removed].(int64) }
			assert.Equal(t, row.Get(added).(int64)-row.Get(removed).(int64), net(data)+net(compaction))
		}
	}
	for f, change := range want {
		wantSums.addFile("", f, change)
		if shown[f.partition] { // Unpartitioned files have no row of their own.
			wantSums.addFile(f.partition, f, change)
		}
	}
	assert.Equal(t, wantSums, gotSums, "%+v", options)
}
