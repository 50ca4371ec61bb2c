package abi

import (
	"encoding/binary"
	"iter"
	"math"
)

// maxDepth bounds the nesting of a message. Each level of a schema takes two,
// so it leaves room for a nesting limit well above the default.
const maxDepth = 2500

// Reader decodes msgpack in place. It never allocates for a declared length
// that the message cannot hold. The first failure sticks: later reads return
// zero values, and [Reader.Err] reports it. Nil reads as any type's zero value.
type Reader struct {
	data []byte
	pos  int
	err  error
}

// NewReader returns a reader of msg.
func NewReader(msg []byte) *Reader { return &Reader{data: msg} }

// Err returns the first failure.
func (r *Reader) Err() error { return r.err }

// More reports whether any bytes are left.
func (r *Reader) More() bool { return r.pos < len(r.data) }

// Fail stops the reader.
func (r *Reader) Fail(reason string) {
	if r.err == nil {
		r.err = Errorf(CodeInternal, "malformed ABI message at byte %d: %s", r.pos, reason)
	}
	r.pos = len(r.data)
}

// Nil consumes a nil, and reports whether there was one.
func (r *Reader) Nil() bool {
	if r.pos < len(r.data) && r.data[r.pos] == mpNil {
		r.pos++
		return true
	}
	return r.err != nil
}

// Bool reads a bool.
func (r *Reader) Bool() bool { return r.expect(familyBool) != 0 }

// Int reads an integer of any width.
func (r *Reader) Int() int64 {
	switch rest := r.data[r.pos:]; {
	case len(rest) > 0 && rest[0] < mpFixMap:
		r.pos++
		return int64(rest[0])
	case len(rest) > 4 && rest[0] == mpInt32:
		r.pos += 5
		return int64(int32(binary.BigEndian.Uint32(rest[1:])))
	}
	return r.expect(familyInt)
}

// Bytes reads a bin or a str. The result aliases the message, and is nil only
// for a nil.
func (r *Reader) Bytes() []byte {
	if r.Nil() {
		return nil
	}
	f, n := r.head()
	if f != familyStr && f != familyBin {
		r.Fail("expected a string")
		return nil
	}
	return r.take(int(n))
}

// Str reads a str into a new string.
func (r *Reader) Str() string { return string(r.Bytes()) }

// Array reads an array's length.
func (r *Reader) Array() int { return int(r.expect(familyArray)) }

// Map reads a map's number of pairs.
func (r *Reader) Map() int { return int(r.expect(familyMap)) }

// Keys yields each key of a map. The loop's body must read or skip the value.
func (r *Reader) Keys() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for n := r.Map(); n > 0 && r.err == nil; n-- {
			if !yield(r.Bytes()) {
				return
			}
		}
	}
}

// Skip passes over one value, checking it whole.
func (r *Reader) Skip() { r.skip(1, 0) }

// Raw is [Reader.Skip], returning the value's bytes.
func (r *Reader) Raw() []byte {
	start := r.pos
	r.skip(1, 0)
	return r.data[start:r.pos:r.pos]
}

// Value reads any value, as nil, bool, int64, float64, string, []byte, []any,
// map[string]any or, for integer keys, map[int64]any. Nothing aliases the message.
func (r *Reader) Value() any { return r.value(0) }

func (r *Reader) value(depth int) any {
	if depth > maxDepth {
		r.Fail("nested too deeply")
	}
	f, n := r.head()
	switch f {
	case familyBool:
		return n != 0
	case familyInt:
		return n
	case familyFloat:
		return math.Float64frombits(uint64(n))
	case familyStr:
		return string(r.take(int(n)))
	case familyBin:
		return append([]byte{}, r.take(int(n))...)
	case familyArray:
		items := make([]any, 0, min(n, 64))
		for ; n > 0 && r.err == nil; n-- {
			items = append(items, r.value(depth+1))
		}
		return items
	case familyMap:
		return r.mapValue(n, depth)
	default:
		return nil
	}
}

func (r *Reader) mapValue(n int64, depth int) any {
	byName, byID := map[string]any{}, map[int64]any{}
	for ; n > 0 && r.err == nil; n-- {
		switch key := r.value(depth + 1).(type) {
		case string:
			byName[key] = r.value(depth + 1)
		case int64:
			byID[key] = r.value(depth + 1)
		default:
			r.Fail("a map key must be a string or an integer")
		}
	}
	if len(byID) == 0 {
		return byName
	}
	if len(byName) > 0 {
		r.Fail("a map mixes string and integer keys")
	}
	return byID
}

