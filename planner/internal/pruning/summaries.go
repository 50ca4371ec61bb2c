package pruning

import (
	"github.com/iceplan/iceplan/planner/internal/expressions"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// summaries are the statistics of one manifest. Unlike a file's, a summary
// without bounds says that there are no values, not that they are unknown.
type summaries []manifests.Summary

func (s summaries) Range(term *expressions.Term) *Range { return SummaryRange(term.Type, s[term.ID]) }

// SummaryRange returns the bounds of a summary, if they can be believed.
func SummaryRange(t *types.Type, s manifests.Summary) *Range {
	if s.Lower == nil || s.Upper == nil {
		return &Range{}
	}
	if t.Kind == types.Decimal {
		t = types.Of(types.Decimal) // Truncation can round down past the precision.
	}
	lower, upper := trust(t, s.Lower, s.Upper)
	return &Range{lower, upper}
}

func (s summaries) Facts(term *expressions.Term) (facts Facts) {
	summary := s[term.ID]
	no, yes := manifests.Some(0), manifests.Some(1)
	nulls, nans := summary.ContainsNull, summary.ContainsNaN
	if !term.Type.Kind.IsFloat() {
		nans = no
	}
	unbounded := summary.Lower == nil && summary.Upper == nil
	if term.Type.Kind.IsFloat() && nans == no && !unbounded && !s.Range(term).Known() {
		nans = manifests.Long{} // The bound that is not believed may be a NaN.
	}
	if unbounded && nulls != yes && nans != yes {
		return 0 // A manifest with entries has some value, so the writer left it out.
	}
	for _, fact := range [...]struct {
		fact  Facts
		holds bool
	}{
		{NoNulls, nulls == no},
		{NoNaNs, nans == no},
		{SomeNaNs, nans == yes},
		{NoValues, unbounded},
		{OnlyNulls, unbounded && nans == no},
		{OnlyNaNs, unbounded && nulls == no},
	} {
		if fact.holds {
			facts |= fact.fact
		}
	}
	return facts
}
