// Package health says what upkeep a snapshot needs. docs/upkeep.md lists the checks and their thresholds.
package health

import (
	"cmp"
	"slices"
	"strings"

	"github.com/iceplan/iceplan/planner/internal/tables"
)

// Severity ranks findings.
type Severity int

// The severities.
const (
	OK Severity = iota
	Low
	Medium
	High
)

func (s Severity) String() string { return [...]string{"ok", "low", "medium", "high"}[s] }

// Few is how many of anything it takes to be worth a job.
const Few = 10

// Finding is the outcome of one check.
type Finding struct {
	Check    string
	Severity Severity
	// Count of the Total are affected.
	Count, Total     int64
	Evidence, Remedy string
	Worst            []Culprit
	// Rewrite is set if a rewrite of manifests is the remedy.
	Rewrite *Rewrite
}

// Culprit is a partition, a column or a file, with its share of a finding.
type Culprit struct {
	Name  string
	Count int64
}

// Rewrite holds the settings of a rewrite.
type Rewrite struct {
	// SpecID is nil for every spec.
	SpecID *int
	SortBy []string
}

// Check examines the selected snapshot, and returns the gravest findings
// first. Each names at most worst culprits.
func Check(table *tables.Table, selector *tables.Selector, worst int) ([]*Finding, error) {
	s, err := takeSurvey(table, selector)
	if err != nil {
		return nil, err
	}
	history, err := s.longHistory()
	if err != nil {
		return nil, table.Blame(err)
	}
	findings := slices.Concat(
		s.damage(),
		[]*Finding{s.smallManifests()},
		s.overlappingManifests(),
		[]*Finding{s.smallFiles(), s.deleteBuildUp(), s.danglingDeletes(), s.missingStatistics(), history},
	)
	for _, f := range findings {
		if f.Severity == OK {
			f.Remedy, f.Worst, f.Rewrite = "", nil, nil
		}
		slices.SortFunc(f.Worst, func(a, b Culprit) int {
			table.Host.Work(50)
			return cmp.Or(cmp.Compare(b.Count, a.Count), strings.Compare(a.Name, b.Name))
		})
		f.Worst = f.Worst[:min(worst, len(f.Worst))]
	}
	slices.SortStableFunc(findings, func(a, b *Finding) int { return cmp.Compare(b.Severity, a.Severity) })
	return findings, nil
}

// grade returns the highest severity whose condition holds.
func grade(low, medium, high bool) Severity {
	switch {
	case high:
		return High
	case medium:
		return Medium
	case low:
		return Low
	}
	return OK
}
