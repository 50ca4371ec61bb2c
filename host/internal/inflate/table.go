package inflate

import "math/bits"

// entry says what the next bits of input mean:
//
//	bits 0-5    how many bits the symbol takes, with its extra bits
//	bits 8-11   how many of those are its code; for a link, the second level's width
//	bits 12-15  the flags below
//	bits 16-31  a literal, the base of a length or a distance, or a link's offset
type entry uint32

const (
	isLiteral entry = 1 << (12 + iota)
	isLink
	isEnd
	isInvalid
)

func (e entry) size() uint     { return uint(e & 63) }
func (e entry) codeSize() uint { return uint(e >> 8 & 15) }
func (e entry) value() int     { return int(e >> 16) }

// number adds the extra bits to a length's or a distance's base.
func (e entry) number(bits uint64) int {
	return e.value() + int(bits&(1<<e.size()-1)>>e.codeSize())
}

const (
	longestCode  = 15
	literalBits  = 10
	distanceBits = 8
	literalMask  = 1<<literalBits - 1
	distanceMask = 1<<distanceBits - 1
)

// table decodes a Huffman code. The first level is indexed by the next bits of
// input. Longer codes are behind links, in second.
type table struct {
	entries [1 << literalBits]entry
	second  []entry
}

func (t *table) follow(link entry, bits uint64) entry {
	return t.second[link.value()+int(bits>>link.size()&(1<<link.codeSize()-1))]
}

// build fills a first level of the given width from each symbol's code length.
// meanings holds each symbol's entry, less its code. Unused codes are invalid.
func (t *table) build(lengths []uint8, meanings []entry, width int) bool {
	var starts [longestCode + 2]int
	for _, n := range lengths {
		starts[n+1]++
	}
	longest, unused := 0, 1
	for n := 1; n <= longestCode; n++ {
		if unused = 2*unused - starts[n+1]; starts[n+1] > 0 {
			longest = n
		}
		starts[n+1] += starts[n]
	}
	// Only a code of at most one symbol may be incomplete.
	if unused < 0 || unused > 0 && longest > 1 {
		return false
	}
	var byLength [maxLiterals]uint16
	next := starts
	for symbol, n := range lengths {
		byLength[next[n]] = uint16(symbol)
		next[n]++
	}

	// Codes arrive lowest bit first. Doubling the table for each length repeats
	// the shorter codes under every value of the new top bit.
	t.entries[0], t.second = isInvalid, t.second[:0]
	code := uint16(0)
	for n := 1; n <= max(width, longest); n, code = n+1, code<<1 {
		if n <= width {
			copy(t.entries[1<<(n-1):1<<n], t.entries[:1<<(n-1)])
		}
		for _, symbol := range byLength[starts[n]:starts[n+1]] {
			reversed, e := int(bits.Reverse16(code)>>(16-n)), meanings[symbol]+entry(n<<8|n)
			if code++; n <= width {
				t.entries[reversed] = e
			} else {
				t.addLong(reversed, e, width, longest-width)
			}
		}
	}
	return true
}

func (t *table) addLong(reversed int, e entry, width, secondWidth int) {
	link := &t.entries[reversed&(1<<width-1)]
	if *link&isLink == 0 {
		*link = isLink | entry(len(t.second)<<16|secondWidth<<8|width)
		t.second = append(t.second, make([]entry, 1<<secondWidth)...)
	}
	for i := reversed >> width; i < 1<<secondWidth; i += 1 << (int(e.codeSize()) - width) {
		t.second[link.value()+i] = e
	}
}
