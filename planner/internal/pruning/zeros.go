package pruning

import (
	"math"
	"slices"

	"github.com/iceplan/iceplan/planner/internal/expressions"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// Iceberg puts -0 below +0, and SQL engines take them as equal. So a comparison
// with zero has two readings, of which one matches all that the other does.

// narrowest returns the reading of a filter that matches fewest rows, and widest
// the other. Each is the filter itself if it has only one. It must be free of NOT.
func narrowest(e *expressions.Expr) *expressions.Expr {
	return equateZeros(e, expressions.Lt, expressions.Gt, expressions.NotEq, expressions.NotIn)
}

func widest(e *expressions.Expr) *expressions.Expr {
	return equateZeros(e, expressions.LtEq, expressions.GtEq, expressions.Eq, expressions.In)
}

// equateZeros gives SQL's reading to the predicates with some operators.
func equateZeros(e *expressions.Expr, ops ...expressions.Op) *expressions.Expr {
	return substitute(e, func(leaf *expressions.Expr) *expressions.Expr {
		p := *leaf.Predicate
		if !slices.Contains(ops, p.Op) || !p.Term.Type.Kind.IsFloat() || !slices.ContainsFunc(p.Values, isZero) {
			return leaf
		}
		negative, positive := types.Real(math.Copysign(0, -1)), types.Real(0)
		both := append(slices.DeleteFunc(slices.Clone(p.Values), isZero), negative, positive)
		slices.SortFunc(both, types.Compare)
		switch p.Op {
		case expressions.Lt, expressions.GtEq:
			p.Values = []types.Value{negative}
		case expressions.LtEq, expressions.Gt:
			p.Values = []types.Value{positive}
		case expressions.Eq, expressions.In:
			p.Op, p.Values = expressions.In, both
		default:
			p.Op, p.Values = expressions.NotIn, both
		}
		return &expressions.Expr{Op: p.Op, Predicate: &p}
	})
}

func isZero(v types.Value) bool { return v.Real() == 0 }

// substitute replaces the predicates of a filter that is free of NOT, and folds
// constants. It returns the filter itself if with changes none.
func substitute(e *expressions.Expr, with func(leaf *expressions.Expr) *expressions.Expr) *expressions.Expr {
	if e.Predicate != nil {
		return with(e)
	}
	neutral := expressions.True
	if e.Op == expressions.Or {
		neutral = expressions.False
	}
	var children []*expressions.Expr
	for _, child := range e.Children {
		child = substitute(child, with)
		if child.Op == neutral.Negate() {
			return child
		}
		if child.Op != neutral {
			children = append(children, child)
		}
	}
	switch {
	case slices.Equal(children, e.Children):
		return e
	case len(children) == 0:
		return expressions.Constant(neutral == expressions.True)
	}
	return &expressions.Expr{Op: e.Op, Children: children}
}
