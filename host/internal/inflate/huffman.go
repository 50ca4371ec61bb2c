package inflate

import "math/bits"

// An entry says what the next bits of input decode to:
//
//	bits 0-7    how many input bits the code takes
//	bits 8-11   how many extra bits follow it, or index a subtable
//	bits 12-15  its kind; an entry of no kind is an invalid code
//	bits 16-31  the literal, the base of a length or distance, or the subtable's start
type entry = uint32

const (
	literal entry = 1 << (12 + iota)
	ranged
	endOfBlock
	subtable
)

const (
	maxCodeLength = 15
	// Codes up to these lengths take one look-up, and longer ones two.
	literalBits  = 11
	distanceBits = 8
	lengthBits   = 7
	// tableSize has room for a subtable under each long code. It is a power of
	// two, so that a mask stands in for a bounds check.
	tableSize = 8192
)

type table [tableSize]entry

// What each symbol of the three alphabets means (RFC 1951, 3.2.5 and 3.2.7).
var literalSymbols, distanceSymbols, lengthSymbols = alphabets()

func alphabets() (literals [288]entry, distances [32]entry, lengths [19]entry) {
	for i := range entry(256) {
		literals[i] = literal | i<<16
	}
	literals[256] = endOfBlock
	for i, base := 0, entry(3); i < 28; i++ {
		extra := entry(max(0, i/4-1))
		literals[257+i] = ranged | base<<16 | extra<<8
		base += 1 << extra
	}
	literals[285] = ranged | maxMatch<<16
	for i, base := 0, entry(1); i < 30; i++ {
		extra := entry(max(0, i/2-1))
		distances[i] = ranged | base<<16 | extra<<8
		base += 1 << extra
	}
	copy(lengths[:], literals[:])
	return literals, distances, lengths
}

// build fills t with the canonical code that gives each symbol its length. It
// reports whether the lengths make a code, by the rules of compress/flate.
func (t *table) build(lengths []uint8, symbols []entry, indexBits int) bool {
	var count, next [maxCodeLength + 1]int
	for _, n := range lengths {
		count[n]++
	}
	code, longest := 0, 0
	for n := 1; n <= maxCodeLength; n++ {
		next[n] = code << 1
		if code = next[n] + count[n]; count[n] > 0 {
			longest = n
		}
	}
	// A code must be complete, unless it is empty or a single bit.
	if code != 1<<maxCodeLength && longest > 0 && (longest > 1 || count[1] > 1) {
		return false
	}

	primary, subBits := 1<<indexBits, max(0, longest-indexBits)
	clear(t[:primary])
	free := primary
	for symbol, length := range lengths {
		n := int(length)
		if n == 0 {
			continue
		}
		index := int(bits.Reverse16(uint16(next[n])) >> (16 - n))
		next[n]++
		level := t[:primary]
		if n > indexBits {
			link := &t[index&(primary-1)]
			if *link == 0 {
				*link = subtable | entry(free<<16|subBits<<8|indexBits)
				free += 1 << subBits
			}
			level, index, n = t[*link>>16:][:1<<subBits], index>>indexBits, n-indexBits
		}
		for e := symbols[symbol] | entry(n); index < len(level); index += 1 << n {
			level[index] = e
		}
	}
	return true
}

// at returns the entry at index, which is in range.
func (t *table) at(index uint64) entry { return t[index&(tableSize-1)] }

// extraBits returns how many extra bits an entry has, and their value.
func extraBits(e entry, input uint64) (n uint, value uint64) {
	n = uint(e>>8) & 15
	return n, input & (1<<n - 1)
}
