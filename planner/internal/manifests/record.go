package manifests

import (
	"github.com/iceplan/iceplan/planner/internal/avro"
	"github.com/iceplan/iceplan/planner/internal/fault"
)

// record says where the fields of one Avro record lie in its block.
type record struct {
	block   []byte
	present slots
	spans   [32]struct{ start, end uint32 }
	// bounds index an entry's lower and upper bounds.
	bounds *[2]avro.BytesIndex
}

// walk notes the fields of the record at pos, and returns the position after
// it. This is the planner's innermost loop.
func (p *plan) walk(r *record, pos int) int {
	b := r.block
	var present slots
	for i := range p.steps {
		st := &p.steps[i]
		if st.inUnion {
			if uint(pos) >= uint(len(b)) {
				return avro.Bad
			}
			branch := b[pos]
			if pos++; branch == st.absent {
				continue
			} else if branch != st.present {
				return avro.Bad
			}
		}
		start := pos
		switch st.action {
		case passVarint:
			for uint(pos) < uint(len(b)) && b[pos] >= 0x80 {
				pos++
			}
			if pos++; pos-start > 10 {
				return avro.Bad
			}
		case passSized:
			size, content := avro.Long(b, pos)
			if pos = content + int(size); uint64(size) > uint64(len(b)) {
				return avro.Bad
			}
		case passLongList:
			pos = avro.SkipLongArray(b, pos, 1)
		case passLongMap:
			pos = avro.SkipLongArray(b, pos, 2)
		case passBytesMap:
			pos = r.bounds[(st.slot-lowerBounds)&1].Walk(b, pos)
		case passAny:
			pos = avro.Skip(b, pos, st.schema)
		case passNothing:
		}
		span := &r.spans[st.slot&31]
		span.start, span.end = uint32(start), uint32(pos)
		present |= 1 << (st.slot & 31)
	}
	r.present = present
	return pos
}

// check explains a walk that ended at pos, if it went wrong.
func (p *plan) check(r *record, pos int, index int64) error {
	if pos > len(r.block) {
		return fault.Corrupt("record %d is damaged: it does not fit the file's Avro schema", index+1)
	}
	if missing := p.kind.needed &^ r.present; missing != 0 {
		return fault.Corrupt("record %d lacks %s", index+1, p.kind.names(missing))
	}
	return nil
}

// raw returns a field as it is encoded, or nil if it is absent.
func (r *record) raw(s slot) []byte {
	if !r.present.has(s) {
		return nil
	}
	span := r.spans[s&31]
	return r.block[span.start:span.end]
}

func (r *record) long(s slot) Long {
	if !r.present.has(s) {
		return Long{}
	}
	n, _ := avro.Long(r.block, int(r.spans[s&31].start))
	return Long{n, true}
}

// bytes returns a string or a bytes field, or nil if it is absent.
func (r *record) bytes(s slot) []byte {
	b, _ := avro.Bytes(r.raw(s), 0)
	return b
}

// Long is an integer that may be null. A null one has an N of 0.
type Long struct {
	N   int64
	Set bool
}

// Some returns a Long that is not null.
func Some(n int64) Long { return Long{n, true} }

// Pointer returns the number, or nil.
func (l Long) Pointer() *int64 {
	if !l.Set {
		return nil
	}
	return &l.N
}
