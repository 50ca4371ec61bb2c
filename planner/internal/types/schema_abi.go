package types

import (
	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/fault"
)

// ToABI returns the schema as hosts see it.
func (s *Schema) ToABI() abi.Schema {
	return abi.Schema{ID: s.ID, IdentifierFieldIDs: s.IdentifierFieldIDs, Fields: fieldsToABI(s.Fields)}
}

func fieldsToABI(fields []Field) []abi.Field {
	out := make([]abi.Field, len(fields))
	for i, f := range fields {
		out[i] = abi.Field{
			ID: f.ID, Name: f.Name, Required: f.Required, Type: f.Type.String(), Doc: f.Doc,
			InitialDefault: f.InitialDefault, WriteDefault: f.WriteDefault, Fields: fieldsToABI(f.Type.Fields),
		}
	}
	return out
}

// SchemaFromABI checks and converts a schema that a host sent.
func SchemaFromABI(s abi.Schema) (*Schema, error) {
	fields, err := fieldsFromABI(s.Fields)
	if err == nil {
		err = checkIDs(fields, map[int]bool{})
	}
	if err != nil {
		return nil, fault.Argument("invalid schema: %v", err)
	}
	return &Schema{ID: s.ID, IdentifierFieldIDs: s.IdentifierFieldIDs, Fields: fields}, nil
}

func fieldsFromABI(fields []abi.Field) ([]Field, error) {
	out := make([]Field, len(fields))
	for i, f := range fields {
		t, err := typeFromABI(f)
		if err != nil {
			return nil, err
		}
		out[i] = Field{
			ID: f.ID, Name: f.Name, Required: f.Required, Type: t, Doc: f.Doc,
			InitialDefault: f.InitialDefault, WriteDefault: f.WriteDefault,
		}
	}
	return out, nil
}

func typeFromABI(f abi.Field) (*Type, error) {
	kind, _ := kindNamed(f.Type)
	if !kind.IsNested() {
		return ParsePrimitive(f.Type)
	}
	if kind == List && len(f.Fields) != 1 || kind == Map && len(f.Fields) != 2 {
		return nil, fault.Argument("the %s %s has %d fields", f.Type, fault.Quote(f.Name), len(f.Fields))
	}
	fields, err := fieldsFromABI(f.Fields)
	return &Type{Kind: kind, Fields: fields}, err
}
