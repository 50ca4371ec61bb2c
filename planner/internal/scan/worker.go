package scan

import (
	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/aggregates"
	"github.com/iceplan/iceplan/planner/internal/deletes"
	"github.com/iceplan/iceplan/planner/internal/fault"
	"github.com/iceplan/iceplan/planner/internal/index"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/partition"
	"github.com/iceplan/iceplan/planner/internal/pruning"
	"github.com/iceplan/iceplan/planner/internal/steps"
	"github.com/iceplan/iceplan/planner/internal/tasks"
)

// The first byte of a partial says what follows.
const (
	partialTasks  = 't' // A batch of tasks to pack.
	partialSkips  = 's' // Skips, one after another.
	partialGroups = 'g' // The aggregates of some groups of files.
	partialTotals = 'e' // The totals, which end a shard.
)

// worker turns the entries of a shard's manifests into tasks.
type worker struct {
	*job
	host    *steps.Host
	reader  *manifests.Reader
	source  *index.Source
	partial func([]byte) error

	deleteIndex *deletes.Index
	pruner      *pruning.Pruner
	ordinals    map[int64]int
	residuals   map[*partition.Spec]*specResiduals
	partitions  manifests.PerPartition[*partitionPlan]
	explainer   *fileExplainer
	// strict is set where rows are counted: for the groups of aggregates, or for a limit.
	strict *pruning.Strict
	groups *aggregates.Groups
	limit  *rowLimit

	totals  totals
	batch   tasks.Batch
	task    tasks.Task
	file    aggregates.File
	matches []int64
	changes changeBuffers
	buf     []byte
}

// partitionPlan is what all the files of one partition share.
type partitionPlan struct {
	tuple   partition.Tuple
	matches bool
	// The rest is filled in for the first file that is kept.
	encoded, groupKey []byte
	residual          int
	deletes           *deletes.Partition
	strict            pruning.Residual
	group             *aggregates.Group
}

func newWorker(host *steps.Host, reader *manifests.Reader, j *job, partial func([]byte) error) *worker {
	w := &worker{job: j, host: host, reader: reader, partial: partial, ordinals: map[int64]int{}}
	for ordinal, id := range j.Changes {
		w.ordinals[id] = ordinal
	}
	w.batch.Send = func(b *tasks.Batch) error {
		if j.Output == abi.OutputFiles {
			return host.Emit(abi.StepTasks, b)
		}
		w.buf = b.AppendTo(append(w.buf[:0], partialTasks))
		return partial(w.buf)
	}
	if j.sqlFilter != nil {
		w.strict = pruning.NewStrict(j.sqlFilter, host.Work)
	}
	w.usePruner()
	return w
}

// usePruner takes up the job's test of files, which a probe may have narrowed.
func (w *worker) usePruner() {
	w.pruner = w.newPruner(w.host)
	if w.Output == abi.OutputExplanation {
		// An explanation needs the reasons for every file.
		w.explainer, w.source = newFileExplainer(w), w.newSource(w.host, w.reader, nil)
	} else {
		w.source = w.newSource(w.host, w.reader, w.pruner)
	}
}

// lookAndRun is [worker.run] for manifests that were not yet looked for in the index.
func (w *worker) lookAndRun(files []*manifests.File) error {
	if err := w.source.Look(files); err != nil {
		return err
	}
	return w.run(files)
}

// indexDeletes is put off until needed, since a planner that forks may run nothing itself.
func (w *worker) indexDeletes() (err error) {
	if w.deleteIndex == nil {
		w.deleteIndex, err = deletes.NewIndex(w.deletes, w.host.Work)
	}
	return fault.In(w.MetadataLocation, err)
}

// run plans one shard. It numbers residuals afresh, so that it does not matter
// which shards ran on this instance before.
func (w *worker) run(files []*manifests.File) (err error) {
	if err := w.indexDeletes(); err != nil {
		return err
	}
	w.totals, w.residuals = totals{}, map[*partition.Spec]*specResiduals{}
	w.partitions = manifests.PerPartition[*partitionPlan]{Build: func(t partition.Tuple) *partitionPlan {
		return &partitionPlan{tuple: t, matches: w.pruner.Partition(t)}
	}}
	w.batch.Restart()
	visitor := manifests.Visitor{Entry: w.visit, Counted: w.count, Strictness: w.Strictness}
	if w.explainer != nil {
		w.explainer.restart()
		visitor.Done = w.explainer.endManifest
	}
	if w.Output == abi.OutputAggregates {
		w.groups = w.newGroups(w.host)
	}
	if w.limit != nil {
		err = w.readToLimit(files, visitor)
	} else {
		err = w.source.Entries(files, visitor)
	}
	if err == nil && w.groups != nil {
		err = w.groups.Send(partialGroups, w.partial)
	}
	if err != nil {
		return err
	}
	if err := w.batch.Flush(); err != nil {
		return err
	}
	if w.explainer != nil {
		if err := w.explainer.flush(); err != nil {
			return err
		}
	}
	w.totals.Skipped -= w.totals.Kept.Files
	w.totals.Warnings = w.host.HeldWarnings()
	if w.buf, err = abi.Append(append(w.buf[:0], partialTotals), w.totals); err != nil {
		return err
	}
	return w.partial(w.buf)
}

