package main

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/iceplan/iceplan/host"
)

type inspectCommand struct {
	Table string `arg:"" name:"TABLE" help:"A table folder, its metadata folder or a metadata file."`
	What  string `arg:"" name:"WHAT" optional:"" help:"schema, specs, properties, snapshots, history, refs, metadata_log_entries, manifests, files, data_files, delete_files, entries, partitions, or an all_ form such as all_manifests. Default: an overview."`
	snapshotFlags
	Select []string `placeholder:"a,b" help:"Columns to show, in full."`
	Limit  *uint32  `placeholder:"N" help:"Show at most this many rows."`
	Offset uint32   `placeholder:"N" help:"Skip this many rows first."`
}

// Validate is called by kong.
func (c *inspectCommand) Validate() error {
	_, described := descriptions[c.What]
	switch {
	case described && (len(c.Select) > 0 || c.Limit != nil || c.Offset > 0):
		return errors.New("--select, --limit and --offset need a metadata table, such as files")
	case described && c.What != "schema" && c.snapshotFlags != (snapshotFlags{}):
		return errors.New("--snapshot, --ref and --as-of need schema or a metadata table, such as files")
	}
	return nil
}

func (c *inspectCommand) Run(ctx context.Context, s *session) error {
	table, err := s.open(ctx, c.Table)
	if err != nil {
		return err
	}
	if describe, ok := descriptions[c.What]; ok {
		schema, err := chooseSnapshot(table.NewScan(), c.snapshotFlags).Schema(ctx)
		if err != nil {
			return err
		}
		return describe(s, table, schema)
	}
	inspection := chooseSnapshot(table.Inspect(c.What), c.snapshotFlags).Offset(int64(c.Offset))
	if len(c.Select) > 0 {
		inspection = inspection.Select(trimmed(c.Select)...)
	}
	if c.Limit != nil {
		inspection = inspection.Limit(int64(*c.Limit))
	}
	if s.flags.Format == formatTable {
		return c.printRows(ctx, s, inspection)
	}
	err = printItems(s, inspection.Rows(ctx), "")
	if err == nil && s.flags.Format == formatJSON {
		s.line("")
	}
	return err
}

// fileColumns are the columns of a file that fit on a screen.
var fileColumns = []string{"content", "file_path", "file_format", "spec_id", "partition", "record_count", "file_size_in_bytes"}

// nestedWidth is where a struct, list or map is cut, unless it was selected.
const nestedWidth = 160

func (c *inspectCommand) printRows(ctx context.Context, s *session, inspection host.Inspection) error {
	fields, err := inspection.Columns(ctx)
	if err != nil {
		return err
	}
	brief := len(c.Select) == 0
	var (
		columns []column
		shown   []host.Field
		hidden  []string
	)
	for _, field := range fields {
		bulky := field.Name == "readable_metrics" || strings.HasSuffix(c.What, "files") && !slices.Contains(fileColumns, field.Name)
		if brief && bulky {
			hidden = append(hidden, field.Name)
			continue
		}
		shown = append(shown, field)
		columns = append(columns, column{title: field.Name, right: field.Type == "int" || field.Type == "long"})
	}
	if len(hidden) > 0 {
		// What is not shown need not be computed.
		inspection = inspection.Select(names(shown)...)
	}

	rows, n := s.grid(columns...), 0
	for row, err := range inspection.Rows(ctx) {
		if err != nil {
			return err
		}
		cells := make([]string, len(shown))
		for i, field := range shown {
			if cells[i] = cellText(field, row.Get(field.Name)); brief && len(field.Fields) > 0 {
				cells[i] = shorten(cells[i], nestedWidth)
			}
		}
		if rows.row(cells...); rows.err != nil {
			return rows.err
		}
		n++
	}
	rows.flush()
	if len(hidden) > 0 {
		s.line("%s; --select or --format json also shows %s", plural(n, "row"), strings.Join(hidden, ", "))
	} else {
		s.line("%s", plural(n, "row"))
	}
	return nil
}

// cellText writes a struct's fields in order, leaving out those that are null.
func cellText(field host.Field, value any) string {
	var parts []string
	if members, ok := value.(map[string]any); ok && field.Type == "struct" {
		for _, f := range field.Fields {
			if members[f.Name] != nil {
				parts = append(parts, f.Name+"="+cellText(f, members[f.Name]))
			}
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	if items, ok := value.([]any); ok && len(field.Fields) == 1 {
		for _, item := range items {
			parts = append(parts, cellText(field.Fields[0], item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return valueText(value)
}

func names(fields []host.Field) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return names
}
