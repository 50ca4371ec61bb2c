package planner_test

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/abi"
	pt "github.com/iceplan/iceplan/planner/internal/plannertest"
)

// outcome is all that a user sees of a plan.
type outcome struct {
	plan     pt.Plan
	warnings []string
	err      error
}

// planWith also returns the manifests that were read.
func planWith(files pt.Files, index map[string][]byte, request abi.PlanRequest) (o outcome, read []string) {
	h := pt.Host{Files: files, Index: index, Server: func(path string, stored []byte, exists bool) ([]byte, error) {
		if strings.Contains(path, "/m-") {
			read = append(read, path)
		}
		if !exists {
			return nil, abi.CodeNotFound
		}
		return stored, nil
	}}
	o.plan, o.err = h.Plan(request)
	o.warnings = h.Warnings
	return o, read
}

// assertIndexChangesNothing plans with the index as it is, and again once that plan has filled it.
func assertIndexChangesNothing(t tester, files pt.Files, index map[string][]byte, request abi.PlanRequest) {
	t.Helper()
	want, _ := planWith(files, nil, request)
	require.NoError(t, want.err)
	for _, turn := range []string{"as it was", "once filled"} {
		got, read := planWith(files, index, request)
		require.True(t, assert.ObjectsAreEqual(want, got), "%+v, with the index %s: %v", request, turn, got.err)
		if turn == "once filled" {
			require.Empty(t, read)
		}
	}
}

func indexedRequests() (requests []abi.PlanRequest) {
	for _, filter := range []string{`true`, `id = 337`, `id IN (5, 337, 640)`, `id IN (5, 337, 640) AND id > 100`, `id BETWEEN 150 AND 849 AND id != 505`, `id < 20 OR id IS NULL`} {
		where := pt.Where(filter)
		requests = append(requests,
			abi.PlanRequest{Refinements: where},
			abi.PlanRequest{Refinements: where, ShardSize: 1, Output: abi.OutputGroups},
			abi.PlanRequest{Refinements: where, ShardSize: 30_000, Output: abi.OutputExplanation, SkipLimit: new(int64(150))},
			abi.PlanRequest{Refinements: where, ShardSize: 30_000, Output: abi.OutputExplanation, SkipLimit: new(int64(0))},
			abi.PlanRequest{Refinements: where, ShardSize: 1, Scan: abi.ScanIncrementalAppend},
			abi.PlanRequest{Refinements: where, Scan: abi.ScanPositionDeletes},
		)
	}
	return requests
}

func TestAPlanDoesNotDependOnTheIndex(t *testing.T) {
	files, index, rng := busyTable().Build(), map[string][]byte{}, rand.New(rand.NewPCG(1, 0))
	for _, request := range indexedRequests() {
		assertIndexChangesNothing(t, files, index, request)

		keys := slices.Sorted(maps.Keys(index))
		for range 6 {
			key, other := keys[rng.IntN(len(keys))], keys[rng.IntN(len(keys))]
			switch blob := bytes.Clone(index[key]); {
			case len(blob) == 0 || rng.IntN(4) == 0:
				delete(index, key)
			case rng.IntN(3) == 0:
				index[key] = index[other]
			case rng.IntN(2) == 0:
				index[key] = blob[:rng.IntN(len(blob))]
			default:
				blob[rng.IntN(len(blob))] ^= 1 << rng.IntN(8)
				index[key] = blob
			}
		}
		assertIndexChangesNothing(t, files, index, request)
	}
}

func TestTheIndexKeepsOddEntriesAndWarnings(t *testing.T) {
	noRows := func(e pt.Entry) pt.Entry {
		e.With = pt.Object{"record_count": 0}
		return e
	}
	table := flat("id long")
	table.Version, table.Schemas = 3, []pt.Schema{pt.Columns("id long", "other long")}
	manifest := pt.Of(
		with("plain", longs(1, 1, 9)), in("no statistics"), with("inverted", longs(1, 9, 1)), with("twice", longs(1, 1, 1), longs(1, 5, 5)),
		noRows(in("empty")), noRows(with("not so empty", longs(2, 1, 1))),
		pt.Entry{Path: "unknown rows", Stats: []pt.Stat{longs(1, 1, 1)}, With: pt.Object{"record_count": -1}},
		pt.Entry{Path: "gone", Status: pt.Deleted, Stats: []pt.Stat{longs(1, 5, 5)}},
		pt.Entry{Path: "own row id", Stats: []pt.Stat{longs(1, 5, 5)}, With: pt.Object{"first_row_id": 500}},
		with("last", longs(1, 5, 7)),
	)
	manifest.Format.Declare = withoutIDs
	manifest.Edit = func(listed pt.Object) { listed["added_files_count"] = 20 }
	table.Snapshots = pt.Append(manifest)
	for _, filter := range []string{"id = 5", "id > 100", "id = 5 OR other = 1"} {
		for _, request := range []abi.PlanRequest{{}, {Output: abi.OutputExplanation}, {Scan: abi.ScanIncrementalChangelog}} {
			request.Refinements = pt.Where(filter)
			assertIndexChangesNothing(t, table.Build(), map[string][]byte{}, request)
		}
	}
}

