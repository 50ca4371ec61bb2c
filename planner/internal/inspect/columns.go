package inspect

import (
	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// column is a field of a metadata table, and how to encode it from a row of
// type R. Ids and names are those of Java's tables.
type column[R any] struct {
	types.Field
	cell func(dst []byte, row R) []byte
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

func newColumn[R any](id int, name string, t *types.Type, cell func([]byte, R) []byte) column[R] {
	return column[R]{types.Field{ID: id, Name: name, Type: t}, cell}
}

// valueColumn is a primitive in its JSON single-value form.
func valueColumn[R any](id int, name string, t *types.Type, get func(R) types.Value) column[R] {
	return newColumn(id, name, t, func(dst []byte, r R) []byte { return t.AppendMsgpack(dst, get(r)) })
}

func optionalNumber[R any](id int, name string, kind types.Kind, get func(R) manifests.Long) column[R] {
	return newColumn(id, name, types.Of(kind), func(dst []byte, r R) []byte { return get(r).AppendTo(dst) })
}

func number[R any](id int, name string, kind types.Kind, get func(R) int64) column[R] {
	return optionalNumber(id, name, kind, func(r R) manifests.Long { return manifests.Some(get(r)) }).required()
}

// text is a string column in which the empty string stands for null.
func text[R any](id int, name string, get func(R) string) column[R] {
	return newColumn(id, name, types.Of(types.String), func(dst []byte, r R) []byte {
		if s := get(r); s != "" {
			return abi.AppendString(dst, s)
		}
		return abi.AppendNil(dst)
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
	return newColumn(id, name, &types.Type{Kind: types.Struct, Fields: fieldsOf(parts)}, func(dst []byte, r R) []byte {
		dst = abi.AppendMap(dst, len(parts))
		for i := range parts {
			dst = parts[i].cell(abi.AppendString(dst, parts[i].Name), r)
		}
		return dst
	})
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
