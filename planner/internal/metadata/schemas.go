package metadata

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/iceplan/iceplan/planner/internal/fault"
	"github.com/iceplan/iceplan/planner/internal/jsontext"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// indexedSchema is a schema that is parsed when asked for. A table may have a
// thousand of a thousand columns each, and a scan needs one or two.
type indexedSchema struct {
	id   int
	text jsontext.Value
}

func (t *Table) readSchemas() (err error) {
	if !t.doc.Has("schemas") && t.doc.Has("schema") {
		t.CurrentSchema, err = t.parseSchema(t.doc.Get("schema"))
		t.schemas = []indexedSchema{{t.CurrentSchema.ID, t.doc.Get("schema")}}
		return err
	}
	if !t.doc.Get("schemas").IsArray() {
		t.doc.Array("schemas") // It fails, and says why.
		return nil
	}
	slices.SortStableFunc(t.schemas, func(a, b indexedSchema) int { return cmp.Compare(a.id, b.id) })
	for i := 1; i < len(t.schemas); i++ {
		if t.schemas[i].id == t.schemas[i-1].id {
			return fault.Corrupt("schema id %d is used twice", t.schemas[i].id)
		}
	}
	id := t.doc.Int("current-schema-id")
	text := t.schemaText(id)
	if text == "" {
		return fault.Corrupt("the current schema, %d, is not among the schemas", id)
	}
	t.CurrentSchema, err = t.parseSchema(text)
	return err
}

// indexSchemas takes an id that is not a number for 0, and parsing then refuses it.
func indexSchemas(s *jsontext.Scanner) (index []indexedSchema) {
	for s.Open('['); s.NextElement(); {
		var id int64
		start := s.Mark()
		s.Open('{')
		for key, ok := s.NextKey(); ok; key, ok = s.NextKey() {
			if v := s.Value(); key == "schema-id" {
				id, _ = v.Long()
			}
		}
		index = append(index, indexedSchema{int(id), s.Since(start)})
	}
	return index
}

func (t *Table) parseSchema(text jsontext.Value) (*types.Schema, error) {
	t.work(10 * len(text))
	return types.ParseSchema(text)
}

// schemaText returns the JSON of a schema, or "" if there is none with the id.
func (t *Table) schemaText(id int) jsontext.Value {
	if i := slices.IndexFunc(t.schemas, func(s indexedSchema) bool { return s.id == id }); i >= 0 {
		return t.schemas[i].text
	}
	return ""
}

// CurrentSchemaJSON returns the current schema as it is written.
func (t *Table) CurrentSchemaJSON() jsontext.Value { return t.schemaText(t.CurrentSchema.ID) }

// Schemas parses each schema in turn, in the order of their ids.
func (t *Table) Schemas() iter.Seq2[*types.Schema, error] {
	return func(yield func(*types.Schema, error) bool) {
		for _, indexed := range t.schemas {
			if !yield(t.parseSchema(indexed.text)) {
				return
			}
		}
	}
}

// SchemaOf returns the schema that a snapshot was written with, or the current
// one if it does not say.
func (t *Table) SchemaOf(s *Snapshot) (*types.Schema, error) {
	if s.SchemaID == nil || *s.SchemaID == t.CurrentSchema.ID {
		return t.CurrentSchema, nil
	}
	if text := t.schemaText(*s.SchemaID); text != "" {
		return t.parseSchema(text)
	}
	return nil, fault.Corrupt("snapshot %d has schema %d, which is not among the schemas", s.ID, *s.SchemaID)
}

// FormerID returns the id of the column with a dotted name, in the newest schema that has one.
func (t *Table) FormerID(name string) (id int, ok bool) {
	lastPart := string(jsontext.String(name[strings.LastIndexByte(name, '.')+1:]))
	for _, s := range slices.Backward(t.schemas) {
		t.work(len(s.text))
		if !strings.Contains(string(s.text), lastPart) {
			continue // That is far quicker than parsing it.
		}
		if schema, err := t.parseSchema(s.text); err == nil && len(schema.Named(name, true)) == 1 {
			return schema.Named(name, true)[0].ID, true
		}
	}
	return 0, false
}

// Column finds a field id in preferred, or else in the newest schema that has
// it: specs and equality deletes can outlive the columns that they name. One
// from another schema has no parent, so that it does not keep that schema alive.
func (t *Table) Column(preferred *types.Schema, id int) *types.Column {
	if column := preferred.ByID(id); column != nil || id == noSource {
		return column
	}
	for t.anyColumn[id] == nil && t.searched < len(t.schemas) {
		t.searched++
		schema, err := t.parseSchema(t.schemas[len(t.schemas)-t.searched].text)
		if err != nil {
			continue // Opening the table reports it.
		}
		for _, c := range schema.Columns() {
			if t.anyColumn[c.ID] == nil {
				t.anyColumn[c.ID] = &types.Column{Field: new(*c.Field), Nullable: c.Nullable, Repeated: c.Repeated}
			}
		}
	}
	return t.anyColumn[id]
}
