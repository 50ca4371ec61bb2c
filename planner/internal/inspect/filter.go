package inspect

import (
	"github.com/iceplan/iceplan/planner/internal/expressions"
	"github.com/iceplan/iceplan/planner/internal/partition"
	"github.com/iceplan/iceplan/planner/internal/transforms"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// operands are the values of a row that a filter can name. A term's id is its
// place among them, since a map's members have no field ids.
type operands[R any] struct {
	values []func(R) types.Value
	// partitionIDs and units are for the terms that are partition fields.
	partitionIDs map[int]int
	units        map[int]transforms.Transform
	// pathTerms are those that stand for a file's manifest.
	pathTerms []int
}

// add returns a column as the binder sees it.
func (o *operands[R]) add(c column[R]) types.Field {
	field := types.Field{ID: len(o.values), Name: c.Name, Type: c.Type}
	o.values = append(o.values, c.value)
	if c.ID == manifestPathID && c.onRequest {
		o.pathTerms = append(o.pathTerms, field.ID)
	}
	if f := c.partition; f != nil {
		field.Type, o.partitionIDs[field.ID], o.units[field.ID] = f.Type, f.ID, f.Transform
	}
	switch kind := field.Type.Kind; {
	case kind == types.Unknown && c.partition != nil:
		field.Type = types.Of(types.String)
	case kind.IsNested():
		field.Type = types.Of(kind)
		for _, part := range c.parts {
			field.Type.Fields = append(field.Type.Fields, o.add(part))
		}
	}
	return field
}

// filtered returns the rows that the filters keep, by SQL's rules for nulls.
func filtered[R any](in *inspection, columns []column[R], each source[R]) (source[R], error) {
	if len(in.filters) == 0 {
		return each, nil
	}
	o := &operands[R]{partitionIDs: map[int]int{}, units: map[int]transforms.Transform{}}
	schema := &types.Schema{}
	for _, c := range columns {
		schema.Fields = append(schema.Fields, o.add(c))
	}
	resolved := map[string]*types.Column{}
	resolve := func(name string) *types.Column {
		if resolved[name] != nil {
			return resolved[name]
		}
		in.Host.Work(lookUpCost)
		if c, ok := lookUp(columns, name); ok {
			c.Name = name
			resolved[name] = &types.Column{Field: new(o.add(c)), Nullable: true}
		}
		return resolved[name]
	}
	options := expressions.Options{CaseSensitive: true, SQL: true, Patterns: true, Resolve: resolve, Units: o.units}
	bound, err := expressions.Bind(in.Host, schema, options, in.filters...)
	if err != nil {
		return nil, err
	}
	filter := expressions.SQL(bound)
	in.skipper = &skipper{table: in.Table, filter: filter, partitionIDs: o.partitionIDs, pathTerms: o.pathTerms, bySpec: map[*partition.Spec]specPruner{}}

	var row R
	holds := func(p *expressions.Predicate) bool {
		in.Host.Work(500)
		v := o.values[p.Term.ID](row)
		if p.Term.Transform.Kind != transforms.Identity {
			v = p.Term.Transform.Apply(p.Term.Source.Kind, v)
		}
		return p.HoldsInSQL(v)
	}
	return func(visit func(R) error) error {
		return each(func(r R) error {
			row = r
			in.Host.Work(100)
			if expressions.Test(filter, holds) {
				return visit(r)
			}
			return in.Host.Interrupted()
		})
	}, nil
}
