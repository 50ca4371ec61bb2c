package expressions

import "github.com/iceplan/iceplan/planner/internal/partition"

// Readable returns a filter on a spec's tuples that prints a month as
// '2024-02', and not as 649. It matches the same tuples as e.
func Readable(e *Expr, spec *partition.Spec) *Expr {
	return e.Replace(func(leaf *Expr) *Expr {
		p, term := *leaf.Predicate, *leaf.Predicate.Term
		term.Unit = spec.Fields[term.ID].Transform
		p.Term = &term
		return &Expr{Op: leaf.Op, Predicate: &p}
	})
}
