package index

import (
	"slices"

	"github.com/iceplan/iceplan/planner/internal/avro"
	"github.com/iceplan/iceplan/planner/internal/expressions"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/partition"
)

// Tally is told of the live files of a replayed manifest, the visited ones too,
// before any is visited. They share the partition of sample. That is nil if the
// filter keeps every partition, and then they are all of the manifest's.
type Tally func(m *manifests.File, sample *manifests.Entry, files, bytes int64) error

// share is the live files of one partition in one manifest.
type share struct {
	files, bytes int64
	// sample is a stored entry, since only an entry can be restored to a tuple.
	sample []byte
}

// shareBuilder sums the current manifest's files by partition.
type shareBuilder struct {
	shares     []*share
	partitions manifests.PerPartition[*share]
}

func newShareBuilder() *shareBuilder {
	b := &shareBuilder{}
	b.partitions.Build = func(partition.Tuple) *share {
		b.shares = append(b.shares, &share{})
		return b.shares[len(b.shares)-1]
	}
	return b
}

func (b *shareBuilder) add(e *manifests.Entry, stored []byte) error {
	if e.Status == manifests.Deleted {
		return nil
	}
	s, err := b.partitions.For(e)
	if err != nil {
		return err
	}
	if s.files == 0 {
		s.sample = slices.Clone(stored)
	}
	s.files, s.bytes = s.files+1, s.bytes+e.FileSize()
	return nil
}

func (b *shareBuilder) remember(store *store, n name) {
	var whole share
	var parts []byte
	for _, s := range b.shares {
		store.host.Work(200)
		whole.files, whole.bytes = whole.files+s.files, whole.bytes+s.bytes
		parts = s.appendTo(parts)
	}
	store.remember(n.key(kindShares, 0), parts)
	store.remember(n.key(kindTotal, 0), whole.appendTo(nil))
}

func (s *share) appendTo(dst []byte) []byte {
	return avro.AppendBytes(avro.AppendLong(avro.AppendLong(dst, s.files), s.bytes), s.sample)
}

// recallShares gets each manifest's total, or its shares and their schema if the filter tells partitions apart.
func (s *Source) recallShares(batch []*manifests.File) error {
	if s.tally == nil {
		return nil
	}
	for _, m := range batch {
		if h, spec := s.held[m], s.specs.ByID(m.SpecID); h != nil && spec != nil {
			h.byPartition = s.pruner.Projected(spec).Op != expressions.True
		}
	}
	wants := func(keys []key, h *held) []key {
		if !h.byPartition {
			return append(keys, h.name.key(kindTotal, 0))
		}
		return append(keys, h.name.key(kindShares, 0), s.store.schemaKey(uint64(h.summaries[0].schema)))
	}
	return s.recallEach(&s.buffers.shares, batch, wants, func(h *held, blobs [][]byte) bool {
		h.shares = blobs[0]
		if h.byPartition {
			h.schema = blobs[1]
		}
		return true
	})
}

func (s *Source) replayShares(m *manifests.File, h *held) (err error) {
	if h.byPartition {
		if err := s.restorer.Open(m, s.specs.ByID(m.SpecID), h.schema); err != nil {
			return err
		}
	}
	for pos := 0; pos < len(h.shares); {
		s.host.Work(800)
		var part share
		part.files, pos = avro.Long(h.shares, pos)
		part.bytes, pos = avro.Long(h.shares, pos)
		if part.sample, pos = avro.Bytes(h.shares, pos); pos > len(h.shares) {
			return manifests.ErrMalformed
		}
		var sample *manifests.Entry
		if h.byPartition {
			if sample, err = s.restorer.Entry(part.sample, nil); err != nil {
				return err
			}
		}
		if err := s.tally(m, sample, part.files, part.bytes); err != nil {
			return err
		}
	}
	return nil
}
