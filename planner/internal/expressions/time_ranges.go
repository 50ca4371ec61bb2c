package expressions

import (
	"time"

	"github.com/iceplan/iceplan/planner/internal/transforms"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// withoutTimeTransform restates a test on year(), month(), day() or hour() as one
// on the column. An engine's own functions would count in its session's zone.
func withoutTimeTransform(leaf *Expr) *Expr {
	p := leaf.Predicate
	if !p.Term.Transform.IsTime() {
		return leaf
	}
	column := *p.Term
	column.Transform, column.Type = transforms.Transform{}, column.Source
	// edge tests against the start of the unit that comes some after a value's own.
	edge := func(op Op, v types.Value, after int64) *Expr {
		start, fit := instant(startOf(p.Term.Transform.Kind, v.Integer()+after), column.Type.Kind)
		if fit != exact {
			return Binder{Options: Options{SQL: true}}.bindInexact(op, &column, start, fit)
		}
		return predicate(op, &column, start)
	}
	var tests []*Expr
	switch p.Op {
	case Lt, GtEq:
		return edge(p.Op, p.Values[0], 0)
	case LtEq:
		return edge(Lt, p.Values[0], 1)
	case Gt:
		return edge(GtEq, p.Values[0], 1)
	case Eq, In:
		for _, v := range p.Values {
			tests = append(tests, join(And, edge(GtEq, v, 0), edge(Lt, v, 1)))
		}
		return join(Or, tests...)
	case NotEq, NotIn:
		for _, v := range p.Values {
			tests = append(tests, join(Or, edge(Lt, v, 0), edge(GtEq, v, 1)))
		}
		return join(And, tests...)
	default:
		return predicate(p.Op, &column)
	}
}

// startOf returns when the nth year, month, day or hour since 1970 starts.
func startOf(unit transforms.Kind, n int64) types.Instant {
	switch unit {
	case transforms.Hour:
		return types.Instant{Seconds: n * 3600}
	case transforms.Day:
		return types.Instant{Seconds: n * 24 * 3600}
	case transforms.Year:
		n *= 12
	default:
	}
	return types.Instant{Seconds: time.Date(1970, time.January+time.Month(n), 1, 0, 0, 0, 0, time.UTC).Unix()}
}
