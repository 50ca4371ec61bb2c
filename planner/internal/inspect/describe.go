package inspect

import (
	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/fault"
	"github.com/iceplan/iceplan/planner/internal/metadata"
	"github.com/iceplan/iceplan/planner/internal/steps"
	"github.com/iceplan/iceplan/planner/internal/tables"
)

// Describe runs the describe operation.
func Describe(table *tables.Table, request abi.DescribeRequest) error {
	snapshot, err := table.CurrentSnapshot()
	if request.SnapshotID != nil {
		snapshot, err = table.Snapshot(*request.SnapshotID)
	}
	if err != nil {
		return table.Blame(err)
	}
	out := table.Host.NewBatch(request.What)
	switch {
	case request.What == abi.StepSnapshots && request.SnapshotID != nil:
		err = out.Add(snapshot.Snapshot)
	case request.What == abi.StepSnapshots:
		err = describeSnapshots(table, out)
	case request.What == abi.StepHistory:
		err = describeHistory(table, out)
	case request.What == abi.StepManifests:
		err = describeManifests(table, snapshot, out)
	default:
		err = fault.Argument("cannot describe %s; choose from: snapshots, history, manifests", fault.Quote(string(request.What)))
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

func describeSnapshots(table *tables.Table, out *steps.Batch) error {
	for s, err := range table.Snapshots() {
		if err != nil {
			return table.Blame(err)
		}
		if err := out.Add(s.Snapshot); err != nil {
			return err
		}
	}
	return nil
}

func describeHistory(table *tables.Table, out *steps.Batch) error {
	history, err := table.History(table.Skimmed)
	if err != nil {
		return table.Blame(err)
	}
	for _, entry := range history {
		if err := out.Add(entry); err != nil {
			return err
		}
	}
	return nil
}

func describeManifests(table *tables.Table, snapshot *metadata.Snapshot, out *steps.Batch) error {
	files, err := table.Manifests(snapshot)
	if err != nil {
		return err
	}
	specs, addedAt := table.Specs(table.CurrentSchema), table.AddedAt()
	for _, m := range files {
		if err := out.Add(m.ToABI(specs.ByID(m.SpecID), addedAt(m.AddedSnapshotID))); err != nil {
			return err
		}
	}
	return nil
}
