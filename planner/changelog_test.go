package planner_test

import (
	"fmt"
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host"
	pt "github.com/iceplan/iceplan/planner/internal/plannertest"
)

// changesOf gives each task as its snapshot, operation, file, deletes and added deletes.
func changesOf(t *testing.T, scan host.IncrementalChangelogScan) (changes []string) {
	t.Helper()
	tasks, err := host.Collect(scan.RowDeletes().PlanFiles(t.Context()))
	require.NoError(t, err)
	paths := func(files []*host.ContentFile) (paths []string) {
		for _, f := range files {
			paths = append(paths, f.Path)
		}
		return paths
	}
	for _, task := range tasks {
		changes = append(changes, fmt.Sprint(task.CommitSnapshotID, " ", task.Operation, " ", task.File.Path, " ", paths(task.Deletes), paths(task.AddedDeletes)))
	}
	return changes
}

func withFields(e pt.Entry, fields pt.Object) pt.Entry {
	maps.Copy(fields, e.With)
	e.With = fields
	return e
}

func positionIn(path, dataFile string) pt.Entry {
	return withFields(position(path), pt.Object{"referenced_data_file": dataFile})
}

// rewritten returns an entry of an earlier commit, as a later manifest has it.
func rewritten(e pt.Entry, status pt.Status, snapshot, sequence int) pt.Entry {
	e.Status = status
	return withFields(e, pt.Object{"snapshot_id": snapshot, "sequence_number": sequence})
}

// dropping returns a commit that drops the nth manifest.
func dropping(operation string, n int, manifests ...pt.Manifest) pt.Snapshot {
	return pt.Snapshot{Operation: operation, Drops: []string{pt.ManifestPath(n)}, Manifests: manifests}
}

func changelogOf(t *testing.T, snapshots ...pt.Snapshot) host.IncrementalChangelogScan {
	return open(t, pt.Table{Version: 3, Schemas: []pt.Schema{pt.Columns("id long")}, Snapshots: snapshots}).NewIncrementalChangelogScan()
}

func adding(operation string, manifests ...pt.Manifest) pt.Snapshot {
	return pt.Snapshot{Operation: operation, Manifests: manifests}
}

// The examples are those in the Javadoc of the three tasks.
func TestJavasExamplesOfChangelogTasks(t *testing.T) {
	files, d1 := pt.Of(in("F1"), in("F2"), in("F3")), pt.Of(positionIn("D1", "F2"))
	assert.Equal(t, []string{"1 insert F1 [D1] []", "1 insert F2 [] []", "1 insert F3 [] []"},
		changesOf(t, changelogOf(t, adding("overwrite", files, pt.Of(positionIn("D1", "F1"))))))

	scan := changelogOf(t, adding("append", files), adding("delete", d1), adding("delete", pt.Of(equality("D2"))))
	assert.ElementsMatch(t, []string{"2 delete F2 [] [D1]", "3 delete F1 [] [D2]", "3 delete F2 [D1] [D2]", "3 delete F3 [] [D2]"},
		changesOf(t, scan.FromSnapshotInclusive(2)))

	left := pt.Of(rewritten(in("F1"), pt.Existing, 1, 1), rewritten(in("F2"), pt.Deleted, 3, 1), rewritten(in("F3"), pt.Existing, 1, 1))
	scan = changelogOf(t, adding("append", files), adding("delete", d1), dropping("delete", 1, left))
	assert.Equal(t, []string{"3 delete F2 [D1] []"}, changesOf(t, scan.FromSnapshotInclusive(3)))
}

func TestADeleteThatTakesAnothersPlace(t *testing.T) {
	for name, c := range map[string]struct {
		old, next pt.Entry
		want      []string
	}{
		"a vector":               {vector("old", "a"), vector("new", "a"), []string{"3 delete a [old] [new]"}},
		"a vector for positions": {position("old"), vector("new", "a"), []string{"3 delete a [old] [new]"}},
		"merged positions":       {positionIn("old", "a"), positionIn("new", "a"), []string{"3 delete a [old] [new]"}},
		"a smaller vector":       {vector("old", "a"), withFields(vector("new", "a"), pt.Object{"record_count": 1}), []string{"3 delete a [old] []", "3 insert a [new] []"}},
		"a vector for values":    {equality("old"), vector("new", "a"), []string{"3 delete a [old] []", "3 insert a [new] []"}},
		"nothing":                {vector("old", "a"), vector("new", "b"), []string{"3 delete a [old] []", "3 insert a [] []"}},
	} {
		scan := changelogOf(t, adding("append", pt.Of(in("a"))), adding("delete", pt.Of(c.old)), dropping("delete", 2, pt.Of(c.next)))
		assert.Equal(t, c.want, changesOf(t, scan.FromSnapshotExclusive(2)), name)
	}
}

func TestAChangelogDoesNotRelyOnAnOverwritesMarks(t *testing.T) {
	// a is marked with the wrong snapshot, b has no entry, and c is a copy that is still called added.
	overwrite := pt.Of(rewritten(in("a"), pt.Deleted, 1, 1), rewritten(in("c"), pt.Added, 1, 1), rewritten(in("d"), pt.Existing, 3, 3))
	scan := changelogOf(t, adding("append", pt.Of(in("a"), in("b"), in("c"))), adding("delete", pt.Of(vector("v", "b"))), dropping("overwrite", 1, overwrite))
	assert.ElementsMatch(t, []string{"3 delete a [] []", "3 delete b [v] []", "3 insert d [] []"}, changesOf(t, scan.FromSnapshotExclusive(2)))
}

func TestRefusedChangelogs(t *testing.T) {
	scan := changelogOf(t, adding("append", pt.Of(in("a"))), adding("delete", pt.Of(vector("v", "a"))), adding("delete", pt.Of(vector("w", "a"))))
	_, err := host.Collect(scan.PlanFiles(t.Context()))
	assertRefused(t, err, host.ErrUnsupported, "--row-deletes")
	_, err = host.Collect(scan.RowDeletes().PlanFiles(t.Context()))
	assertRefused(t, err, host.ErrCorrupt, "two deletion vectors")

	h := &pt.Host{Files: history("append").Build()}
	_, err = h.Plan(abi.PlanRequest{Scan: abi.ScanIncrementalAppend, Refinements: []abi.Refinement{{Op: abi.RefineRowDeletes}}})
	assert.ErrorContains(t, err, "only a changelog scan")
}

func TestAnAppendScanWarnsOfWhatItPassesOver(t *testing.T) {
	warnings := func(kind abi.ScanKind, operations ...string) []string {
		h := &pt.Host{Files: history(operations...).Build()}
		_, err := h.Plan(abi.PlanRequest{Scan: kind})
		require.NoError(t, err)
		return h.Warnings
	}
	assert.Empty(t, warnings(abi.ScanIncrementalAppend, "append", "replace"))
	assert.Empty(t, warnings(abi.ScanIncrementalChangelog, "append", "delete"))
	found := warnings(abi.ScanIncrementalAppend, "append", "delete", "replace", "overwrite")
	require.Len(t, found, 1)
	assert.Contains(t, found[0], "2 of the 4 in its range, first snapshot 2")
}
