package verify

import (
	"cmp"
	"slices"

	"github.com/iceplan/iceplan/planner/internal/manifests"
)

// entryRef is a live entry: a manifest's place in the snapshot, and a position in its digest.
type entryRef struct{ manifest, position int32 }

// suspicion is two entries that seem, by their hashes, to contradict each other.
type suspicion struct {
	kind string
	a, b entryRef
}

// crossCheck finds the entries of one snapshot that contradict each other.
type crossCheck struct {
	*verifier
	files   []*manifests.File
	digests []*digest
	pending []suspicion
}

func (v *verifier) checkAcross(files []*manifests.File, digests []*digest) {
	c := &crossCheck{verifier: v, files: files, digests: digests}
	c.checkDeletes(c.indexDataFiles())
	c.checkRowIDs()
	c.confirm()
}

func (c *crossCheck) file(r entryRef) *file { return &c.digests[r.manifest].files[r.position] }

func (c *crossCheck) indexDataFiles() map[uint64]entryRef {
	n := 0
	for _, d := range c.digests {
		n += int(d.contents.Files[manifests.Data])
	}
	byPath := make(map[uint64]entryRef, n)
	for i, d := range c.digests {
		if c.files[i].Deletes {
			continue
		}
		for position, f := range d.files {
			c.Host.Work(150)
			this := entryRef{int32(i), int32(position)}
			if first, twice := byPath[f.path]; twice {
				c.suspect(kindLiveTwice, first, this)
			} else {
				byPath[f.path] = this
			}
		}
	}
	return byPath
}

func (c *crossCheck) checkDeletes(dataFiles map[uint64]entryRef) {
	vectors := map[uint64]entryRef{}
	for i, d := range c.digests {
		for _, t := range d.targets {
			c.Host.Work(300)
			this := entryRef{int32(i), t.position}
			if first, twice := vectors[t.path]; t.vector && twice {
				c.suspect(kindTwoVectors, first, this)
			} else if t.vector {
				vectors[t.path] = this
			}
			data, live := dataFiles[t.path]
			if !live {
				continue
			}
			older := c.file(this).sequence < c.file(data).sequence
			if older && t.vector {
				c.suspect(kindSequence, data, this)
			} else if !older && c.file(this).partition != c.file(data).partition {
				c.suspect(kindMisfiled, data, this)
			}
		}
	}
}

func (c *crossCheck) checkRowIDs() {
	type owned struct {
		first, end int64
		entryRef
	}
	n := 0
	for _, d := range c.digests {
		n += len(d.rowIDs)
	}
	all := make([]owned, 0, n)
	for i, d := range c.digests {
		for _, r := range d.rowIDs {
			all = append(all, owned{r.first, r.end, entryRef{int32(i), r.position}})
		}
	}
	slices.SortFunc(all, func(a, b owned) int {
		c.Host.Work(20)
		return cmp.Compare(a.first, b.first)
	})
	var furthest owned
	for i, r := range all {
		// A file that is live twice has been reported as that.
		if i > 0 && r.first < furthest.end && c.file(r.entryRef).path != c.file(furthest.entryRef).path {
			c.suspect(kindRowIDs, furthest.entryRef, r.entryRef)
		}
		if i == 0 || r.end > furthest.end {
			furthest = r
		}
	}
}
