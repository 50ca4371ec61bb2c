package host

import (
	"context"
	"time"

	"github.com/iceplan/iceplan/abi"
)

// SnapshotScan adds the choice of one snapshot to a [Scan]. The default is the
// current one, and the choices do not combine.
type SnapshotScan[S, T any] struct{ Scan[S, T] }

// UseSnapshot reads a snapshot, under the schema that it was written with.
func (s SnapshotScan[S, T]) UseSnapshot(id int64) S {
	return s.refine(abi.Refinement{Op: abi.RefineUseSnapshot, ID: id})
}

// UseRef reads a branch under the current schema, or a tag under its snapshot's.
func (s SnapshotScan[S, T]) UseRef(name string) S {
	return s.refine(abi.Refinement{Op: abi.RefineUseRef, Name: name})
}

// AsOfTime reads the snapshot that was current at t.
func (s SnapshotScan[S, T]) AsOfTime(t time.Time) S {
	return s.refine(abi.Refinement{Op: abi.RefineAsOfTime, ID: t.UnixMilli()})
}

// AsOf is AsOfTime for text: a date, a timestamp (UTC unless it has an offset),
// or milliseconds since 1970.
func (s SnapshotScan[S, T]) AsOf(text string) S {
	return s.refine(abi.Refinement{Op: abi.RefineAsOfTime, Value: text})
}

// Snapshot returns the snapshot that the scan reads, or nil for an empty table.
func (s SnapshotScan[S, T]) Snapshot(ctx context.Context) (*Snapshot, error) {
	resolved, err := s.Resolve(ctx)
	return resolved.Snapshot, err
}

// IncrementalScan adds the choice of a range of snapshots to a [Scan]. By
// default it runs from the oldest ancestor to the current snapshot.
type IncrementalScan[S, T any] struct{ Scan[S, T] }

// FromSnapshotInclusive starts the range with a snapshot.
func (s IncrementalScan[S, T]) FromSnapshotInclusive(id int64) S {
	return s.refine(abi.Refinement{Op: abi.RefineFromSnapshotInclusive, ID: id})
}

// FromSnapshotExclusive starts the range after a snapshot, which may have expired.
func (s IncrementalScan[S, T]) FromSnapshotExclusive(id int64) S {
	return s.refine(abi.Refinement{Op: abi.RefineFromSnapshotExclusive, ID: id})
}

// ToSnapshot ends the range with a snapshot.
func (s IncrementalScan[S, T]) ToSnapshot(id int64) S {
	return s.refine(abi.Refinement{Op: abi.RefineToSnapshot, ID: id})
}

// FromTagInclusive is FromSnapshotInclusive for a tag's snapshot.
func (s IncrementalScan[S, T]) FromTagInclusive(tag string) S {
	return s.refine(abi.Refinement{Op: abi.RefineFromSnapshotInclusive, Name: tag})
}

// FromTagExclusive is FromSnapshotExclusive for a tag's snapshot.
func (s IncrementalScan[S, T]) FromTagExclusive(tag string) S {
	return s.refine(abi.Refinement{Op: abi.RefineFromSnapshotExclusive, Name: tag})
}

// ToTag is ToSnapshot for a tag's snapshot.
func (s IncrementalScan[S, T]) ToTag(tag string) S {
	return s.refine(abi.Refinement{Op: abi.RefineToSnapshot, Name: tag})
}

// UseBranch takes the range from a branch other than main.
func (s IncrementalScan[S, T]) UseBranch(name string) S {
	return s.refine(abi.Refinement{Op: abi.RefineUseBranch, Name: name})
}

// TableScan plans the data files of one snapshot.
type TableScan struct {
	SnapshotScan[TableScan, FileScanTask]
}

// NewScan returns a scan of the whole table.
func (t *Table) NewScan() TableScan {
	return newScan(t, abi.ScanTable, func(s Scan[TableScan, FileScanTask]) (scan TableScan) {
		scan.Scan = s
		return scan
	}, decodedTask.file)
}

// AppendsBetween reads the files appended after from, up to and including to.
// Both must exist, and an overwrite between them is an error.
//
// Deprecated: Use [Table.NewIncrementalAppendScan], which skips overwrites.
func (s TableScan) AppendsBetween(from, to int64) TableScan {
	return s.refine(abi.Refinement{Op: abi.RefineAppendsBetween, ID: from, ToID: to})
}

// AppendsAfter is AppendsBetween up to the current snapshot.
//
// Deprecated: Use [Table.NewIncrementalAppendScan], which skips overwrites.
func (s TableScan) AppendsAfter(from int64) TableScan {
	return s.refine(abi.Refinement{Op: abi.RefineAppendsAfter, ID: from})
}

// BatchScan plans one snapshot as tasks of any kind.
type BatchScan struct {
	SnapshotScan[BatchScan, ScanTask]
}

func wrapBatchScan(s Scan[BatchScan, ScanTask]) (scan BatchScan) {
	scan.Scan = s
	return scan
}

// NewBatchScan returns a scan of the whole table. Its tasks are [FileScanTask] values.
func (t *Table) NewBatchScan() BatchScan {
	return newScan(t, abi.ScanBatch, wrapBatchScan, func(task decodedTask) ScanTask { return task.file() })
}

// NewPositionDeletesScan returns a scan of the position_deletes metadata table.
// Its tasks are [PositionDeletesScanTask] values.
func (t *Table) NewPositionDeletesScan() BatchScan {
	return newScan(t, abi.ScanPositionDeletes, wrapBatchScan, func(task decodedTask) ScanTask {
		return PositionDeletesScanTask{task.ContentScanTask}
	})
}

// IncrementalAppendScan plans the files that append snapshots added. It skips
// other operations, and attaches no delete files.
type IncrementalAppendScan struct {
	IncrementalScan[IncrementalAppendScan, FileScanTask]
}

// NewIncrementalAppendScan returns a scan of every append in the table's history.
func (t *Table) NewIncrementalAppendScan() IncrementalAppendScan {
	return newScan(t, abi.ScanIncrementalAppend, func(s Scan[IncrementalAppendScan, FileScanTask]) (scan IncrementalAppendScan) {
		scan.Scan = s
		return scan
	}, decodedTask.file)
}

// IncrementalChangelogScan plans the data files that snapshots added and
// removed. As in Java, a range with delete files is [ErrUnsupported], unless
// [IncrementalChangelogScan.RowDeletes] is called.
type IncrementalChangelogScan struct {
	IncrementalScan[IncrementalChangelogScan, ChangelogScanTask]
}

// RowDeletes plans ranges with delete files too. The reader must then heed each
// task's Deletes and AddedDeletes, and order the tasks by ChangeOrdinal itself.
func (s IncrementalChangelogScan) RowDeletes() IncrementalChangelogScan {
	return s.refine(abi.Refinement{Op: abi.RefineRowDeletes})
}

// NewIncrementalChangelogScan returns a scan of every change in the table's history.
func (t *Table) NewIncrementalChangelogScan() IncrementalChangelogScan {
	return newScan(t, abi.ScanIncrementalChangelog, func(s Scan[IncrementalChangelogScan, ChangelogScanTask]) (scan IncrementalChangelogScan) {
		scan.Scan = s
		return scan
	}, decodedTask.changelog)
}
