package planner_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/host"
	pt "github.com/iceplan/iceplan/planner/internal/plannertest"
)

func sized(path string, size int, offsets ...int) pt.Entry {
	return pt.Entry{Path: path, With: pt.Object{"file_size_in_bytes": size, "split_offsets": offsets}}
}

// packing returns a scan with a target size of 100, in which opening a file is free.
func packing(t *testing.T, table pt.Table) host.TableScan {
	table.Properties = map[string]string{"read.split.target-size": "100", "read.split.open-file-cost": "0"}
	return open(t, table).NewScan()
}

func planGroups(t *testing.T, scan host.TableScan) []host.CombinedScanTask {
	t.Helper()
	groups, err := host.Collect(scan.PlanTasks(t.Context()))
	require.NoError(t, err)
	return groups
}

// layout shows each group as its tasks' files, starts and lengths.
func layout(t *testing.T, scan host.TableScan) (shown []string) {
	t.Helper()
	for _, group := range planGroups(t, scan) {
		var tasks []string
		for _, task := range group.Tasks {
			tasks = append(tasks, fmt.Sprintf("%s:%d+%d", task.File.Path, task.Start, task.Length))
		}
		shown = append(shown, strings.Join(tasks, " "))
	}
	return shown
}

func TestPackingClosesTheHeaviestBin(t *testing.T) {
	scan := packing(t, flat("id int", sized("a", 60), sized("b", 70), sized("c", 50), sized("d", 30), sized("e", 40)))
	assert.Equal(t, []string{"b:0+70", "a:0+60 d:0+30", "c:0+50 e:0+40"}, layout(t, scan.Option("read.split.planning-lookback", "2")))
	assert.Equal(t, []string{"a:0+60 d:0+30", "b:0+70", "c:0+50 e:0+40"}, layout(t, scan))
}

func TestSplitting(t *testing.T) {
	bySize := []string{"f:0+100", "f:100+100", "f:200+50"}
	unsplittable := sized("f", 250)
	unsplittable.With["file_format"] = "PUFFIN"
	for name, c := range map[string]struct {
		file pt.Entry
		want []string
	}{
		"by size":               {sized("f", 250), bySize},
		"by offsets":            {sized("f", 250, 4, 200), []string{"f:4+196", "f:200+50"}},
		"neighbours merge":      {sized("f", 250, 4, 30, 60, 150), []string{"f:4+56", "f:60+90", "f:150+100"}},
		"only neighbours":       {sized("f", 160, 0, 30, 130), []string{"f:0+30 f:130+30", "f:30+100"}},
		"offset past the end":   {sized("f", 250, 4, 5000), bySize},
		"offset at the end":     {sized("f", 250, 4, 250), bySize},
		"offsets out of order":  {sized("f", 250, 5000, 4), bySize},
		"offset repeated":       {sized("f", 250, 4, 4), bySize},
		"offset before 0":       {sized("f", 250, -4, 100), bySize},
		"a format with no cuts": {unsplittable, []string{"f:0+250"}},
		"no bytes":              {sized("f", 0), nil},
	} {
		assert.Equal(t, c.want, layout(t, packing(t, flat("id int", c.file))), name)
	}
}

func TestOffsetsOutsideTheFileAreNotReported(t *testing.T) {
	for _, task := range plan(t, open(t, flat("id int", sized("last", 1000, 4, 5000), sized("first", 1000, 5000, 4))).NewScan()) {
		assert.Empty(t, task.File.SplitOffsets, task.File.Path)
		assert.EqualValues(t, 10, task.EstimatedRowsCount, task.File.Path)
	}
}

func TestDeletesAndOpeningAddWeight(t *testing.T) {
	table := flat("id int")
	table.Version, table.Snapshots = 3, commits(pt.Of(sized("a", 30), sized("b", 40), sized("c", 30)), pt.Of(vector("dv", "a")))
	scan := packing(t, table)
	assert.Equal(t, []string{"a:0+30 c:0+30", "b:0+40"}, layout(t, scan), "a weighs 70 with its vector")
	assert.Equal(t, []string{"a:0+30", "b:0+40 c:0+30"}, layout(t, scan.Option("read.split.open-file-cost", "40")))

	first := planGroups(t, scan)[0]
	assert.Equal(t, []int64{100, 20, 3}, []int64{first.SizeBytes, first.EstimatedRowsCount, int64(first.FilesCount)})
}

func TestGroupingByPartition(t *testing.T) {
	table := pt.Table{
		Schemas: []pt.Schema{pt.Columns("a int", "b int")},
		Specs:   []pt.Spec{{identity(1, "a")}, {identity(1, "a"), identity(2, "b")}},
		Snapshots: pt.Append(
			pt.Of(in("1", 1), in("2", 2)), pt.Manifest{Spec: 1, Entries: []pt.Entry{in("1,7", 1, 7), in("null,7", nil, 7), in("1,8", 1, 8)}},
		),
	}
	scan := open(t, table).NewScan()
	byKey := map[string][]string{}
	for _, group := range planGroups(t, scan.GroupByPartition()) {
		byKey[fmt.Sprint(group.GroupingKey)] = pathsOf(group.Tasks)
	}
	assert.Equal(t, map[string][]string{"[1]": {"1", "1,7", "1,8"}, "[2]": {"2"}, "[<nil>]": {"null,7"}}, byKey)

	_, err := host.Collect(scan.GroupByPartition("b").PlanTasks(t.Context()))
	assertRefused(t, err, host.ErrInvalidArgument, "a partition spec without it")
}

func TestBadSplitSettingsStopOnlyPacking(t *testing.T) {
	scan := open(t, flat("id int", in("f"))).NewScan()
	for option, value := range map[string]string{"read.split.target-size": "0", "read.split.planning-lookback": "ten", "read.split.open-file-cost": "-1"} {
		_, err := host.Collect(scan.Option(option, value).PlanTasks(t.Context()))
		assertRefused(t, err, host.ErrInvalidArgument, option)
		assert.Len(t, plan(t, scan.Option(option, value)), 1)
	}
}
