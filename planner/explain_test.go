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

func explain(t *testing.T, table pt.Table, filter string, maxSkips int) *host.Explanation {
	t.Helper()
	x, err := where(open(t, table), filter).Explain(t.Context(), maxSkips)
	require.NoError(t, err)
	return x
}

// funnel has six files of 1000 bytes, in manifests whose range of p is 1-2, 1-3 and 7.
func funnel() pt.Table {
	file := func(path string, p int, stats ...pt.Stat) pt.Entry { return withStats(in(path, p), stats...) }
	return pt.Table{
		Schemas: []pt.Schema{pt.Columns("p int", "id long")}, Specs: []pt.Spec{{identity(1, "p")}},
		Snapshots: []pt.Snapshot{{
			Edit: func(s pt.Object) { s["summary"].(pt.Object)["total-files-size"] = "7000" },
			Manifests: []pt.Manifest{
				{Summaries: []pt.Summary{ints(1, 2)}, Entries: []pt.Entry{file("match", 1, longs(2, 0, 9)), file("unmeasured", 1), file("two", 2)}},
				{Summaries: []pt.Summary{ints(1, 3)}, Entries: []pt.Entry{file("high", 1, longs(2, 10, 19)), file("three", 3)}},
				{Summaries: []pt.Summary{ints(7, 7)}, Entries: []pt.Entry{file("seven", 7)}},
				pt.Of(position("deletes", 7)),
			},
		}},
	}
}

func TestExplainCountsEachStage(t *testing.T) {
	stage := func(name string, manifests, files int64) host.Stage {
		return host.Stage{Name: name, Manifests: manifests, Files: &files, Bytes: new(1000 * files)}
	}
	const filter = `p = 1 AND id < 10`
	x := explain(t, funnel(), filter, -1)
	assert.Equal(t, []host.Stage{stage("snapshot", 3, 6), stage("manifests", 2, 5), stage("partitions", 2, 3), stage("metrics", 1, 2)}, x.Stages)

	var skips []string
	for _, s := range x.Skips {
		skips = append(skips, fmt.Sprintf("%s %s of %s at %s: %v", s.Kind, s.Path, s.Content, s.Stage, s.Reasons))
	}
	assert.Equal(t, []string{
		"manifest " + pt.ManifestPath(3) + " of data at manifests: [{p = 1 p is always 7}]",
		"file deletes of deletes at partitions: [{p = 1 p is 7}]",
		"file two of data at partitions: [{p = 1 p is 2}]",
		"file high of data at metrics: [{id < 10 id is between 10 and 19}]",
		"file three of data at partitions: [{p = 1 p is 3}]",
	}, skips)

	limited := explain(t, funnel(), filter, 3)
	assert.Equal(t, x.Skips[:3], limited.Skips)
	assert.EqualValues(t, 2, limited.SkipsOmitted)
}

func TestReportCountsLikeJava(t *testing.T) {
	var got abi.Metrics
	plan(t, where(open(t, funnel()), `p IN (3, 7) AND id < 10`).MetricsReporter(func(r host.ScanReport) { got = r.Metrics.Metrics }))
	assert.Equal(t, abi.Metrics{
		TotalDataManifests: 3, ScannedDataManifests: 2, SkippedDataManifests: 1, TotalDeleteManifests: 1, ScannedDeleteManifests: 1,
		SkippedDataFiles: 1, ResultDataFiles: 2, TotalFileSizeInBytes: 2000,
		IndexedDeleteFiles: 1, PositionalDeleteFiles: 1, ResultDeleteFiles: 1, TotalDeleteFileSizeInBytes: 1000,
	}, got)
}

func TestExplainGivesTheEvidence(t *testing.T) {
	for _, c := range []struct {
		filter string
		stat   pt.Stat
		want   string
	}{
		{`x IS NULL`, pt.Stat{Nulls: 0}, `[{x IS NULL x has no nulls}]`},
		{`x = 1`, pt.Stat{Values: 10, Nulls: 10}, `[{x = 1.0 x is always null}]`},
		{`x IS NAN`, pt.Stat{NaNs: 0}, `[{x IS NAN x has no NaNs}]`},
		{`x IS NOT NAN`, pt.Stat{Values: 10, NaNs: 10}, `[{x IS NOT NAN x is always NaN}]`},
		{`NOT x >= 1`, pt.Stat{Lower: pt.Double(1)}, `[{x < 1.0 x is at least 1.0}]`},
		{`x > 0 AND (x > 2 OR x = 3)`, pt.Stat{Upper: pt.Double(2)}, `[{x > 2.0 x is at most 2.0} {x = 3.0 x is at most 2.0}]`},
		{`false`, pt.Stat{}, `[{false no row can meet the filter}]`},
	} {
		c.stat.ID = 1
		skips := explain(t, flat("x double", with("f", c.stat)), c.filter, -1).Skips
		require.Len(t, skips, 1, c.filter)
		assert.Equal(t, c.want, fmt.Sprint(skips[0].Reasons))
	}
}

func TestExplainSaysWhyItDidNotPrune(t *testing.T) {
	members := func(n int) string {
		list := make([]string, n)
		for i := range list {
			list[i] = fmt.Sprint(i)
		}
		return `id IN (` + strings.Join(list, ",") + `)`
	}
	bucketed := partitioned("id long", "bucket[4]", pt.Of(withStats(in("f", 0), longs(1, 0, 9))))
	measured := flat("id long", with("f", longs(1, 0, 9)))
	for _, c := range []struct {
		table  pt.Table
		filter string
		want   []string
	}{
		{funnel(), `p = 1`, []string{"p overlapping-manifests"}},
		{funnel(), `p = 7`, nil},
		{funnel(), `id = 1`, []string{"id not-partitioned", "id no-statistics"}},
		{bucketed, `id > 1`, []string{"id transform"}},
		{measured, members(200), []string{"id not-partitioned"}},
		{measured, members(201), []string{"id not-partitioned", "id long-list"}},
	} {
		var notes []string
		for _, note := range explain(t, c.table, c.filter, 0).Notes {
			notes = append(notes, note.Column+" "+note.Kind)
		}
		assert.Equal(t, c.want, notes, "%.20s", c.filter)
	}
}
