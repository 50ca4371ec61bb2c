package main

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host"
)

// tableHealth is one table's line. A failed one has no severity and no findings.
type tableHealth struct {
	Name      string     `json:"name"`
	Outcome   string     `json:"outcome"`
	Error     string     `json:"error,omitempty"`
	ErrorKind string     `json:"error-kind,omitempty"`
	Severity  string     `json:"severity,omitempty"`
	Findings  []host.Row `json:"findings,omitzero"`
}

const (
	outcomeChecked = "checked"
	filteredOut    = "no finding matches"
)

func (t tableHealth) MarshalJSON() ([]byte, error) {
	type plain tableHealth
	return marshal(plain(t), "")
}

func (c *healthCommand) runAll(ctx context.Context, s *session) error {
	start := time.Now()
	set, err := s.findTables(ctx, c.Table)
	if err != nil {
		return err
	}
	check := func(ctx context.Context, table *host.Table) ([]host.Row, error) {
		return host.Collect(c.build(table).Rows(ctx))
	}
	tables := func(yield func(tableHealth, error) bool) {
		for table, err := range everyTable(ctx, s, set, check) {
			t := tableHealth{Name: table.name, Outcome: outcomeChecked, Severity: gravest(table.value), Findings: append([]host.Row{}, table.value...)}
			if table.err != nil {
				kind := abi.AsError(table.err, host.ErrStorage).Code
				t = tableHealth{Name: table.name, Outcome: outcomeFailed, Error: s.describe(table.err), ErrorKind: string(kind)}
			}
			if !yield(t, err) {
				return
			}
		}
	}
	switch s.flags.Format {
	case formatTable:
		err = printAllHealth(s, tables, start)
	case formatCSV:
		err = printAllHealthCSV(s, tables)
	default:
		err = printList(s, tables)
	}
	if err == nil {
		err = s.out.Flush()
	}
	if err != nil {
		return err
	}
	return set.verdict()
}

// printAllHealth lists the tables that need work, the gravest first, and counts the rest.
func printAllHealth(s *session, tables iter.Seq2[tableHealth, error], start time.Time) error {
	byState, total := map[string][][]string{}, 0
	for table, err := range tables {
		if err != nil {
			return err
		}
		state := cmp.Or(table.Severity, filteredOut)
		if table.Outcome == outcomeFailed {
			state = outcomeFailed
		}
		byState[state] = append(byState[state], []string{table.Name, state, troubles(table.Findings)})
		total++
	}
	out, parts := s.grid(paths("TABLE"), left("SEVERITY"), prose("FINDINGS")), []string{plural(total, "table")}
	for _, state := range slices.Backward(slices.Concat([]string{filteredOut}, severities, []string{outcomeFailed})) {
		if len(byState[state]) > 0 {
			parts = append(parts, state+": "+count(len(byState[state])))
		}
		for _, cells := range byState[state] {
			if state != "ok" && state != filteredOut {
				out.row(cells...)
			}
		}
	}
	out.flush()
	s.line("%s (%s)", strings.Join(parts, "; "), elapsed(start))
	return out.err
}

func troubles(findings []host.Row) string {
	var named []string
	for _, finding := range findings {
		if finding.Get("severity") != "ok" {
			named = append(named, valueText(finding.Get("check"))+" ("+count(numberIn(finding, "count"))+")")
		}
	}
	return strings.Join(named, ", ")
}

// printAllHealthCSV gives a line for each finding, and one for each table that failed.
func printAllHealthCSV(s *session, tables iter.Seq2[tableHealth, error]) error {
	columns := []string{"check", "severity", "count", "total", "evidence", "remedy"}
	out := s.sheet(slices.Concat([]string{"name", "outcome"}, columns, []string{"error"})...)
	for table, err := range tables {
		if err != nil {
			return err
		}
		findings, failure := table.Findings, any(nil)
		if table.Outcome == outcomeFailed {
			findings, failure = []host.Row{{}}, table.Error
		}
		for _, finding := range findings {
			values := []any{table.Name, table.Outcome}
			for _, column := range columns {
				values = append(values, finding.Get(column))
			}
			if err := out.row(append(values, failure)...); err != nil {
				return err
			}
		}
	}
	return nil
}
