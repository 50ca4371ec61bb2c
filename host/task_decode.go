package host

import (
	"bytes"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host/internal/sandbox"
)

// decodedTask has the fields of every kind of task.
type decodedTask ChangelogScanTask

func (t decodedTask) file() FileScanTask           { return t.FileScanTask }
func (t decodedTask) changelog() ChangelogScanTask { return ChangelogScanTask(t) }

// taskDecoder reads the batches of one plan by hand. Reflection would cost
// more than the planning, and so would an allocation for each field.
type taskDecoder struct {
	deletes   []*ContentFile
	residuals []Expression
	// held is the encoded size of deletes, which we keep for the guest.
	held, limit int64
	batch       []decodedTask

	// Neighbours mostly repeat these, and then share them.
	format       string
	rawPartition []byte
	partition    []any

	files      slab[ContentFile]
	references slab[*ContentFile]
	longs      slab[int64]
	ints       slab[int]
	bytes      slab[byte]
	bounds     slab[[]byte]
}

func newTaskDecoder(memory int64) *taskDecoder {
	return &taskDecoder{limit: memory, files: slab[ContentFile]{size: 32}, bytes: slab[byte]{size: 4096}}
}

// slab cuts small slices from shared blocks. Blocks are small, because one
// task that the caller keeps holds on to its blocks.
type slab[T any] struct {
	free []T
	size int
}

// take returns a slice that is never nil.
func (s *slab[T]) take(n int) []T {
	if n > len(s.free) || s.free == nil {
		if s.size == 0 {
			s.size = 256
		}
		s.free = make([]T, max(n, s.size))
	}
	part := s.free[:n:n]
	s.free = s.free[n:]
	return part
}

// other takes the steps that come before a batch.
func (d *taskDecoder) other(step sandbox.Step) error {
	if step.Kind != abi.StepDeleteFiles {
		return sandbox.ErrDeclined
	}
	if d.held += int64(len(step.Body)); d.held > d.limit {
		return sandbox.OutOfMemory(d.limit)
	}
	r := abi.NewReader(step.Body)
	d.deletes = append(d.deletes, abi.ReadList(r, d.file)...)
	return r.Err()
}

// tasks decodes a batch. The slice is reused by the next call.
func (d *taskDecoder) tasks(body []byte) ([]decodedTask, error) {
	r := d.openBatch(body)
	d.batch = d.batch[:0]
	for n := r.Array(); n > 0 && r.Err() == nil; n-- {
		d.batch = append(d.batch, d.task(r))
	}
	return d.batch, r.Err()
}

func decodeGroups[T any](d *taskDecoder, body []byte, convert func(decodedTask) T) ([]TaskGroup[T], error) {
	r := d.openBatch(body)
	groups := abi.ReadList(r, func(r *abi.Reader) (g TaskGroup[T]) {
		extra := record(r, abi.GroupLen)
		g.GroupingKey = abi.ReadList(r, (*abi.Reader).Value)
		g.SizeBytes, g.EstimatedRowsCount, g.FilesCount = r.Int(), r.Int(), int(r.Int())
		g.Tasks = abi.ReadList(r, func(r *abi.Reader) T { return convert(d.task(r)) })
		skip(r, extra)
		return g
	})
	return groups, r.Err()
}

// openBatch takes in a batch's residuals, and returns a reader at its items.
func (d *taskDecoder) openBatch(body []byte) *abi.Reader {
	r := abi.NewReader(body)
	record(r, abi.BatchLen)
	first := r.Int()
	if first < 0 || first > int64(len(d.residuals)) {
		r.Fail("a batch skips residuals")
		return r
	}
	d.residuals = append(d.residuals[:first], abi.ReadList(r, func(r *abi.Reader) Expression {
		var residual abi.Expression
		residual.ParseFrom(r)
		return resolvedExpression(residual)
	})...)
	return r
}

func (d *taskDecoder) task(r *abi.Reader) (t decodedTask) {
	extra := record(r, abi.TaskLen)
	t.File, t.Start, t.Length = d.file(r), r.Int(), r.Int()
	t.Residual = lookUp(r, d.residuals)
	t.Deletes = d.deleteFiles(r)
	t.SizeBytes, t.EstimatedRowsCount = r.Int(), r.Int()
	if !r.Nil() {
		extra := record(r, abi.ChangeLen)
		t.Operation, t.ChangeOrdinal, t.CommitSnapshotID = ChangelogOperation(r.Str()), int(r.Int()), r.Int()
		if extra > 0 {
			t.AddedDeletes, extra = d.deleteFiles(r), extra-1
		}
		skip(r, extra)
	}
	skip(r, extra)
	return t
}

