package planner_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/host"
	pt "github.com/iceplan/iceplan/planner/internal/plannertest"
)

// history returns a table whose nth snapshot adds the file n.
func history(operations ...string) pt.Table {
	table := pt.Table{Schemas: []pt.Schema{pt.Columns("id long")}}
	for i, operation := range operations {
		table.Snapshots = append(table.Snapshots, pt.Snapshot{Operation: operation, Manifests: []pt.Manifest{pt.Of(in(fmt.Sprint(i + 1)))}})
	}
	return table
}

func addRefs(metadata pt.Object, snapshotID int64) {
	for _, kind := range []string{"branch", "tag"} {
		metadata["refs"].(pt.Object)[kind] = pt.Object{"type": kind, "snapshot-id": snapshotID}
	}
}

func failure(t *testing.T, scan host.TableScan) error {
	_, err := host.Collect(scan.PlanFiles(t.Context()))
	return err
}

func TestFiltersUseTheSchemaOfWhatWasChosen(t *testing.T) {
	renamed := partitioned("col int", "identity", pt.Of(in("one", 1), in("two", 2)))
	renamed.Schemas = append(renamed.Schemas, pt.Columns("value int"))
	renamed.Edit = func(metadata pt.Object) { addRefs(metadata, 1) }
	appended, offMain := renamed, renamed
	appended.Snapshots = append(appended.Snapshots, pt.Snapshot{Schema: 1, Manifests: []pt.Manifest{pt.Of(in("later", 2))}})
	offMain.Edit = func(metadata pt.Object) {
		metadata["current-snapshot-id"], metadata["refs"] = nil, pt.Object{}
		addRefs(metadata, 1)
	}
	for name, table := range map[string]pt.Table{"current": renamed, "older": appended, "not on main": offMain} {
		opened := open(t, table)
		byOld, byNew := where(opened, `col = 2`), where(opened, `value = 2`)
		for _, scan := range []host.TableScan{byOld.UseSnapshot(1), byOld.AsOfTime(time.UnixMilli(1000)), byOld.UseRef("tag"), byNew.UseRef("branch")} {
			assert.Equal(t, []string{"two"}, pathsOf(plan(t, scan)), name)
		}
		for _, scan := range []host.TableScan{byNew.UseSnapshot(1), byOld.UseRef("branch"), byOld} {
			assertRefused(t, failure(t, scan), host.ErrInvalidFilter, "unknown column")
		}
	}
}

func TestAsOfTimeDoesNotAssumeASortedLog(t *testing.T) {
	table := history("append", "append", "append", "append")
	table.Edit = func(metadata pt.Object) {
		log := metadata["snapshot-log"].([]pt.Object)
		for i, ms := range []int{2000, 1000, 3000, 3000} {
			log[i]["timestamp-ms"] = ms
		}
		metadata["snapshot-log"] = append(log, pt.Object{"timestamp-ms": 5000, "snapshot-id": 99})
	}
	scan := open(t, table).NewScan()
	for asOf, want := range map[string]int64{"1000": 2, "1999": 2, "2500": 1, "1970-01-01 00:00:02": 1, "1970-01-01T01:00:03+01:00": 3} {
		snapshot, err := scan.AsOf(asOf).Snapshot(t.Context())
		require.NoError(t, err)
		assert.Equal(t, want, snapshot.ID, asOf)
	}
	assertRefused(t, failure(t, scan.AsOf("999")), host.ErrInvalidArgument, "starts at 1970-01-01T00:00:01")
	assertRefused(t, failure(t, scan.AsOf("5000")), host.ErrInvalidArgument, "expired")
	assertRefused(t, failure(t, scan.AsOf("01/02/2024")), host.ErrInvalidArgument, "not a time")
}

func TestWrongChoicesOfSnapshot(t *testing.T) {
	table := history("append", "append")
	table.Edit = func(metadata pt.Object) { addRefs(metadata, 1) }
	scan := open(t, table).NewScan()
	assertRefused(t, failure(t, scan.UseRef("nope")), host.ErrInvalidArgument, "branch, main, tag")
	assertRefused(t, failure(t, scan.UseSnapshot(7)), host.ErrInvalidArgument, "unknown snapshot 7")
	assertRefused(t, failure(t, scan.UseSnapshot(1).UseRef("tag")), host.ErrInvalidArgument, "already chosen")
	assert.Equal(t, []string{"1"}, pathsOf(plan(t, scan.UseSnapshot(1).UseRef("main"))))
}