func TestTheIndexOutlivesChangesToTheTable(t *testing.T) {
	dated := func(path string, day int32) pt.Entry {
		return with(path, pt.Stat{ID: 1, Lower: pt.Int(day), Upper: pt.Int(day)}, pt.Stat{ID: 2, Lower: pt.Int(day), Upper: pt.Int(day)})
	}
	before := pt.Table{Schemas: []pt.Schema{pt.Columns("n int", "d date")}, Snapshots: pt.Append(pt.Of(dated("a", 1), dated("b", 2)))}
	before.Snapshots[0].Manifests[0].Format.Version = 2
	request := abi.PlanRequest{Refinements: pt.Where("n = 2 AND d >= '1970-01-03'")}
	index := map[string][]byte{}
	assertIndexChangesNothing(t, before.Build(), index, request)

	after := before
	after.Version, after.Schemas = 3, append(after.Schemas, pt.Columns("n long", "d timestamp"))
	after.Snapshots = append(after.Snapshots, pt.Append(pt.Of(in("appended")))...)
	want, _ := planWith(after.Build(), nil, request)
	got, read := planWith(after.Build(), index, request)
	require.Equal(t, []string{"b", "appended"}, got.plan.Paths())
	assert.Equal(t, want, got, "after two promotions, and an upgrade that gave row ids")
	assert.Equal(t, []string{pt.ManifestPath(2)}, read)

	// Its manifest has the same path, length and snapshot id.
	recreated := before
	recreated.Snapshots = pt.Append(pt.Of(dated("c", 2), dated("d", 1)))
	recreated.Edit = func(metadata pt.Object) { metadata["table-uuid"] = someUUID }
	got, _ = planWith(recreated.Build(), index, request)
	assert.Equal(t, []string{"c"}, got.plan.Paths())
}

func TestATableCannotClaimAnothersBlobs(t *testing.T) {
	files, index := flat("id int", in("secret")).Build(), map[string][]byte{}
	assertIndexChangesNothing(t, files, index, wholeTable)

	const other = "mem://other/v1.metadata.json"
	claiming := pt.Files{other: files[pt.MetadataPath], pt.ListPath(1): files[pt.ListPath(1)]}
	got, _ := planWith(claiming, index, abi.PlanRequest{Source: abi.Source{
		MetadataLocation: other, PathMap: []abi.PathMapping{{From: pt.Folder, To: pt.Folder}},
	}})
	assertRefused(t, got.err, abi.CodeNotFound, pt.ManifestPath(1))
}

func TestAManifestThatWasCutIsNotIndexed(t *testing.T) {
	files, index := withoutCounts(miscounted(nil, nil)).Build(), map[string][]byte{}
	cut, _ := planWith(cutAfter(files, pt.ManifestPath(1), 1), index, wholeTable)
	require.Equal(t, []string{"a", "c"}, cut.plan.Paths())
	assertIndexChangesNothing(t, files, index, wholeTable)
}

func TestThePreviewOfManyDeletesUsesTheIndex(t *testing.T) {
	files, request := eachWithItsDelete(), abi.PlanRequest{Refinements: pt.Where("id = 45")}
	want, err := (&pt.Host{Files: files, Limits: abi.Limits{Memory: 1 << 20}}).Plan(request)
	require.NoError(t, err)
	h := pt.Host{Files: files, Limits: abi.Limits{Memory: 1 << 20}, Index: map[string][]byte{}}
	for turn := range 2 {
		got, err := h.Plan(request)
		require.NoError(t, err)
		assert.Equal(t, want, got, fmt.Sprint("turn ", turn))
	}
}
