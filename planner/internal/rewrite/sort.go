package rewrite

import (
	"cmp"
	"maps"
	"slices"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/avro"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/overlap"
	"github.com/iceplan/iceplan/planner/internal/partition"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// sorted holds the live entries of some manifests, encoded for the new ones,
// as runs that are each in order of partition.
type sorted struct {
	runs    []*run
	entries int64
	// overlapping says that the old manifests' ranges reach into each other.
	overlapping bool
	// unfit are the manifests with text that is not UTF-8. If there are any, the runs are incomplete.
	unfit []*manifests.File
}

// sorter gathers entries by partition, so that only partitions are sorted. When
// its memory is full, it spills them to the host as a run.
type sorter struct {
	*action
	sorted
	format *manifests.Format
	// order holds the positions of the fields to sort by, and then of the rest.
	// The first leading of them make up the range key.
	order   []int
	leading int

	partitions   manifests.PerPartition[*sortPartition]
	gathered     map[string]*gathering
	held, budget int
	entry        []byte

	// current is the range of the manifest that is being read.
	current overlap.Range
	ranges  []overlap.Range
}

// sortPartition is what the entries of one partition share.
type sortPartition struct {
	head      frame
	tuple     []byte
	err       error
	validText bool
	into      *gathering
}

// gathering is the entries of one partition in the current run.
type gathering struct {
	frames []frame
	bytes  int64
	// spilled is set once its run is closed.
	spilled bool
}

const (
	// frameSize bounds a frame, so that a large partition never needs one large buffer.
	frameSize = 32 << 10
	// gatheringOverhead is about the memory that a partition takes beside its entries.
	gatheringOverhead = 320
)

func (a *action) sortEntries(b *base, spec *partition.Spec, format *manifests.Format, old []*manifests.File) (*sorted, error) {
	s := &sorter{action: a, format: format, gathered: map[string]*gathering{}, budget: int(min(a.host.Limits.Memory/8, 256<<20))}
	s.order, s.leading = sortOrder(spec, a.SortBy)
	s.partitions.Build = s.newPartition
	done := 0
	err := b.Reader.Entries(old, b.specs, a.census.watching(manifests.Visitor{Entry: s.add, Done: func(*manifests.File) {
		if s.current != (overlap.Range{}) {
			s.ranges, s.current = append(s.ranges, s.current), overlap.Range{}
		}
		done++
		a.host.Progress("reading manifests", done, len(old))
	}}))
	if err != nil {
		return nil, err
	}
	s.runs, s.overlapping = append(s.runs, s.closeRun()), overlap.Among(s.ranges, a.host.Work).Count > 0
	return &s.sorted, nil
}

// sortOrder puts the named fields first. Without any, the whole tuple leads.
func sortOrder(spec *partition.Spec, sortBy []string) (order []int, leading int) {
	names := spec.Names()
	for _, name := range sortBy {
		if i := slices.Index(names, name); i >= 0 && !slices.Contains(order, i) {
			order = append(order, i)
		}
	}
	leading = cmp.Or(len(order), len(names))
	for i := range names {
		if !slices.Contains(order, i) {
			order = append(order, i)
		}
	}
	return order, leading
}

func (s *sorter) newPartition(t partition.Tuple) *sortPartition {
	s.host.Work(2000)
	p := &sortPartition{validText: manifests.HasValidText(t)}
	key := make([]byte, 0, 32)
	for i, position := range s.order {
		key = t.AppendKey(key, position)
		if i < s.leading {
			p.head.rangeKeyLen = len(key)
		}
	}
	p.head.key, p.head.values = string(key), appendValues(nil, t)
	p.tuple, p.err = s.format.AppendTuple(nil, t)
	return p
}

func appendValues(dst []byte, t partition.Tuple) []byte {
	var scratch [16]byte
	for i, v := range t.Values {
		if v.IsNull() {
			dst = abi.AppendNil(dst)
		} else {
			dst = abi.AppendBytes(dst, v.AppendBinary(scratch[:0], t.Types[i].Kind))
		}
	}
	return dst
}

// readValues undoes appendValues. The values alias encoded.
func readValues(dst []types.Value, encoded []byte, spec *partition.Spec) []types.Value {
	r := abi.NewReader(encoded)
	for _, f := range spec.Fields {
		dst = append(dst, manifests.Bound(f.Type.Kind, r.Bytes()))
	}
	return dst
}

func (s *sorter) add(e *manifests.Entry) error {
	if e.Status == manifests.Deleted {
		return nil
	}
	p, err := s.partitions.For(e)
	if err != nil {
		return err
	}
	if !p.validText || !e.HasValidText() {
		if n := len(s.unfit); n == 0 || s.unfit[n-1] != e.Manifest {
			s.unfit = append(s.unfit, e.Manifest)
		}
	}
	if len(s.unfit) > 0 {
		return nil // The sort will start over, so all that is left is to find the others.
	}
	s.entry, err = s.format.AppendExisting(s.entry[:0], e, p.tuple)
	if err != nil || p.err != nil {
		return cmp.Or(p.err, err)
	}
	s.current = s.current.Widen(p.head.rangeKey())
	s.gather(p, e)
	s.entries++
	if s.held < s.budget {
		return nil
	}
	full := s.closeRun()
	s.runs, s.spills = append(s.runs, full), s.spills+1
	return full.spill(s.host, s.spills-1, s.budget)
}

func (s *sorter) gather(p *sortPartition, e *manifests.Entry) {
	if p.into == nil || p.into.spilled {
		p.into = s.gathered[p.head.key]
		if p.into == nil {
			p.into = &gathering{frames: []frame{p.head}}
			s.gathered[p.head.key] = p.into
			s.held += gatheringOverhead + len(p.head.key) + len(p.head.values)
		}
	}
	g := p.into
	last := &g.frames[len(g.frames)-1]
	size := len(s.entry) + entryOverhead
	if len(last.entries) > 0 && len(last.entries)+size > frameSize {
		g.frames = append(g.frames, p.head)
		last = &g.frames[len(g.frames)-1]
		last.entries = make([]byte, 0, frameSize)
		s.held += frameSize
	}
	before := cap(last.entries)
	if need := len(last.entries) + size; need > before {
		// Doubling copies each entry less often than the small steps of append.
		last.entries = append(make([]byte, 0, max(need, min(2*before, frameSize))), last.entries...)
	}
	last.entries = avro.AppendBytes(avro.AppendLong(avro.AppendLong(last.entries, e.DataSequenceNumber().N), e.RecordCount()), s.entry)
	s.held += cap(last.entries) - before
	g.bytes += int64(len(s.entry))
}

// closeRun puts what is gathered in order, and starts afresh.
func (s *sorter) closeRun() *run {
	r := &run{}
	first := 0 // The first frame with the current range key.
	for _, key := range s.host.SortedKeys(maps.Keys(s.gathered)) {
		g := s.gathered[key]
		if len(r.frames) > 0 && g.frames[0].rangeKey() != r.frames[first].rangeKey() {
			first = len(r.frames)
		}
		r.frames = append(r.frames, g.frames...)
		r.frames[first].rangeBytes += g.bytes
		g.frames, g.spilled = nil, true
	}
	s.gathered, s.held = map[string]*gathering{}, 0
	return r
}