func TestSnapshotIDsAreExact(t *testing.T) {
	const id = 5184430069070270604 // It and its neighbour are one float64.
	table := history("append", "append")
	table.Snapshots[0].ID, table.Snapshots[1].ID = id, id+1
	opened := open(t, table)
	assert.Equal(t, int64(id+1), opened.CurrentSnapshot().ID)
	assert.Equal(t, new(int64(id)), opened.CurrentSnapshot().ParentID)
	assert.Equal(t, []string{"1"}, pathsOf(plan(t, opened.NewScan().UseSnapshot(id))))

	changes, err := host.Collect(opened.NewIncrementalChangelogScan().FromSnapshotExclusive(id).PlanFiles(t.Context()))
	require.NoError(t, err)
	require.Len(t, changes, 1)
	assert.Equal(t, int64(id+1), changes[0].CommitSnapshotID)
}

func TestEmptyTables(t *testing.T) {
	for _, none := range []any{nil, -1} {
		table := history()
		table.Edit = func(metadata pt.Object) { metadata["current-snapshot-id"] = none }
		opened := open(t, table)
		assert.Nil(t, opened.CurrentSnapshot())
		assert.Empty(t, plan(t, where(opened, `id = 1`)))
		assertRefused(t, failure(t, where(opened, `di = 1`)), host.ErrInvalidFilter, `did you mean "id"`)
		assertRefused(t, failure(t, opened.NewScan().Select("di")), host.ErrInvalidArgument, `did you mean "id"`)
	}
}

func appends(t *testing.T, scan host.IncrementalAppendScan) ([]string, error) {
	tasks, err := host.Collect(scan.PlanFiles(t.Context()))
	return pathsOf(tasks), err
}

func TestASnapshotWithoutAnOperationIsNoAppend(t *testing.T) {
	table := history("append", "append", "append")
	table.Snapshots[1].Edit = func(s pt.Object) { s["summary"] = pt.Object{"total-records": "1"} }
	table.Snapshots[2].Edit = func(s pt.Object) { delete(s, "summary") }
	opened := open(t, table)
	assert.Equal(t, []string{"1", "2", "3"}, pathsOf(plan(t, opened.NewScan())))

	paths, err := appends(t, opened.NewIncrementalAppendScan().ToSnapshot(2))
	assert.NoError(t, err)
	assert.Equal(t, []string{"1"}, paths)
	_, err = appends(t, opened.NewIncrementalAppendScan())
	assertRefused(t, err, host.ErrUnsupported, "snapshot 3 has no summary")
}

func TestIncrementalRanges(t *testing.T) {
	table := history("append", "append", "overwrite", "replace", "append")
	table.Edit = func(metadata pt.Object) {
		addRefs(metadata, 2)
		metadata["snapshots"] = metadata["snapshots"].([]pt.Object)[1:]
	}
	scan := open(t, table).NewIncrementalAppendScan()
	for i, c := range []struct {
		scan host.IncrementalAppendScan
		want []string
	}{
		{scan, []string{"2", "5"}},
		{scan.FromSnapshotExclusive(1), []string{"2", "5"}}, // It has expired.
		{scan.FromTagExclusive("tag"), []string{"5"}},
		{scan.FromSnapshotInclusive(2).ToSnapshot(2), []string{"2"}},
		{scan.UseBranch("branch"), []string{"2"}},
	} {
		paths, err := appends(t, c.scan)
		assert.NoError(t, err, i)
		assert.Equal(t, c.want, paths, i)
	}
	for want, scan := range map[string]host.IncrementalAppendScan{
		"the range is empty": scan.FromSnapshotExclusive(5),
		"not an ancestor":    scan.FromSnapshotInclusive(5).ToSnapshot(2),
		"not on the branch":  scan.UseBranch("branch").ToSnapshot(5),
		"a tag is needed":    scan.ToTag("branch"),
	} {
		_, err := appends(t, scan)
		assertRefused(t, err, host.ErrInvalidArgument, want)
	}
}

func TestACycleOfParents(t *testing.T) {
	table := history("append", "append")
	table.Snapshots[0].Edit = func(s pt.Object) { s["parent-snapshot-id"] = 2 }
	_, err := appends(t, open(t, table).NewIncrementalAppendScan())
	assertRefused(t, err, host.ErrCorrupt, "cycle")
}
