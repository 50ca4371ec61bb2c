package scan

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/expressions"
	"github.com/iceplan/iceplan/planner/internal/fault"
	"github.com/iceplan/iceplan/planner/internal/health"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/overlap"
	"github.com/iceplan/iceplan/planner/internal/partition"
	"github.com/iceplan/iceplan/planner/internal/phrase"
	"github.com/iceplan/iceplan/planner/internal/pruning"
	"github.com/iceplan/iceplan/planner/internal/transforms"
	"github.com/iceplan/iceplan/planner/internal/types"
)

func (p *planner) explain(all, opened, deletes []*manifests.File) (*abi.Explanation, error) {
	whole, err := p.wholeSnapshot(all, opened, deletes)
	if err != nil {
		return nil, err
	}
	stage := func(name string, t tally) abi.Stage {
		return abi.Stage{Name: name, Manifests: t.Manifests, Files: &t.Files, Bytes: &t.Bytes}
	}
	p.totals.Read.Manifests = int64(len(opened))
	x := &abi.Explanation{SkipsOmitted: p.skips.omitted + p.totals.SkipsOmitted, Notes: []abi.Note{}, Stages: []abi.Stage{
		whole,
		stage(abi.StageManifests, p.totals.Read),
		stage(abi.StagePartitions, p.totals.InPartitions),
		stage(abi.StageMetrics, p.totals.Kept),
	}}
	bySpec := map[*partition.Spec][]*manifests.File{}
	for _, m := range opened {
		spec := p.job.specs.ByID(m.SpecID)
		bySpec[spec] = append(bySpec[spec], m)
	}
	for _, predicates := range byColumn(p.pruner.Rows) {
		x.Notes = append(x.Notes, p.columnNotes(predicates, bySpec, len(opened))...)
	}
	x.Notes = append(x.Notes, opaqueNotes(p.pruner.Rows)...)
	x.Notes = append(x.Notes, p.costNotes()...)
	return x, p.skips.out.Flush()
}

func opaqueNotes(e *expressions.Expr) (notes []abi.Note) {
	const most = 16
	for _, p := range e.Predicates() {
		if !p.Op.IsOpaque() || len(notes) == most {
			continue
		}
		effect := "so it prunes nothing"
		if p.Prunes() {
			effect = "so only the text before its first wildcard prunes"
		}
		notes = append(notes, abi.Note{Kind: "opaque", Message: "metadata cannot judge " + fault.Quote(p.String()) + ", " + effect})
	}
	return notes
}

// wholeSnapshot counts what there was before pruning, without opening the data
// manifests that were skipped.
func (p *planner) wholeSnapshot(all, opened, deletes []*manifests.File) (abi.Stage, error) {
	stage := abi.Stage{Name: abi.StageSnapshot, Manifests: int64(len(all))}
	withEntries, files := 0, manifests.Some(0)
	for _, m := range all {
		if p.mayHaveEntries(m) {
			withEntries++
		}
		live := m.LiveFiles()
		files = manifests.Long{N: files.N + live.N, Set: files.Set && live.Set}
	}
	if withEntries == len(opened) {
		stage.Files, stage.Bytes = &p.totals.Read.Files, &p.totals.Read.Bytes
		return stage, nil
	}
	if p.span != nil || p.kind == abi.ScanPositionDeletes || p.options[onlyManifestOption] != "" {
		return stage, nil // Neither the list's counts nor the summary's are about such a scan.
	}
	stage.Files = files.Pointer()
	bytes, err := strconv.ParseInt(p.end.Summary["total-files-size"], 10, 64)
	if err != nil {
		return stage, nil
	}
	// The summary counts delete files too.
	err = p.eachDelete(deletes, manifests.Visitor{Strictness: p.job.Strictness, Entry: func(e *manifests.Entry) error {
		if e.Status != manifests.Deleted {
			bytes -= e.ContentBytes()
		}
		return nil
	}})
	if bytes >= p.totals.Read.Bytes {
		stage.Bytes = &bytes
	}
	return stage, err
}

// byColumn groups a filter's predicates by column, in order of appearance.
func byColumn(e *expressions.Expr) (groups [][]*expressions.Predicate) {
	places := map[int]int{}
	for _, p := range e.Predicates() {
		if p.Op.IsOpaque() {
			continue
		}
		if _, seen := places[p.Term.ID]; !seen {
			places[p.Term.ID], groups = len(groups), append(groups, nil)
		}
		groups[places[p.Term.ID]] = append(groups[places[p.Term.ID]], p)
	}
	return groups
}

