package planner_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host"
	pt "github.com/iceplan/iceplan/planner/internal/plannertest"
)

func TestExtraColumnsComeOnlyByName(t *testing.T) {
	files := open(t, evolvedTable()).Inspect("files")
	for _, inspection := range []host.Inspection{files, files.Select("*")} {
		for _, name := range []string{"manifest_path", "partition_labels", "snapshot_metrics"} {
			assert.Nil(t, rowsOf(t, inspection)[0].Get(name), name)
		}
	}
	assert.Equal(t, "[[region=eu] [region=us] [region=null] [ts_month=2024-02] [ts_month=2024-03]]", fmt.Sprint(valuesOf(t, files, "partition_labels")))
	assert.Equal(t, pt.ManifestPath(2), valuesOf(t, files, "manifest_path")[1])
}

func TestAFilterOnTheManifestReadsNoOther(t *testing.T) {
	table, err := openAt(t, evolvedTable().Build().With(pt.ManifestPath(1), []byte("damaged")), pt.Location)
	require.NoError(t, err)
	names := strings.NewReplacer("$1", "'"+pt.ManifestPath(1)+"'", "$4", "'"+pt.ManifestPath(4)+"'")
	for filter, want := range map[string][]any{
		`manifest_path = $4`:                         {"february", "march"},
		`MANIFEST_PATH = $4 AND file_path = 'march'`: {"march"},
		`NOT manifest_path IN ($1, $4)`:              {"us", "nowhere"},
	} {
		assert.Equal(t, want, valuesOf(t, table.Inspect("files").Filter(host.Where(names.Replace(filter))), "file_path"), filter)
	}
	either := host.Where(names.Replace(`manifest_path = $4 OR NOT file_path > 'eu'`))
	assert.Equal(t, []any{"eu", "february", "march"}, valuesOf(t, open(t, evolvedTable()).Inspect("files").Filter(either), "file_path"))
}

// narrowedTable was partitioned by p, which has since been dropped, and its id is now called key.
func narrowedTable() pt.Table {
	now := pt.Columns("p int", "key long", "note string")[1:]
	return pt.Table{
		Schemas: []pt.Schema{pt.Columns("p int", "id long"), now}, Specs: []pt.Spec{{identity(1, "p")}, {}},
		Snapshots: []pt.Snapshot{{
			Edit:      func(s pt.Object) { s["schema-id"] = 0 },
			Manifests: []pt.Manifest{pt.Of(withStats(in("one", 1), longs(2, 4, 9)), in("two", 2), in("also", 2))},
		}},
	}
}

func TestWhatADroppedColumnLeavesBehind(t *testing.T) {
	table := open(t, narrowedTable())
	assert.Len(t, rowsOf(t, table.Inspect("partitions")), 1)
	assert.Equal(t, "[[p=1] [p=2]]", fmt.Sprint(valuesOf(t, table.Inspect("partitions_by_spec"), "partition_labels")))
	assert.Equal(t, "[1 2]", fmt.Sprint(valuesOf(t, table.Inspect("partitions_by_spec"), "file_count")))

	then := table.Inspect("files").UseSnapshot(table.CurrentSnapshot().ID)
	assert.EqualValues(t, 4, valuesOf(t, then, "snapshot_metrics.id.lower_bound")[0])
	assert.EqualValues(t, 4, valuesOf(t, then, "readable_metrics.key.lower_bound")[0])

	var changes []string
	for _, row := range rowsOf(t, table.Inspect("schema_changes")) {
		changes = append(changes, fmt.Sprint(row.Get("schema_id"), " ", row.Get("change"), " ", row.Get("name")))
	}
	assert.Equal(t, []string{"1 renamed key", "1 added note", "1 dropped p"}, changes)
}

func TestSummariesOfMonthsComeAsTextToo(t *testing.T) {
	listed, err := host.Collect(open(t, evolvedTable()).Manifests(t.Context()))
	require.NoError(t, err)
	assert.Nil(t, listed[0].Partitions[0].LowerText)
	months := listed[3].Partitions[0]
	assert.Equal(t, []*string{new("2024-02"), new("2024-03")}, []*string{months.LowerText, months.UpperText})
}

func TestExplainingOneManifest(t *testing.T) {
	table, err := openAt(t, funnel().Build().With(pt.ManifestPath(1), []byte("damaged")), pt.Location)
	require.NoError(t, err)
	for manifest, want := range map[int][]string{2: {"deletes", "high", "three"}, 3: {pt.ManifestPath(3), "deletes"}} {
		x, err := where(table, `p = 1 AND id < 10`).Option("iceplan.only-manifest", pt.ManifestPath(manifest)).Explain(t.Context(), -1)
		require.NoError(t, err)
		var paths []string
		for _, skip := range x.Skips {
			paths = append(paths, skip.Path)
		}
		assert.Equal(t, want, paths)
	}
}

func TestAFunnelFromTheIndexCountsTheFilesThatItPassesOver(t *testing.T) {
	files, index := funnel().Build(), map[string][]byte{}
	for _, filter := range []string{`p = 1 AND id < 10`, `id < 10`, `id > 100`, `p > 1`, `p = 2 OR id = 15`} {
		request := abi.PlanRequest{Refinements: pt.Where(filter), Output: abi.OutputExplanation, SkipLimit: new(int64(0))}
		assertIndexChangesNothing(t, files, index, request)
	}
}
