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

// fileChange returns the change of an entry in a changelog without row deletes.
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
func (w *worker) addsOrRemoves(e *manifests.Entry) bool {
	return w.marksChange(e) || e.Status != manifests.Deleted && hasFile(w.Timeline.unmarkedAt(e.Manifest.Life.First).Added, e)
}

// goesUnmarked reports whether a live entry's file is removed by the commit that drops its manifest.
func (w *worker) goesUnmarked(e *manifests.Entry) bool {
	return hasFile(w.Timeline.unmarkedAt(e.Manifest.Life.Last+1).Removed, e)
}

// mayChange reports whether a commit may have changed the rows of an entry's file.
func (w *worker) mayChange(e *manifests.Entry) bool {
	return w.addsOrRemoves(e) || e.Status != manifests.Deleted && (w.Timeline.deletesDuring(e.Manifest.Life) || w.goesUnmarked(e))
}

// planChanges makes a task of each change to a file's rows in the life of its manifest.
func (w *worker) planChanges(e *manifests.Entry, p *partitionPlan) error {
	life, keptBefore := e.Manifest.Life, w.totals.Kept
	if e.Status == manifests.Deleted {
		return w.planWholeFile(e, p, deleteRows, life.First)
	}
	if w.addsOrRemoves(e) {
		if err := w.planWholeFile(e, p, insertRows, life.First); err != nil {
			return err
		}
		life.First++
	}
	w.changes.turns = w.deleteIndex.Turns(w.changes.turns[:0], w.matches)
	for _, place := range w.changes.turns {
		if ordinal, counts := w.Timeline.ordinal(place); counts && life.Has(place) {
			if err := w.planDeletedRows(e, p, place, ordinal); err != nil {
				return err
			}
		}
	}
	if w.goesUnmarked(e) {
		if err := w.planWholeFile(e, p, deleteRows, life.Last+1); err != nil {
			return err
		}
	}
	if w.totals.Kept != keptBefore {
		// The report counts entries, however many tasks each has.
		w.totals.Kept = keptBefore
		w.totals.Kept.add(tally{Files: 1, Bytes: e.FileSize()})
	}
	return nil
}

// planWholeFile makes the task of a file that the commit at a place added or removed.
func (w *worker) planWholeFile(e *manifests.Entry, p *partitionPlan, operation string, place int) (err error) {
	ordinal, _ := w.Timeline.ordinal(place)
	if operation == deleteRows {
		place-- // It had the parent's deletes. Those that come with its removal change nothing more.
	}
	b := &w.changes
	if b.after, err = w.deleteIndex.At(b.after[:0], w.matches, place); err != nil {
		return err
	}
	return w.addTask(e, p, b.after, &change{operation: operation, ordinal: ordinal})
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
		if err := w.planWholeFile(e, p, deleteRows, place); err != nil {
			return err
		}
		return w.planWholeFile(e, p, insertRows, place)
	case len(b.added) > 0:
		return w.addTask(e, p, b.before, &change{operation: deleteRows, ordinal: ordinal, added: b.added})
	}
	return nil
}
