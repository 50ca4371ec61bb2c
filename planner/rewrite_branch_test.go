package planner_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/abi"
	pt "github.com/iceplan/iceplan/planner/internal/plannertest"
)

var onSide = abi.RewriteRequest{Branch: new("side")}

// withRefs adds commits to twoOverlapping, and points main and the branch side at two of the snapshots.
func withRefs(version int, main, side int64, more ...pt.Snapshot) pt.Table {
	table := twoOverlapping()
	table.Version, table.Snapshots = version, append(table.Snapshots, more...)
	table.Edit = func(metadata pt.Object) {
		metadata["current-snapshot-id"], metadata["refs"] = main, pt.Object{
			"main": pt.Object{"type": "branch", "snapshot-id": main},
			"side": pt.Object{"type": "branch", "snapshot-id": side, "min-snapshots-to-keep": 3, "max-snapshot-age-ms": 4, "max-ref-age-ms": 5},
			"v1":   pt.Object{"type": "tag", "snapshot-id": 2},
		}
	}
	return table
}

func (h *writingHost) pathsOn(ref string) []string {
	plan, err := h.Plan(abi.PlanRequest{Refinements: []abi.Refinement{{Op: abi.RefineUseRef, Name: ref}}})
	require.NoError(h.t, err)
	return slices.Sorted(slices.Values(plan.Paths()))
}

func exactJSON(t *testing.T, text []byte) (object pt.Object) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	require.NoError(t, decoder.Decode(&object))
	return object
}

func TestRewritingABranchMovesOnlyThatRef(t *testing.T) {
	for version := 1; version <= 3; version++ {
		h := newWritingHost(t, withRefs(version, 1, 2).Build())
		result := h.rewrite(onSide)
		assert.Equal(t, []string{"a", "b", "c"}, h.pathsOn("side"))
		assert.Equal(t, []string{"a", "b"}, h.pathsOn("main"))
		assert.EqualValues(t, 2, *result.Snapshot.ParentID)

		want, got := exactJSON(t, h.Files[pt.MetadataPath]), exactJSON(t, h.Files[secondVersion])
		want["refs"].(pt.Object)["side"].(pt.Object)["snapshot-id"] = json.Number(fmt.Sprint(result.Snapshot.ID))
		for _, key := range []string{"refs", "current-snapshot-id", "snapshot-log"} {
			assert.Equal(t, want[key], got[key], key)
		}
		assert.Nil(t, h.rewrite(onSide).Snapshot)
	}
}

func TestARetryOnABranch(t *testing.T) {
	appended := pt.Snapshot{Manifests: []pt.Manifest{pt.Of(inPartition("d", 9, 9))}}
	deleted := pt.Snapshot{Operation: "delete", Fresh: true, Manifests: []pt.Manifest{pt.Of(inPartition("a", 1, 1)), pt.Of(inPartition("c", 2, 1))}}
	for name, c := range map[string]struct {
		rival      pt.Table
		main, side []string
		manifests  int
	}{
		"main gained a file":       {withRefs(3, 3, 2, appended), []string{"a", "b", "c", "d"}, []string{"a", "b", "c"}, 1},
		"main lost a file":         {withRefs(3, 3, 2, deleted), []string{"a", "c"}, []string{"a", "b", "c"}, 1},
		"the branch gained a file": {withRefs(3, 1, 3, appended), []string{"a", "b"}, []string{"a", "b", "c", "d"}, 1},
		"the branch lost a file":   {withRefs(3, 1, 3, deleted), []string{"a", "b"}, []string{"a", "c"}, 2},
	} {
		t.Run(name, func(t *testing.T) {
			h := newWritingHost(t, withRefs(3, 1, 2).Build())
			h.beforeCommit = commitAs(h, c.rival, 2)
			result := h.rewrite(onSide)
			assert.Equal(t, c.main, h.pathsOn("main"))
			assert.Equal(t, c.side, h.pathsOn("side"))
			assert.Len(t, newManifests(h.written), c.manifests)
			// Sequence numbers and row ids are the table's, whichever branch took them.
			assert.EqualValues(t, 4, result.Snapshot.SequenceNumber)
			assert.Equal(t, exactJSON(t, h.Files[secondVersion])["next-row-id"], json.Number(fmt.Sprint(*result.Snapshot.FirstRowID)))
		})
	}
}

