package inflate

import "encoding/binary"

// bitReader loads its input a word at a time. Near the end it moves to a copy
// padded with zeros, so loads need no special case. Decoding some of the
// padding is caught afterwards, by overrun.
type bitReader struct {
	src []byte
	pos int
	// size is how much of src is input, and not padding.
	size int
	// bits holds count bits that were loaded but not used, the next one lowest.
	bits  uint64
	count uint

	padded [4 * inputMargin]byte
}

// history is how far back the bits in hand can reach.
const history = 8

func (r *bitReader) reset(src []byte) {
	r.src, r.pos, r.size, r.bits, r.count = src, 0, len(src), 0, 0
}

// pad makes sure of inputMargin bytes to load, unless the input has been overrun.
func (r *bitReader) pad() {
	if r.pos+inputMargin > len(r.src) && r.size == len(r.src) {
		keep := min(r.pos, history)
		r.size = copy(r.padded[:], r.src[r.pos-keep:])
		clear(r.padded[r.size:])
		r.src, r.pos = r.padded[:], keep
	}
}

func (r *bitReader) overrun() bool { return r.pos-int(r.count>>3) > r.size }

// refill tops the bits up to at least 56, without a branch. It advances by
// whole bytes, and loads the part of a byte above them again next time.
func refill(src []byte, bits uint64, pos int, count uint) (uint64, int, uint) {
	return bits | binary.LittleEndian.Uint64(src[pos:pos+8])<<(count&63), pos + int(63-count)>>3, count | 56
}

// fill is refill for callers that have not checked the margin.
func (r *bitReader) fill() {
	if r.pad(); r.overrun() {
		r.pos, r.bits, r.count = r.size+2*history, 0, 56 // It stays overrun, and in bounds.
		return
	}
	r.bits, r.pos, r.count = refill(r.src, r.bits, r.pos, r.count)
}

func (r *bitReader) read(n uint) int {
	if r.count < n {
		r.fill()
	}
	value := r.bits & (1<<n - 1)
	r.bits, r.count = r.bits>>n, r.count-n
	return int(value)
}

// alignedRest returns the input from the next whole byte on.
func (r *bitReader) alignedRest() []byte {
	if r.overrun() {
		return nil
	}
	return r.src[r.pos-int(r.count>>3) : r.size]
}
