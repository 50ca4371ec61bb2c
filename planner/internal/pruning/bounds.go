package pruning

import (
	"unicode/utf8"

	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// trust decodes two bounds, either of which may be nil. If one is malformed,
// or they contradict each other, it believes neither.
func trust(t *types.Type, lower, upper []byte) Range {
	r := Range{manifests.Bound(t.Kind, lower), manifests.Bound(t.Kind, upper)}
	if r.Lower.IsNull() != (lower == nil) || r.Upper.IsNull() != (upper == nil) {
		return Range{}
	}
	switch t.Kind {
	case types.Float, types.Double:
		if r.Lower.IsNaN() || r.Upper.IsNaN() {
			return Range{}
		}
	case types.String:
		// A writer that cuts a bound inside a character has not rounded it up.
		if n := len(upper); n > 0 && upper[n-1] >= utf8.RuneSelf && !utf8.Valid(upper) {
			r.Upper = types.Bytes(string(upper) + "\xff")
		}
	case types.Time, types.Decimal, types.Fixed:
		if t.Excludes(r.Lower) || t.Excludes(r.Upper) {
			return Range{}
		}
	case types.UUID:
		r = trustUUIDs(lower, upper)
	default:
	}
	if !r.Upper.IsNull() && types.Compare(r.Lower, r.Upper) > 0 {
		return Range{}
	}
	return r
}

// trustUUIDs returns a range in unsigned order that holds whichever order the
// writer used. Java compares each half of a uuid as a signed number, and other
// writers compare bytes. Where the high halves' signs differ, Java's range is
// inverted and so dropped. The low halves' signs are allowed for here.
func trustUUIDs(lower, upper []byte) Range {
	if lower == nil || upper == nil {
		return Range{}
	}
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
	return Range{types.Bytes(least), types.Bytes(greatest)}
}
