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

func carried(e pt.Entry, status pt.Status) pt.Entry {
	e.Status, e.With = status, pt.Object{"sequence_number": 1, "snapshot_id": 1}
	if status == pt.Deleted {
		e.With["snapshot_id"] = nil
	}
	return e
}

// busyNight starts with a and b. It appends c, compacts a and c into d, rewrites its manifests, and deletes b.
func busyNight() pt.Table {
	a, b, c, d := in("a", 1), in("b", 2), in("c", 1), in("d", 1)
	merged := d
	merged.With = pt.Object{"record_count": 20}
	keptMerged := carried(d, pt.Existing)
	keptMerged.With["record_count"] = 20
	return pt.Table{
		Schemas: []pt.Schema{pt.Columns("p int", "id long")}, Specs: []pt.Spec{{identity(1, "p")}},
		Snapshots: []pt.Snapshot{
			{Manifests: []pt.Manifest{pt.Of(a, b)}},
			{Manifests: []pt.Manifest{pt.Of(c)}},
			{Operation: "replace", Fresh: true, Manifests: []pt.Manifest{pt.Of(merged), pt.Of(carried(a, pt.Deleted), carried(b, pt.Existing), carried(c, pt.Deleted))}},
			{Operation: "replace", Fresh: true, Manifests: []pt.Manifest{pt.Of(keptMerged, carried(b, pt.Existing))}},
			{Operation: "delete", Fresh: true, Manifests: []pt.Manifest{pt.Of(keptMerged, carried(b, pt.Deleted))}},
		},
	}
}

// diffLines writes each row in a few words. Totals are rows: together, of data, and of compaction.
func diffLines(t *testing.T, table pt.Table, from, to string) (lines []string) {
	t.Helper()
	for _, row := range rowsOf(t, open(t, table).Diff(host.DiffOptions{From: from, To: to})) {
		var words []any
		for _, column := range []string{"kind", "change", "name", "detail", "snapshot_id"} {
			if row.Get(column) != nil {
				words = append(words, row.Get(column))
			}
		}
		if kind := row.Get("kind"); kind == "total" || kind == "partition" {
			data, compaction := row.Get("data_change").(map[string]any), row.Get("compaction").(map[string]any)
			words = append(words, fmt.Sprintf("+%d-%d +%d-%d +%d-%d", row.Get("added_records"), row.Get("removed_records"),
				data["added_records"], data["removed_records"], compaction["added_records"], compaction["removed_records"]))
		}
		lines = append(lines, strings.TrimSpace(fmt.Sprintln(words...)))
	}
	return lines
}

func TestDiffShowsCompactionApart(t *testing.T) {
	assert.Equal(t, []string{
		"from 1", "to 5", "commit added 2", "commit added 3", "commit added 4", "commit added 5",
		"total +20-20 +10-10 +20-20", "partition p=1 +20-10 +10-0 +20-20", "partition p=2 +0-10 +0-10 +0-0",
	}, diffLines(t, busyNight(), "1", ""))

	var files []string
	for _, row := range rowsOf(t, open(t, busyNight()).Diff(host.DiffOptions{From: "1", Files: true}).SortBy("file_path")) {
		files = append(files, fmt.Sprint(row.Get("file_path"), " ", row.Get("change"), " ", row.Get("compaction")))
	}
	assert.Equal(t, []string{"a removed true", "b removed false", "d added true"}, files)
}

func TestARewriteOfManifestsIsNoChange(t *testing.T) {
	assert.Equal(t, []string{"from 3", "to 4", "commit added 4", "total +0-0 +0-0 +0-0"}, diffLines(t, busyNight(), "", "4"))
}

func TestDiffBackwardsUndoesCommits(t *testing.T) {
	assert.Equal(t, []string{
		"from 3", "to 1", "commit undone 3", "commit undone 2", "total +10-20 +0-10 +20-20", "partition p=1 +10-20 +0-10 +20-20",
	}, diffLines(t, busyNight(), "3", "1"))
}

