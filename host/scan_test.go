package host_test

import (
	"encoding/binary"
	"encoding/json"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/host"
	"github.com/iceplan/iceplan/host/internal/hosttest"
)

// summed returns a count from the summary that Java gave a snapshot.
func summed(snapshot host.Snapshot, key string) int {
	n, _ := strconv.Atoi(snapshot.Summary[key]) // Java leaves out zeros.
	return n
}

func TestEachSnapshotPlansToJavasTotals(t *testing.T) {
	table := openLocal(t, samplePath)
	for _, snapshot := range collect(t, table.Snapshots(t.Context())) {
		tasks := collect(t, table.NewScan().UseSnapshot(snapshot.ID).PlanFiles(t.Context()))
		records := 0
		for _, task := range tasks {
			records += int(task.File.RecordCount)
		}
		assert.Len(t, tasks, summed(snapshot, "total-data-files"))
		assert.Equal(t, summed(snapshot, "total-records"), records)
	}
}

func TestChoosingASnapshot(t *testing.T) {
	table := openLocal(t, samplePath)
	base, history := table.NewScan(), collect(t, table.History(t.Context()))
	third := time.UnixMilli(history[2].TimestampMs)
	for want, scan := range map[int64]host.TableScan{
		table.CurrentSnapshot().ID: base,
		table.Refs()[0].SnapshotID: base.UseRef("audit"),
		table.Refs()[2].SnapshotID: base.UseRef("week-1"),
		history[2].SnapshotID:      base.AsOfTime(third),
		history[1].SnapshotID:      base.AsOfTime(third.Add(-time.Millisecond)),
		history[0].SnapshotID:      base.AsOf("2024-01-10"),
	} {
		snapshot, err := scan.Snapshot(t.Context())
		require.NoError(t, err)
		assert.Equal(t, want, snapshot.ID)
		assert.Same(t, table, scan.Table())
	}
}

func TestBuildersAreImmutable(t *testing.T) {
	spec := memTable(1, 8)
	table := open(t, newTenant(t, host.Policy{}, spec.Store()), spec.Location)
	columns := []string{"name"}
	// Three refinements leave spare capacity in a slice, for the branches to fight over.
	base := table.NewScan().CaseSensitive(false).Select(columns...).Filter(host.Where("ID >= 400"))
	columns[0] = "changed"
	one, two := base.Filter(host.Equal("part", 1)), base.Filter(host.Equal("part", 2))

	assert.Equal(t, []string{spec.DataPath(5)}, planPaths(t, one))
	assert.Equal(t, []string{spec.DataPath(6)}, planPaths(t, two))
	assert.Equal(t, spec.DataPaths()[4:], planPaths(t, base))
	schema, err := base.Schema(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []host.Field{table.Schema().Fields[0], table.Schema().Fields[2]}, schema.Fields)

	projected, err := table.NewScan().Project(schema).Schema(t.Context())
	require.NoError(t, err)
	assert.Equal(t, schema.Fields, projected.Fields)
}

func TestMistakesSayWhatWouldWork(t *testing.T) {
	base := openLocal(t, samplePath).NewScan()
	for _, c := range []struct {
		scan    host.TableScan
		kind    error
		mention string
	}{
		{base.UseSnapshot(42), host.ErrInvalidArgument, "42"},
		{base.UseRef("audti"), host.ErrInvalidArgument, "week-1"},
		{base.UseRef("audit").UseRef("week-1"), host.ErrInvalidArgument, ""},
		{base.Filter(host.Where("regoin = 'eu'")), host.ErrInvalidFilter, "region"},
		{base.Filter(host.Where("id > > 1")), host.ErrInvalidFilter, "^"},
		{base.Filter(host.Equal("id", "ten")), host.ErrInvalidFilter, "ten"},
		{base.Filter(host.Equal("id", nil)), host.ErrInvalidFilter, "IsNull"},
		{base.Filter(host.Not(host.In("id", struct{}{}))), host.ErrInvalidFilter, "struct {}"},
		{base.Filter(host.Or(host.AlwaysFalse(), host.FilterJSON([]byte(`false,true`)))), host.ErrInvalidFilter, "JSON"},
	} {
		_, err := host.Collect(c.scan.PlanFiles(t.Context()))
		require.ErrorIs(t, err, c.kind)
		assert.ErrorContains(t, err, c.mention)
	}
}

