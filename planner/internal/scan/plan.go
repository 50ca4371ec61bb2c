package scan

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/aggregates"
	"github.com/iceplan/iceplan/planner/internal/expressions"
	"github.com/iceplan/iceplan/planner/internal/fault"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/metadata"
	"github.com/iceplan/iceplan/planner/internal/pruning"
	"github.com/iceplan/iceplan/planner/internal/steps"
	"github.com/iceplan/iceplan/planner/internal/tables"
	"github.com/iceplan/iceplan/planner/internal/tasks"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// planner prepares one scan, and merges the results of its shards.
type planner struct {
	*scan
	host    *steps.Host
	job     *job
	end     *metadata.Snapshot
	columns *types.Schema
	pruner  *pruning.Pruner

	metrics abi.Metrics
	totals  totals
	packer  *tasks.Packer      // Set when planning groups.
	skips   *skipList          // Set when explaining.
	groups  *aggregates.Groups // Set when aggregating.
	// unread counts the manifests that the filter kept, but that the answer did not need.
	unread int64
	// halted is the totals of the shard that was joined last, if it did not run to its end.
	halted *totals
}

// Plan runs the plan operation.
func Plan(table *tables.Table, request abi.PlanRequest) (result abi.PlanResult, err error) {
	p := &planner{host: table.Host}
	if p.scan, err = replay(table, request.Scan, request.Refinements); err != nil {
		return result, err
	}
	if request.Output == abi.OutputMatches {
		result.Matches, err = p.matchRows(request)
		return result, err
	}
	if err := p.prepare(request); err != nil || p.job.Output == abi.OutputScan {
		return result, err
	}
	if request.Index {
		p.useIndex()
	}
	data, deletes, err := p.listManifests()
	if err != nil {
		return result, err
	}
	planned := data
	if p.kind == abi.ScanPositionDeletes {
		planned, deletes = deletes, nil
	}
	choose := p.chooseManifests
	if p.rowDeletes {
		choose = p.chooseChanged
	}
	opened, toPlan, err := choose(planned, deletes)
	if err != nil {
		return result, err
	}
	if p.job.GroupBy, err = p.groupingKey(opened); err != nil {
		return result, err
	}
	if err := p.readManifests(toPlan, request.ShardSize); err != nil {
		return result, err
	}
	if len(opened) == len(data) && p.unread == 0 {
		if err := p.checkEntriesRead(data); err != nil {
			return result, err
		}
	}
	result.Report = p.report()
	switch {
	case p.packer != nil:
		err = p.packer.Close()
	case p.groups != nil:
		err = p.groups.Emit()
	case p.skips != nil:
		result.Explanation, err = p.explain(planned, opened, deletes)
	}
	return result, err
}

// chooseManifests lists the deletes. It returns the manifests that the filter keeps, and those of them that are still to be read.
func (p *planner) chooseManifests(planned, deletes []*manifests.File) (opened, toPlan []*manifests.File, err error) {
	if opened, err = p.pruneManifests(planned); err != nil {
		return nil, nil, err
	}
	if deletes, err = p.pruneManifests(deletes); err != nil {
		return nil, nil, err
	}
	kept, toPlan, err := p.preview(opened, deletes)
	if err == nil {
		p.job.deletes, err = p.listDeletes(deletes, kept)
	}
	return opened, toPlan, err
}

// chooseChanged is [planner.chooseManifests] with row deletes, where the deletes decide which data is read.
func (p *planner) chooseChanged(data, deletes []*manifests.File) (opened, toPlan []*manifests.File, err error) {
	if deletes, err = p.pruneManifests(deletes); err != nil {
		return nil, nil, err
	}
	if p.job.deletes, err = p.listDeletes(deletes, nil); err != nil {
		return nil, nil, err
	}
	if err := p.findUnmarked(data); err != nil {
		return nil, nil, err
	}
	opened, err = p.pruneManifests(data)
	return opened, opened, err
}

