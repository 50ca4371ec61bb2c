package scan

import (
	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/manifests"
)

// change is what one commit did to the rows of a data file.
type change struct {
	operation string
	ordinal   int
	// added is set if the change is only to the rows that these deletes take.
	added []int64
}

// The operations of a change.
const (
	insertRows = "insert"
	deleteRows = "delete"
)

// changeBuffers are reused from file to file.
type changeBuffers struct {
	before, after, added []int64
	turns                []int
}

// fileChange returns the change of an entry that adds or removes its file.
func (w *worker) fileChange(e *manifests.Entry) *change {
	c := &change{operation: insertRows, ordinal: w.ordinals[e.SnapshotID()]}
	if e.Status == manifests.Deleted {
		c.operation = deleteRows
	}
	return c
}

// appendChange encodes a change, which is nil outside a changelog.
func (w *worker) appendChange(dst []byte, c *change) []byte {
	if c == nil {
		return abi.AppendNil(dst)
	}
	length := abi.ChangeLen
	if len(c.added) > 0 {
		length++
	}
	dst = abi.AppendString(abi.AppendArray(dst, length), c.operation)
	dst = abi.AppendInt(abi.AppendInt(dst, int64(c.ordinal)), w.Changes[c.ordinal])
	if len(c.added) > 0 {
		dst = abi.AppendInts(dst, c.added)
	}
	return dst
}

// addsOrRemoves reports whether the commit that first listed an entry added or removed its file.
// A copy of the entry in a later manifest is no change, whatever its status.
func (w *worker) addsOrRemoves(e *manifests.Entry) bool {
	ordinal, counts := w.Timeline.ordinal(e.Manifest.Life.First)
	return counts && e.Status != manifests.Existing && e.SnapshotID() == w.Changes[ordinal]
}

// planChanges makes a task of each change to a file's rows in the life of its manifest.
func (w *worker) planChanges(e *manifests.Entry, p *partitionPlan) (err error) {
	b, life, keptBefore := &w.changes, e.Manifest.Life, w.totals.Kept
	if w.addsOrRemoves(e) {
		// A removed file had its parent's deletes. Those that come with its removal change nothing more.
		place := life.First
		if e.Status == manifests.Deleted {
			place--
		}
		if b.after, err = w.deleteIndex.At(b.after[:0], w.matches, place); err != nil {
			return err
		}
		if err := w.addTask(e, p, b.after, w.fileChange(e)); err != nil || e.Status == manifests.Deleted {
			return err
		}
		life.First++
	}
	b.turns = w.deleteIndex.Turns(b.turns[:0], w.matches)
	for _, place := range b.turns {
		if ordinal, counts := w.Timeline.ordinal(place); counts && life.Has(place) {
			if err := w.planDeletedRows(e, p, place, ordinal); err != nil {
				return err
			}
		}
	}
	if w.totals.Kept != keptBefore {
		// The report counts files, however many tasks each has.
		w.totals.Kept = keptBefore
		w.totals.Kept.add(tally{Files: 1, Bytes: e.FileSize()})
	}
	return nil
}

// planDeletedRows compares the deletes of a file before and after a commit that left it in place.
func (w *worker) planDeletedRows(e *manifests.Entry, p *partitionPlan, place, ordinal int) (err error) {
	b := &w.changes
	if b.before, err = w.deleteIndex.At(b.before[:0], w.matches, place-1); err != nil {
		return err
	}
	if b.after, err = w.deleteIndex.At(b.after[:0], w.matches, place); err != nil {
		return err
	}
	var restores bool
	b.added, restores = w.deleteIndex.Added(b.added[:0], b.before, b.after)
	switch {
	case restores:
		// No task inserts only some rows, so the file goes and comes again, as in an overwrite.
		if err := w.addTask(e, p, b.before, &change{operation: deleteRows, ordinal: ordinal}); err != nil {
			return err
		}
		return w.addTask(e, p, b.after, &change{operation: insertRows, ordinal: ordinal})
	case len(b.added) > 0:
		return w.addTask(e, p, b.before, &change{operation: deleteRows, ordinal: ordinal, added: b.added})
	}
	return nil
}
