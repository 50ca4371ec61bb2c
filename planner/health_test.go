package planner_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host"
	pt "github.com/iceplan/iceplan/planner/internal/plannertest"
)

// finding returns the first row of a check.
func finding(t *testing.T, files pt.Files, check string) host.Row {
	t.Helper()
	table, err := openAt(t, files, pt.Location)
	require.NoError(t, err)
	rows := rowsOf(t, table.Health(host.HealthOptions{}).Filter(host.Where("check = '"+check+"'")))
	require.NotEmpty(t, rows)
	return rows[0]
}

func assertFinding(t *testing.T, row host.Row, severity string, count, total int64, worst ...string) {
	t.Helper()
	assert.Equal(t, []any{severity, count, total}, []any{row.Get("severity"), row.Get("count"), row.Get("total")})
	var named []string
	for _, culprit := range row.Get("worst").([]any) {
		named = append(named, fmt.Sprint(culprit.(map[string]any)["name"], " ", culprit.(map[string]any)["count"]))
	}
	if worst != nil {
		assert.Equal(t, worst, named)
	}
}

// byEnvAndDay has 12 manifests, each with a file for every partition that is given for it.
func byEnvAndDay(partitions func(manifest int) [][]any) pt.Table {
	var manifests []pt.Manifest
	for m := range 12 {
		var entries []pt.Entry
		for i, partition := range partitions(m) {
			entries = append(entries, in(fmt.Sprint(m, "-", i), partition...))
		}
		manifests = append(manifests, pt.Of(entries...))
	}
	return pt.Table{
		Schemas: []pt.Schema{pt.Columns("env string", "day int")}, Specs: []pt.Spec{{identity(1, "env"), identity(2, "day")}},
		Snapshots: pt.Append(manifests...),
	}
}

func everyDay(int) [][]any { return [][]any{{"prod", 1}, {"prod", 5}, {"prod", 9}} }

func TestAConstantFieldDoesNotHideOverlap(t *testing.T) {
	files := byEnvAndDay(everyDay).Build()
	row := finding(t, files, "overlapping-manifests")
	assertFinding(t, row, "medium", 12, 12)
	assert.Equal(t, "Run: iceplan rewrite TABLE", row.Get("remedy"))

	h := newWritingHost(t, files)
	h.rewrite(abi.RewriteRequest{TargetSize: 1})
	assert.Equal(t, "ok", finding(t, h.Files, "overlapping-manifests").Get("severity"))
}

func TestOverlapInAnOlderSpec(t *testing.T) {
	table := byEnvAndDay(everyDay)
	table.Specs = append(table.Specs, pt.Spec{{ID: 1001, Source: 2, Name: "day", Transform: "identity"}})
	row := finding(t, table.Build(), "overlapping-manifests")
	assertFinding(t, row, "medium", 12, 12)
	assert.Equal(t, "Run: iceplan rewrite TABLE --spec-id=0", row.Get("remedy"))
	assert.Equal(t, map[string]any{"spec_id": int64(0), "sort_by": []any{}}, row.Get("rewrite"))
	assert.Equal(t, "Run: iceplan rewrite TABLE --all-specs", finding(t, table.Build(), "small-manifests").Get("remedy"))
}

func TestManifestsAreJudgedByTheirBestOrder(t *testing.T) {
	daily := func(m int) [][]any { return [][]any{{"dev", m}, {"prod", m}} }
	assertFinding(t, finding(t, byEnvAndDay(daily).Build(), "overlapping-manifests"), "ok", 0, 12)

	late := byEnvAndDay(func(m int) [][]any {
		if m == 11 {
			return [][]any{{"dev", 9}, {"prod", 11}}
		}
		return daily(m)
	})
	late.Specs[0][0].Name = "it's"
	row := finding(t, late.Build(), "overlapping-manifests")
	assertFinding(t, row, "low", 3, 12, pt.ManifestPath(12)+" 2", pt.ManifestPath(10)+" 1", pt.ManifestPath(11)+" 1")
	assert.Equal(t, `Run: iceplan rewrite TABLE --sort-by='day,it'\''s'`, row.Get("remedy"))
}

func TestSmallManifestsGoWithARewrite(t *testing.T) {
	h := newWritingHost(t, byEnvAndDay(everyDay).Build())
	assertFinding(t, finding(t, h.Files, "small-manifests"), "low", 12, 12)
	h.rewrite(abi.RewriteRequest{})
	row := finding(t, h.Files, "small-manifests")
	assertFinding(t, row, "ok", 0, 1)
	assert.Nil(t, row.Get("remedy"))
	assert.Nil(t, row.Get("rewrite"))
}

