// Package rewrite rewrites a table's manifests into sorted ones near a target
// size, and commits them. docs/rewrite.md gives the rules.
package rewrite

import (
	"cmp"
	"slices"
	"strings"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/avro"
	"github.com/iceplan/iceplan/planner/internal/commit"
	"github.com/iceplan/iceplan/planner/internal/expressions"
	"github.com/iceplan/iceplan/planner/internal/fault"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/metadata"
	"github.com/iceplan/iceplan/planner/internal/partition"
	"github.com/iceplan/iceplan/planner/internal/pruning"
	"github.com/iceplan/iceplan/planner/internal/steps"
	"github.com/iceplan/iceplan/planner/internal/tables"
)

// action is one run of a rewrite.
type action struct {
	abi.RewriteRequest
	host      *steps.Host
	condition *condition
	query     *pruning.Pruner // Of the request's filter, if it has one.

	files  *commit.Files
	writer *avro.Writer
	spills int
	census census
	// survey is taken only for a recount on request.
	survey survey
}

// base is the state of the table that a plan or a commit builds on.
type base struct {
	*tables.Table
	specs partition.Specs
	// snapshot is the head of the branch, or nil for an empty table.
	snapshot    *metadata.Snapshot
	manifests   []*manifests.File
	destination commit.Destination
	// staysHere is set for a copy whose files are recorded under the opened path on request.
	staysHere bool
	// hasStrays is set when some rewrite's file is recorded under another folder than the destination's.
	hasStrays bool

	// counted is set once every manifest has its true counts, and miscounted if that corrected anything.
	counted, miscounted bool
	// missummarized is set if a recount corrected any partition summary.
	missummarized bool
	// trueTotals, if set, take the place of the summary's.
	trueTotals map[string]int64
}

// Rewrite runs the rewrite operation.
func Rewrite(table *tables.Table, request abi.RewriteRequest) (*abi.RewriteResult, error) {
	a := &action{
		RewriteRequest: request, host: table.Host, writer: avro.NewWriter(table.Host),
		files: &commit.Files{Host: table.Host, DryRun: request.DryRun}, census: census{byPath: map[string]contents{}}, survey: survey{},
	}
	a.StagingLocation = strings.TrimRight(a.StagingLocation, "/")
	if err := a.checkRequest(table); err != nil {
		return nil, err
	}
	if a.DryRun {
		return a.preview(table)
	}
	return a.execute(table)
}

func (a *action) checkRequest(table *tables.Table) (err error) {
	if a.AllSpecs && a.SpecID != nil {
		return fault.Argument("a rewrite takes one spec id or all specs, not both")
	}
	if a.TargetSize < 0 {
		return fault.Argument("the target size cannot be negative")
	}
	if a.MinManifests < 0 {
		return fault.Argument("the least number of manifests cannot be negative")
	}
	for key := range a.SnapshotProperties {
		if isReserved(key) {
			return fault.Argument("the snapshot property %s is set by the rewrite itself", fault.Quote(key))
		}
	}
	if a.Condition != "" {
		if a.condition, err = parseCondition(a.host, a.Condition); err != nil {
			return err
		}
	}
	if a.Filter != "" {
		// The filter only counts manifests, so no engine will be given its text.
		options := expressions.Options{CaseSensitive: true, OpaqueTerms: true, Specs: table.Specs(table.CurrentSchema), FormerID: table.FormerID}
		filter, err := expressions.Bind(a.host, table.CurrentSchema, options, a.Filter)
		if err != nil {
			return err
		}
		a.query = pruning.New(filter, a.host.Work)
	}
	return nil
}

// loadBase readies a version to be built on, or says why it must not be.
func (a *action) loadBase(table *tables.Table) (b *base, err error) {
	b = &base{Table: table, specs: table.Specs(table.CurrentSchema)}
	if b.snapshot, err = a.head(table); err != nil {
		return nil, table.Blame(err)
	}
	if b.manifests, err = table.Manifests(b.snapshot); err != nil {
		return nil, err
	}
	if err := table.CheckTotals(b.snapshot, b.manifests, manifests.Tolerant); err != nil {
		return nil, err
	}
	if err := a.place(b); err != nil {
		return nil, err
	}
	return b, a.recount(b)
}

// mends names what a commit of the plan would put right beside the layout.
func (a *action) mends(b *base, p *plan) (mended []string) {
	// Wrong counts alone are no reason to commit, unless the user asks.
	if b.miscounted && (a.Recount || b.hasStrays || len(p.replaced) > 0) {
		mended = append(mended, abi.MendedCounts)
	}
	if b.missummarized {
		mended = append(mended, abi.MendedSummaries)
	}
	if b.hasStrays {
		mended = append(mended, abi.MendedPaths)
	}
	return mended
}

// isWorthACommit reports whether the plan improves or mends b.
func (a *action) isWorthACommit(b *base, p *plan) bool {
	return len(p.replaced) > 0 || len(a.mends(b, p)) > 0
}

// result describes the plan as applied to b. snapshot is nil if nothing was committed.
func (a *action) result(b *base, p *plan, added []*manifests.File, snapshot *abi.Snapshot) *abi.RewriteResult {
	addedAt := b.AddedAt()
	describe := func(files []*manifests.File) []abi.Manifest {
		described := make([]abi.Manifest, len(files))
		for i, m := range files {
			a.host.Work(5000)
			at := addedAt(m.AddedSnapshotID)
			if snapshot != nil && m.AddedSnapshotID == snapshot.ID {
				at = &snapshot.TimestampMs
			}
			described[i] = m.ToABI(b.specs.ByID(m.SpecID), at)
		}
		return described
	}
	kept := p.kept(b)
	return &abi.RewriteResult{
		RewrittenManifests: describe(p.replaced), AddedManifests: describe(added), KeptManifests: describe(kept),
		Snapshot: snapshot, MetadataLocation: b.Source.MetadataLocation, OtherSpecManifests: p.otherSpecs, Entries: p.entries(),
		Before: a.totals(b, b.manifests), After: a.totals(b, slices.Concat(added, kept)), Mended: a.mends(b, p), Branch: a.branch(),
	}
}

func (a *action) totals(b *base, files []*manifests.File) abi.ManifestTotals {
	totals, opened := abi.ManifestTotals{Manifests: len(files)}, 0
	for _, m := range files {
		totals.Bytes += m.Length
		if a.query != nil && (m.MayHave(manifests.Added) || m.MayHave(manifests.Existing)) && a.query.Manifest(m, b.specs.ByID(m.SpecID)) {
			opened++
		}
	}
	if a.query != nil {
		totals.Opened = &opened
	}
	return totals
}

// targetSize is capped where a host could no longer hold one manifest.
func (a *action) targetSize(b *base) int64 {
	return min(cmp.Or(a.TargetSize, b.ManifestTargetSize()), a.host.Limits.Memory/2)
}