func (w *worker) visit(e *manifests.Entry) error {
	if e.Status == manifests.Deleted && w.Kind != abi.ScanIncrementalChangelog {
		return nil
	}
	p, err := w.partitions.For(e)
	if err != nil {
		return err
	}
	kept := p.matches && (w.Kind == abi.ScanPositionDeletes || w.pruner.File(e))
	wanted := w.wants(e)
	if w.explainer != nil && wanted {
		if err := w.explainer.file(e, p, kept); err != nil {
			return err
		}
	}
	if !kept || !wanted {
		return nil
	}
	return w.plan(e, p)
}

// count takes all of a manifest's entries as skipped, since the index may pass
// over some unseen. The kept ones are taken off at the end.
func (w *worker) count(_ *manifests.File, found manifests.Counts) {
	w.totals.Skipped += found.Live()
	if w.Kind == abi.ScanIncrementalChangelog {
		w.totals.Skipped += found.Files[manifests.Deleted]
	}
}

// wants reports whether the kind of scan is about such an entry at all.
func (w *worker) wants(e *manifests.Entry) bool {
	if !w.Incremental {
		return e.Content != manifests.EqualityDeletes
	}
	if w.RowDeletes {
		return w.mayChange(e)
	}
	_, inSpan := w.ordinals[e.SnapshotID()]
	return inSpan && e.Status != manifests.Existing
}

func (w *worker) plan(e *manifests.Entry, p *partitionPlan) (err error) {
	if p.encoded == nil {
		w.complete(p)
	}
	if !w.deleteIndex.Empty() {
		if w.matches, err = w.deleteIndex.Match(w.matches[:0], e, p.deletes, &w.pruner.Metrics); err != nil {
			return err
		}
	}
	switch {
	case w.RowDeletes:
		return w.planChanges(e, p)
	case w.Kind == abi.ScanIncrementalChangelog:
		return w.addTask(e, p, nil, w.fileChange(e))
	}
	return w.addTask(e, p, w.matches, nil)
}

// addTask counts and sends a task. c is nil outside a changelog.
func (w *worker) addTask(e *manifests.Entry, p *partitionPlan, matches []int64, c *change) (err error) {
	t := &w.task
	t.FileSize, t.RecordCount = e.FileSize(), e.RecordCount()
	if t.FileSize < 0 {
		return fault.Corrupt("%s has a negative size", e.Path())
	}
	t.Length = t.FileSize
	if e.Content == manifests.PositionDeletes && e.Format() == "puffin" && e.ContentSize().Set {
		t.Length = max(e.ContentSize().N, 0)
	}
	t.DeleteCount, t.DeleteBytes = 0, 0
	w.countDeletes(matches)
	if c != nil {
		w.countDeletes(c.added)
	}
	send := w.Output == abi.OutputFiles || w.Output == abi.OutputGroups
	switch {
	case w.groups != nil:
		w.groups.Add(p.group, w.fileOf(e, p))
	case w.limit != nil:
		proven, _ := w.fileOf(e, p).Result()
		if send, err = w.limit.take(proven.Least); err != nil {
			return err
		}
	}
	w.totals.addTask(t)
	if !send {
		return nil
	}
	t.Residual, t.Key, t.Offsets = p.residual, p.groupKey, e.SplitOffsets(t.Offsets)
	t.File = e.AppendFile(t.File[:0], p.encoded, t.Offsets, w.Stats)
	t.Deletes = abi.AppendInts(t.Deletes[:0], matches)
	t.Change = w.appendChange(t.Change[:0], c)
	w.host.Work(4 * len(t.File))
	if w.Output == abi.OutputFiles {
		return w.batch.Add(t, tasks.AppendWhole)
	}
	format := e.Format()
	t.Splittable = format == "parquet" || format == "orc" || format == "avro"
	return w.batch.Add(t, tasks.AppendForPacking)
}

func (w *worker) countDeletes(matches []int64) {
	w.task.DeleteCount += int64(len(matches))
	for _, i := range matches {
		w.task.DeleteBytes += w.deleteIndex.Size(i)
	}
}

func (w *worker) complete(p *partitionPlan) {
	shown := w.shown(p.tuple)
	p.encoded = shown.AppendTo(nil)
	p.groupKey = abi.AppendList(nil, w.GroupBy, func(dst []byte, fieldID int) []byte {
		return shown.AppendValue(dst, shown.Spec.Position(fieldID))
	})
	if !w.deleteIndex.Empty() {
		p.deletes = w.deleteIndex.Partition(p.tuple.Key())
	}
	if w.strict != nil {
		p.strict = w.strict.Residual(p.tuple)
	}
	if w.groups != nil {
		p.group = w.groups.Of(p.tuple)
	} else if w.Output != abi.OutputExplanation {
		p.residual = w.residualOf(p.tuple)
	}
}
