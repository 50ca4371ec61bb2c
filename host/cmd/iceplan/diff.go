package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/iceplan/iceplan/host"
)

type diffCommand struct {
	Table string  `arg:"" name:"TABLE" help:"A table folder, its metadata folder or a metadata file."`
	From  *string `placeholder:"X" help:"A snapshot id, a branch, a tag or a time (default: the parent of --to)."`
	To    *string `placeholder:"X" help:"The same (default: the current snapshot)."`
	Files bool    `help:"List each file that was added or removed, in place of the summary."`
	rowFlags
}

// Validate is called by kong. An unset variable in a script should not pass for the default.
func (c *diffCommand) Validate() error {
	if c.From != nil && *c.From == "" || c.To != nil && *c.To == "" {
		return errors.New("--from and --to need a snapshot id, a branch, a tag or a time")
	}
	return nil
}

func (c *diffCommand) Run(ctx context.Context, s *session) error {
	table, err := s.open(ctx, c.Table)
	if err != nil {
		return err
	}
	inspection := c.apply(table.Diff(host.DiffOptions{From: *cmp.Or(c.From, new("")), To: *cmp.Or(c.To, new("")), Files: c.Files}))
	if !s.flags.isJSON() {
		inspection = inspection.ReadablePartitions()
	}
	switch {
	case s.flags.Format != formatTable || len(c.Select) > 0:
		return s.printInspected(ctx, inspection, inspection.Rows(ctx))
	case c.Files:
		return printChangedFiles(ctx, s, inspection)
	}
	rows, err := host.Collect(inspection.Rows(ctx))
	if err == nil {
		printDiff(s, rows, c.anySet())
	}
	return err
}

func printChangedFiles(ctx context.Context, s *session, inspection host.Inspection) error {
	out, n := s.grid(left("CHANGE"), left("CONTENT"), right("RECORDS"), right("SIZE"), paths("FILE")), 0
	for row, err := range inspection.Rows(ctx) {
		if err != nil {
			return err
		}
		change := valueText(row.Get("change"))
		if row.Get("compaction") == true {
			change += " by compaction"
		}
		size := numberIn(row, "file_size_in_bytes")
		if row.Get("content_size_in_bytes") != nil {
			size = numberIn(row, "content_size_in_bytes")
		}
		content := map[int64]string{0: "data", 1: "position deletes", 2: "equality deletes"}[numberIn(row, "content")]
		out.row(change, content, count(numberIn(row, "record_count")), byteSize(size), valueText(row.Get("file_path")))
		n++
	}
	out.flush()
	s.line("%s", plural(n, "file"))
	return out.err
}

func numberIn(row host.Row, column string) int64 {
	n, _ := row.Get(column).(int64)
	return n
}

// printDiff prints a section for each kind of row. Unless the rows were chosen, a long one shows only its start.
func printDiff(s *session, rows []host.Row, chosen bool) {
	byKind := map[any][]host.Row{}
	for _, row := range rows {
		byKind[row.Get("kind")] = append(byKind[row.Get("kind")], row)
	}
	for _, end := range append(byKind["from"], byKind["to"]...) {
		s.line("%-5s %s", map[any]string{"from": "From", "to": "To"}[end.Get("kind")], endText(end))
	}
	section := func(kind string, first []column, cells func(host.Row) [][]string) {
		const usual = 20
		shown := byKind[kind]
		if len(shown) == 0 {
			return
		}
		if !chosen {
			shown = shown[:min(len(shown), usual)]
		}
		s.line("")
		out := s.grid(first...)
		for _, row := range shown {
			for _, line := range cells(row) {
				out.row(line...)
			}
		}
		out.flush()
		if more := len(byKind[kind]) - len(shown); more > 0 {
			s.line(`%s; --filter "kind = '%s'" lists all`, plural(more, "more "+kind), kind)
		}
	}
	section("commit", withMovement(left("COMMIT"), left("AT"), left("OPERATION")), commitCells)
	section("schema", []column{prose("COLUMN"), left("CHANGE"), prose("")}, evolutionCells)
	section("spec", []column{left("PARTITION SPEC"), left("CHANGE"), prose("")}, evolutionCells)
	section("total", withMovement(left("TOTAL")), totalCells)
	section("partition", withMovement(prose("PARTITION"), left("")), partitionCells)
}

func endText(end host.Row) string {
	switch {
	case end.Get("snapshot_id") == nil:
		return "the empty table"
	case end.Get("committed_at") == nil:
		return fmt.Sprintf("snapshot %d, which has expired", end.Get("snapshot_id"))
	}
	return fmt.Sprintf("snapshot %d at %s", end.Get("snapshot_id"), timeText(valueText(end.Get("committed_at"))))
}

func commitCells(row host.Row) [][]string {
	operation, _ := row.Get("operation").(string)
	if row.Get("change") == "undone" {
		operation += " (undone)"
	}
	cells := []string{valueText(row.Get("snapshot_id")), timeText(valueText(row.Get("committed_at"))), operation}
	return [][]string{append(cells, movementCells(row.Get)...)}
}

func evolutionCells(row host.Row) [][]string {
	return [][]string{{valueText(row.Get("name")), valueText(row.Get("change")), valueText(row.Get("detail"))}}
}

func totalCells(row host.Row) [][]string {
	data, compaction := movementOf(row, "data_change"), movementOf(row, "compaction")
	switch {
	case compaction != nil && data != nil:
		return [][]string{append([]string{"changes of data"}, data...), append([]string{"compaction"}, compaction...),
			append([]string{"together"}, movementCells(row.Get)...)}
	case compaction != nil:
		return [][]string{append([]string{"compaction only"}, compaction...)}
	case data != nil:
		return [][]string{append([]string{"changes of data"}, data...)}
	}
	return [][]string{append([]string{"no file changed"}, movementCells(row.Get)...)}
}

func partitionCells(row host.Row) (lines [][]string) {
	name := valueText(row.Get("name"))
	if data := movementOf(row, "data_change"); data != nil {
		lines = append(lines, append([]string{name, ""}, data...))
	}
	if compaction := movementOf(row, "compaction"); compaction != nil {
		lines = append(lines, append([]string{name, "compaction"}, compaction...))
	}
	return lines
}

func withMovement(first ...column) []column {
	return append(first, right("DATA FILES"), right("ROWS"), right("DELETE FILES"), right("DELETES"), right("SIZE"))
}

// movementOf returns the cells of a struct of totals, or nil if all are 0.
func movementOf(row host.Row, column string) []string {
	members, _ := row.Get(column).(map[string]any)
	cells := movementCells(func(name string) any { return members[name] })
	if strings.Join(cells, "") == "" {
		return nil
	}
	return cells
}

// movementCells writes what came and what went, as in "+3 -12".
func movementCells(get func(column string) any) (cells []string) {
	for _, measure := range []string{"data_files", "records", "delete_files", "deletes", "size_in_bytes"} {
		write := count[int64]
		if measure == "size_in_bytes" {
			write = byteSize
		}
		var cell string
		if n, _ := get("added_" + measure).(int64); n != 0 {
			cell = "+" + write(n)
		}
		if n, _ := get("removed_" + measure).(int64); n != 0 {
			cell += " -" + write(n)
		}
		cells = append(cells, strings.TrimSpace(cell))
	}
	return cells
}
