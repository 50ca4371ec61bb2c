package inflate

import "sync"

// The sizes of the alphabets. The last two symbols of each are never valid.
const (
	maxLiterals  = 288
	maxDistances = 32
	endOfBlock   = 256
)

var literalMeanings, distanceMeanings = meanings()

// meanings works out the tables of RFC 1951, section 3.2.5.
func meanings() (literals [maxLiterals]entry, distances [maxDistances]entry) {
	for b := range endOfBlock {
		literals[b] = isLiteral | entry(b<<16)
	}
	literals[endOfBlock] = isEnd
	for i, base := 0, 3; i < 28; i++ {
		extra := max(i/4-1, 0)
		literals[endOfBlock+1+i], base = entry(base<<16|extra), base+1<<extra
	}
	literals[285], literals[286], literals[287] = 258<<16, isInvalid, isInvalid
	for i, base := 0, 1; i < 30; i++ {
		extra := max(i/2-1, 0)
		distances[i], base = entry(base<<16|extra), base+1<<extra
	}
	distances[30], distances[31] = isInvalid, isInvalid
	return literals, distances
}

// fixedTables returns the codes of section 3.2.6.
var fixedTables = sync.OnceValues(func() (literals, distances *table) {
	var lengths [maxLiterals + maxDistances]uint8
	from := 0
	for _, run := range [...]struct {
		end    int
		length uint8
	}{{144, 8}, {256, 9}, {280, 7}, {maxLiterals, 8}, {len(lengths), 5}} {
		for ; from < run.end; from++ {
			lengths[from] = run.length
		}
	}
	literals, distances = &table{}, &table{}
	literals.build(lengths[:maxLiterals], literalMeanings[:], literalBits)
	distances.build(lengths[maxLiterals:], distanceMeanings[:], distanceBits)
	return literals, distances
})

// readTables reads the codes of a dynamic block, as in section 3.2.7.
func (d *Decoder) readTables() bool {
	const lengthBits = 7
	literals, distances, stated := d.read(5)+257, d.read(5)+1, d.read(4)+4
	order := [...]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	var lengthLengths [len(order)]uint8
	for _, symbol := range order[:stated] {
		lengthLengths[symbol] = uint8(d.read(3))
	}
	// The code for the lengths borrows a table, and a literal's meaning is its own number.
	if literals > maxLiterals-2 || distances > maxDistances-2 || !d.distances.build(lengthLengths[:], literalMeanings[:], lengthBits) {
		return false
	}
	var all [maxLiterals + maxDistances]uint8
	lengths := all[:literals+distances]
	for i := 0; i < len(lengths); {
		if d.count < lengthBits {
			d.fill()
		}
		e := d.distances.entries[d.bits&(1<<lengthBits-1)]
		d.read(e.size())
		length, repeat := uint8(0), 1
		switch symbol := e.value(); {
		case e&isInvalid != 0 || symbol == 16 && i == 0:
			return false
		case symbol < 16:
			length = uint8(symbol)
		case symbol == 16:
			length, repeat = lengths[i-1], 3+d.read(2)
		case symbol == 17:
			repeat = 3 + d.read(3)
		default:
			repeat = 11 + d.read(7)
		}
		if i+repeat > len(lengths) {
			return false
		}
		for ; repeat > 0; i, repeat = i+1, repeat-1 {
			lengths[i] = length
		}
	}
	return d.literals.build(lengths[:literals], literalMeanings[:], literalBits) &&
		d.distances.build(lengths[literals:], distanceMeanings[:], distanceBits)
}
