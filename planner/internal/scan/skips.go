package scan

import (
	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/expressions"
	"github.com/iceplan/iceplan/planner/internal/index"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/pruning"
	"github.com/iceplan/iceplan/planner/internal/steps"
)

// skipList sends the first skips of an explanation to the host, and counts the rest.
type skipList struct {
	out           *steps.Batch
	room, omitted int64
}

func newSkipList(host *steps.Host, limit int64) *skipList {
	return &skipList{out: host.NewBatch(abi.StepSkips), room: limit}
}

func (l *skipList) admit() bool {
	if l.room <= 0 {
		l.omitted++
		return false
	}
	l.room--
	return true
}

// add calls describe only if there is room, since reasons are costly.
func (l *skipList) add(describe func() *abi.Skip) error {
	if !l.admit() {
		return nil
	}
	return l.out.Add(describe())
}

func (l *skipList) addEncoded(r *abi.Reader) error {
	for r.More() {
		if skip := abi.Raw(r.Raw()); r.Err() == nil && l.admit() {
			if err := l.out.Add(skip); err != nil {
				return err
			}
		}
	}
	return r.Err()
}

func (p *planner) manifestSkip(m *manifests.File, hasEntries bool) *abi.Skip {
	skip := &abi.Skip{Kind: "manifest", Content: m.Content(), Path: m.Path, Size: m.Length, Stage: abi.StageManifests}
	skip.Reasons = []abi.Reason{{Evidence: "it has no entries that this scan reads"}}
	if hasEntries {
		skip.Reasons = p.pruner.ManifestReasons(m, p.job.specs.ByID(m.SpecID), p.readable)
	}
	return skip
}

// fileSkip describes the file that the pruner has just ruled out.
func fileSkip(pruner *pruning.Pruner, e *manifests.Entry, p *partitionPlan, readable bool) *abi.Skip {
	skip := &abi.Skip{Kind: "file", Content: e.Manifest.Content(), Path: string(e.Path()), Size: e.FileSize()}
	if p.matches {
		skip.Stage, skip.Reasons = abi.StageMetrics, pruner.FileReasons()
	} else {
		skip.Stage, skip.Reasons = abi.StagePartitions, pruner.PartitionReasons(p.tuple, readable)
	}
	return skip
}

// fileExplainer is the part of an explanation that a worker sees.
type fileExplainer struct {
	*worker
	// probes holds one predicate for each column of the filter.
	probes []*expressions.Predicate
	// before are the totals at the start of the current manifest.
	before totals
	// tallied is the last manifest whose files the index counted.
	tallied *manifests.File
	listed  int64
	skips   []byte
}

func newFileExplainer(w *worker) *fileExplainer {
	x := &fileExplainer{worker: w}
	if w.Kind != abi.ScanPositionDeletes {
		for _, predicates := range byColumn(w.pruner.Rows) {
			x.probes = append(x.probes, predicates[0])
		}
	}
	return x
}

// newSource gives every entry if skips are listed, since each needs its reasons. Otherwise counts will do.
func (x *fileExplainer) newSource() *index.Source {
	q := index.Query{Scope: x.IndexScope, Columns: x.IndexColumns}
	if x.SkipLimit <= 0 && !x.Incremental {
		q.Pruner, q.Tally = x.pruner, x.tally
	}
	return index.NewSource(x.host, x.reader, x.specs, q)
}

func (x *fileExplainer) restart() {
	x.before, x.tallied, x.listed, x.skips = totals{}, nil, 0, x.skips[:0]
}

func (x *fileExplainer) tally(m *manifests.File, sample *manifests.Entry, files, bytes int64) error {
	matches := true
	if sample != nil {
		p, err := x.partitions.For(sample)
		if err != nil {
			return err
		}
		matches = p.matches
	}
	x.tallied = m
	x.countRead(tally{Files: files, Bytes: bytes}, matches)
	return nil
}

// countRead takes files as skipped and not listed, until they turn out otherwise.
func (x *fileExplainer) countRead(files tally, inPartitions bool) {
	x.totals.Read.add(files)
	x.totals.SkipsOmitted += files.Files
	if inPartitions {
		x.totals.InPartitions.add(files)
	}
}

func (x *fileExplainer) file(e *manifests.Entry, p *partitionPlan, kept bool) error {
	if e.Manifest != x.tallied {
		x.countRead(tally{Files: 1, Bytes: e.FileSize()}, p.matches)
	}
	switch {
	case kept:
		x.totals.SkipsOmitted--
		for _, probe := range x.probes {
			if x.pruner.LacksStatistics(probe) {
				x.totals.Unmeasured.add(probe.Term.ID, 1)
			} else if x.pruner.BoundsTooShort(probe) {
				x.totals.Truncated.add(probe.Term.ID, 1)
			}
		}
	case x.listed < x.SkipLimit:
		x.totals.SkipsOmitted--
		x.listed++
		x.host.Work(10_000)
		x.skips = fileSkip(x.pruner, e, p, x.Readable).AppendTo(x.skips)
		if len(x.skips) >= steps.BatchSize {
			return x.flush()
		}
	}
	return nil
}

func (x *fileExplainer) endManifest(*manifests.File) {
	if x.totals.InPartitions.Files > x.before.InPartitions.Files {
		x.totals.InPartitions.Manifests++
	}
	if x.totals.Kept.Files > x.before.Kept.Files {
		x.totals.Kept.Manifests++
	}
	x.before = x.totals
}

func (x *fileExplainer) flush() error {
	x.buf, x.skips = append(append(x.buf[:0], partialSkips), x.skips...), x.skips[:0]
	return x.partial(x.buf)
}
