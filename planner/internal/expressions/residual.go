package expressions

import (
	"github.com/iceplan/iceplan/planner/internal/partition"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// Residuals works out what is left of a filter once a file's partition is known.
type Residuals struct {
	filter *Expr
	// decidable holds the predicates that some partition field bears on.
	decidable []decidable
}

type decidable struct {
	predicate         *Predicate
	strict, inclusive []*Expr
}

// NewResiduals prepares a filter, NOTs and all, for the tuples of one spec.
func NewResiduals(filter *Expr, spec *partition.Spec) *Residuals {
	r := &Residuals{filter: filter}
	for _, p := range filter.Predicates() {
		d := decidable{predicate: p}
		for _, onto := range projections(p, spec) {
			d.strict, d.inclusive = append(d.strict, onto.strict(p.Op)), append(d.inclusive, onto.inclusive(p.Op))
		}
		if d.strict != nil {
			r.decidable = append(r.decidable, d)
		}
	}
	return r
}

// Verdicts holds one byte for each predicate that a tuple may decide. Equal
// verdicts give equal residuals, so they serve as a key to share them.
type Verdicts string

const (
	undecided = '?'
	always    = 'T'
	never     = 'F'
)

// Decide judges the predicates on one tuple.
func (r *Residuals) Decide(tuple []types.Value) Verdicts {
	verdicts := make([]byte, len(r.decidable))
	for i, d := range r.decidable {
		verdicts[i] = d.decide(tuple)
	}
	return Verdicts(verdicts)
}

func (d decidable) decide(tuple []types.Value) byte {
	for i := range d.strict {
		if Matches(d.strict[i], tuple) {
			return always
		}
		if !Matches(d.inclusive[i], tuple) {
			return never
		}
	}
	return undecided
}

// For returns the filter with its decided predicates folded away.
func (r *Residuals) For(verdicts Verdicts) *Expr {
	next := 0
	return r.filter.Replace(func(leaf *Expr) *Expr {
		if next == len(r.decidable) || r.decidable[next].predicate != leaf.Predicate {
			return leaf
		}
		verdict := verdicts[next]
		next++
		if verdict == undecided {
			return leaf
		}
		return Constant(verdict == always)
	})
}
