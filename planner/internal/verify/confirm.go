package verify

import (
	"fmt"
	"maps"
	"slices"

	"github.com/iceplan/iceplan/planner/internal/deletes"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/partition"
)

// Digests hold no paths, and hashes can collide. So a suspicion becomes a
// problem only once its two entries have been read again.

// conflict names a suspicion across snapshots, by the ids of its digests.
type conflict suspicion

// mostPending bounds the entries that are held in full.
const mostPending = 10_000

// details are all that a message says of an entry.
type details struct {
	path, manifest, partition string
	targets                   []string
	sequence, firstRowID      int64
}

func (c *crossCheck) conflictOf(s suspicion) conflict {
	s.a.manifest, s.b.manifest = int32(c.digests[s.a.manifest].id), int32(c.digests[s.b.manifest].id)
	return conflict(s)
}

func (c *crossCheck) suspect(kind string, a, b entryRef) {
	s := suspicion{kind, a, b}
	if c.conflicts[c.conflictOf(s)] {
		c.state.damaged, c.state.unmendable = true, true
		return
	}
	if c.pending = append(c.pending, s); len(c.pending) == mostPending {
		c.confirm()
	}
}

func (c *crossCheck) confirm() {
	entries := map[entryRef]*details{}
	for _, s := range c.pending {
		entries[s.a], entries[s.b] = &details{}, &details{}
	}
	if c.failure == nil {
		c.fail(c.readAgain(entries))
	}
	for _, s := range c.pending {
		if p, confirmed := describe(s.kind, entries[s.a], entries[s.b]); confirmed && c.failure == nil {
			c.conflicts[c.conflictOf(s)] = true
			c.report(p)
		}
	}
	c.pending = c.pending[:0]
}

func (c *crossCheck) readAgain(entries map[entryRef]*details) error {
	wanted := map[int32]bool{}
	for ref := range entries {
		wanted[ref.manifest] = true
	}
	order := slices.Sorted(maps.Keys(wanted))
	files := make([]*manifests.File, len(order))
	for i, place := range order {
		files[i] = c.files[place]
	}
	partitions := manifests.PerPartition[string]{Build: func(t partition.Tuple) string {
		return fmt.Sprintf("spec %d (%s)", t.Spec.ID, t)
	}}
	var position int32
	return c.Reader.Entries(files, c.specs, manifests.Visitor{
		Strictness: manifests.Quiet,
		Entry: func(e *manifests.Entry) (err error) {
			if e.Status == manifests.Deleted {
				return nil
			}
			d := entries[entryRef{order[0], position}]
			position++
			if d != nil {
				d.read(e)
				d.partition, err = partitions.For(e)
			}
			return err
		},
		Done: func(*manifests.File) { order, position = order[1:], 0 },
	})
}

func (d *details) read(e *manifests.Entry) {
	d.path, d.manifest = string(e.Path()), e.Manifest.Location
	d.sequence, d.firstRowID = e.DataSequenceNumber().N, e.FirstRowID.N
	if e.Content == manifests.Data {
		return
	}
	_, targets := deletes.Targets(e)
	for _, target := range targets {
		d.targets = append(d.targets, string(target))
	}
}

// describe returns the problem that two entries have, if they really do.
func describe(kind string, a, b *details) (_ Problem, confirmed bool) {
	switch kind {
	case kindLiveTwice:
		return problem(Damage, kind, a.path, "it is live in %s and again in %s, so its rows are read twice", a.manifest, b.manifest), a.path == b.path
	case kindTwoVectors:
		if len(a.targets) == 0 || !slices.Equal(a.targets, b.targets) {
			return Problem{}, false
		}
		return problem(Damage, kind, a.targets[0], "it has two deletion vectors, in %s and in %s", a.path, b.path), true
	case kindMisfiled:
		return problem(Damage, kind, b.path, "it is filed under %s in %s, but its data file %s is under %s, so a scan can return the deleted rows",
			b.partition, b.manifest, a.path, a.partition), slices.Contains(b.targets, a.path)
	case kindSequence:
		return problem(Damage, kind, b.path, "its deletion vector has the sequence number %d, below the %d of its data file %s",
			b.sequence, a.sequence, a.path), slices.Contains(b.targets, a.path)
	default:
		return problem(Damage, kind, b.path, "its row ids, from %d, overlap those of %s, from %d", b.firstRowID, a.path, a.firstRowID), true
	}
}
