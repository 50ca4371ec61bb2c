package diff

import (
	"cmp"
	"slices"

	"github.com/iceplan/iceplan/planner/internal/metadata"
)

// Commit is a snapshot that only one end of a diff has in its history.
type Commit struct {
	*metadata.Snapshot
	// Undone is set if that end is From, as after a rollback or on another branch.
	Undone bool
}

// Commits returns the way from one end to the other: first the undone commits,
// newest first, and then the others, oldest first.
func (d *Diff) Commits() ([]Commit, error) {
	if d.From.Expired != nil {
		return []Commit{{Snapshot: d.To.Snapshot}}, nil
	}
	back, err := d.lineOf(d.From.Snapshot)
	if err != nil {
		return nil, err
	}
	forward, err := d.lineOf(d.To.Snapshot)
	if err != nil {
		return nil, err
	}
	joined := d.rootOf(back) == d.rootOf(forward)
	for len(back) > 0 && len(forward) > 0 && back[len(back)-1] == forward[len(forward)-1] {
		back, forward = back[:len(back)-1], forward[:len(forward)-1]
	}
	slices.Reverse(forward)
	var commits []Commit
	for i, id := range slices.Concat(back, forward) {
		d.Host.Work(metadata.SnapshotCost)
		s, err := d.Snapshot(id)
		if err != nil {
			return nil, d.Blame(err)
		}
		c, otherEnd := Commit{s, i < len(back)}, d.From.Snapshot
		if c.Undone {
			otherEnd = d.To.Snapshot
		}
		// Across a gap in the history, an older commit is most likely an ancestor of both.
		if joined || isNewer(s, otherEnd) {
			commits = append(commits, c)
		}
	}
	if !joined {
		d.Host.Warn("some snapshots between the two have expired, so their commits are not listed, and their compactions count as changes of data")
	}
	return commits, nil
}

func (d *Diff) lineOf(s *metadata.Snapshot) ([]int64, error) {
	if s == nil {
		return nil, nil
	}
	line, err := d.Ancestors(s.ID)
	return line, d.Blame(err)
}

// rootOf returns the expired snapshot that a line of ancestors grew from, or noSnapshot.
func (d *Diff) rootOf(line []int64) int64 {
	if len(line) == 0 {
		return noSnapshot
	}
	parent, _ := d.ParentID(line[len(line)-1]) // Ancestors has read it.
	return *cmp.Or(parent, new(int64(noSnapshot)))
}

func isNewer(s, than *metadata.Snapshot) bool {
	return than == nil || cmp.Or(cmp.Compare(s.SequenceNumber, than.SequenceNumber), cmp.Compare(s.TimestampMs, than.TimestampMs)) > 0
}
