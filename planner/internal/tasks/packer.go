package tasks

import (
	"math"
	"slices"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/steps"
)

// Settings are the read.split.* properties.
type Settings struct {
	TargetSize, Lookback, OpenFileCost int64
}

// Packer turns a stream of tasks into a stream of groups. It packs tasks of
// each grouping key apart, and holds only the bins that are still open.
type Packer struct {
	host     *steps.Host
	settings Settings
	out      Batch

	byKey   map[string]*openBins
	inOrder []*openBins

	// incoming maps the sender's residual indexes to ours, which are shared
	// between senders through interned.
	incoming []int
	interned map[abi.Expression]int
}

// openBins are those of one grouping key, oldest first.
type openBins struct{ bins []*bin }

type bin struct {
	splits []split
	weight int64
}

// NewPacker returns a packer that sends its groups to host.
func NewPacker(host *steps.Host, settings Settings) *Packer {
	p := &Packer{host: host, settings: settings, byKey: map[string]*openBins{}, interned: map[abi.Expression]int{}}
	p.out.Send = func(b *Batch) error { return host.Emit(abi.StepGroups, b) }
	return p
}

// AddBatch packs an encoded [Batch] of tasks from [AppendForPacking].
func (p *Packer) AddBatch(r *abi.Reader) error {
	r.Array()
	p.incoming = p.incoming[:min(max(int(r.Int()), 0), len(p.incoming))]
	p.incoming = append(p.incoming, abi.ReadList(r, p.intern)...)
	for range r.Array() {
		t := readForPacking(r)
		if t.Residual < 0 || t.Residual >= len(p.incoming) {
			r.Fail("a task has an unknown residual")
		}
		if r.Err() != nil {
			break
		}
		t.Residual = p.incoming[t.Residual]
		if err := p.add(t); err != nil {
			return err
		}
	}
	return r.Err()
}

func (p *Packer) intern(r *abi.Reader) int {
	var e abi.Expression
	e.ParseFrom(r)
	if _, ok := p.interned[e]; !ok {
		p.interned[e] = p.out.AddResidual(e)
	}
	return p.interned[e]
}

func (p *Packer) add(t *Task) error {
	open := p.byKey[string(t.Key)]
	if open == nil {
		open = &openBins{}
		p.byKey[string(t.Key)], p.inOrder = open, append(p.inOrder, open)
	}
	for s := range t.splits(p.settings.TargetSize) {
		p.host.Work(300 + 10*len(open.bins))
		if closed := open.place(s, p.weigh(s), p.settings); closed != nil {
			if err := p.emit(closed); err != nil {
				return err
			}
		}
		if err := p.host.Interrupted(); err != nil {
			return err
		}
	}
	return nil
}

func (p *Packer) weigh(s split) int64 {
	if p.settings.OpenFileCost > math.MaxInt64/s.filesCount() {
		return math.MaxInt64
	}
	return max(s.sizeBytes(), s.filesCount()*p.settings.OpenFileCost)
}

// place puts a split in the oldest bin with room, or in a new one. If too many
// are then open, it closes the heaviest and returns it.
func (o *openBins) place(s split, weight int64, settings Settings) *bin {
	for _, b := range o.bins {
		if weight <= settings.TargetSize-b.weight {
			b.splits, b.weight = append(b.splits, s), b.weight+weight
			return nil
		}
	}
	o.bins = append(o.bins, &bin{[]split{s}, weight})
	if int64(len(o.bins)) <= settings.Lookback {
		return nil
	}
	heaviest := 0
	for i, b := range o.bins {
		if b.weight > o.bins[heaviest].weight {
			heaviest = i
		}
	}
	closed := o.bins[heaviest]
	o.bins = slices.Delete(o.bins, heaviest, heaviest+1)
	return closed
}

func (p *Packer) emit(b *bin) error {
	splits := merge(b.splits)
	var size, rows, files int64
	for _, s := range splits {
		size, rows, files = saturatingAdd(size, s.sizeBytes()), saturatingAdd(rows, s.estimatedRows()), files+s.filesCount()
	}
	dst := append(abi.AppendArray(p.out.items.Data, abi.GroupLen), splits[0].task.Key...)
	dst = abi.AppendInt(abi.AppendInt(abi.AppendInt(dst, size), rows), files)
	return p.out.added(abi.AppendList(dst, splits, func(dst []byte, s split) []byte { return s.appendTo(dst) }))
}

// Close sends the bins that are still open.
func (p *Packer) Close() error {
	for _, open := range p.inOrder {
		for _, b := range open.bins {
			if err := p.emit(b); err != nil {
				return err
			}
		}
	}
	return p.out.Flush()
}
