package manifests

import (
	"github.com/iceplan/iceplan/planner/internal/transforms"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// Gap is a value that a manifest holds and that its summary rules out. A reader
// that believes the summary skips the manifest, and loses that value's rows.
type Gap struct {
	// Position is that of the field in the spec.
	Position int
	Value    string
}

// Gaps returns the fields in which a list's summaries do not cover the partitions that were added.
func (s *Summarizer) Gaps(listed []Summary) (gaps []Gap) {
	for i, f := range s.spec.Fields[:min(len(s.spec.Fields), len(listed))] {
		if f.Transform.Kind == transforms.Void || f.Type.Kind == types.Unknown {
			continue
		}
		switch r, summary := &s.fields[i], listed[i]; {
		case r.null && summary.ContainsNull == Some(0):
			gaps = append(gaps, Gap{i, "null"})
		case r.nan && summary.ContainsNaN == Some(0):
			gaps = append(gaps, Gap{i, "NaN"})
		default:
			if v := r.outside(f.Type.Kind, summary); !v.IsNull() {
				gaps = append(gaps, Gap{i, f.Transform.Format(f.Type, v)})
			}
		}
	}
	return gaps
}

// outside returns a value that lies beyond a summary's bounds, or null. To Java,
// a summary without bounds says that there are no values.
func (r *fieldRange) outside(kind types.Kind, s Summary) (none types.Value) {
	lower, upper := Bound(kind, s.Lower), Bound(kind, s.Upper)
	before := func(a, b types.Value) bool {
		if kind.IsFloat() {
			return a.Real() < b.Real() // Writers disagree on the order of the two zeros.
		}
		return types.Compare(a, b) < 0
	}
	switch {
	case r.lower.IsNull():
		return none
	case lower.IsNull() || upper.IsNull():
		return r.lower
	case kind == types.UUID && signedKey(lower) <= r.signedLower && r.signedUpper <= signedKey(upper):
		return none // It is right in Java's order.
	case before(r.lower, lower):
		return r.lower
	case before(upper, r.upper):
		return r.upper
	}
	return none
}
