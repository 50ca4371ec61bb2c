package scan

import (
	"slices"
	"sort"

	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/metadata"
	"github.com/iceplan/iceplan/planner/internal/tables"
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
	var previous []*manifests.File
	err = p.table.EachList(snapshots, func(snapshot *metadata.Snapshot, list []*manifests.File) error {
		if err := p.table.CheckTotals(snapshot, list, p.job.Strictness); err != nil {
			return err
		}
		list = manifests.Distinct(list)
		known := len(files)
		for _, m := range list {
			p.host.Work(1000)
			key := listing{m.Path, m.SequenceNumber, m.FirstRowID}
			if listed := latest[key]; listed != nil && listed.Life.Last == place-1 {
				listed.Life.Last = place
				continue
			}
			m.Life = manifests.Life{First: place, Last: place}
			latest[key], files = m, append(files, m)
		}
		if _, counts := p.job.Timeline.ordinal(place); counts && previous != nil {
			p.checkRemovals(snapshot, previous, list, files[known:])
		}
		previous = list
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
	}
	return snapshots, nil
}

// checkRemovals warns of a commit that drops data files without an entry to say so.
func (p *planner) checkRemovals(commit *metadata.Snapshot, before, after, fresh []*manifests.File) {
	had, has := tables.ListedFiles(before, tables.TotalDataFiles), tables.ListedFiles(after, tables.TotalDataFiles)
	lost := had.N - has.N
	for _, m := range fresh {
		if !m.Deletes && m.AddedSnapshotID == commit.ID {
			lost += m.Files[manifests.Added].N - m.Files[manifests.Deleted].N
		}
	}
	if had.Set && has.Set && lost > 0 {
		p.host.Warn("by its manifest list's counts, snapshot %d drops %d data files without marking them as deleted, so the changelog may lack them", commit.ID, lost)
	}
}

// deleteLife returns the snapshots that have a delete file, if the entry shows any.
func (p *planner) deleteLife(e *manifests.Entry) (_ manifests.Life, live bool) {
	life, live := e.Manifest.Life, e.Status != manifests.Deleted
	if !p.job.Timeline.NoParent || life.First != 1 {
		return life, live
	}
	byFirstCommit := e.SnapshotID() == p.job.Changes[0]
	switch {
	case !live:
		return manifests.Life{}, byFirstCommit
	case e.Status == manifests.Existing || !byFirstCommit:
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
	return fresh && (m.MayHave(manifests.Added) || m.MayHave(manifests.Deleted)) || mayHaveLive(m) && t.deletesDuring(m.Life)
}

// mayHoldDeletes reports whether a delete manifest may have an entry that [planner.deleteLife] takes.
func (p *planner) mayHoldDeletes(m *manifests.File) bool {
	return mayHaveLive(m) || p.job.Timeline.NoParent && m.Life.First == 1 && m.MayHave(manifests.Deleted)
}

func mayHaveLive(m *manifests.File) bool {
	return m.MayHave(manifests.Added) || m.MayHave(manifests.Existing)
}