func (d *taskDecoder) deleteFiles(r *abi.Reader) (files []*ContentFile) {
	if n := r.Array(); n > 0 {
		files = d.references.take(n)
		for i := range files {
			files[i] = lookUp(r, d.deletes)
		}
	}
	return files
}

func (d *taskDecoder) file(r *abi.Reader) *ContentFile {
	f := &d.files.take(1)[0]
	extra := record(r, abi.FileLen)
	f.Content, f.Path = FileContent(r.Int()), r.Str()
	if format := r.Bytes(); string(format) != d.format {
		d.format = string(format)
	}
	f.Format, f.SpecID, f.Partition = d.format, int(r.Int()), d.partitionOf(r.Raw(), r)
	f.RecordCount, f.FileSizeInBytes = r.Int(), r.Int()
	f.DataSequenceNumber, f.FileSequenceNumber = d.optional(r), d.optional(r)
	f.FirstRowID, f.SortOrderID = d.optional(r), d.optional(r)
	f.SplitOffsets, f.EqualityFieldIDs, f.KeyMetadata = integers(r, &d.longs), integers(r, &d.ints), d.binary(r)
	f.ReferencedDataFile, f.ContentOffset, f.ContentSizeInBytes = r.Str(), d.optional(r), d.optional(r)
	if !r.Nil() {
		f.Stats = d.stats(r)
	}
	skip(r, extra)
	return f
}

func (d *taskDecoder) partitionOf(raw []byte, batch *abi.Reader) []any {
	if !bytes.Equal(raw, d.rawPartition) {
		r := abi.NewReader(raw)
		d.rawPartition, d.partition = append(d.rawPartition[:0], raw...), abi.ReadList(r, (*abi.Reader).Value)
		if r.Err() != nil {
			batch.Fail("a partition is not a list of values")
		}
	}
	return d.partition
}

func (d *taskDecoder) stats(r *abi.Reader) *ColumnStats {
	extra := record(r, abi.StatsLen)
	counts := func() FieldMap[int64] { return fieldMap(r, &d.ints, &d.longs, (*abi.Reader).Int) }
	bounds := func() FieldMap[[]byte] { return fieldMap(r, &d.ints, &d.bounds, d.binary) }
	stats := &ColumnStats{
		ColumnSizes: counts(), ValueCounts: counts(), NullValueCounts: counts(), NaNValueCounts: counts(),
		LowerBounds: bounds(), UpperBounds: bounds(),
	}
	skip(r, extra)
	return stats
}

func fieldMap[V any](r *abi.Reader, keys *slab[int], values *slab[V], read func(*abi.Reader) V) FieldMap[V] {
	if r.Nil() {
		return FieldMap[V]{}
	}
	n := r.Map()
	m := FieldMap[V]{Keys: keys.take(n), Values: values.take(n)}
	for i := range n {
		m.Keys[i], m.Values[i] = int(r.Int()), read(r)
	}
	return m
}

func (d *taskDecoder) optional(r *abi.Reader) *int64 {
	if r.Nil() {
		return nil
	}
	v := &d.longs.take(1)[0]
	*v = r.Int()
	return v
}

// binary copies a bin out of guest memory.
func (d *taskDecoder) binary(r *abi.Reader) []byte {
	view := r.Bytes()
	if view == nil {
		return nil
	}
	return append(d.bytes.take(len(view))[:0], view...)
}

func integers[T int | int64](r *abi.Reader, from *slab[T]) []T {
	if r.Nil() {
		return nil
	}
	values := from.take(r.Array())
	for i := range values {
		values[i] = T(r.Int())
	}
	return values
}

// lookUp reads an index into items.
func lookUp[T any](r *abi.Reader, items []T) (item T) {
	i := r.Int()
	if i < 0 || i >= int64(len(items)) {
		r.Fail("an index is out of range")
		return item
	}
	return items[i]
}

// record opens a positional array, and returns how many elements a later
// module has added to it.
func record(r *abi.Reader, known int) int {
	n := r.Array()
	if n < known {
		r.Fail("an array is too short")
	}
	return n - known
}

func skip(r *abi.Reader, n int) {
	for ; n > 0; n-- {
		r.Skip()
	}
}