func TestATaskCarriesItsWholeFile(t *testing.T) {
	spec := memTable(2, 4)
	table := open(t, newTenant(t, host.Policy{}, spec.Store()), spec.Location)
	scan := table.NewScan().Filter(host.Where("part = 2 AND id > 650"))
	tasks := collect(t, scan.IncludeColumnStats().PlanFiles(t.Context()))
	require.Len(t, tasks, 1)

	task := tasks[0]
	lower, ok := task.File.Stats.LowerBounds.Get(1)
	require.True(t, ok)
	assert.EqualValues(t, 600, binary.LittleEndian.Uint64(lower))
	assert.EqualValues(t, 1, *task.File.DataSequenceNumber)
	assert.EqualValues(t, 100, task.EstimatedRowsCount)
	assert.Equal(t, "id > 650", task.Residual.String())

	encoded, err := json.Marshal(task)
	require.NoError(t, err)
	assert.JSONEq(t, `{"data-file":{"spec-id":0,"content":"data","file-path":"mem://bucket/db/t/data/6.parquet",
		"file-format":"parquet","partition":[2],"file-size-in-bytes":1000,"record-count":100,
		"lower-bounds":{"keys":[1],"values":["5802000000000000"]},"upper-bounds":{"keys":[1],"values":["BB02000000000000"]}},
		"delete-files":[],"start":0,"length":1000,"residual-filter":{"type":"gt","term":"id","value":650}}`, string(encoded))

	plain := collect(t, scan.IgnoreResiduals().PlanFiles(t.Context()))[0]
	assert.Nil(t, plain.File.Stats)
	assert.True(t, plain.Residual.IsAlwaysTrue())
}

func TestDeletesReachTheirTasks(t *testing.T) {
	table := openLocal(t, samplePath)
	positions, equalities := map[string]bool{}, map[string]bool{}
	for _, task := range collect(t, table.NewBatchScan().PlanFiles(t.Context())) {
		task := task.(host.FileScanTask)
		size := task.Length
		for _, d := range task.Deletes {
			size += d.FileSizeInBytes
			if d.Content == host.ContentPositionDeletes {
				assert.Equal(t, task.File.Path, d.ReferencedDataFile)
				positions[d.Path] = true
			} else {
				assert.Equal(t, task.File.Partition, d.Partition)
				assert.Equal(t, []int{5}, d.EqualityFieldIDs)
				equalities[d.Path] = true
			}
		}
		assert.Equal(t, size, task.SizeBytes)
	}
	assert.Len(t, positions, 6)
	assert.Len(t, equalities, 2)

	for _, task := range collect(t, table.NewPositionDeletesScan().PlanFiles(t.Context())) {
		delete(positions, task.(host.PositionDeletesScanTask).File.Path)
	}
	assert.Empty(t, positions)
}

func TestGroups(t *testing.T) {
	spec := memTable(2, 8)
	table := open(t, newTenant(t, host.Policy{}, spec.Store()), spec.Location)
	scan := table.NewScan().Option("read.split.target-size", "2000").Option("read.split.open-file-cost", "0")

	groups := collect(t, scan.PlanTasks(t.Context()))
	require.Len(t, groups, 8, "two files of 1,000 bytes fill a group")
	for i, group := range groups {
		assert.Equal(t, spec.DataPaths()[2*i:2*i+2], pathsOf(group.Tasks))
		assert.Equal(t, [3]int64{2 * hosttest.FileSize, 200, 2}, [3]int64{group.SizeBytes, group.EstimatedRowsCount, int64(group.FilesCount)})
	}

	groups = collect(t, scan.GroupByPartition().PlanTasks(t.Context()))
	require.Len(t, groups, 8)
	for _, group := range groups {
		for _, task := range group.Tasks {
			assert.Equal(t, group.GroupingKey, task.File.Partition)
		}
	}
}