// columnNotes says why the predicates on one column did not prune more.
func (p *planner) columnNotes(predicates []*expressions.Predicate, bySpec map[*partition.Spec][]*manifests.File, opened int) (notes []abi.Note) {
	term := predicates[0].Term
	note := func(kind, format string, args ...any) {
		notes = append(notes, abi.Note{Kind: kind, Column: term.Name, Message: fmt.Sprintf(format, args...)})
	}
	unpartitioned := 0
	for _, spec := range p.job.specs {
		files := bySpec[spec]
		field := slices.IndexFunc(spec.Fields, func(f partition.Field) bool {
			return f.SourceID == term.ID && f.Transform.Kind != transforms.Void
		})
		if len(files) == 0 || field < 0 {
			unpartitioned += len(files)
			continue
		}
		f := spec.Fields[field]
		if i := slices.IndexFunc(predicates, func(p *expressions.Predicate) bool {
			return expressions.Inclusive(&expressions.Expr{Op: p.Op, Predicate: p}, spec).Op == expressions.True
		}); i >= 0 {
			note("transform", "%s cannot prune by %s: a %s value says nothing about such a test", predicates[i], f.Name, f.Transform)
		} else if n := p.overlapping(files, field, f.Type); n > 0 && p.totals.Read.Files > p.totals.InPartitions.Files {
			note("overlapping-manifests", "%d of the %d opened manifests overlap in %s, and %d of the %d entries read were in other partitions; rewriting manifests sorted by %s would narrow them",
				n, opened, f.Name, p.totals.Read.Files-p.totals.InPartitions.Files, p.totals.Read.Files, f.Name)
		}
	}
	if unpartitioned > 0 {
		note("not-partitioned", "%s is not a partition source in %d of the %d opened manifests, so there only file statistics can prune by it", term.Name, unpartitioned, opened)
	}
	if n := p.totals.Unmeasured[term.ID]; n > 0 {
		note("no-statistics", "%d of the %d kept files have no usable statistics for %s", n, p.totals.Kept.Files, term.Name)
	}
	if n := p.totals.Truncated[term.ID]; n > 0 {
		note("truncated-bounds", "%d of the %d kept files have bounds for %s that were cut short before the values differ; for new files, set the table property write.metadata.metrics.column.%s to full or a longer truncate(N)",
			n, p.totals.Kept.Files, term.Name, term.Name)
	}
	if slices.ContainsFunc(predicates, func(p *expressions.Predicate) bool {
		return p.Op == expressions.In && len(p.Values) > pruning.LongestSet
	}) {
		note("long-list", "an IN list on %s has more than %d values, so it is not tested against bounds", term.Name, pruning.LongestSet)
	}
	return notes
}

// overlapping counts the manifests whose range of a field reaches into another's.
func (p *planner) overlapping(files []*manifests.File, field int, t *types.Type) int {
	var ranges []overlap.Range
	for _, m := range files {
		if field >= len(m.Partitions) {
			continue
		}
		if r := pruning.SummaryRange(t, m.Partitions[field]); r.Known() {
			ranges = append(ranges, overlap.Range{Least: string(r.Lower.AppendKey(nil, t.Kind)), Greatest: string(r.Upper.AppendKey(nil, t.Kind))})
		}
	}
	return overlap.Among(ranges, p.host.Work).Count
}

// costNotes names small files and deletes, if the scan spends more on them than on its data.
func (p *planner) costNotes() (notes []abi.Note) {
	kept, deletes := p.totals.Kept, p.totals.Deletes
	if !p.hasRows() || kept.Files == 0 {
		return nil
	}
	const openCost = 4 << 20 // What Iceberg's split planning takes opening a file to cost, in bytes.
	if mean := kept.Bytes / kept.Files; kept.Files >= health.Few && mean < min(openCost, health.SmallFileSize(p.table.Table)) {
		notes = append(notes, abi.Note{Kind: "small-files", Message: fmt.Sprintf(
			"the %s kept files average %s, so opening them costs more than reading them; compacting the data would help",
			phrase.Count(kept.Files), phrase.Size(mean))})
	}
	if deletes.Files >= health.Few && (deletes.Files >= kept.Files || deletes.Bytes >= kept.Bytes/10) {
		notes = append(notes, abi.Note{Kind: "delete-load", Message: fmt.Sprintf(
			"reading the %s of %s takes %s reads of delete files, of %s; rewriting the data files that have deletes would help",
			phrase.Plural(kept.Files, "kept file"), phrase.Size(kept.Bytes), phrase.Count(deletes.Files), phrase.Size(deletes.Bytes))})
	}
	return notes
}
