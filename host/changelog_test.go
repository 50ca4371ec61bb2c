package host_test

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/host"
)

func deleteNames(files []*host.ContentFile) (names []string) {
	for _, f := range files {
		names = append(names, fmt.Sprint(f.Path, "@", *cmp.Or(f.ContentOffset, new(int64))))
	}
	slices.Sort(names)
	return names
}

// deletesByFile plans a snapshot. It fails for one whose files were left out of a public table.
func deletesByFile(t *testing.T, table *host.Table, id *int64) (map[string][]string, error) {
	files := map[string][]string{}
	if id == nil {
		return files, nil
	}
	tasks, err := host.Collect(table.NewScan().UseSnapshot(*id).PlanFiles(t.Context()))
	for _, task := range tasks {
		files[task.File.Path] = deleteNames(task.Deletes)
	}
	return files, err
}

// assertChangelogFollowsPlans holds each commit's tasks to the plans before and after it.
func assertChangelogFollowsPlans(t *testing.T, table *host.Table) {
	snapshots := collect(t, table.Snapshots(t.Context()))
	for _, s := range snapshots {
		before, errBefore := deletesByFile(t, table, s.ParentID)
		after, errAfter := deletesByFile(t, table, &s.ID)
		if errBefore != nil || errAfter != nil || s.Operation == "" || s.Operation == "replace" {
			continue
		}
		scan := table.NewIncrementalChangelogScan().RowDeletes().FromSnapshotInclusive(s.ID).ToSnapshot(s.ID)
		tasks := collect(t, scan.PlanFiles(t.Context()))
		slices.SortStableFunc(tasks, func(a, b host.ChangelogScanTask) int { return cmp.Compare(a.Operation, b.Operation) })
		files := maps.Clone(before)
		for _, task := range tasks {
			path := task.File.Path
			if task.Operation == host.ChangeInsert {
				files[path] = deleteNames(task.Deletes)
				continue
			}
			require.Contains(t, before, path)
			assert.Equal(t, before[path], deleteNames(task.Deletes), path)
			delete(files, path)
			if len(task.AddedDeletes) > 0 {
				added := slices.DeleteFunc(slices.Clone(after[path]), func(name string) bool { return slices.Contains(before[path], name) })
				assert.Equal(t, added, deleteNames(task.AddedDeletes), path)
				files[path] = after[path]
			}
		}
		assert.Equal(t, after, files, "snapshot %d", s.ID)
		t.Logf("snapshot %d: %d tasks", s.ID, len(tasks))
	}
}

func TestAChangelogIsTheDifferenceOfTwoPlans(t *testing.T) {
	tenant := newTenant(t, host.Policy{}, nil)
	for _, root := range []string{"../testdata/tables", os.Getenv("ICEPLAN_PUBLIC_TABLES"), os.Getenv("ICEPLAN_ODD_TABLES")} {
		if root == "" {
			continue
		}
		folders, err := filepath.Glob(filepath.Join(root, "*", "metadata"))
		require.NoError(t, err)
		require.NotEmpty(t, folders)
		for _, metadata := range folders {
			folder := filepath.Dir(metadata)
			t.Run(filepath.Base(folder), func(t *testing.T) { assertChangelogFollowsPlans(t, open(t, tenant, folder)) })
		}
	}
}
