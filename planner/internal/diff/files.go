package diff

import (
	"encoding/binary"
	"hash/maphash"
	"slices"

	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/metadata"
	"github.com/iceplan/iceplan/planner/internal/partition"
)

// Change says what became of a file: 1 if it was added, and -1 if it was removed.
//
// Net is the difference between the two ends, and Compaction the part of it that
// replace commits made. What is left, [Change.Data], changed the table's rows. So
// a file that was appended and then compacted away has 0, -1 and 1.
type Change struct {
	Net, Compaction int32
}

// Data returns the change that commits other than compactions made.
func (c Change) Data() int32 { return c.Net - c.Compaction }

// File is a data or delete file that changed. Its entry is valid only during the visit.
type File struct {
	*manifests.Entry
	Change
	Partition *Partition
}

// Partition is what the files of one partition share.
type Partition struct {
	partition.Tuple
	Key string
}

// fileID stands for a file in place of its path, so that millions fit. It is two
// hashes under secret seeds, which no table can make collide.
type fileID [2]uint64

// step is the manifests that tell one state from another.
type step struct {
	removed, added []*manifests.File
	// commit is set if the earlier state has expired. Its entries' statuses then say what changed.
	commit *metadata.Snapshot
}

// comparison finds the changed files in one pass, and reads their details in a second.
type comparison struct {
	*Diff
	seeds   [2]maphash.Seed
	name    []byte
	changes map[fileID]changeOfFile
	// read holds the manifests of the first pass, in order.
	read []*manifests.File
}

type changeOfFile struct {
	Change
	// manifest is one that has the file's entry.
	manifest *manifests.File
}

// Files visits each file that the commits changed, once. It opens no manifest that two states share.
func (d *Diff) Files(commits []Commit, visit func(File) error) error {
	c := &comparison{Diff: d, seeds: [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}, changes: map[fileID]changeOfFile{}}
	net, err := d.stepBetween(d.From, d.To.Snapshot)
	if err != nil {
		return err
	}
	if err := c.take(net, Change{Net: 1}); err != nil {
		return err
	}
	for _, commit := range commits {
		if err := c.takeCompaction(commit); err != nil {
			return err
		}
	}
	return c.visitChanged(visit)
}

func (d *Diff) stepBetween(from State, to *metadata.Snapshot) (s step, err error) {
	after, err := d.manifestsOf(to)
	if err != nil {
		return s, err
	}
	if from.Expired != nil {
		return step{added: ownChanges(after, to), commit: to}, nil
	}
	before, err := d.manifestsOf(from.Snapshot)
	return step{removed: without(before, after), added: without(after, before)}, err
}

// ownChanges returns the manifests in which a snapshot may have added or removed files.
func ownChanges(list []*manifests.File, s *metadata.Snapshot) []*manifests.File {
	return slices.DeleteFunc(slices.Clone(list), func(m *manifests.File) bool {
		return m.AddedSnapshotID != s.ID || !m.MayHave(manifests.Added) && !m.MayHave(manifests.Deleted)
	})
}

func without(files, others []*manifests.File) []*manifests.File {
	shared := make(map[string]bool, len(others))
	for _, m := range others {
		shared[m.Path] = true
	}
	return slices.DeleteFunc(slices.Clone(files), func(m *manifests.File) bool { return shared[m.Path] })
}

func (c *comparison) takeCompaction(commit Commit) error {
	if commit.Operation != metadata.Replace {
		return nil
	}
	parent, err := c.parentOf(commit.Snapshot)
	if err != nil {
		return err
	}
	s, err := c.stepBetween(parent, commit.Snapshot)
	// A rewrite of manifests adds and removes nothing, as its list shows.
	if err != nil || len(ownChanges(s.added, commit.Snapshot)) == 0 {
		return err
	}
	if commit.Undone {
		return c.take(s, Change{Compaction: -1})
	}
	return c.take(s, Change{Compaction: 1})
}

// take adds unit to the change of each file that a step adds, and takes it from each that it removes.
func (c *comparison) take(s step, unit Change) error {
	files, done := slices.Concat(s.removed, s.added), 0
	return c.Reader.Entries(files, c.specs, manifests.Visitor{
		Entry: func(e *manifests.Entry) error {
			sign := s.signOf(e, done < len(s.removed))
			if sign == 0 {
				return nil
			}
			id := c.idOf(e)
			f := c.changes[id]
			f.Net, f.Compaction, f.manifest = f.Net+sign*unit.Net, f.Compaction+sign*unit.Compaction, e.Manifest
			if f.Change == (Change{}) {
				delete(c.changes, id)
			} else {
				c.changes[id] = f
			}
			return nil
		},
		Done: func(m *manifests.File) {
			done++
			c.read = append(c.read, m)
			c.Host.Progress("comparing manifests", done, len(files))
		},
	})
}

func (s step) signOf(e *manifests.Entry, inRemoved bool) int32 {
	switch {
	case s.commit != nil && (e.Status == manifests.Existing || e.SnapshotID() != s.commit.ID):
		return 0
	case s.commit != nil && e.Status == manifests.Deleted:
		return -1
	case e.Status == manifests.Deleted:
		return 0
	case inRemoved:
		return -1
	}
	return 1
}

// idOf tells apart the deletion vectors that share a file.
func (c *comparison) idOf(e *manifests.Entry) fileID {
	c.Host.Work(800)
	c.name = binary.BigEndian.AppendUint64(append(c.name[:0], byte(e.Content)), uint64(e.ContentOffset().N))
	c.name = append(c.name, e.Path()...)
	return fileID{maphash.Bytes(c.seeds[0], c.name), maphash.Bytes(c.seeds[1], c.name)}
}

func (c *comparison) visitChanged(visit func(File) error) error {
	holds := map[*manifests.File]bool{}
	for _, f := range c.changes {
		c.Host.Work(100)
		holds[f.manifest] = true
	}
	// A manifest that two steps share is read only for the first.
	files := manifests.Distinct(slices.DeleteFunc(c.read, func(m *manifests.File) bool { return !holds[m] }))
	partitions := manifests.PerPartition[*Partition]{Build: func(t partition.Tuple) *Partition { return &Partition{t, t.Key()} }}
	return c.Reader.Entries(files, c.specs, manifests.Visitor{Entry: func(e *manifests.Entry) error {
		id := c.idOf(e)
		f, changed := c.changes[id]
		if !changed || f.manifest.Path != e.Manifest.Path {
			return nil
		}
		delete(c.changes, id)
		p, err := partitions.For(e)
		if err != nil {
			return err
		}
		return visit(File{e, f.Change, p})
	}})
}
