package main

import (
	"context"
	"errors"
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
	case c.All && len(c.Select) > 0:
		return errors.New("--select does not go with --all")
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
		printFinding(s, finding)
	}
	return err
}

func printFinding(s *session, finding host.Row) {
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
		s.line(indent+"%s", remedy)
	} else if remedy != "" {
		s.sentence(indent, indent+"%s", remedy)
	}
}

var severities = []string{"ok", "low", "medium", "high"}

// gravest returns the highest severity among findings.
func gravest(findings []host.Row) string {
	rank := 0
	for _, finding := range findings {
		rank = max(rank, slices.Index(severities, valueText(finding.Get("severity"))))
	}
	return severities[rank]
}