func TestIncrementalScans(t *testing.T) {
	table := openLocal(t, samplePath)
	snapshots := collect(t, table.Snapshots(t.Context()))
	appends, first, fourth := table.NewIncrementalAppendScan(), snapshots[0].ID, snapshots[3].ID
	const nightly = 30 // Files in each load.
	for want, scan := range map[int]host.IncrementalAppendScan{
		3 * nightly:               appends.FromSnapshotExclusive(first).ToSnapshot(fourth),
		4 * nightly:               appends.FromSnapshotInclusive(first).ToSnapshot(fourth),
		nightly:                   appends.FromTagInclusive("week-1").ToTag("week-1"),
		7*nightly + 12:            appends.FromTagExclusive("week-1"),
		sampleFiles + 2 + nightly: appends.UseBranch("audit"),
	} {
		assert.Len(t, collect(t, scan.PlanFiles(t.Context())), want)
	}
	assert.Len(t, planPaths(t, table.NewScan().AppendsBetween(first, fourth)), 3*nightly)
	assert.Len(t, planPaths(t, table.NewScan().AppendsAfter(first)), sampleFiles+2-nightly)

	changes := collect(t, table.NewIncrementalChangelogScan().ToSnapshot(fourth).PlanFiles(t.Context()))
	require.Len(t, changes, 4*nightly)
	for _, change := range changes {
		require.Equal(t, host.ChangeInsert, change.Operation)
		require.Equal(t, snapshots[change.ChangeOrdinal].ID, change.CommitSnapshotID)
	}
	_, err := host.Collect(table.NewIncrementalChangelogScan().PlanFiles(t.Context()))
	assert.ErrorIs(t, err, host.ErrUnsupported, "the whole history has delete files")
}

func TestReportAndExplanationAgree(t *testing.T) {
	spec := memTable(2, 20)
	table := open(t, newTenant(t, host.Policy{}, spec.Store()), spec.Location)
	var report host.ScanReport
	scan := table.NewScan().Filter(host.Where("part = 1 AND id < 1000")).MetricsReporter(func(r host.ScanReport) { report = r })

	assert.Equal(t, []string{spec.DataPath(1), spec.DataPath(5), spec.DataPath(9)}, planPaths(t, scan))
	assert.EqualValues(t, hosttest.SnapshotID, *report.SnapshotID)
	assert.EqualValues(t, 37, report.Metrics.SkippedDataFiles)
	assert.Positive(t, report.Metrics.TotalPlanningDuration)
	encoded, err := json.Marshal(report)
	require.NoError(t, err)
	assert.Contains(t, string(encoded), `"result-data-files":3,`)
	assert.Contains(t, string(encoded), `"total-planning-duration":`)

	explanation, err := scan.Explain(t.Context(), 5)
	require.NoError(t, err)
	var files []int64
	for _, stage := range explanation.Stages {
		files = append(files, *stage.Files)
	}
	assert.Equal(t, []int64{40, 40, 10, 3}, files)
	assert.Len(t, explanation.Skips, 5)
	assert.EqualValues(t, 32, explanation.SkipsOmitted)

	explanation, err = scan.Explain(t.Context(), -1)
	require.NoError(t, err)
	assert.Len(t, explanation.Skips, 37)
}

func TestInspect(t *testing.T) {
	spec := memTable(3, 4)
	files := open(t, newTenant(t, host.Policy{}, spec.Store()), spec.Location).Inspect("files")

	rows := collect(t, files.Select("file_path", "partition").Offset(3).Limit(2).Rows(t.Context()))
	require.Len(t, rows, 2)
	assert.Equal(t, spec.DataPath(3), rows[0].Get("file_path"))
	encoded, err := json.Marshal(rows[1])
	require.NoError(t, err)
	assert.Equal(t, `{"file_path":"mem://bucket/db/t/data/4.parquet","partition":{"part":0}}`, string(encoded))

	columns, err := files.Columns(t.Context())
	require.NoError(t, err)
	all := collect(t, files.UseSnapshot(hosttest.SnapshotID).Rows(t.Context()))
	assert.Len(t, all, 12)
	assert.Equal(t, columns, all[0].Columns)

	_, err = host.Collect(files.UseRef("nowhere").Rows(t.Context()))
	assert.ErrorIs(t, err, host.ErrInvalidArgument)
}
