package expressions

import (
	"math"
	"math/big"
	"unicode/utf8"

	"github.com/iceplan/iceplan/planner/internal/partition"
	"github.com/iceplan/iceplan/planner/internal/transforms"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// Inclusive returns a filter on the spec's tuples that passes every partition
// which may hold a row that matches e. e must be free of NOT.
func Inclusive(e *Expr, spec *partition.Spec) *Expr {
	return e.Replace(func(leaf *Expr) *Expr {
		var parts []*Expr
		for _, p := range projections(leaf.Predicate, spec) {
			parts = append(parts, p.inclusive(leaf.Op))
		}
		return join(And, parts...)
	})
}

// projection carries one predicate over to one partition field.
type projection struct {
	values []types.Value
	source types.Kind
	// transform takes the predicate's term to the field.
	transform transforms.Transform
	field     *Term
	// term is the predicate's own, if the field holds it.
	term *Term
}

func projections(p *Predicate, spec *partition.Spec) []projection {
	if p.Op.IsOpaque() {
		return nil
	}
	var found []projection
	for position, f := range spec.Fields {
		if f.SourceID != p.Term.ID || f.Transform.Kind == transforms.Void || !f.Transform.Accepts(p.Term.Source.Kind) {
			continue
		}
		field := &Term{Name: f.Name, ID: position, Source: f.Type, Type: f.Type}
		switch p.Term.Transform {
		case f.Transform:
			found = append(found, projection{values: p.Values, field: field, term: p.Term})
		case transforms.Transform{}:
			found = append(found, projection{values: p.Values, source: p.Term.Source.Kind, transform: f.Transform, field: field})
		}
	}
	return found
}

// inclusive passes a partition if some row in it may meet op. It is the
// constant true where the transform tells nothing.
func (p projection) inclusive(op Op) *Expr {
	t := p.transform
	switch {
	case t.Kind == transforms.Identity || op == IsNull || op == NotNull:
		return p.direct(op)
	case op == Eq || op == In:
		var stored []types.Value
		for _, v := range p.values {
			stored = append(stored, t.Stored(p.source, v)...)
		}
		return predicate(In, p.field, stored...)
	case t.Kind == transforms.Bucket || op == NotEq || op == NotIn:
		return Constant(true)
	case op.isPrefix():
		return p.prefix(op)
	}
	edge := p.values[0]
	switch op {
	case Lt:
		edge = step(p.source, edge, -1)
	case Gt:
		edge = step(p.source, edge, +1)
	default:
	}
	if op == Gt || op == GtEq {
		return predicate(GtEq, p.field, t.Lowest(p.source, edge))
	}
	alternatives := []*Expr{predicate(LtEq, p.field, t.Highest(p.source, edge))}
	for _, w := range t.Wrapped(p.source) {
		if w.Least <= edge.Integer() {
			alternatives = append(alternatives, predicate(Eq, p.field, w.Stored))
		}
	}
	return join(Or, alternatives...)
}

// direct tests the field itself. But a long may have been an int, whose truncation
// wrapped around when it was stored, and no longer does when the row is tested.
func (p projection) direct(op Op) *Expr {
	test := &Expr{Op: op, Predicate: &Predicate{Op: op, Term: p.field, Values: p.values}}
	if p.term == nil || p.term.Source.Kind != types.Long || op.isUnary() {
		return test
	}
	for _, w := range p.term.Transform.Wrapped(types.Int) {
		if test.Predicate.Holds(p.term.Transform.Apply(types.Long, types.Integer(w.Least))) {
			return join(Or, test, predicate(Eq, p.field, w.Stored))
		}
	}
	return test
}

// prefix projects a prefix test onto a string truncation.
func (p projection) prefix(op Op) *Expr {
	prefix := p.values[0]
	switch length := int64(utf8.RuneCountInString(prefix.Bytes())); {
	case length < p.transform.Param:
		return predicate(op, p.field, prefix)
	case length == p.transform.Param && op == StartsWith:
		return predicate(Eq, p.field, prefix)
	case length == p.transform.Param:
		return predicate(NotEq, p.field, prefix)
	case op == StartsWith:
		return predicate(StartsWith, p.field, p.transform.Apply(p.source, prefix))
	}
	return Constant(true)
}

// strict passes a partition only if every row in it meets op: that is, if no
// row in it may meet the opposite.
func (p projection) strict(op Op) *Expr {
	strict := not(p.inclusive(op.Negate()))
	if (op == Gt || op == GtEq) && p.transform.RoundedTowardZero(p.source) {
		edge := p.values[0]
		if op == GtEq {
			edge = step(p.source, edge, -1)
		}
		// Java allows for old writers in the first unit of 1970 as well. It is
		// needless but harmless, and keeps residuals equal to Java's.
		if p.transform.Apply(p.source, edge).Integer() == 0 {
			return predicate(Gt, p.field, types.Integer(1))
		}
	}
	return strict
}

// step moves by the least unit of a type. It stays put for text, which has no
// such unit, and at the type's ends.
func step(kind types.Kind, v types.Value, by int64) types.Value {
	switch kind {
	case types.String, types.Binary:
		return v
	case types.Decimal:
		if next, ok := types.Unscaled(new(big.Int).Add(v.Unscaled(), big.NewInt(by))); ok {
			return next
		}
		return v
	default:
		if n := v.Integer(); by > 0 && n < math.MaxInt64 || by < 0 && n > math.MinInt64 {
			return types.Integer(n + by)
		}
		return v
	}
}
