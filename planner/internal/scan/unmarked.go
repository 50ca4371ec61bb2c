package scan

import (
	"cmp"
	"slices"

	"github.com/iceplan/iceplan/planner/internal/deletes"
	"github.com/iceplan/iceplan/planner/internal/manifests"
)

// Not every writer marks what an overwrite adds and removes. Real tables have deleted
// entries with the snapshot that added the file, and new files that are called existing.
// So the manifests that such a commit dropped are compared with those that it wrote.

// unmarked holds the files that a commit added or removed without an entry that says so.
type unmarked struct {
	Place int `json:"place"`
	// Added and Removed are sorted hashes of paths, which keep a large overwrite small.
	Added   []int64 `json:"added"`
	Removed []int64 `json:"removed"`
}

// unmarkedAt returns what the commit at a place left unmarked, which is mostly nothing.
func (t *timeline) unmarkedAt(place int) unmarked {
	if i, found := slices.BinarySearchFunc(t.Unmarked, place, func(u unmarked, place int) int { return u.Place - place }); found {
		return t.Unmarked[i]
	}
	return unmarked{}
}

func hashOf(e *manifests.Entry) int64 { return int64(deletes.HashPath(e.Path())) } //nolint:gosec // Only the bits matter.

func hasFile(hashes []int64, e *manifests.Entry) bool {
	if len(hashes) == 0 {
		return false
	}
	_, found := slices.BinarySearch(hashes, hashOf(e))
	return found
}

// findUnmarked checks each commit that may remove files, and that dropped a data manifest.
func (p *planner) findUnmarked(data []*manifests.File) error {
	dropped, written := map[int][]*manifests.File{}, map[int][]*manifests.File{}
	for _, m := range data {
		p.host.Work(500)
		if p.pruner.Manifest(m, p.job.specs.ByID(m.SpecID)) {
			dropped[m.Life.Last+1], written[m.Life.First] = append(dropped[m.Life.Last+1], m), append(written[m.Life.First], m)
		}
	}
	t := &p.job.Timeline
	for _, place := range t.removing {
		if !slices.ContainsFunc(dropped[place], mayHaveLive) {
			continue
		}
		u, err := p.compareManifests(dropped[place], written[place])
		if err != nil {
			return err
		}
		if len(u.Added)+len(u.Removed) > 0 {
			u.Place = place
			t.Unmarked = append(t.Unmarked, u)
		}
	}
	return nil
}

func (p *planner) compareManifests(dropped, written []*manifests.File) (u unmarked, err error) {
	// accounted has the files of the dropped manifests, and is true of those that are kept or marked as deleted.
	accounted := map[int64]bool{}
	err = p.eachInPartitions(dropped, func(e *manifests.Entry) {
		if e.Status != manifests.Deleted {
			accounted[hashOf(e)] = false
		}
	})
	if err != nil {
		return u, err
	}
	err = p.eachInPartitions(written, func(e *manifests.Entry) {
		hash, live, marked := hashOf(e), e.Status != manifests.Deleted, p.job.marksChange(e)
		switch _, had := accounted[hash]; {
		case had && (live || marked):
			accounted[hash] = true
		case live && !marked:
			u.Added = append(u.Added, hash)
		}
	})
	for hash, known := range accounted {
		p.host.Work(50)
		if !known {
			u.Removed = append(u.Removed, hash)
		}
	}
	p.sortHashes(u.Added)
	p.sortHashes(u.Removed)
	return u, err
}

func (p *planner) sortHashes(hashes []int64) {
	slices.SortFunc(hashes, func(a, b int64) int {
		p.host.Work(20)
		return cmp.Compare(a, b)
	})
}

// eachInPartitions visits the entries whose partitions the filter keeps.
func (p *planner) eachInPartitions(files []*manifests.File, visit func(*manifests.Entry)) error {
	partitions := manifests.PerPartition[bool]{Build: p.pruner.Partition}
	return p.table.Reader.Entries(files, p.job.specs, manifests.Visitor{Strictness: p.job.Strictness, Entry: func(e *manifests.Entry) error {
		matches, err := partitions.For(e)
		if matches {
			p.host.Work(500)
			visit(e)
		}
		return err
	}})
}