func TestABranchThatGoesAwayIsNotMadeAgain(t *testing.T) {
	for name, side := range map[string]pt.Object{"unknown ref": nil, "is a tag": {"type": "tag", "snapshot-id": 2}} {
		h, rival := newWritingHost(t, withRefs(2, 1, 2).Build()), twoOverlapping()
		rival.Edit = func(metadata pt.Object) {
			if side != nil {
				metadata["refs"].(pt.Object)["side"] = side
			}
		}
		h.beforeCommit = commitAs(h, rival, 2)
		files := len(h.Files)
		_, err := h.tryRewrite(onSide)
		require.ErrorIs(t, err, abi.CodeInvalidArgument)
		assert.ErrorContains(t, err, name)
		assert.Len(t, h.Files, files+1, "only the rival's metadata is new")
	}
}

func TestRewriteKeepsManifestsThatOutlivedItsBranch(t *testing.T) {
	files := withRefs(2, 1, 2).Build()
	id := newWritingHost(t, files).rewrite(onSide).Snapshot.ID // Every test host draws the same.
	h := newWritingHost(t, files)
	falseConflict(h, abi.StepCommit, 1, func(metadata []byte) []byte {
		// Our snapshot has expired, and its child is on another branch.
		metadata = bytes.ReplaceAll(metadata, fmt.Appendf(nil, `id":%d`, id), []byte(`id":77`))
		return bytes.ReplaceAll(metadata, []byte(`"side"`), []byte(`"merged"`))
	})
	h.rewrite(onSide)
	assert.Equal(t, []string{"a", "b", "c"}, h.pathsOn("merged"))
}

func TestACatalogIsAskedToAssertOnlyTheBranch(t *testing.T) {
	h := newWritingHost(t, withRefs(2, 1, 2).Build())
	var sent struct{ Requirements, Updates []json.RawMessage }
	h.Other = func(step pt.Step) (any, bool) {
		if step.Kind == abi.StepLoad {
			return abi.Loaded{MetadataLocation: pt.MetadataPath}, true
		}
		if step.Kind != abi.StepCommit {
			return h.answer(step)
		}
		require.NoError(t, json.Unmarshal([]byte(bodyOf[abi.Commit](t, step).Request), &sent))
		return abi.CommitResult{Outcome: abi.OutcomeCommitted}, true
	}
	request := onSide
	request.Source = abi.Source{MetadataLocation: pt.MetadataPath, CommitStyle: abi.CommitUpdates}
	id := h.rewrite(request).Snapshot.ID
	require.Len(t, sent.Requirements, 2, "the table's uuid, and the branch")
	require.Len(t, sent.Updates, 2, "the snapshot, and the branch")
	assert.JSONEq(t, `{"type":"assert-ref-snapshot-id","ref":"side","snapshot-id":2}`, string(sent.Requirements[1]))
	assert.JSONEq(t, fmt.Sprintf(`{"action":"set-snapshot-ref","ref-name":"side","type":"branch","snapshot-id":%d,
		"min-snapshots-to-keep":3,"max-snapshot-age-ms":4,"max-ref-age-ms":5}`, id), string(sent.Updates[1]))
}

func TestTooFewManifestsAreNotEvenRead(t *testing.T) {
	files := twoOverlapping().Build()
	assert.NotNil(t, newWritingHost(t, files).rewrite(abi.RewriteRequest{MinManifests: 2}).Snapshot)
	delete(files, pt.ManifestPath(1))
	h := newWritingHost(t, files)
	assert.Nil(t, h.rewrite(abi.RewriteRequest{MinManifests: 3}).Snapshot)
	assert.True(t, maps.EqualFunc(files, h.Files, bytes.Equal))
}
