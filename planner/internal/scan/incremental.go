package scan

import (
	"slices"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/fault"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/metadata"
	"github.com/iceplan/iceplan/planner/internal/tables"
)

// span is the range of snapshots that an incremental scan covers.
type span struct {
	table                *tables.Table
	from, to, branchHead *int64
	fromInclusive        bool
	// refuseOverwrites is a rule of the deprecated appends calls.
	refuseOverwrites bool
}

func (s *span) refine(r abi.Refinement) error {
	id, err := r.ID, error(nil)
	switch r.Op {
	case abi.RefineUseBranch:
		id, err = s.ref(r.Name, metadata.Branch)
		s.branchHead = &id
		return err
	case abi.RefineFromSnapshotInclusive, abi.RefineFromSnapshotExclusive:
		s.from, s.fromInclusive = &id, r.Op == abi.RefineFromSnapshotInclusive
	case abi.RefineToSnapshot:
		s.to = &id
	default:
		return fault.Argument("an incremental scan does not take %s", fault.Quote(string(r.Op)))
	}
	if r.Name != "" {
		id, err = s.ref(r.Name, metadata.Tag)
	} else if r.Op != abi.RefineFromSnapshotExclusive { // That one may have expired.
		_, err = s.table.Snapshot(id)
	}
	return err
}

func (s *span) ref(name, kind string) (snapshotID int64, err error) {
	ref, err := s.table.Ref(name)
	if err == nil && ref.Type != kind {
		err = fault.Argument("the ref %s is a %s, but a %s is needed", fault.Quote(name), ref.Type, kind)
	}
	return ref.SnapshotID, err
}

// appendsBetween checks a deprecated appends call. A second one must lie within the first.
func appendsBetween(table *tables.Table, r abi.Refinement, within *span) (*span, error) {
	s := &span{table: table, from: &r.ID, to: &r.ToID, refuseOverwrites: true}
	if r.Op == abi.RefineAppendsAfter {
		s.to = table.CurrentSnapshotID
		if s.to == nil {
			return nil, fault.Argument("there are no appends after snapshot %d: the table has no current snapshot", r.ID)
		}
	}
	if _, err := table.Snapshot(*s.from); err != nil {
		return nil, err
	}
	if _, err := s.snapshotIDs(); err != nil || within == nil {
		return s, err
	}
	outer, err := within.snapshotIDs()
	if err == nil && (!slices.Contains(outer, *s.to) || !slices.Contains(outer, *s.from) && *s.from != *within.from) {
		err = fault.Argument("the range from %d to %d is not within the earlier one, from %d to %d", *s.from, *s.to, *within.from, *within.to)
	}
	return s, err
}

// end returns the newest snapshot of the span, or nil if the table has none.
func (s *span) end() (*metadata.Snapshot, error) {
	for _, id := range []*int64{s.to, s.branchHead, s.table.CurrentSnapshotID} {
		if id != nil {
			return s.table.Snapshot(*id)
		}
	}
	if s.from != nil {
		return nil, fault.Argument("the scan has a start but no end: the table has no current snapshot")
	}
	return nil, nil
}

// snapshotIDs returns the snapshots in the span, oldest first.
func (s *span) snapshotIDs() ([]int64, error) {
	end, err := s.end()
	if end == nil {
		return nil, err
	}
	if s.to != nil && s.branchHead != nil {
		if branch, err := s.table.Ancestors(*s.branchHead); err != nil {
			return nil, err
		} else if !slices.Contains(branch, end.ID) {
			return nil, fault.Argument("the end snapshot, %d, is not on the branch", end.ID)
		}
	}
	line, err := s.table.Ancestors(end.ID)
	slices.Reverse(line)
	if s.from == nil || err != nil {
		return line, err
	}
	first := slices.Index(line, *s.from)
	if !s.fromInclusive {
		// The start may have expired, and then the oldest one is its child.
		oldestParent, _ := s.table.ParentID(line[0]) // Ancestors has read it.
		if first >= 0 || oldestParent != nil && *oldestParent == *s.from {
			first++
		}
	}
	switch {
	case first >= 0 && first < len(line):
		return line[first:], nil
	case *s.from == end.ID:
		return nil, fault.Argument("the range is empty: snapshot %d is both its exclusive start and its end", end.ID)
	}
	return nil, fault.Argument("the start snapshot, %d, is not an ancestor of the end snapshot, %d", *s.from, end.ID)
}

// counted returns the snapshots whose entries count, oldest first.
func (s *span) counted(changelog bool) (counted []*metadata.Snapshot, err error) {
	all, err := s.snapshotIDs()
	if err != nil {
		return nil, s.table.Blame(err)
	}
	var passed []int64
	for _, id := range all {
		s.table.Host.Work(metadata.SnapshotCost)
		snapshot, err := s.table.Snapshot(id)
		if err != nil {
			return nil, s.table.Blame(err)
		}
		switch op := snapshot.Operation; {
		case op == "":
			return nil, s.table.Blame(fault.Unsupported("snapshot %d has no summary, so what it changed is unknown", snapshot.ID))
		case op == metadata.Overwrite && s.refuseOverwrites:
			return nil, fault.Unsupported("snapshot %d is an overwrite, which a range of appends cannot hold; an incremental append scan skips it", snapshot.ID)
		case op == metadata.Append || changelog && op != metadata.Replace:
			counted = append(counted, snapshot)
		case op == metadata.Overwrite || op == metadata.Delete:
			passed = append(passed, id)
		}
	}
	if len(passed) > 0 {
		s.table.Host.Warn("the scan passes over commits that overwrote or deleted rows (%d of the %d in its range, first snapshot %d); a changelog scan includes them",
			len(passed), len(all), passed[0])
	}
	return counted, nil
}

// changes returns the snapshots whose entries count, and the manifests that they added.
func (s *span) changes(changelog bool, strictness manifests.Strictness) (ids []int64, files []*manifests.File, err error) {
	counted, err := s.counted(changelog)
	if err != nil {
		return nil, nil, err
	}
	isCounted := map[int64]bool{}
	for _, snapshot := range counted {
		ids, isCounted[snapshot.ID] = append(ids, snapshot.ID), true
	}
	places := map[string]int{}
	err = s.table.EachList(counted, func(snapshot *metadata.Snapshot, list []*manifests.File) error {
		for _, m := range list {
			if m.Deletes && changelog {
				return fault.Unsupported("snapshot %d has delete files, which a changelog scan does not support unless it asks for row deletes (--row-deletes, or the builder's method of that name)", snapshot.ID)
			}
			switch place, seen := places[m.Path]; {
			case m.Deletes || !isCounted[m.AddedSnapshotID]:
			case !seen:
				places[m.Path], files = len(files), append(files, m)
			case !changelog:
				files[place] = m // As in Java: after an upgrade, only later lists give row ids.
			}
		}
		return s.table.CheckTotals(snapshot, list, strictness)
	})
	return ids, files, err
}
