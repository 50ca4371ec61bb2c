package manifests

import (
	"errors"

	"github.com/iceplan/iceplan/planner/internal/avro"
	"github.com/iceplan/iceplan/planner/internal/partition"
)

// ErrMalformed is the error for parts that no entry was stored as.
var ErrMalformed = errors.New("a stored entry is malformed")

// Restorer makes entries of their stored parts, so that they meet the same rules
// as those that are read. An entry is valid until the restorer's next call.
type Restorer struct {
	reader   *Reader
	fieldIDs []int
	entry    Entry
	buf      []byte
	// cursors are the positions reached in each column's part.
	cursors []int
}

// NewRestorer returns a restorer of entries with the statistics of some columns.
func (r *Reader) NewRestorer(fieldIDs []int) *Restorer {
	return &Restorer{reader: r, fieldIDs: fieldIDs, entry: Entry{record: record{bounds: &r.bounds}}, cursors: make([]int, len(fieldIDs))}
}

// Open moves to the entries of a manifest, given its [Entry.WriterSchema].
func (x *Restorer) Open(m *File, spec *partition.Spec, schema []byte) error {
	p, err := x.reader.planFor(entryKind, schema)
	if err != nil {
		return err
	}
	x.entry.Manifest, x.entry.Spec = m, spec
	return x.entry.use(p)
}

// Statistics returns a data file's entry with nothing but its rows and the
// statistics of the columns, of which there must be some. It needs no Open.
func (x *Restorer) Statistics(columns [][]byte) (*Entry, error) {
	e := &x.entry
	_, end := avro.Long(columns[0], 0)
	if end > len(columns[0]) {
		return nil, ErrMalformed
	}
	x.buf, e.present, e.Content = append(x.buf[:0], columns[0][:end]...), 0, Data
	e.note(recordCount, 0, end)
	if !x.addMetrics(columns) {
		return nil, ErrMalformed
	}
	x.finish()
	return e, nil
}

// Entry returns an entry of the open manifest. Without columns, a data file has no statistics.
func (x *Restorer) Entry(stored []byte, columns [][]byte) (*Entry, error) {
	e := &x.entry
	x.buf, e.present = append(x.buf[:0], stored...), 0
	set, pos := avro.Long(stored, 0)
	rowsBefore, pos := avro.Long(stored, pos)
	for left := slots(set) & wholeSlots; left != 0; left = left.rest() {
		var value []byte
		value, pos = avro.Bytes(stored, pos)
		if pos > len(stored) || e.plan.skip(left.first(), value) != len(value) {
			return nil, ErrMalformed
		}
		e.note(left.first(), pos-len(value), pos)
	}
	hasAllFields := entryKind.needed&taskSlots&^e.present == 0
	if !hasAllFields || e.present&metricSlots == 0 && !x.addMetrics(columns) {
		return nil, ErrMalformed
	}
	x.finish()
	if err := e.classify(); err != nil {
		return nil, err
	}
	e.setRowsBefore(rowsBefore)
	return e, nil
}

func (r *record) note(s slot, start, end int) {
	r.spans[s].start, r.spans[s].end = uint32(start), uint32(end)
	r.present |= 1 << s
}

// skip returns the position after a field's value. An entry's methods rely on a
// walk having passed it.
func (p *plan) skip(s slot, value []byte) (end int) {
	switch entryFields[s].shape {
	case shapeString, shapeBytes:
		_, end = avro.Bytes(value, 0)
	case shapeIntList, shapeLongList:
		end = avro.SkipLongArray(value, 0, 1)
	case shapeLongMap:
		end = avro.SkipLongArray(value, 0, 2)
	case shapeBytesMap:
		_, _, end = avro.FindBytes(value, 0, 0)
	case shapeTuple:
		if p.tuple == nil {
			return avro.Bad
		}
		end = avro.Skip(value, 0, p.tuple)
	default:
		_, end = avro.Long(value, 0)
	}
	return end
}

// addMetrics appends an Avro map for each metric, with a block for each column
// that has it. It reports whether the parts were sound.
func (x *Restorer) addMetrics(columns [][]byte) bool {
	for i, column := range columns {
		_, x.cursors[i] = avro.Long(column, 0)
	}
	for s := valueCounts; s <= upperBounds; s++ {
		start := len(x.buf)
		for i, column := range columns {
			pos := x.cursors[i]
			if pos >= len(column) {
				return false
			}
			end := pos + 1
			if column[pos] != avro.Null {
				if s < lowerBounds {
					_, end = avro.Long(column, end)
				} else {
					_, end = avro.Bytes(column, end)
				}
				if end > len(column) {
					return false
				}
				x.buf = append(avro.AppendLong(avro.AppendLong(x.buf, 1), int64(x.fieldIDs[i])), column[pos+1:end]...)
			}
			x.cursors[i] = end
		}
		if len(x.buf) > start {
			x.buf = avro.AppendLong(x.buf, 0)
			x.entry.note(s, start, len(x.buf))
		}
	}
	return true
}

// finish does for the bounds what a walk would have.
func (x *Restorer) finish() {
	e := &x.entry
	e.block = x.buf
	for i, s := range [...]slot{lowerBounds, upperBounds} {
		if e.present.has(s) {
			e.bounds[i].Walk(e.block, int(e.spans[s].start))
		}
	}
}
