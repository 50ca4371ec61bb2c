package main

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/iceplan/iceplan/host"
)

// rowSet is what an operation that returns rows gives to [session.printRows].
type rowSet struct {
	fields []host.Field
	rows   iter.Seq2[host.Row, error]
	// whole keeps a table for people from cutting any cell.
	whole bool
	// spare names the columns that such a table leaves out when it is too wide, the last one first.
	spare []string
}

// printRows prints rows in the chosen format. In a table and in CSV, each
// field of a struct is a column, and the fields may be in any order.
func (s *session) printRows(set rowSet) error {
	if s.flags.isJSON() {
		return printList(s, set.rows)
	}
	leaves := flatten(set.fields, nil)
	if s.flags.Format == formatCSV {
		return s.printSheet(leaves, set.rows)
	}
	return s.printGrid(leaves, set)
}

// printInspected prints an inspection's rows, with all of its columns.
func (s *session) printInspected(ctx context.Context, inspection host.Inspection, rows iter.Seq2[host.Row, error]) (err error) {
	set := rowSet{rows: rows, whole: true}
	if !s.flags.isJSON() {
		if set.fields, err = inspection.Columns(ctx); err != nil {
			return err
		}
	}
	return s.printRows(set)
}

// leaf is a field that is no struct, under its dotted name.
type leaf struct {
	host.Field
	path []string
}

func flatten(fields []host.Field, parents []string) (leaves []leaf) {
	for _, field := range fields {
		path := append(slices.Clip(parents), field.Name)
		if field.Type == "struct" {
			leaves = append(leaves, flatten(field.Fields, path)...)
			continue
		}
		field.Name = strings.Join(path, ".")
		leaves = append(leaves, leaf{field, path})
	}
	return leaves
}

// isWithin reports whether a dotted name is a column, or a part of it.
func isWithin(name, column string) bool { return name == column || strings.HasPrefix(name, column+".") }

func (l leaf) valueIn(row host.Row) any {
	value := row.Get(l.path[0])
	for _, name := range l.path[1:] {
		members, _ := value.(map[string]any)
		value = members[name]
	}
	return value
}

func (s *session) printSheet(leaves []leaf, rows iter.Seq2[host.Row, error]) error {
	titles := make([]string, len(leaves))
	for i, l := range leaves {
		titles[i] = l.Name
	}
	out, values := s.sheet(titles...), make([]any, len(leaves))
	for row, err := range rows {
		if err != nil {
			return err
		}
		for i, l := range leaves {
			values[i] = l.valueIn(row)
		}
		if err := out.row(values...); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) printGrid(leaves []leaf, set rowSet) error {
	columns, writers := make([]column, len(leaves)), make([]func(any) string, len(leaves))
	for i, l := range leaves {
		columns[i], writers[i] = columnFor(l.Field), cellWriter(l.Field)
		columns[i].spare = 1 + slices.IndexFunc(set.spare, func(spare string) bool { return isWithin(l.Name, spare) })
		if set.whole {
			columns[i].cut = nil
		}
	}
	out := s.grid(columns...)
	for row, err := range set.rows {
		if err != nil {
			return err
		}
		cells := make([]string, len(leaves))
		for i, l := range leaves {
			cells[i] = writers[i](l.valueIn(row))
		}
		out.row(cells...)
		if out.err != nil {
			return out.err
		}
	}
	out.flush()
	return nil
}

// printPlain prints rows that are at hand, as a table or as CSV.
func (s *session) printPlain(columns []column, rows [][]string) error {
	if s.flags.Format == formatTable {
		out := s.grid(columns...)
		for _, cells := range rows {
			out.row(cells...)
		}
		out.flush()
		return out.err
	}
	titles := make([]string, len(columns))
	for i, c := range columns {
		titles[i] = strings.ToLower(c.title)
	}
	out, values := s.sheet(titles...), make([]any, len(columns))
	for _, cells := range rows {
		for i, cell := range cells {
			values[i] = cell
		}
		if err := out.row(values...); err != nil {
			return err
		}
	}
	return nil
}