func TestTheEndsOfADiff(t *testing.T) {
	table := busyNight()
	table.Edit = func(m pt.Object) { m["refs"].(pt.Object)["2024"] = pt.Object{"type": "tag", "snapshot-id": 2} }
	for from, want := range map[string]string{
		"": "from 4", "main": "from 5", "2024": "from 2", "3": "from 3",
		"1970-01-01T00:00:03.5Z": "from 3", "1700000000000": "from 5", "1970-01-01": "from",
	} {
		assert.Equal(t, want, diffLines(t, table, from, "")[0], from)
	}
	for from, message := range map[string]string{"77": "unknown snapshot 77", "mian": `unknown ref "mian"`, "2024-13-01": "is not a time"} {
		_, err := host.Collect(open(t, table).Diff(host.DiffOptions{From: from}).Rows(t.Context()))
		assertRefused(t, err, host.ErrInvalidArgument, message)
	}
	empty := pt.Table{Schemas: table.Schemas}
	assert.Equal(t, []string{"from", "to", "total +0-0 +0-0 +0-0"}, diffLines(t, empty, "", ""))
}

func TestDiffAcrossExpiredSnapshots(t *testing.T) {
	keeping := func(positions ...int) pt.Table {
		table := busyNight()
		table.Edit = func(m pt.Object) {
			var kept []pt.Object
			for _, position := range positions {
				kept = append(kept, m["snapshots"].([]pt.Object)[position-1])
			}
			m["snapshots"] = kept
		}
		return table
	}
	assert.Equal(t, []string{"from 4", "to 5", "commit added 5", "total +0-10 +0-10 +0-0", "partition p=2 +0-10 +0-10 +0-0"},
		diffLines(t, keeping(5), "", ""))
	assert.Equal(t, []string{"from 2", "to 5", "commit added 5", "total +20-30 +20-30 +0-0"}, diffLines(t, keeping(1, 2, 5), "2", "")[:4])
}

func TestDiffOfSchemasAndSpecs(t *testing.T) {
	table := pt.Table{
		Schemas: []pt.Schema{
			{{ID: 1, Name: "p", Type: "int", Required: true}, {ID: 2, Name: "old", Type: "int"}, {ID: 3, Name: "x", Type: "string"}},
			{{ID: 1, Name: "p", Type: "int"}, {ID: 2, Name: "new", Type: "long"}, {ID: 4, Name: "x", Type: "date"}},
		},
		Specs:     []pt.Spec{{}, {identity(1, "p")}},
		Snapshots: []pt.Snapshot{{Manifests: []pt.Manifest{pt.Of(in("a"))}}, {Schema: 1, Fresh: true, Manifests: []pt.Manifest{{Spec: 1, Entries: []pt.Entry{in("b", 1)}}}}},
	}
	assert.Equal(t, []string{
		"schema altered p optional, was required", "schema renamed new was old", "schema altered new long, was int",
		"schema added x date", "schema dropped x string", "spec dropped spec 0 unpartitioned", "spec added spec 1 p = identity(p)",
	}, diffLines(t, table, "", "")[3:10])
}

func TestTheDefaultDiffWarnsOfARollback(t *testing.T) {
	warnings := func(table pt.Table) []string {
		h := &pt.Host{Files: table.Build()}
		_, err := h.Run(abi.OpDiff, abi.InspectRequest{Source: abi.Source{Location: pt.Location}})
		require.NoError(t, err)
		return h.Warnings
	}
	table := busyNight()
	assert.Empty(t, warnings(table))
	table.Edit = func(m pt.Object) {
		m["current-snapshot-id"], m["refs"] = 2, pt.Object{}
		m["snapshot-log"] = append(m["snapshot-log"].([]pt.Object), pt.Object{"snapshot-id": 2, "timestamp-ms": 9000})
	}
	assert.Regexp(t, "rolled back.* snapshot 5,", warnings(table))
}

func TestDiffOpensNoSharedManifest(t *testing.T) {
	files := busyNight().Build()
	delete(files, pt.ManifestPath(1))
	_, err := (&pt.Host{Files: files}).Run(abi.OpDiff, abi.InspectRequest{Source: abi.Source{Location: pt.Location}, To: "2"})
	require.NoError(t, err)
}

func TestVectorsInOneFileAreToldApart(t *testing.T) {
	second := vector("dv", "b")
	second.With["content_offset"] = 44
	table := pt.Table{Version: 3, Schemas: []pt.Schema{pt.Columns("id long")}, Snapshots: []pt.Snapshot{
		{Manifests: []pt.Manifest{pt.Of(in("a"), in("b"))}}, {Manifests: []pt.Manifest{pt.Of(vector("dv", "a"), second)}},
	}}
	total := rowsOf(t, open(t, table).Diff(host.DiffOptions{}).Filter(host.Where("kind = 'total'")))[0]
	assert.Equal(t, []any{int64(2), int64(20), int64(80)}, []any{total.Get("added_delete_files"), total.Get("added_deletes"), total.Get("added_size_in_bytes")})
}
