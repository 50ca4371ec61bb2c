package expressions

import (
	"math"

	"github.com/iceplan/iceplan/planner/internal/fault"
	"github.com/iceplan/iceplan/planner/internal/jsontext"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// MatchRows tests rows by SQL's rules. They are a JSON array of objects by column
// name, with values in the single-value form. e must come from [SQL].
func MatchRows(e *Expr, schema *types.Schema, rows string, maxDepth int, work func(cost int)) ([]bool, error) {
	for _, p := range e.Predicates() {
		if p.Term.Repeated {
			return nil, fault.Unsupported("%s cannot be tested on a row, since it is inside a list or a map", p.Term)
		}
	}
	s := jsontext.NewScanner(rows, maxDepth)
	s.Work = func(bytes int) { work(20 * bytes) }
	matches := []bool{}
	for s.Open('['); s.NextElement(); {
		r := &row{Object: s.Value().Object(), schema: schema, values: map[int]types.Value{}, work: work}
		matches = append(matches, Test(e, r.holds))
		if err := r.Err(); err != nil {
			return nil, fault.Argument("row %d: %v", len(matches)-1, err)
		}
	}
	if err := s.End(); err != nil {
		return nil, fault.Argument("the rows are not a JSON array: %v", err)
	}
	return matches, nil
}

// row converts each column's value when it is first tested.
type row struct {
	*jsontext.Object
	schema *types.Schema
	values map[int]types.Value
	work   func(cost int)
}

func (r *row) holds(p *Predicate) bool {
	r.work(tokenCost)
	v, converted := r.values[p.Term.ID]
	if !converted {
		v = r.convert(r.schema.ByID(p.Term.ID))
		r.values[p.Term.ID] = v
	}
	return p.HoldsInSQL(p.Term.Transform.Apply(p.Term.Source.Kind, v))
}

// member returns a column's JSON. A row must name it, or a reader that left it out would lose rows unawares.
func (r *row) member(c *types.Column) jsontext.Value {
	o := r.Object
	if c.Parent != nil {
		parent := r.member(c.Parent)
		if parent.Absent() {
			return parent
		}
		o = parent.Object()
	}
	if o.Get(c.Name) == "" {
		r.Fail(fault.Argument("it lacks the column %s; give null if it has no value", c.Path()))
	}
	return o.Get(c.Name)
}

func (r *row) convert(c *types.Column) types.Value {
	written := r.member(c)
	switch {
	case written.Absent():
		return types.Value{}
	case !c.Type.Kind.IsOrdered():
		return types.Bool(true) // Only whether it is null can be asked.
	case c.Type.Kind.IsFloat() && written == `"NaN"`:
		return types.Real(math.NaN())
	}
	if lit, err := jsonLiteral(written, ""); err == nil {
		if v, fit := lit.as(&Term{Source: c.Type, Type: c.Type}); fit == exact {
			return v
		}
	}
	r.Fail(fault.Argument("%s is of type %s, which cannot hold %s", c.Path(), c.Type, fault.Quote(string(written))))
	return types.Value{}
}
