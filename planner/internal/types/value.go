package types

import (
	"encoding/binary"
	"math"
	"math/big"
	"strings"
)

// Value is a single value of any primitive type. It is stored so that one
// comparison gives every type's order, and == gives equality after promotion.
// The zero Value is null, which sorts first.
type Value struct {
	// number holds an integer, a float's rank, or a decimal's high word.
	number int64
	low    uint64 // A decimal's low word.
	bytes  string
	set    bool
}

// Integer returns an int, a long, a date, a time or a timestamp.
func Integer(n int64) Value { return Value{number: n, set: true} }

// Bool returns a boolean.
func Bool(b bool) Value {
	if b {
		return Integer(1)
	}
	return Integer(0)
}

// nanRank is above the rank of +Inf, and shared by every NaN.
const nanRank = 0x7ff8 << 48

// Real returns a float or a double, in the total order: -0 is below +0, and
// NaN is above +Inf and equal to itself.
func Real(f float64) Value {
	if math.IsNaN(f) {
		return Integer(nanRank)
	}
	return Integer(flipNegative(int64(math.Float64bits(f))))
}

// flipNegative turns a float's bits into an integer of the same order, and back.
func flipNegative(bits int64) int64 { return bits ^ (bits >> 63 & math.MaxInt64) }

// Bytes returns a string, a uuid, a fixed or a binary.
func Bytes(b string) Value { return Value{bytes: b, set: true} }

// Unscaled returns a decimal, if it fits in 128 bits.
func Unscaled(n *big.Int) (Value, bool) {
	high := new(big.Int).Rsh(n, 64)
	low := new(big.Int).Sub(n, new(big.Int).Lsh(high, 64))
	return Value{number: high.Int64(), low: low.Uint64(), set: true}, high.IsInt64()
}

// IsNull reports whether v is null.
func (v Value) IsNull() bool { return !v.set }

// IsNaN reports whether a float or a double is NaN.
func (v Value) IsNaN() bool { return v.number == nanRank }

// Integer returns the number of an [Integer] or a [Bool].
func (v Value) Integer() int64 { return v.number }

// Real returns the number of a [Real].
func (v Value) Real() float64 { return math.Float64frombits(uint64(flipNegative(v.number))) }

// Bytes returns the content of a [Bytes].
func (v Value) Bytes() string { return v.bytes }

// Unscaled returns the unscaled number of a decimal.
func (v Value) Unscaled() *big.Int {
	n := big.NewInt(v.number)
	return n.Add(n.Lsh(n, 64), new(big.Int).SetUint64(v.low))
}

// Clone returns a value that shares no memory with a buffer it was read from.
func (v Value) Clone() Value {
	v.bytes = strings.Clone(v.bytes)
	return v
}

// Compare orders two values of one type.
func Compare(a, b Value) int {
	switch {
	case a.set != b.set:
		return order(b.set)
	case a.number != b.number:
		return order(a.number < b.number)
	case a.low != b.low:
		return order(a.low < b.low)
	}
	return strings.Compare(a.bytes, b.bytes)
}

func order(less bool) int {
	if less {
		return -1
	}
	return 1
}

// AppendKey appends bytes that sort as the value does, also when the keys of
// several values are joined. Promotion does not change them.
func (v Value) AppendKey(dst []byte, kind Kind) []byte {
	if !v.set {
		return append(dst, 0)
	}
	dst = append(dst, 1)
	switch kind {
	case String, UUID, Fixed, Binary:
		for i := range len(v.bytes) {
			if dst = append(dst, v.bytes[i]); v.bytes[i] == 0 {
				dst = append(dst, 0xff)
			}
		}
		return append(dst, 0, 0)
	case Decimal:
		return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, uint64(v.number)^1<<63), v.low)
	default:
		return binary.BigEndian.AppendUint64(dst, uint64(v.number)^1<<63)
	}
}
