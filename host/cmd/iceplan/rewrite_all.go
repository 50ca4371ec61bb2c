package main

import (
	"context"
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host"
)

// What can come of a table's rewrite.
const (
	outcomeCommitted = "committed"
	outcomeDryRun    = "dry run"
	outcomeNothing   = "nothing to do"
	outcomeFailed    = "failed"
)

// rewritten is a rewrite as JSON shows it. A failed one has no result.
type rewritten struct {
	Name      string `json:"name"`
	Outcome   string `json:"outcome"`
	Error     string `json:"error,omitempty"`
	ErrorKind string `json:"error-kind,omitempty"`
	*host.RewriteResult
}

func newRewritten(name string, result *host.RewriteResult) rewritten {
	outcome := outcomeNothing
	if result.Snapshot != nil {
		outcome = outcomeCommitted
	} else if len(result.RewrittenManifests)+len(result.Mended) > 0 {
		outcome = outcomeDryRun
	}
	return rewritten{Name: name, Outcome: outcome, RewriteResult: printable(result)}
}

func (r rewritten) MarshalJSON() ([]byte, error) {
	type plain rewritten
	return marshal(plain(r), "")
}

func (c *rewriteCommand) runAll(ctx context.Context, s *session) error {
	start := time.Now()
	set, err := s.findTables(ctx, c.Table)
	if err != nil {
		return err
	}
	tables := func(yield func(rewritten, error) bool) {
		for table, err := range everyTable(ctx, s, set, c.rewrite) {
			var r rewritten
			if table.err != nil {
				kind := abi.AsError(table.err, host.ErrStorage).Code
				r = rewritten{Name: table.name, Outcome: outcomeFailed, Error: s.describe(table.err), ErrorKind: string(kind)}
			} else if err == nil {
				r = newRewritten(table.name, table.value)
			}
			// A log should show each commit even if the job is killed later.
			if !yield(r, err) || s.out.Flush() != nil {
				return
			}
		}
	}
	if s.flags.isJSON() {
		err = printList(s, tables)
	} else {
		err = c.printAll(s, tables, start)
	}
	if err == nil {
		err = s.out.Flush()
	}
	if err != nil {
		return err
	}
	return set.verdict()
}

func (c *rewriteCommand) printAll(s *session, tables iter.Seq2[rewritten, error], start time.Time) (err error) {
	rows := s.grid(paths("TABLE"), left("OUTCOME"), right("MANIFESTS BEFORE"), right("AFTER"), left("MENDED"), left("SNAPSHOT"))
	outcomes, total := map[string]int{}, 0
	for table, failure := range tables {
		if err = failure; err != nil {
			break
		}
		var before, after, mended, snapshot string
		if result := table.RewriteResult; result != nil {
			before, after, mended = c.manifests(result.Before), c.manifests(result.After), strings.Join(result.Mended, ", ")
			if result.Snapshot != nil {
				snapshot = strconv.FormatInt(result.Snapshot.ID, 10)
			}
		}
		rows.row(table.Name, table.Outcome, before, after, mended, snapshot)
		outcomes[table.Outcome]++
		total++
	}
	rows.flush()
	parts := []string{plural(total, "table")}
	for _, outcome := range []string{outcomeCommitted, outcomeDryRun, outcomeNothing, outcomeFailed} {
		if outcomes[outcome] > 0 {
			parts = append(parts, outcome+": "+count(outcomes[outcome]))
		}
	}
	s.line("%s (%s)", strings.Join(parts, "; "), elapsed(start))
	return err
}

func (c *rewriteCommand) manifests(totals host.ManifestTotals) string {
	if c.Filter != nil && totals.Opened != nil {
		return count(totals.Manifests) + " (" + count(*totals.Opened) + " opened)"
	}
	return count(totals.Manifests)
}
