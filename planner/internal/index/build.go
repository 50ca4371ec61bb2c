package index

import (
	"encoding/binary"
	"math"

	"github.com/cespare/xxhash/v2"

	"github.com/iceplan/iceplan/planner/internal/avro"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/pruning"
)

// pageEntries is how many entries a page holds. A plan fetches a page for one
// of them, and a host pays for each blob, so it is a few KiB.
const pageEntries = 32

// builder turns the manifests that are read into blobs.
type builder struct {
	store    *store
	fieldIDs []int
	// lastSchema is the hash of the Avro schema that was remembered last.
	lastSchema uint64
	// tallies is set if shares are built.
	tallies bool

	// The rest is about the current manifest.
	name    name
	entries int
	// size counts the bytes of its blobs.
	size    int64
	summary summary
	page    []byte
	columns []columnBuilder
	shares  *shareBuilder
	part    []byte
}

type columnBuilder struct {
	// statistics holds each entry's after their length, and bounds two longs for each.
	statistics, bounds []byte
	lower, upper       int64
	hasBounds          bool
}

// watching returns a visitor that does as v does, and builds on the way.
func (b *builder) watching(v manifests.Visitor) manifests.Visitor {
	b.entries = 0
	watcher := v
	watcher.Entry = func(e *manifests.Entry) error {
		if err := b.add(e); err != nil {
			return err
		}
		return v.Entry(e)
	}
	watcher.Counted = func(m *manifests.File, found manifests.Counts) {
		b.finish(m, found)
		if v.Counted != nil {
			v.Counted(m, found)
		}
	}
	return watcher
}

func (b *builder) start(e *manifests.Entry) {
	schema, byName := e.WriterSchema()
	hash := xxhash.Sum64(schema)
	if hash != b.lastSchema {
		b.store.remember(b.store.schemaKey(hash), schema)
		b.lastSchema = hash
	}
	b.name, b.size, b.page, b.summary = b.store.nameOf(e.Manifest), 0, b.page[:0], summary{schema: int64(hash)}
	if byName {
		b.summary.byName = 1
	}
	if b.tallies {
		b.shares = newShareBuilder()
	}
	for i, c := range b.columns {
		b.columns[i] = columnBuilder{statistics: c.statistics[:0], bounds: c.bounds[:0], lower: math.MaxInt64, upper: math.MinInt64}
	}
}

func (b *builder) tooLarge() bool { return b.size > mostBytes(b.store.host.Limits.Memory) }

func (b *builder) add(e *manifests.Entry) error {
	if b.entries == 0 {
		// Small manifests never fill a page.
		if err := b.store.flushIfFull(); err != nil {
			return err
		}
		b.start(e)
	}
	b.entries++
	if b.tooLarge() {
		return nil
	}
	b.part = e.AppendStored(b.part[:0])
	b.page = avro.AppendBytes(b.page, b.part)
	b.size += int64(len(b.part))
	if b.tallies {
		if err := b.shares.add(e, b.part); err != nil {
			return err
		}
	}
	for i, id := range b.fieldIDs {
		c := &b.columns[i]
		b.part = e.AppendStoredColumn(b.part[:0], id)
		c.statistics = avro.AppendBytes(c.statistics, b.part)
		c.addBounds(pruning.LongBounds(e, id))
		b.size += int64(len(b.part)) + boundsSize
	}
	b.store.host.Work(300 + 600*len(b.columns))
	if b.entries%pageEntries != 0 {
		return nil
	}
	b.endPage()
	return b.store.flushIfFull()
}

// boundsSize is the bytes of one entry in a blob of bounds.
const boundsSize = 16

func (c *columnBuilder) addBounds(lower, upper int64) {
	c.bounds = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(c.bounds, uint64(lower)), uint64(upper))
	c.lower, c.upper = min(c.lower, lower), max(c.upper, upper)
	c.hasBounds = c.hasBounds || lower != math.MinInt64 || upper != math.MaxInt64
}

func (b *builder) endPage() {
	b.store.remember(b.name.key(kindPage, (b.entries-1)/pageEntries), b.page)
	b.summary.pageBytes += int64(len(b.page))
	b.page = b.page[:0]
}

func (b *builder) finish(m *manifests.File, found manifests.Counts) {
	// A manifest that seems cut short may yet be put right under the same name.
	maybeCut := found.Length < m.Length && !m.HasPhantoms()
	if b.entries > 0 && !b.tooLarge() && !maybeCut {
		b.rememberRest(found)
	}
	b.entries = 0
}

func (b *builder) rememberRest(found manifests.Counts) {
	if len(b.page) > 0 {
		b.endPage()
	}
	if b.tallies {
		b.shares.remember(b.store, b.name)
	}
	b.summary.counts = found
	b.store.remember(b.name.key(kindSummary, 0), b.summary.appendTo(b.part[:0]))
	for i, id := range b.fieldIDs {
		c, s := &b.columns[i], b.summary
		s.columnBytes, s.lower, s.upper = int64(len(c.statistics)), c.lower, c.upper
		b.store.remember(b.name.key(kindStatistics, id), c.statistics)
		if c.hasBounds {
			s.hasBounds, s.columnBytes = 1, s.columnBytes+int64(len(c.bounds))
			b.store.remember(b.name.key(kindBounds, id), c.bounds)
		}
		b.store.remember(b.name.key(kindColumnSummary, id), s.appendTo(b.part[:0]))
	}
}
