package types

import (
	"github.com/iceplan/iceplan/planner/internal/fault"
	"github.com/iceplan/iceplan/planner/internal/jsontext"
)

// ParseSchema reads a schema from table metadata.
func ParseSchema(v jsontext.Value) (*Schema, error) {
	o := v.Object()
	s := &Schema{ID: jsontext.Or(o, "schema-id", (*jsontext.Object).Int, 0), Fields: parseFields(o)}
	for _, item := range o.Get("identifier-field-ids").Elements() {
		if id, ok := item.Long(); ok {
			s.IdentifierFieldIDs = append(s.IdentifierFieldIDs, int(id))
		}
	}
	o.Fail(checkIDs(s.Fields, map[int]bool{}))
	return s, fault.Prefix(o.Err(), "schema %d", s.ID)
}

// checkIDs refuses a repeated id, since statistics would then describe two columns.
func checkIDs(fields []Field, seen map[int]bool) error {
	for _, f := range fields {
		if seen[f.ID] {
			return fault.Corrupt("field id %d is used twice", f.ID)
		}
		seen[f.ID] = true
		if err := checkIDs(f.Type.Fields, seen); err != nil {
			return err
		}
	}
	return nil
}

func parseFields(parent *jsontext.Object) []Field {
	items := parent.Array("fields")
	fields := make([]Field, len(items))
	for i, item := range items {
		o := item.Object()
		fields[i] = Field{
			ID:             o.Int("id"),
			Name:           o.Str("name"),
			Required:       o.Bool("required"),
			Type:           parseType(o, "type"),
			Doc:            jsontext.Or(o, "doc", (*jsontext.Object).Str, ""),
			InitialDefault: defaultText(o.Get("initial-default")),
			WriteDefault:   defaultText(o.Get("write-default")),
		}
		if err := o.Err(); err != nil {
			parent.Fail(fault.Prefix(err, "field %s", fault.Quote(fields[i].Name)))
			return nil
		}
	}
	return fields
}

func defaultText(v jsontext.Value) string {
	if v.Absent() {
		return ""
	}
	return string(v)
}

// parseType reads the type under key. On failure, it fails parent.
func parseType(parent *jsontext.Object, key string) *Type {
	if !parent.Get(key).IsObject() {
		t, err := ParsePrimitive(parent.Str(key))
		parent.Fail(err)
		return t
	}
	o := parent.Child(key)
	defer func() { parent.Fail(o.Err()) }()
	part := func(name string, required bool) Field {
		return Field{ID: o.Int(name + "-id"), Name: name, Required: required, Type: parseType(o, name)}
	}
	switch name := o.Str("type"); name {
	case "struct":
		return &Type{Kind: Struct, Fields: parseFields(o)}
	case "list":
		return &Type{Kind: List, Fields: []Field{part("element", o.Bool("element-required"))}}
	case "map":
		return &Type{Kind: Map, Fields: []Field{part("key", true), part("value", o.Bool("value-required"))}}
	default:
		o.Fail(fault.Corrupt("%s is not a nested type", fault.Quote(name)))
		return nil
	}
}
