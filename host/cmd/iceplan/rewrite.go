package main

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/iceplan/iceplan/host"
	"github.com/iceplan/iceplan/host/internal/jsonout"
	"github.com/iceplan/iceplan/host/readback"
)

type rewriteCommand struct {
	Table            string            `arg:"" optional:"" name:"TABLE" help:"A table folder or its metadata folder. With --all, a NAMESPACE or a FOLDER."`
	All              bool              `help:"Rewrite every table of the catalog, of a namespace, or below a folder."`
	Branch           *string           `placeholder:"NAME" help:"Rewrite this branch (default: main). Other refs stay as they are."`
	MinManifests     uint32            `placeholder:"N" help:"Leave a spec's data or delete manifests alone unless at least N are selected."`
	SpecID           *int              `xor:"spec" name:"spec-id" placeholder:"N" help:"Rewrite the manifests of this partition spec (default: the table's)."`
	AllSpecs         bool              `xor:"spec" help:"Rewrite the manifests of every spec."`
	If               string            `placeholder:"CONDITION" help:"Rewrite only some manifests, as in 'length < 8MiB and age > 7d'."`
	SortBy           []string          `placeholder:"a,b" help:"Partition fields to sort by (default: all, in order)."`
	StagingLocation  string            `placeholder:"URL" help:"Write manifests here first, and move them before the commit."`
	TargetSize       size              `placeholder:"SIZE" help:"Size of a new manifest (default: the table's, or 8MiB)."`
	SnapshotProperty map[string]string `mapsep:"none" placeholder:"KEY=VALUE" help:"Add to the new snapshot's summary. Repeatable."`
	Recount          bool              `help:"Count every entry, and commit true counts, totals and partition summaries even if the layout stays."`
	RecordOpenedPath bool              `help:"Record new files under the opened path, and not under the table's location."`
	NoVerify         bool              `help:"Commit without reading the new files back with a second Avro library."`
	DryRun           bool              `help:"Show what would change, and write nothing."`
	Filter           *filter           `placeholder:"EXPR" help:"With --dry-run, count the manifests that this query opens, before and after."`
}

// Validate is called by kong. Someone who takes --filter for a choice of what
// to rewrite should not get the whole table rewritten.
func (c *rewriteCommand) Validate() error {
	if c.Table == "" && !c.All {
		return errors.New("expected TABLE, or --all")
	}
	if c.Filter != nil && !c.DryRun {
		return errors.New("--filter needs --dry-run; to choose manifests, use --if")
	}
	return nil
}

func (*rewriteCommand) printsDocument() bool { return true }

func (c *rewriteCommand) Run(ctx context.Context, s *session) error {
	if c.All {
		return c.runAll(ctx, s)
	}
	start := time.Now()
	table, err := s.open(ctx, c.Table)
	if err != nil {
		return err
	}
	result, err := c.rewrite(ctx, table)
	if err != nil {
		return err
	}
	if s.flags.Format != formatTable {
		return s.printValue(newRewritten(c.Table, result))
	}
	c.print(s, result, start)
	return nil
}

func (c *rewriteCommand) rewrite(ctx context.Context, table *host.Table) (*host.RewriteResult, error) {
	if c.DryRun {
		return c.build(table).DryRun(ctx)
	}
	return c.build(table).Execute(ctx)
}

func (c *rewriteCommand) build(table *host.Table) host.RewriteManifests {
	rewrite := table.RewriteManifests().Condition(c.If).SortBy(trimmed(c.SortBy)...).
		StagingLocation(c.StagingLocation).TargetSize(int64(c.TargetSize)).MinManifests(int(c.MinManifests))
	if c.Branch != nil {
		rewrite = rewrite.Branch(*c.Branch)
	}
	if c.SpecID != nil {
		rewrite = rewrite.SpecID(*c.SpecID)
	}
	if c.AllSpecs {
		rewrite = rewrite.AllSpecs()
	}
	if c.Recount {
		rewrite = rewrite.Recount()
	}
	if c.RecordOpenedPath {
		rewrite = rewrite.RecordOpenedPath()
	}
	if !c.NoVerify {
		rewrite = rewrite.VerifyWith(readback.New)
	}
	if c.Filter != nil {
		rewrite = rewrite.Filter(c.Filter.Expression)
	}
	for name, value := range c.SnapshotProperty {
		rewrite = rewrite.SnapshotProperty(name, value)
	}
	return rewrite
}

func (c *rewriteCommand) print(s *session, result *host.RewriteResult, start time.Time) {
	columns := []column{left(""), right("MANIFESTS"), right("SIZE")}
	if c.Filter != nil {
		columns = append(columns, right("OPENED BY THE FILTER"))
	}
	rows := s.grid(columns...)
	addTotals := func(title string, totals host.ManifestTotals) {
		cells := []string{title, count(totals.Manifests), byteSize(totals.Bytes)}
		if c.Filter != nil && totals.Opened != nil {
			cells = append(cells, count(*totals.Opened))
		}
		rows.row(cells...)
	}
	addTotals("before", result.Before)
	addTotals("after", result.After)
	rows.flush()

	if others := plural(result.OtherSpecManifests, "manifest"); result.OtherSpecManifests > 0 && c.AllSpecs {
		s.line("Left alone: %s of partition specs that cannot be written.", others)
	} else if result.OtherSpecManifests > 0 {
		s.line("Left alone: %s of other partition specs; --all-specs includes them.", others)
	}
	switch {
	case len(result.RewrittenManifests) == 0 && len(result.Mended) == 0 && result.Before.Manifests == 0:
		s.line("Nothing to rewrite: the table has no manifests. Nothing was committed.")
	case len(result.RewrittenManifests) == 0 && len(result.Mended) == 0 && c.MinManifests > 1:
		s.line("Nothing to rewrite: the selected manifests are fewer than %d, or already in order. Nothing was committed.", c.MinManifests)
	case len(result.RewrittenManifests) == 0 && len(result.Mended) == 0:
		s.line("Nothing to rewrite: the selected manifests, if any, are already in order. Nothing was committed.")
	case result.Snapshot == nil:
		s.line("Dry run: would %s. Nothing was written.", changes(result, "rewrite", "mend"))
	default:
		done := changes(result, "rewrote", "mended")
		var where string
		if c.Branch != nil {
			where = " to the branch " + *c.Branch
		}
		s.line("%s%s, and committed snapshot %d%s (%s)", strings.ToUpper(done[:1]), done[1:], result.Snapshot.ID, where, elapsed(start))
	}
}

// changes says what a rewrite does, with its two verbs in the tense given.
func changes(result *host.RewriteResult, rewrite, mend string) string {
	var parts []string
	if n := len(result.RewrittenManifests); n > 0 {
		parts = append(parts, rewrite+" "+plural(n, "manifest")+" into "+count(len(result.AddedManifests)))
	}
	if len(result.Mended) > 0 {
		parts = append(parts, mend+" the table's "+strings.Join(result.Mended, " and "))
	}
	return strings.Join(parts, " and ")
}

// printable spells infinite bounds as strings, since JSON has no such numbers.
func printable(result *host.RewriteResult) *host.RewriteResult {
	for _, manifest := range slices.Concat(result.RewrittenManifests, result.AddedManifests, result.KeptManifests) {
		for i := range manifest.Partitions {
			for _, bound := range []*any{&manifest.Partitions[i].LowerBound, &manifest.Partitions[i].UpperBound} {
				*bound = json.RawMessage(jsonout.Value(nil, *bound))
			}
		}
	}
	return result
}
