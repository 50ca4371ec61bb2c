package pruning

import (
	"slices"

	"github.com/iceplan/iceplan/planner/internal/expressions"
	"github.com/iceplan/iceplan/planner/internal/partition"
)

// SQLResiduals works out residuals that leave SQL's rows. Those of Java take a
// null to be below every value, and so let null rows through.
type SQLResiduals struct {
	strict *Strict
	filter *expressions.Expr
}

// SQLResiduals prepares the filter that s was made from.
func (s *Strict) SQLResiduals(filter *expressions.Expr) *SQLResiduals {
	return &SQLResiduals{s, filter}
}

// Decide gives, for each predicate, the operator that a partition makes of it: its own, or a constant.
func (r *SQLResiduals) Decide(t partition.Tuple) expressions.Verdicts {
	var verdicts []byte
	r.filter.EachLeaf(func(leaf *expressions.Expr) {
		// Iceberg orders the two zeros, and SQL does not.
		if p := leaf.Predicate; !p.Term.Type.Kind.IsFloat() || !slices.ContainsFunc(p.Values, isZero) {
			leaf = r.strict.decide(leaf, t)
		}
		verdicts = append(verdicts, byte(leaf.Op))
	})
	return expressions.Verdicts(verdicts)
}

// For returns the filter with its decided predicates folded away.
func (r *SQLResiduals) For(verdicts expressions.Verdicts) *expressions.Expr {
	return r.filter.Replace(func(leaf *expressions.Expr) *expressions.Expr {
		op := expressions.Op(verdicts[0])
		verdicts = verdicts[1:]
		if op == leaf.Op {
			return leaf
		}
		return expressions.Constant(op == expressions.True)
	})
}
