package manifests

import (
	"slices"

	"github.com/iceplan/iceplan/planner/internal/types"
)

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
	for i, r := range s.fields {
		// No bound can be read or written for a type that the table no longer explains.
		kind := s.spec.Fields[i].Type.Kind
		if kind == types.Unknown || r.isCoveredBy(listed[i], kind) {
			continue
		}
		summary, agreed := r.summary(kind)
		if !agreed {
			return nil, true
		}
		mended[i], changed = summary, true
	}
	return mended, changed
}

func (r *fieldRange) isCoveredBy(s Summary, kind types.Kind) bool {
	if r.null && s.ContainsNull == Some(0) || r.nan && s.ContainsNaN == Some(0) {
		return false
	}
	if r.lower.IsNull() {
		return true
	}
	lower, upper := Bound(kind, s.Lower), Bound(kind, s.Upper)
	if lower.IsNull() || upper.IsNull() {
		return false
	}
	inJavasOrder := kind == types.UUID && signedKey(lower) <= r.signedLower && r.signedUpper <= signedKey(upper)
	return inJavasOrder || types.Compare(lower, r.lower) <= 0 && types.Compare(r.upper, upper) <= 0
}