// prepare resolves the builder's calls, and tells the host what they came to.
func (p *planner) prepare(request abi.PlanRequest) (err error) {
	schema := p.selector.Schema
	p.job = &job{schema: schema, specs: p.table.Specs(schema), settings: settings{
		MetadataLocation: p.table.Source.MetadataLocation,
		Kind:             p.kind, Output: cmp.Or(request.Output, abi.OutputFiles), Incremental: p.span != nil,
		Filters: p.filters, CaseSensitive: !p.ignoreCase, IgnoreResiduals: p.ignoreResiduals, Strictness: p.strictness(),
		Readable:    p.readable,
		SQL:         p.includeSQL,
		RowDeletes:  p.rowDeletes,
		OpaqueTerms: strings.EqualFold(p.options[opaqueTermsOption], "true"),
		SkipLimit:   *cmp.Or(request.SkipLimit, new(int64(math.MaxInt64))),
	}}
	p.job.Aggregates, p.job.ByPartition = request.Aggregates, p.grouped && len(p.groupNames) == 0
	p.job.Limited = p.minRows != nil && p.hasRows() && (p.job.Output == abi.OutputFiles || p.job.Output == abi.OutputGroups)
	if p.end, err = p.snapshot(); err != nil {
		return err
	}
	options := p.job.filterOptions()
	options.FormerID = p.table.FormerID
	if err := p.job.bind(p.host, options); err != nil {
		return err
	}
	p.pruner = p.job.newPruner(p.host)
	if p.columns, err = p.projection(p.job.filter); err != nil {
		return err
	}
	if p.job.Stats, err = p.statsColumns(); err != nil {
		return err
	}
	split, splitErr := p.splitSettings() // A bad property must not stop a plan that never splits.
	switch p.job.Output {
	case abi.OutputFiles, abi.OutputScan:
	case abi.OutputGroups:
		p.packer, err = tasks.NewPacker(p.host, split), splitErr
	case abi.OutputExplanation:
		p.skips = newSkipList(p.host, p.job.SkipLimit)
	case abi.OutputAggregates:
		if !p.hasRows() {
			err = fault.Argument("a %s scan has no aggregates", p.kind)
		}
	default:
		err = fault.Argument("unknown output %s", fault.Quote(string(p.job.Output)))
	}
	if err != nil {
		return err
	}
	description := abi.Scan{
		Schema: p.columns.ToABI(), Filter: expressions.ToABI(p.job.filter, p.host.Work), CaseSensitive: !p.ignoreCase,
		SplitSize: split.TargetSize, SplitLookback: split.Lookback, SplitOpenFileCost: split.OpenFileCost,
	}
	if p.job.SQL {
		description.Filter.SQL = expressions.ToSQL(p.job.sqlFilter, schema, p.host.Work)
	}
	if p.end != nil {
		description.Snapshot = &p.end.Snapshot
	}
	return p.host.Emit(abi.StepScan, description)
}

func (p *planner) statsColumns() (manifests.Columns, error) {
	// As in Java, a changelog keeps the statistics of all columns or of none.
	columns := manifests.Columns{All: p.allStats || p.kind == abi.ScanIncrementalChangelog && len(p.statsNames) > 0}
	ids, err := p.columnIDs(p.statsNames)
	for id := range ids {
		columns.IDs = append(columns.IDs, int64(id))
	}
	slices.Sort(columns.IDs)
	return columns, err
}

func (p *planner) listManifests() (data, deletes []*manifests.File, err error) {
	var all []*manifests.File
	switch {
	case p.rowDeletes:
		all, err = p.listTimeline()
	case p.span != nil:
		p.job.Changes, all, err = p.span.changes(p.kind == abi.ScanIncrementalChangelog, p.job.Strictness)
	default:
		if all, err = p.table.Manifests(p.end); err == nil {
			err = p.table.CheckTotals(p.end, all, p.job.Strictness)
		}
	}
	for _, m := range all {
		if m.Deletes {
			deletes = append(deletes, m)
		} else {
			data = append(data, m)
		}
	}
	p.metrics.TotalDataManifests, p.metrics.TotalDeleteManifests = int64(len(data)), int64(len(deletes))
	if p.rowDeletes {
		return data, deletes, err // A path that comes twice has two lives.
	}
	return manifests.Distinct(data), manifests.Distinct(deletes), err
}

// pruneManifests returns the manifests that have to be opened.
func (p *planner) pruneManifests(files []*manifests.File) (opened []*manifests.File, err error) {
	for _, m := range files {
		scanned, skipped := &p.metrics.ScannedDataManifests, &p.metrics.SkippedDataManifests
		if m.Deletes {
			scanned, skipped = &p.metrics.ScannedDeleteManifests, &p.metrics.SkippedDeleteManifests
		}
		hasEntries := p.mayHaveEntries(m)
		if hasEntries && p.pruner.Manifest(m, p.job.specs.ByID(m.SpecID)) {
			opened = append(opened, m)
			*scanned++
			continue
		}
		*skipped++
		if p.skips != nil {
			if err := p.skips.add(func() *abi.Skip { return p.manifestSkip(m, hasEntries) }); err != nil {
				return nil, err
			}
		}
	}
	return opened, nil
}

func (p *planner) mayHaveEntries(m *manifests.File) bool {
	switch {
	case p.rowDeletes && m.Deletes:
		return p.mayHoldDeletes(m)
	case p.rowDeletes:
		return p.mayChange(m)
	case m.MayHave(manifests.Added):
		return true
	case p.kind == abi.ScanIncrementalChangelog:
		return m.MayHave(manifests.Deleted)
	}
	return p.span == nil && m.MayHave(manifests.Existing)
}
