package scan

import (
	"slices"
	"sort"

	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/metadata"
)

// timeline is the snapshots that a changelog with row deletes compares: each commit
// that counts, and its parent. They are known by their places, from 0 for the first
// one's parent. Each manifest is read once, and its life says which snapshots have it.
type timeline struct {
	// Commits are the places of the snapshots that count, by change ordinal.
	Commits []int `json:"commits"`
	// Deleting are those at which a delete file that the filter keeps comes or goes.
	Deleting []int `json:"deleting"`
	// NoParent says that place 0 has no manifest list, so the first commit's entries must tell what it held.
	NoParent bool `json:"no-parent"`
	// Unmarked ascends by place.
	Unmarked []unmarked `json:"unmarked"`

	// removing are the places of the commits that are no appends. Shards do not need them.
	removing []int
}

// ordinal returns the change ordinal of the snapshot at a place, if that one counts.
func (t *timeline) ordinal(place int) (int, bool) { return slices.BinarySearch(t.Commits, place) }

// deletesDuring reports whether the delete files change in a manifest's life.
func (t *timeline) deletesDuring(life manifests.Life) bool {
	i := sort.SearchInts(t.Deleting, life.First)
	return i < len(t.Deleting) && life.Has(t.Deleting[i])
}

// listing is what makes two lists' records of a manifest give the same entries.
type listing struct {
	path       string
	sequence   int64
	firstRowID manifests.Long
}

// listTimeline returns the manifests of the timeline's snapshots, in the order in which they were first listed.
func (p *planner) listTimeline() (files []*manifests.File, err error) {
	counted, err := p.span.counted(true)
	if err != nil {
		return nil, err
	}
	snapshots, err := p.withParents(counted)
	if err != nil {
		return nil, p.table.Blame(err)
	}
	place := 0
	if p.job.Timeline.NoParent {
		place = 1
	}
	latest := map[listing]*manifests.File{}
	err = p.table.EachList(snapshots, func(snapshot *metadata.Snapshot, list []*manifests.File) error {
		if err := p.table.CheckTotals(snapshot, list, p.job.Strictness); err != nil {
			return err
		}
		for _, m := range manifests.Distinct(list) {
			p.host.Work(1000)
			key := listing{m.Path, m.SequenceNumber, m.FirstRowID}
			if listed := latest[key]; listed != nil && listed.Life.Last == place-1 {
				listed.Life.Last = place
				continue
			}
			m.Life = manifests.Life{First: place, Last: place}
			latest[key], files = m, append(files, m)
		}
		place++
		return nil
	})
	return files, err
}

// withParents returns the snapshots of the timeline, and notes the places of the commits.
func (p *planner) withParents(counted []*metadata.Snapshot) (snapshots []*metadata.Snapshot, err error) {
	t := &p.job.Timeline
	place := 0
	for i, commit := range counted {
		p.host.Work(metadata.SnapshotCost)
		switch {
		case commit.ParentID == nil || !p.table.HasSnapshot(*commit.ParentID):
			t.NoParent = true
		case i == 0 || counted[i-1].ID != *commit.ParentID:
			parent, err := p.table.Snapshot(*commit.ParentID)
			if err != nil {
				return nil, err
			}
			if i > 0 {
				place++
			}
			snapshots = append(snapshots, parent)
		}
		place++
		snapshots, t.Commits, p.job.Changes = append(snapshots, commit), append(t.Commits, place), append(p.job.Changes, commit.ID)
		if commit.Operation != metadata.Append {
			t.removing = append(t.removing, place)
		}
	}
	return snapshots, nil
}

// marksChange reports whether an entry says that the commit which first listed it added or
// removed its file. A copy of the entry in a later manifest is no change, whatever its status.
func (s *settings) marksChange(e *manifests.Entry) bool {
	ordinal, counts := s.Timeline.ordinal(e.Manifest.Life.First)
	switch {
	case !counts || e.Status == manifests.Existing:
		return false
	case e.Status == manifests.Deleted && ordinal == 0 && s.Timeline.NoParent:
		// No parent can show an [unmarked] removal, so the manifest's writer is believed.
		return e.Manifest.AddedSnapshotID == s.Changes[0]
	}
	return e.SnapshotID() == s.Changes[ordinal]
}

// deleteLife returns the snapshots that have a delete file, if the entry shows any.
func (p *planner) deleteLife(e *manifests.Entry) (_ manifests.Life, live bool) {
	life, live := e.Manifest.Life, e.Status != manifests.Deleted
	if !p.job.Timeline.NoParent || life.First != 1 {
		return life, live
	}
	switch marked := p.job.marksChange(e); {
	case !live:
		return manifests.Life{}, marked
	case !marked:
		life.First = 0
	}
	return life, true
}

// noteDeleting finds the commits that can change the rows of a file that they leave in place.
func (p *planner) noteDeleting(turns map[int]bool) {
	t := &p.job.Timeline
	t.Deleting = slices.DeleteFunc(slices.Clone(t.Commits), func(place int) bool { return !turns[place] })
}

// mayChange reports whether a commit may have changed the rows of a data manifest.
func (p *planner) mayChange(m *manifests.File) bool {
	t := &p.job.Timeline
	ordinal, fresh := t.ordinal(m.Life.First)
	if fresh && t.NoParent && ordinal == 0 {
		fresh = m.AddedSnapshotID == p.job.Changes[0]
	}
	if fresh && (m.MayHave(manifests.Added) || m.MayHave(manifests.Deleted)) {
		return true
	}
	hasUnmarked := len(t.unmarkedAt(m.Life.First).Added)+len(t.unmarkedAt(m.Life.Last+1).Removed) > 0
	return mayHaveLive(m) && (hasUnmarked || t.deletesDuring(m.Life))
}

// mayHoldDeletes reports whether a delete manifest may have an entry that [planner.deleteLife] takes.
func (p *planner) mayHoldDeletes(m *manifests.File) bool {
	return mayHaveLive(m) || p.job.Timeline.NoParent && m.Life.First == 1 && m.MayHave(manifests.Deleted)
}

func mayHaveLive(m *manifests.File) bool {
	return m.MayHave(manifests.Added) || m.MayHave(manifests.Existing)
}
