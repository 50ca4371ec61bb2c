// Package tasks encodes scan tasks, and splits and packs them into groups.
package tasks

import (
	"math"

	"github.com/iceplan/iceplan/abi"
)

// Task is a planned file. Whatever packing does not need stays encoded.
type Task struct {
	// File, Deletes, Change and Key are in the ABI's form.
	File, Deletes, Change, Key []byte
	// Residual indexes the residuals of whoever made the task.
	Residual                 int
	DeleteCount, DeleteBytes int64
	FileSize, RecordCount    int64
	// Length is FileSize, except for a deletion vector, which is a part of its file.
	Length     int64
	Offsets    []int64
	Splittable bool
}

// split is a part of a task's file.
type split struct {
	task          *Task
	start, length int64
}

func (s split) sizeBytes() int64  { return saturatingAdd(s.length, s.task.DeleteBytes) }
func (s split) filesCount() int64 { return 1 + s.task.DeleteCount }

// estimatedRows follows Java to the last rounding, so that estimates agree.
func (s split) estimatedRows() int64 {
	t := s.task
	rowBytes := t.FileSize
	if len(t.Offsets) > 0 {
		rowBytes -= t.Offsets[0]
	}
	switch rows := float64(s.length) / float64(rowBytes) * float64(t.RecordCount); {
	case math.IsNaN(rows):
		return 0
	case rows >= math.MaxInt64:
		return math.MaxInt64
	default:
		return int64(max(rows, math.MinInt64))
	}
}

func (s split) appendTo(dst []byte) []byte {
	dst = append(abi.AppendArray(dst, abi.TaskLen), s.task.File...)
	dst = abi.AppendInt(abi.AppendInt(dst, s.start), s.length)
	dst = append(abi.AppendInt(dst, int64(s.task.Residual)), s.task.Deletes...)
	dst = abi.AppendInt(abi.AppendInt(dst, s.sizeBytes()), s.estimatedRows())
	return append(dst, s.task.Change...)
}

// saturatingAdd keeps absurd sizes in a stranger's table from wrapping around.
func saturatingAdd(a, b int64) int64 {
	if b > 0 && a > math.MaxInt64-b {
		return math.MaxInt64
	}
	return a + b
}

// AppendWhole appends the task, over its whole file, as hosts see it.
func AppendWhole(dst []byte, t *Task) []byte { return split{t, 0, t.Length}.appendTo(dst) }

// AppendForPacking appends the task for the instance that packs it.
func AppendForPacking(dst []byte, t *Task) []byte {
	for _, part := range [...][]byte{t.File, t.Deletes, t.Change, t.Key} {
		dst = abi.AppendBytes(dst, part)
	}
	for _, n := range [...]int64{int64(t.Residual), t.DeleteCount, t.DeleteBytes, t.FileSize, t.RecordCount, t.Length} {
		dst = abi.AppendInt(dst, n)
	}
	return abi.AppendInts(abi.AppendBool(dst, t.Splittable), t.Offsets)
}

// readForPacking returns a task that aliases nothing, since bins outlive batches.
func readForPacking(r *abi.Reader) *Task {
	file, deletes, change, key := r.Bytes(), r.Bytes(), r.Bytes(), r.Bytes()
	kept := make([]byte, 0, len(file)+len(deletes)+len(change)+len(key))
	keep := func(part []byte) []byte {
		kept = append(kept, part...)
		return kept[len(kept)-len(part):]
	}
	return &Task{
		File: keep(file), Deletes: keep(deletes), Change: keep(change), Key: keep(key),
		Residual: int(r.Int()), DeleteCount: r.Int(), DeleteBytes: r.Int(), FileSize: r.Int(), RecordCount: r.Int(),
		Length: r.Int(), Splittable: r.Bool(), Offsets: abi.ReadList(r, (*abi.Reader).Int),
	}
}
