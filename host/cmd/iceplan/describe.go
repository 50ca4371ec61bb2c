package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/iceplan/iceplan/host"
)

// descriptions are the forms of inspect that are no metadata table.
var descriptions = map[string]func(*session, *host.Table, host.Schema) error{
	"":           describeTable,
	"schema":     describeSchema,
	"specs":      describeSpecs,
	"properties": describeProperties,
}

func describeTable(s *session, table *host.Table, schema host.Schema) error {
	if s.flags.Format != formatTable {
		return s.printValue(map[string]any{
			"name": table.Name(), "table-uuid": table.UUID(), "format-version": table.FormatVersion(),
			"location": table.Location(), "metadata-location": table.MetadataLocation(),
			"schema": schema, "partition-spec": table.Spec(), "properties": table.Properties(),
			"current-snapshot": table.CurrentSnapshot(), "refs": table.Refs(),
		})
	}
	var refs []string
	for _, ref := range table.Refs() {
		refs = append(refs, ref.Name+" ("+ref.Type+")")
	}
	rows := s.grid(left(""), left(""))
	rows.row("Table", table.Name())
	rows.row("Format version", strconv.Itoa(table.FormatVersion()))
	rows.row("Location", table.Location())
	rows.row("Metadata file", table.MetadataLocation())
	rows.row("Partitioned by", specText(table.Spec(), table.Schemas()))
	rows.row("Current snapshot", snapshotText(table.CurrentSnapshot()))
	rows.row("Refs", cmp.Or(strings.Join(refs, ", "), "none"))
	rows.flush()
	s.line("")
	return describeSchema(s, table, schema)
}

func snapshotText(snapshot *host.Snapshot) string {
	if snapshot == nil {
		return "none"
	}
	parts := []string{fmt.Sprintf("%d at %s", snapshot.ID, time.UnixMilli(snapshot.TimestampMs).UTC().Format(time.RFC3339))}
	for _, total := range [][2]string{{"total-data-files", "data file"}, {"total-delete-files", "delete file"}, {"total-records", "record"}} {
		if n, err := strconv.ParseInt(snapshot.Summary[total[0]], 10, 64); err == nil {
			parts = append(parts, plural(n, total[1]))
		}
	}
	return strings.Join(parts, ", ")
}

func describeSchema(s *session, _ *host.Table, schema host.Schema) error {
	if s.flags.Format != formatTable {
		return s.printValue(schema)
	}
	rows := s.grid(right("ID"), left("COLUMN"), left("TYPE"), left("NULLS"), left("DOC"))
	walkFields(schema.Fields, "", func(name string, field host.Field) {
		nulls := "optional"
		if field.Required {
			nulls = "required"
		}
		rows.row(strconv.Itoa(field.ID), name, field.Type, nulls, field.Doc)
	})
	rows.flush()
	return nil
}

// walkFields visits every field, nested ones too, under its full name.
func walkFields(fields []host.Field, prefix string, visit func(name string, field host.Field)) {
	for _, field := range fields {
		visit(prefix+field.Name, field)
		walkFields(field.Fields, prefix+field.Name+".", visit)
	}
}

func describeSpecs(s *session, table *host.Table, _ host.Schema) error {
	if s.flags.Format != formatTable {
		return s.printValue(table.Specs())
	}
	rows := s.grid(right("SPEC"), left("DEFAULT"), left("FIELDS"))
	for _, spec := range table.Specs() {
		isDefault := ""
		if spec.ID == table.Spec().ID {
			isDefault = "yes"
		}
		rows.row(strconv.Itoa(spec.ID), isDefault, specText(spec, table.Schemas()))
	}
	rows.flush()
	return nil
}

// specText names each source column as the last schema that has it does.
func specText(spec host.PartitionSpec, schemas []host.Schema) string {
	columns := map[int]string{}
	for _, schema := range schemas {
		walkFields(schema.Fields, "", func(name string, field host.Field) { columns[field.ID] = name })
	}
	var parts []string
	for _, field := range spec.Fields {
		parts = append(parts, fmt.Sprintf("%s = %s(%s)", field.Name, field.Transform, cmp.Or(columns[field.SourceID], "?")))
	}
	return cmp.Or(strings.Join(parts, ", "), "nothing")
}

func describeProperties(s *session, table *host.Table, _ host.Schema) error {
	properties := table.Properties()
	if s.flags.Format != formatTable {
		return s.printValue(properties)
	}
	rows := s.grid(left("PROPERTY"), left("VALUE"))
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		rows.row(name, properties[name])
	}
	rows.flush()
	return nil
}
