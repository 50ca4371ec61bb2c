package scan

import (
	"slices"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/deletes"
	"github.com/iceplan/iceplan/planner/internal/expressions"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/partition"
	"github.com/iceplan/iceplan/planner/internal/pruning"
	"github.com/iceplan/iceplan/planner/internal/steps"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// deleteLoader reads the delete files that may matter, and sends them to the
// host in the order in which tasks will number them.
type deleteLoader struct {
	*planner
	partitions manifests.PerPartition[*deletePartition]
	// rows tests the files' metrics.
	rows    *pruning.Pruner
	files   deletes.Lister
	lives   deletes.Lives
	out     *steps.Batch
	encoded abi.Raw
	offsets []int64
}

type deletePartition struct {
	partitionPlan
	key string
}

// listDeletes reads the delete manifests. kept is nil unless the data was previewed.
func (p *planner) listDeletes(opened []*manifests.File, kept deletes.PathSet) (deletes.List, error) {
	l := &deleteLoader{planner: p, rows: p.pruner, out: p.host.NewBatch(abi.StepDeleteFiles)}
	l.files.Kept = kept
	l.files.Column = func(id int) *types.Column { return p.table.Column(p.job.schema, id) }
	if p.ignoreResiduals {
		// The caller will read rows that the filter rejects, so their deletes matter.
		l.rows = pruning.New(expressions.Constant(true), p.host.Work)
	}
	l.partitions.Build = func(t partition.Tuple) *deletePartition {
		return &deletePartition{partitionPlan{tuple: t, matches: p.pruner.Partition(t), encoded: p.job.shown(t).AppendTo(nil)}, t.Key()}
	}
	done := 0
	err := p.eachDelete(opened, manifests.Visitor{Entry: l.visit, Strictness: p.job.Strictness, Done: func(*manifests.File) {
		done++
		if done%16 == 0 {
			p.host.Progress("reading delete manifests", done, len(opened))
		}
	}})
	if err == nil {
		err = l.out.Flush()
	}
	p.job.IndexColumns = append(p.job.IndexColumns, l.files.Columns()...)
	if p.rowDeletes {
		l.files.Lives = l.lives.Encode()
		p.noteDeleting(l.lives.Turns())
	}
	return l.files.List, err
}

func (l *deleteLoader) visit(e *manifests.Entry) error {
	life, live := l.deleteLife(e)
	if !live {
		return nil
	}
	p, err := l.partitions.For(e)
	if err != nil {
		return err
	}
	if !p.matches || !l.rows.File(e) {
		l.metrics.SkippedDeleteFiles++
		if l.skips == nil {
			return nil
		}
		return l.skips.add(func() *abi.Skip { return fileSkip(l.pruner, e, &p.partitionPlan, l.readable) })
	}
	if e.DataSequenceNumber() == manifests.Some(0) {
		return nil // Deletes came with version 2, whose commits start at 1.
	}
	if l.rowDeletes && !l.lives.Add(e, p.key, life) {
		return nil
	}
	kind, listed, err := l.files.Add(e, p.key)
	if err != nil {
		return err
	}
	l.count(kind)
	if !listed || l.skips != nil {
		return nil
	}
	stats := manifests.Columns{IDs: []int64{manifests.FilePathID}}
	if e.Content == manifests.EqualityDeletes {
		stats.IDs = e.EqualityIDs()
		slices.Sort(stats.IDs)
	}
	l.offsets = e.SplitOffsets(l.offsets)
	l.encoded = e.AppendFile(l.encoded[:0], p.encoded, l.offsets, stats)
	return l.out.Add(&l.encoded)
}

func (l *deleteLoader) count(kind deletes.Kind) {
	l.metrics.IndexedDeleteFiles++
	switch kind {
	case deletes.GlobalEquality, deletes.PartitionEquality:
		l.metrics.EqualityDeleteFiles++
	case deletes.DeletionVector:
		l.metrics.DVs++
	default:
		l.metrics.PositionalDeleteFiles++
	}
}
