// Package partition holds partition specs and the tuples that they produce.
package partition

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/transforms"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// Spec says how rows map to partitions.
type Spec struct {
	ID int
	// Fields keep their places when a source column is dropped, because
	// summaries and tuples are positional.
	Fields []Field
}

// Field is one transform of a source column.
type Field struct {
	ID, SourceID int
	Name         string
	Transform    transforms.Transform
	// Type is that of the partition value. It is unknown when the transform is,
	// or when no schema has the source column any more.
	Type *types.Type
}

// Unpartitioned reports whether s has no fields but void ones.
func (s *Spec) Unpartitioned() bool {
	return !slices.ContainsFunc(s.Fields, func(f Field) bool { return f.Transform.Kind != transforms.Void })
}

// Names returns the names of the fields.
func (s *Spec) Names() []string {
	names := make([]string, len(s.Fields))
	for i, f := range s.Fields {
		names[i] = f.Name
	}
	return names
}

// Position returns the place of the field with an id, or -1.
func (s *Spec) Position(fieldID int) int {
	return slices.IndexFunc(s.Fields, func(f Field) bool { return f.ID == fieldID })
}

// ToABI returns the spec as hosts see it.
func (s *Spec) ToABI() abi.PartitionSpec {
	out := abi.PartitionSpec{ID: s.ID, Fields: make([]abi.PartitionField, len(s.Fields))}
	for i, f := range s.Fields {
		out.Fields[i] = abi.PartitionField{
			FieldID: f.ID, SourceID: f.SourceID, Name: f.Name, Transform: f.Transform.String(), Type: f.Type.String(),
		}
	}
	return out
}

// SpecFromABI undoes [Spec.ToABI].
func SpecFromABI(s abi.PartitionSpec) (*Spec, error) {
	spec := &Spec{ID: s.ID, Fields: make([]Field, len(s.Fields))}
	for i, f := range s.Fields {
		t, err := types.ParsePrimitive(f.Type)
		if err != nil {
			return nil, err
		}
		spec.Fields[i] = Field{ID: f.FieldID, SourceID: f.SourceID, Name: f.Name, Transform: transforms.Parse(f.Transform), Type: t}
	}
	return spec, nil
}

// Tuple is the partition of one file.
type Tuple struct {
	Spec   *Spec
	Values []types.Value
	// Types are those of the spec's fields, or the file's own where they are unknown.
	Types []*types.Type
}

// Key returns text that is equal for two tuples exactly when they are the same
// partition of the same spec.
func (t Tuple) Key() string {
	key := binary.BigEndian.AppendUint32(make([]byte, 0, 32), uint32(t.Spec.ID))
	for i := range t.Values {
		key = t.AppendKey(key, i)
	}
	return string(key)
}

// AppendKey appends the sort key of the value at a position, or of null for -1.
func (t Tuple) AppendKey(dst []byte, position int) []byte {
	if position < 0 {
		return types.Value{}.AppendKey(dst, types.Unknown)
	}
	return t.Values[position].AppendKey(dst, t.Types[position].Kind)
}

// AppendValue appends the value at a position as msgpack, or nil for -1.
func (t Tuple) AppendValue(dst []byte, position int) []byte {
	if position < 0 {
		return abi.AppendNil(dst)
	}
	return t.Types[position].AppendMsgpack(dst, t.Values[position])
}

// AppendTo appends the values as a msgpack array.
func (t Tuple) AppendTo(dst []byte) []byte {
	dst = abi.AppendArray(dst, len(t.Values))
	for i := range t.Values {
		dst = t.AppendValue(dst, i)
	}
	return dst
}

// Readable returns the tuple with its years, months and hours as text.
func (t Tuple) Readable() Tuple {
	shown := Tuple{Spec: t.Spec, Values: slices.Clone(t.Values), Types: slices.Clone(t.Types)}
	for i, f := range t.Spec.Fields {
		if f.Transform.IsOrdinal() && !t.Values[i].IsNull() {
			shown.Values[i], shown.Types[i] = types.Bytes(f.Transform.Format(t.Types[i], t.Values[i])), types.Of(types.String)
		}
	}
	return shown
}

// String returns the tuple as people write it, such as region=eu/ts_month=2024-02.
// It leaves out void fields, and so is empty for an unpartitioned file.
func (t Tuple) String() string { return strings.Join(t.Labels(), "/") }

// Labels returns the parts of [Tuple.String], which may hold slashes themselves.
func (t Tuple) Labels() (parts []string) {
	for i, f := range t.Spec.Fields {
		if f.Transform.Kind != transforms.Void {
			parts = append(parts, f.Name+"="+f.Transform.Format(t.Types[i], t.Values[i]))
		}
	}
	return parts
}

// Specs are a table's specs, sorted by id.
type Specs []*Spec

// ByID returns the spec with an id, or nil.
func (specs Specs) ByID(id int) *Spec {
	if i, ok := slices.BinarySearchFunc(specs, id, func(s *Spec, id int) int { return s.ID - id }); ok {
		return specs[i]
	}
	return nil
}
