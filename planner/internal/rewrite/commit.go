package rewrite

import (
	"cmp"
	"slices"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/commit"
	"github.com/iceplan/iceplan/planner/internal/tables"
)

// change is a rewrite as a [commit.Change].
type change struct {
	*action
	// pending is the plan whose manifests are written, or nil.
	pending    *plan
	snapshotID int64
	// oldHeads are those of the version that was opened, which cannot list a new manifest.
	oldHeads []int64
	// results are built with their proposals, since nothing may fail once a commit is applied.
	results map[*commit.Proposal]*abi.RewriteResult
}

func (a *action) execute(table *tables.Table) (*abi.RewriteResult, error) {
	c := &change{action: a, oldHeads: headIDs(table), results: map[*commit.Proposal]*abi.RewriteResult{}}
	outcome, err := commit.Run(table, a.files, c)
	if err != nil {
		return nil, err
	}
	result := c.results[outcome.Proposal]
	result.MetadataLocation, result.Attempts = outcome.MetadataLocation, outcome.Attempts
	return result, nil
}

// Propose implements [commit.Change]. It reuses the manifests of an earlier
// attempt for as long as they fit the base.
func (c *change) Propose(tx *commit.Transaction) (*commit.Proposal, error) {
	b, err := c.loadBase(tx.Base)
	if err != nil {
		return nil, err
	}
	if c.pending != nil && !c.pending.appliesTo(b) {
		c.pending = nil
		tx.StartOver()
	}
	if c.pending == nil {
		if b, err = c.planAfresh(tx, b); err != nil {
			return nil, err
		}
	}
	if !c.isWorthACommit(b, c.pending) {
		nothing := &commit.Proposal{}
		c.results[nothing] = c.result(b, c.pending, nil, nil)
		return nothing, nil
	}

	now, err := commit.Now(c.host)
	if err != nil {
		return nil, err
	}
	c.snapshotID = cmp.Or(c.snapshotID, now.Number())
	if b.HasSnapshot(c.snapshotID) {
		return nil, abi.Errorf(abi.CodeInternal, "the new snapshot id, %d, is in use; the host's random bytes must be fresh", c.snapshotID)
	}
	s, err := c.propose(b, c.pending, c.snapshotID, tx.Attempts+1, now)
	if err != nil {
		return nil, err
	}
	c.results[&s.Proposal] = c.result(b, c.pending, s.added, &s.snapshot)
	if c.PreviewResult {
		s.Preview = c.results[&s.Proposal]
	}
	return &s.Proposal, nil
}

// planAfresh writes new manifests, and returns the base to commit them on.
func (c *change) planAfresh(tx *commit.Transaction, b *base) (_ *base, err error) {
	if c.pending, err = c.plan(b); err != nil {
		return nil, err
	}
	if len(c.pending.replaced) == 0 {
		return b, nil
	}
	// Writing took time, in which the table may have moved on.
	if err := tx.Refresh(); err != nil {
		return nil, err
	}
	if b, err = c.loadBase(tx.Base); err != nil {
		return nil, err
	}
	if !c.pending.appliesTo(b) {
		return nil, abi.Errorf(abi.CodeConflict, "another commit replaced a manifest that was being rewritten")
	}
	return b, nil
}

// Applied implements [commit.Change].
func (c *change) Applied(t *tables.Table) (bool, error) {
	if t.HasSnapshot(c.snapshotID) {
		return true, nil
	}
	// The snapshot may have expired already, while its manifests live on. That may
	// be under any ref that has moved, as when the branch was merged and dropped.
	for _, id := range headIDs(t) {
		if _, old := slices.BinarySearch(c.oldHeads, id); old {
			continue
		}
		head, err := t.Snapshot(id)
		if err != nil {
			return false, t.Blame(err)
		}
		listed, err := t.Manifests(head)
		if err != nil {
			return false, err
		}
		if c.pending.isIn(listed) {
			return true, nil
		}
	}
	return false, nil
}