// skip passes count values. Hosts check each step whole, so most take no call.
func (r *Reader) skip(count int64, depth int) {
	if depth > maxDepth && count > 0 {
		r.Fail("nested too deeply")
	}
	for ; count > 0 && r.err == nil; count-- {
		if r.pos < len(r.data) {
			if size := int(plainSizes[r.data[r.pos]]); size > 0 && size <= len(r.data)-r.pos {
				r.pos += size
				continue
			}
		}
		switch f, n := r.head(); f {
		case familyStr, familyBin:
			r.take(int(n))
		case familyMap:
			r.skip(2*n, depth+1)
		case familyArray:
			r.skip(n, depth+1)
		default:
		}
	}
}

// plainSizes holds the size of each value that is valid whatever follows its
// format byte, or else 0.
var plainSizes = func() (sizes [256]uint8) {
	for c := range sizes {
		switch {
		case c < mpFixMap, c >= mpNegInt, c == mpNil:
			sizes[c] = 1
		case c >= mpFixStr && c < mpNil:
			sizes[c] = uint8(1 + c - mpFixStr)
		}
	}
	sizes[mpInt32], sizes[mpInt64] = 5, 9
	return sizes
}()

type family uint8

const (
	familyNil family = iota
	familyBool
	familyInt
	familyFloat
	familyStr
	familyBin
	familyArray
	familyMap
)

func (r *Reader) expect(want family) int64 {
	f, n := r.head()
	if f != want && f != familyNil {
		r.Fail("a value has the wrong type")
		return 0
	}
	return n
}

// head reads a format byte and the number that goes with it: a scalar's
// value, a float's 64 bits, or a length that fits in the message.
func (r *Reader) head() (family, int64) {
	if r.pos >= len(r.data) {
		r.Fail("it ends early")
		return familyNil, 0
	}
	c := r.data[r.pos]
	r.pos++
	switch {
	case c < mpFixMap || c >= mpNegInt:
		return familyInt, int64(int8(c))
	case c < mpFixArray:
		return r.sized(familyMap, uint64(c-mpFixMap))
	case c < mpFixStr:
		return r.sized(familyArray, uint64(c-mpFixArray))
	case c < mpNil:
		return r.sized(familyStr, uint64(c-mpFixStr))
	}
	switch c {
	case mpNil:
		return familyNil, 0
	case mpFalse, mpTrue:
		return familyBool, int64(c - mpFalse)
	case mpUint8, mpUint16, mpUint32, mpUint64:
		v := r.uint(1 << (c - mpUint8))
		if v > math.MaxInt64 {
			r.Fail("an integer overflows 64 signed bits")
			return familyNil, 0
		}
		return familyInt, int64(v)
	case mpInt8, mpInt16, mpInt32, mpInt64:
		size := 1 << (c - mpInt8)
		unused := 64 - 8*size
		return familyInt, int64(r.uint(size)) << unused >> unused
	case mpFloat32:
		return familyFloat, int64(math.Float64bits(float64(math.Float32frombits(uint32(r.uint(4))))))
	case mpFloat64:
		return familyFloat, int64(r.uint(8))
	case mpBin8, mpBin16, mpBin32:
		return r.sized(familyBin, r.uint(1<<(c-mpBin8)))
	case mpStr8, mpStr16, mpStr32:
		return r.sized(familyStr, r.uint(1<<(c-mpStr8)))
	case mpArray16, mpArray32:
		return r.sized(familyArray, r.uint(2<<(c-mpArray16)))
	case mpMap16, mpMap32:
		return r.sized(familyMap, r.uint(2<<(c-mpMap16)))
	}
	r.Fail("an unknown format byte")
	return familyNil, 0
}

// sized refuses a length beyond the bytes left, since every item takes one.
func (r *Reader) sized(f family, n uint64) (family, int64) {
	if n > uint64(len(r.data)-r.pos) {
		r.Fail("a declared length passes its end")
		return familyNil, 0
	}
	return f, int64(n)
}

func (r *Reader) uint(size int) (v uint64) {
	for _, b := range r.take(size) {
		v = v<<8 | uint64(b)
	}
	return v
}

func (r *Reader) take(n int) []byte {
	if n > len(r.data)-r.pos {
		r.Fail("it ends early")
		return nil
	}
	r.pos += n
	return r.data[r.pos-n : r.pos : r.pos]
}
