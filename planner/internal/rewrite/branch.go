package rewrite

import (
	"slices"

	"github.com/iceplan/iceplan/planner/internal/fault"
	"github.com/iceplan/iceplan/planner/internal/metadata"
	"github.com/iceplan/iceplan/planner/internal/tables"
)

// branch returns the name of the branch that is rewritten.
func (a *action) branch() string {
	if a.Branch == nil {
		return metadata.Main
	}
	return *a.Branch
}

// head returns the branch's snapshot, which is nil for main in an empty table.
func (a *action) head(t *tables.Table) (*metadata.Snapshot, error) {
	if a.branch() == metadata.Main {
		return t.CurrentSnapshot()
	}
	ref, err := t.Ref(a.branch())
	if err != nil {
		return nil, err
	}
	if ref.Type != metadata.Branch {
		return nil, fault.Argument("%s is a tag, and only a branch can be rewritten", fault.Quote(ref.Name))
	}
	return t.Snapshot(ref.SnapshotID)
}

// headIDs returns the snapshots that the table's refs point to, each once.
func headIDs(t *tables.Table) (ids []int64) {
	if t.CurrentSnapshotID != nil {
		ids = append(ids, *t.CurrentSnapshotID) // Some writers leave main out of the refs.
	}
	for _, ref := range t.Refs {
		ids = append(ids, ref.SnapshotID)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
