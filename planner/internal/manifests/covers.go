package manifests

import (
	"slices"

	"github.com/iceplan/iceplan/planner/internal/types"
)

// Gap is a value that a manifest holds and that its summary rules out. A reader
// that believes the summary skips the manifest, and loses that value's rows.
type Gap struct {
	// Position is that of the field in the spec.
	Position int
	Value    string
	// Malformed is set, in place of Value, if a bound is no value of the field's type.
	Malformed bool
}

// Gaps returns the fields in which a list's summaries do not cover the partitions that were added.
func (s *Summarizer) Gaps(listed []Summary) (gaps []Gap) {
	for i, f := range s.spec.Fields[:min(len(s.spec.Fields), len(listed))] {
		// No bound can be read for a type that the table no longer explains.
		if f.Type.Kind == types.Unknown {
			continue
		}
		switch r, summary := &s.fields[i], listed[i]; {
		case r.null && summary.ContainsNull == Some(0):
			gaps = append(gaps, Gap{Position: i, Value: "null"})
		case r.nan && summary.ContainsNaN == Some(0):
			gaps = append(gaps, Gap{Position: i, Value: "NaN"})
		case isMalformed(f.Type.Kind, summary.Lower) || isMalformed(f.Type.Kind, summary.Upper):
			gaps = append(gaps, Gap{Position: i, Malformed: true})
		default:
			if v := r.outside(f.Type.Kind, summary); !v.IsNull() {
				gaps = append(gaps, Gap{Position: i, Value: f.Transform.Format(f.Type, v)})
			}
		}
	}
	return gaps
}

func isMalformed(kind types.Kind, bound []byte) bool {
	return bound != nil && Bound(kind, bound).IsNull()
}

// outside returns a value that lies beyond a summary's bounds, or null. To Java,
// a summary without bounds says that there are no values.
func (r *fieldRange) outside(kind types.Kind, s Summary) (none types.Value) {
	lower, upper := Bound(kind, s.Lower), Bound(kind, s.Upper)
	switch {
	case r.lower.IsNull():
		return none
	case lower.IsNull() || upper.IsNull():
		return r.lower
	case kind == types.UUID && signedKey(lower) <= r.signedLower && r.signedUpper <= signedKey(upper):
		return none // It is right in Java's order.
	case types.Compare(r.lower, lower) < 0:
		return r.lower
	case types.Compare(upper, r.upper) < 0:
		return r.upper
	}
	return none
}

// Mend returns summaries that cover all the partitions that were added, and
// reports whether they differ from those listed. A range that is merely wide
// stays, and so does a manifest without summaries, which no reader skips.
func (s *Summarizer) Mend(listed []Summary) (mended []Summary, changed bool) {
	if listed == nil {
		return nil, false
	}
	if len(listed) != len(s.fields) {
		for _, f := range s.spec.Fields {
			if f.Type.Kind == types.Unknown {
				return nil, true
			}
		}
		return s.Summaries(), true
	}
	mended = slices.Clone(listed)
	for _, gap := range s.Gaps(listed) {
		summary, agreed := s.fields[gap.Position].summary(s.spec.Fields[gap.Position].Type.Kind)
		if !agreed {
			return nil, true
		}
		mended[gap.Position], changed = summary, true
	}
	return mended, changed
}
