package inspect

import (
	"slices"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/partition"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// column is a field of a metadata table, and how to encode it from a row of
// type R. Ids and names are those of Java's tables.
type column[R any] struct {
	types.Field
	cell func(dst []byte, row R) []byte
	// value is what filters and sorting see. Of a nested column, it only tells whether it is null.
	value func(row R) types.Value

	// parts are the fields of a struct.
	parts []column[R]
	// member returns the column that holds a map's value for a key.
	member func(key string) (column[R], bool)
	// partition is set for a field of the partition struct.
	partition *partition.Field
	// onRequest is set for a column that Java's table lacks.
	onRequest bool
}

func fieldsOf[R any](columns []column[R]) []types.Field {
	fields := make([]types.Field, len(columns))
	for i, c := range columns {
		fields[i] = c.Field
	}
	return fields
}

func (c column[R]) required() column[R] {
	c.Required = true
	return c
}

// onlyIf returns a column that is null, with all of its parts, in the rows that lack it.
func (c column[R]) onlyIf(has func(R) bool) column[R] {
	cell, value := c.cell, c.value
	c.Required, c.parts = false, slices.Clone(c.parts)
	for i, part := range c.parts {
		c.parts[i] = part.onlyIf(has)
	}
	c.cell = func(dst []byte, r R) []byte {
		if !has(r) {
			return abi.AppendNil(dst)
		}
		return cell(dst, r)
	}
	c.value = func(r R) types.Value {
		if !has(r) {
			return types.Value{}
		}
		return value(r)
	}
	return c
}

// nestedColumn is a struct, a list or a map.
func nestedColumn[R any](id int, name string, t *types.Type, cell func([]byte, R) []byte) column[R] {
	var encoded []byte
	return column[R]{Field: types.Field{ID: id, Name: name, Type: t}, cell: cell, value: func(r R) types.Value {
		encoded = cell(encoded[:0], r)
		if abi.NewReader(encoded).Nil() {
			return types.Value{}
		}
		return types.Bool(true)
	}}
}

// valueColumn is a primitive in its JSON single-value form.
func valueColumn[R any](id int, name string, t *types.Type, get func(R) types.Value) column[R] {
	cell := func(dst []byte, r R) []byte { return t.AppendMsgpack(dst, get(r)) }
	if t.Kind == types.Int || t.Kind == types.Long {
		// Most cells are numbers, and this way they need no allocation.
		cell = func(dst []byte, r R) []byte {
			v := get(r)
			return manifests.Long{N: v.Integer(), Set: !v.IsNull()}.AppendTo(dst)
		}
	}
	return column[R]{Field: types.Field{ID: id, Name: name, Type: t}, cell: cell, value: get}
}

func optionalNumber[R any](id int, name string, kind types.Kind, get func(R) manifests.Long) column[R] {
	return valueColumn(id, name, types.Of(kind), func(r R) types.Value {
		if n := get(r); n.Set {
			return types.Integer(n.N)
		}
		return types.Value{}
	})
}

func number[R any](id int, name string, kind types.Kind, get func(R) int64) column[R] {
	return valueColumn(id, name, types.Of(kind), func(r R) types.Value { return types.Integer(get(r)) }).required()
}

// text is a string column in which the empty string stands for null.
func text[R any](id int, name string, get func(R) string) column[R] {
	return valueColumn(id, name, types.Of(types.String), func(r R) types.Value {
		if s := get(r); s != "" {
			return types.Bytes(s)
		}
		return types.Value{}
	})
}

func timestamp[R any](id int, name string, ms func(R) manifests.Long) column[R] {
	return valueColumn(id, name, types.Of(types.TimestampTz), func(r R) types.Value {
		if n := ms(r); n.Set {
			return types.Scale(n.N, 1000)
		}
		return types.Value{}
	})
}

func structColumn[R any](id int, name string, parts []column[R]) column[R] {
	c := nestedColumn(id, name, &types.Type{Kind: types.Struct, Fields: fieldsOf(parts)}, func(dst []byte, r R) []byte {
		dst = abi.AppendMap(dst, len(parts))
		for i := range parts {
			dst = parts[i].cell(abi.AppendString(dst, parts[i].Name), r)
		}
		return dst
	})
	c.parts, c.value = parts, func(R) types.Value { return types.Bool(true) }
	return c
}

func listOf(elementID int, element *types.Type) *types.Type {
	return &types.Type{Kind: types.List, Fields: []types.Field{{ID: elementID, Name: "element", Required: true, Type: element}}}
}

func mapOf(keyID int, key, value types.Kind) *types.Type {
	return &types.Type{Kind: types.Map, Fields: []types.Field{
		{ID: keyID, Name: "key", Required: true, Type: types.Of(key)},
		{ID: keyID + 1, Name: "value", Required: true, Type: types.Of(value)},
	}}
}

func optional[T int | int64](n *T) manifests.Long {
	if n == nil {
		return manifests.Long{}
	}
	return manifests.Some(int64(*n))
}
