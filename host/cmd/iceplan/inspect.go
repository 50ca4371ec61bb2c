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
	What  string `arg:"" name:"WHAT" optional:"" help:"One of ${subjects}. Default: an overview."`
	snapshotFlags
	rowFlags
}

// subjects are what inspect can show.
const subjects = "schema, specs, properties, snapshots, history, refs, metadata_log_entries, manifests, files, data_files, " +
	"delete_files, entries, partitions, all_manifests, all_files, all_data_files, all_delete_files, all_entries, " +
	"partitions_by_spec, schema_changes"

// Validate is called by kong.
func (c *inspectCommand) Validate() error {
	c.What, c.Select, c.Sort = strings.ToLower(c.What), trimmed(c.Select), trimmed(c.Sort)
	_, described := descriptions[c.What]
	switch {
	case described && c.anySet():
		return errors.New("--filter, --sort, --select, --limit and --offset need a metadata table, such as files")
	case (c.What == "specs" || c.What == "properties") && c.snapshotFlags != (snapshotFlags{}):
		return errors.New("--snapshot, --ref and --as-of do not apply to " + c.What + ", which belong to the whole table")
	}
	return nil
}

func (c *inspectCommand) printsDocument() bool { return c.What == "" }

func (c *inspectCommand) Run(ctx context.Context, s *session) error {
	table, err := s.open(ctx, c.Table)
	if err != nil {
		return err
	}
	if describe, ok := descriptions[c.What]; ok {
		scan, err := chooseSnapshot(table.NewScan(), c.snapshotFlags).Resolve(ctx)
		if err != nil {
			return err
		}
		return describe(s, tableAt{table, scan, c.snapshotFlags != snapshotFlags{}})
	}
	inspection := c.apply(chooseSnapshot(table.Inspect(c.What), c.snapshotFlags))
	if s.flags.isJSON() {
		return printList(s, inspection.Rows(ctx))
	}
	return c.printColumns(ctx, s, inspection.ReadablePartitions())
}

// printColumns prints a table or CSV.
func (c *inspectCommand) printColumns(ctx context.Context, s *session, inspection host.Inspection) error {
	// This call gives the same warnings as the one that reads the rows.
	quiet := host.WithObserver(ctx, host.Observer{})
	all, err := inspection.Columns(quiet)
	if err != nil {
		return err
	}
	set, wanted := rowSet{fields: all, whole: len(c.Select) > 0}, c.Select
	v, isBrief := viewOf(c.What, all, c.Sort)
	isBrief = isBrief && len(c.Select) == 0 && s.flags.Format == formatTable
	if isBrief {
		inspection, wanted, set.spare = inspection.Select(v.columns...), v.columns, v.spare
		if set.fields, err = inspection.Columns(quiet); err != nil {
			return err
		}
	}
	set.fields = slices.Clone(set.fields)
	slices.SortStableFunc(set.fields, func(a, b host.Field) int { return placeIn(wanted, a.Name) - placeIn(wanted, b.Name) })

	n := 0
	set.rows = func(yield func(host.Row, error) bool) {
		for row, err := range inspection.Rows(ctx) {
			n++
			if !yield(row, err) {
				return
			}
		}
	}
	if err := s.printRows(set); err != nil || s.flags.Format != formatTable {
		return err
	}
	if hidden := v.hidden(all); isBrief && n > 0 && hidden > 0 {
		s.sentence("", "%s; --select '*' shows %s", plural(n, "row"), plural(hidden, "more column"))
	} else {
		s.line("%s", plural(n, "row"))
	}
	return nil
}

// placeIn returns the first of the selections that gave a column.
func placeIn(selections []string, name string) int {
	if i := slices.Index(selections, name); i >= 0 {
		return i
	}
	return slices.IndexFunc(selections, func(selection string) bool {
		prefix, starred := strings.CutSuffix(selection, "*")
		return starred && strings.HasPrefix(name, prefix)
	})
}

func names(fields []host.Field) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return names
}
