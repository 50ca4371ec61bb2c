package planner_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/host"
	pt "github.com/iceplan/iceplan/planner/internal/plannertest"
)

// rowFilter is a filter, and the same test of a row.
type rowFilter struct {
	text    string
	matches func(id int64, part int) bool
}

var rowFilters = []rowFilter{
	{"true", func(int64, int) bool { return true }},
	{"p = 1", func(_ int64, part int) bool { return part == 1 }},
	{"id < 5", func(id int64, _ int) bool { return id < 5 }},
	{"p = 0 OR id > 7", func(id int64, part int) bool { return part == 0 || id > 7 }},
}

// matching returns the rows of a snapshot that pass a filter.
func (w *rowWriter) matching(snapshot int, filter rowFilter) map[rowAt]bool {
	rows := maps.Clone(w.rows[snapshot])
	maps.DeleteFunc(rows, func(at rowAt, _ bool) bool {
		data := w.stored[rowAt{path: at.path}]
		return !filter.matches(data.ids[at.position], data.part)
	})
	return rows
}

// read returns the rows of a task, as a reader finds them.
func (w *rowWriter) read(task host.ChangelogScanTask, filter rowFilter) (rows []rowAt) {
	data := w.stored[rowAt{path: task.File.Path}]
	for position, id := range data.ids {
		takes := func(f *host.ContentFile) bool {
			return w.stored[rowAt{f.Path, int(*cmp.Or(f.ContentOffset, new(int64)))}].takes(data, position)
		}
		inSplit := task.Start <= int64(position*200) && int64(position*200) < task.Start+task.Length
		changed := len(task.AddedDeletes) == 0 || slices.ContainsFunc(task.AddedDeletes, takes)
		if inSplit && changed && !slices.ContainsFunc(task.Deletes, takes) && filter.matches(id, data.part) {
			rows = append(rows, rowAt{data.path, position})
		}
	}
	return rows
}

// values counts rows by their columns, which a compaction keeps.
func (w *rowWriter) values(rows map[rowAt]bool) map[[2]int64]int {
	counts := map[[2]int64]int{}
	for at := range rows {
		data := w.stored[rowAt{path: at.path}]
		counts[[2]int64{data.ids[at.position], int64(data.part)}]++
	}
	return counts
}

// replay applies tasks to the rows of one snapshot, and requires those of each later one.
func (w *rowWriter) replay(t *testing.T, tasks []host.ChangelogScanTask, from, to int, filter rowFilter, about string) {
	slices.SortStableFunc(tasks, func(a, b host.ChangelogScanTask) int {
		return cmp.Or(cmp.Compare(a.ChangeOrdinal, b.ChangeOrdinal), cmp.Compare(a.Operation, b.Operation))
	})
	rows, ordinal := w.matching(from, filter), 0
	for id := from + 1; id <= to; id++ {
		want := w.matching(id, filter)
		if w.table.Snapshots[id-1].Operation == "replace" {
			require.Equal(t, w.values(want), w.values(rows), about)
			rows = want
			continue
		}
		for ; len(tasks) > 0 && tasks[0].ChangeOrdinal == ordinal; tasks = tasks[1:] {
			require.Equal(t, int64(id), tasks[0].CommitSnapshotID, about)
			for _, at := range w.read(tasks[0], filter) {
				require.Equal(t, tasks[0].Operation == host.ChangeDelete, rows[at], "%s: snapshot %d: %s of %v", about, id, tasks[0].Operation, at)
				if rows[at] = !rows[at]; !rows[at] {
					delete(rows, at)
				}
			}
		}
		require.Equal(t, want, rows, "%s: snapshot %d", about, id)
		ordinal++
	}
	require.Empty(t, tasks, about)
}

func TestAChangelogTurnsTheFirstSnapshotsRowsIntoTheLasts(t *testing.T) {
	seen := map[string]int{}
	for seed := range uint64(90) {
		w := writeRandomRows(seed)
		last := len(w.table.Snapshots)
		expired := w.IntN(2) * w.IntN(last)
		w.table.Edit = func(metadata pt.Object) { metadata["snapshots"] = metadata["snapshots"].([]pt.Object)[expired:] }
		table := open(t, w.table)
		for i, filter := range slices.Concat(rowFilters[:1], rowFilters) {
			from, to := expired, last
			scan := table.NewIncrementalChangelogScan().RowDeletes().Filter(host.Where(filter.text))
			if i > 0 {
				from += w.IntN(last - from)
				to -= w.IntN(last - from)
				scan = scan.FromSnapshotInclusive(int64(from + 1)).ToSnapshot(int64(to))
			}
			about := fmt.Sprintf("seed %d, after %d up to %d, where %s", seed, from, to, filter.text)
			tasks, err := host.Collect(scan.PlanFiles(t.Context()))
			require.NoError(t, err, about)
			w.replay(t, tasks, from, to, filter, about)
			for _, task := range tasks {
				seen[fmt.Sprint(task.Operation, len(task.Deletes) > 0, len(task.AddedDeletes) > 0)]++
			}

			groups, err := host.Collect(scan.Option("read.split.target-size", "400").PlanTasks(t.Context()))
			require.NoError(t, err, about)
			var splits []host.ChangelogScanTask
			for _, group := range groups {
				splits = append(splits, group.Tasks...)
			}
			w.replay(t, splits, from, to, filter, about+", in groups")
		}
	}
	assert.Len(t, seen, 6, "each of the three kinds of task, with deletes and without")
	t.Log(seen)
}
