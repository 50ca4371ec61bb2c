package scan

import (
	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/expressions"
	"github.com/iceplan/iceplan/planner/internal/partition"
	"github.com/iceplan/iceplan/planner/internal/steps"
)

// specResiduals holds the residuals of one spec that were sent, by their verdicts.
type specResiduals struct {
	decider
	indexes map[expressions.Verdicts]int
}

// decider works out what a partition's values leave of a filter.
type decider interface {
	Decide(partition.Tuple) expressions.Verdicts
	For(expressions.Verdicts) *expressions.Expr
}

// residualOf returns the index of a partition's residual, sending it if it is new.
func (w *worker) residualOf(t partition.Tuple) int {
	r := w.residuals[t.Spec]
	if r == nil {
		r = &specResiduals{w.newDecider(t.Spec), map[expressions.Verdicts]int{}}
		w.residuals[t.Spec] = r
	}
	verdicts := r.Decide(t)
	w.host.Work(200 * len(verdicts))
	if _, sent := r.indexes[verdicts]; !sent {
		r.indexes[verdicts] = w.batch.AddResidual(w.describe(w.host, r.For(verdicts)))
	}
	return r.indexes[verdicts]
}

func (w *worker) newDecider(spec *partition.Spec) decider {
	switch {
	case w.IgnoreResiduals || w.Kind == abi.ScanPositionDeletes:
		// The filter is about the table's rows, which a position delete file lacks.
		return javaResiduals{expressions.NewResiduals(expressions.Constant(true), spec)}
	case w.SQL:
		return w.strict.SQLResiduals(w.sqlFilter)
	}
	return javaResiduals{expressions.NewResiduals(w.filter, spec)}
}

type javaResiduals struct{ *expressions.Residuals }

func (r javaResiduals) Decide(t partition.Tuple) expressions.Verdicts {
	return r.Residuals.Decide(t.Values)
}

// describe returns a filter in the forms that the host asked for.
func (j *job) describe(host *steps.Host, e *expressions.Expr) abi.Expression {
	described := expressions.ToABI(e, host.Work)
	if j.SQL {
		described.SQL = expressions.ToSQL(e, j.schema, host.Work)
	}
	return described
}

// matchRows tests the caller's rows against a filter, in place of planning.
func (p *planner) matchRows(request abi.PlanRequest) ([]bool, error) {
	schema := p.selector.Schema
	options := expressions.Options{CaseSensitive: !p.ignoreCase, SQL: true, Patterns: true, Specs: p.table.Specs(schema), Quiet: true}
	filter, err := expressions.Bind(p.host, schema, options, request.RowFilter)
	if err != nil {
		return nil, err
	}
	return expressions.MatchRows(expressions.SQL(filter), schema, request.Rows, p.host.Limits.Nesting, p.host.Work)
}
