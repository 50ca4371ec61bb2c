package main

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/iceplan/iceplan/host"
)

type healthCommand struct {
	Table string `arg:"" name:"TABLE" optional:"" help:"A table. With --all, a NAMESPACE or a FOLDER, or nothing for a whole catalog."`
	All   bool   `help:"Check every table of a catalog, a namespace or a folder."`
	snapshotFlags
	Worst uint16 `placeholder:"N" help:"Name this many partitions, columns or files in each finding (default 5)."`
	rowFlags
}

// Validate is called by kong.
func (c *healthCommand) Validate() error {
	switch {
	case c.Table == "" && !c.All:
		return errors.New(`expected "<TABLE>", or --all`)
	case c.All && c.Snapshot != nil:
		return errors.New("--snapshot names a snapshot of one table, so it does not go with --all")
	case c.All && (len(c.Select) > 0 || c.Limit != nil || c.Offset > 0):
		return errors.New("--select, --limit and --offset do not go with --all")
	}
	return nil
}

func (c *healthCommand) build(table *host.Table) host.Inspection {
	return c.apply(chooseSnapshot(table.Health(host.HealthOptions{Worst: int(c.Worst)}), c.snapshotFlags))
}

func (c *healthCommand) Run(ctx context.Context, s *session) error {
	if c.All {
		return c.runAll(ctx, s)
	}
	table, err := s.open(ctx, c.Table)
	if err != nil {
		return err
	}
	inspection := c.build(table)
	if s.flags.Format != formatTable || len(c.Select) > 0 {
		return s.printInspected(ctx, inspection, inspection.Rows(ctx))
	}
	findings, err := host.Collect(inspection.Rows(ctx))
	for _, finding := range findings {
		printFinding(s, finding, c.Table)
	}
	return err
}

// plainWord is what a shell passes on as it is.
var plainWord = regexp.MustCompile(`^[\w./][\w./:=@+-]*$`)

func printFinding(s *session, finding host.Row, table string) {
	const indent = "        "
	s.line("%-7s %s", finding.Get("severity"), finding.Get("check"))
	s.sentence(indent, indent+"%s", finding.Get("evidence"))
	worst, _ := finding.Get("worst").([]any)
	for _, item := range worst {
		culprit, _ := item.(map[string]any)
		n, _ := culprit["count"].(int64)
		s.line(indent+"%9s  %s", count(n), culprit["name"])
	}
	// A command is left on one line, so that it can be pasted.
	if remedy, _ := finding.Get("remedy").(string); strings.HasPrefix(remedy, "Run: ") {
		if s.sources.Catalog == "" && plainWord.MatchString(table) {
			remedy = strings.Replace(remedy, "TABLE", table, 1)
		}
		s.line(indent+"%s", remedy)
	} else if remedy != "" {
		s.sentence(indent, indent+"%s", remedy)
	}
}

var severities = []string{"ok", "low", "medium", "high"}

// gravest returns the highest severity among findings, or "" if a filter left none.
func gravest(findings []host.Row) string {
	for _, severity := range slices.Backward(severities) {
		if slices.ContainsFunc(findings, func(finding host.Row) bool { return finding.Get("severity") == severity }) {
			return severity
		}
	}
	return ""
}