func TestSmallFiles(t *testing.T) {
	uneven := byEnvAndDay(func(m int) [][]any { return [][]any{{"prod", m / 8}, {"alone", m}} })
	assertFinding(t, finding(t, uneven.Build(), "small-files"), "medium", 24, 24, "env=prod/day=0 8", "env=prod/day=1 4")

	alone := byEnvAndDay(func(m int) [][]any { return [][]any{{"prod", m}} })
	row := finding(t, alone.Build(), "small-files")
	assertFinding(t, row, "low", 12, 12)
	assert.Contains(t, row.Get("remedy"), "coarser")

	uneven.Properties = map[string]string{"write.target-file-size-bytes": "16000"}
	assertFinding(t, finding(t, uneven.Build(), "small-files"), "ok", 0, 24)
}

func TestDeletesThatApplyAndThoseThatDangle(t *testing.T) {
	ids := func(e pt.Entry, lower, upper int64) pt.Entry { return withStats(e, longs(2, lower, upper)) }
	equality := func(path string, p int, lower, upper int64) pt.Entry {
		return ids(pt.Entry{Path: path, Content: pt.EqualityDeletes, Partition: []any{p}, With: pt.Object{"equality_ids": []int{2}}}, lower, upper)
	}
	table := pt.Table{
		Version: 3, Schemas: []pt.Schema{pt.Columns("p int", "id long")}, Specs: []pt.Spec{{identity(1, "p")}},
		Snapshots: []pt.Snapshot{
			{Manifests: []pt.Manifest{pt.Of(position("older than all data", 1))}},
			{Manifests: []pt.Manifest{pt.Of(ids(in("a", 1), 0, 9), ids(in("b", 2), 0, 9))}},
			{Manifests: []pt.Manifest{pt.Of(
				position("applies", 1), equality("meets", 1, 5, 6), vector("vector", "b", 2),
				position("replaced by the vector", 2), vector("of a file that is gone", "c", 2), equality("beyond the bounds", 1, 50, 60),
			)}},
		},
	}
	assertFinding(t, finding(t, table.Build(), "delete-build-up"), "low", 3, 2, "p=1 2", "p=2 1")
	assertFinding(t, finding(t, table.Build(), "dangling-deletes"), "low", 4, 7,
		"beyond the bounds 10", "of a file that is gone 10", "older than all data 10", "replaced by the vector 10")
}

func TestColumnsWithoutStatistics(t *testing.T) {
	allNull := pt.Stat{ID: 3, Values: 10, Nulls: 10}
	file := func(path string, stats ...pt.Stat) pt.Entry { return withStats(in(path, 1), append(stats, allNull)...) }
	table := pt.Table{
		Schemas: []pt.Schema{pt.Columns("p int", "id long", "empty string", "rare long", "never long")}, Specs: []pt.Spec{{identity(1, "p")}},
		Snapshots: pt.Append(pt.Of(file("a", longs(2, 0, 9), longs(4, 0, 9)), file("b", longs(2, 0, 9)), file("c"))),
	}
	assertFinding(t, finding(t, table.Build(), "missing-statistics"), "low", 2, 5, "never 3", "rare 2")
}

func TestALongHistory(t *testing.T) {
	table := pt.Table{Schemas: []pt.Schema{pt.Columns("id long")}, Snapshots: make([]pt.Snapshot, 499)}
	assertFinding(t, finding(t, table.Build(), "long-history"), "ok", 499, 499)
	table.Snapshots = append(table.Snapshots, pt.Snapshot{})
	assertFinding(t, finding(t, table.Build(), "long-history"), "low", 500, 500)
}

func TestHealthOfATableThatScansRefuse(t *testing.T) {
	v := newVictim(0)
	v.deletes.Entries[0].Partition = []any{0}
	row := finding(t, v.files(), "damage")
	assert.Equal(t, "high", row.Get("severity"))
	assert.Contains(t, row.Get("evidence"), v.old.Path)
}

func TestExplainNamesWhatMakesAScanDear(t *testing.T) {
	kinds := func(table pt.Table) (kinds []string) {
		for _, note := range explain(t, table, "true", 0).Notes {
			kinds = append(kinds, note.Kind)
		}
		return kinds
	}
	table := byEnvAndDay(everyDay)
	assert.Equal(t, []string{"small-files"}, kinds(table))

	for _, m := range table.Snapshots[0].Manifests {
		for i := range m.Entries {
			m.Entries[i].With = pt.Object{"file_size_in_bytes": 100 << 20}
		}
	}
	assert.Empty(t, kinds(table))

	// The 12 files of one day must each be read with all three.
	table.Snapshots = append(table.Snapshots, pt.Append(pt.Of(position("x", "prod", 1), position("y", "prod", 1), position("z", "prod", 1)))...)
	assert.Equal(t, []string{"delete-load"}, kinds(table))
}
