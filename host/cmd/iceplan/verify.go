package main

import (
	"context"
	"errors"
	"iter"

	"github.com/iceplan/iceplan/host"
)

type verifyCommand struct {
	Table string `arg:"" name:"TABLE" help:"A table folder, its metadata folder or a metadata file."`
	snapshotFlags
	DataFiles    bool `help:"Also check that each data and delete file exists at its recorded size."`
	AllSnapshots bool `xor:"snapshot" help:"Verify every snapshot that the table keeps."`
}

// damageError ends the program with [exitDamaged].
type damageError struct{ error }

func (c *verifyCommand) Run(ctx context.Context, s *session) error {
	table, err := s.open(ctx, c.Table)
	if errors.Is(err, host.ErrCorrupt) {
		return damageError{err}
	} else if err != nil {
		return err
	}
	inspection := chooseSnapshot(table.Verify(host.VerifyOptions{DataFiles: c.DataFiles, AllSnapshots: c.AllSnapshots}), c.snapshotFlags)
	var damaged, unread bool
	problems := func(yield func(host.Row, error) bool) {
		for row, err := range inspection.Rows(ctx) {
			severity, kind := row.Get("severity"), row.Get("kind")
			damaged = damaged || severity == "damage"
			unread = unread || severity == "not-checked" && kind == "unreadable"
			if !yield(withFlagNames(row), err) {
				return
			}
		}
	}
	if s.flags.Format == formatTable {
		err = printProblems(s, problems)
	} else {
		err = s.printInspected(ctx, inspection, problems)
	}
	switch {
	case err != nil:
		return err
	case damaged:
		return damageError{errors.New("the table is damaged")}
	case unread:
		return errors.New("some of the table's metadata could not be read, so it is not known to be whole")
	}
	return nil
}

// withFlagNames respells the settings that a problem's message names.
func withFlagNames(row host.Row) host.Row {
	for i, column := range row.Columns {
		if column.Name == "message" {
			row.Values[i] = asFlags.Replace(valueText(row.Values[i]))
		}
	}
	return row
}

// printProblems shows the first few of each kind, since one cause can touch every file.
func printProblems(s *session, problems iter.Seq2[host.Row, error]) error {
	const shownOfAKind = 10
	seen, hidden := map[[2]any]int{}, 0
	for row, err := range problems {
		if err != nil {
			return err
		}
		severity, kind := row.Get("severity"), row.Get("kind")
		seen[[2]any{severity, kind}]++
		switch {
		case kind == "verdict":
			if hidden > 0 {
				s.sentence("", "%s of the same kinds; --format csv or jsonl lists all.", plural(hidden, "more problem"))
			}
			s.sentence("", "%s", row.Get("message"))
		case seen[[2]any{severity, kind}] > shownOfAKind:
			hidden++
		default:
			s.line("%s (%s): %s", severity, kind, row.Get("path"))
			s.sentence("    ", "    %s", row.Get("message"))
			s.line("")
		}
	}
	return nil
}
