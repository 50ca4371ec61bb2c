package pruning

import (
	"unicode/utf8"

	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// trust decodes two bounds, either of which may be nil. If one is malformed,
// or they contradict each other, it believes neither.
func trust(t *types.Type, lowerBytes, upperBytes []byte) (lower, upper types.Value) {
	var unknown types.Value
	lower, upper = manifests.Bound(t.Kind, lowerBytes), manifests.Bound(t.Kind, upperBytes)
	if lower.IsNull() != (lowerBytes == nil) || upper.IsNull() != (upperBytes == nil) {
		return unknown, unknown
	}
	switch t.Kind {
	case types.Float, types.Double:
		if lower.IsNaN() || upper.IsNaN() {
			return unknown, unknown
		}
	case types.String:
		// A writer that cuts a bound inside a character has not rounded it up.
		if n := len(upperBytes); n > 0 && upperBytes[n-1] >= utf8.RuneSelf && !utf8.Valid(upperBytes) {
			upper = types.Bytes(string(upperBytes) + "\xff")
		}
	case types.Time, types.Decimal, types.Fixed:
		if t.Excludes(lower) || t.Excludes(upper) {
			return unknown, unknown
		}
	case types.UUID:
		if lowerBytes == nil || upperBytes == nil {
			return unknown, unknown
		}
		lower, upper = trustUUIDs(lowerBytes, upperBytes)
	default:
	}
	if !upper.IsNull() && types.Compare(lower, upper) > 0 {
		return unknown, unknown
	}
	return lower, upper
}

// trustUUIDs returns a range in unsigned order that holds whichever order the
// writer used. Java compares each half of a uuid as a signed number, and other
// writers compare bytes. Where the high halves' signs differ, Java's range is
// inverted and so dropped. The low halves' signs are allowed for here.
func trustUUIDs(lower, upper []byte) (types.Value, types.Value) {
	const half, zeros, ones = 8, "\x00\x00\x00\x00\x00\x00\x00\x00", "\xff\xff\xff\xff\xff\xff\xff\xff"
	least, greatest := string(lower), string(upper)
	lowerNegative, upperNegative := lower[half] >= 0x80, upper[half] >= 0x80
	if least[:half] != greatest[:half] || lowerNegative != upperNegative {
		if lowerNegative {
			least = least[:half] + zeros
		}
		if !upperNegative {
			greatest = greatest[:half] + ones
		}
	}
	return types.Bytes(least), types.Bytes(greatest)
}
