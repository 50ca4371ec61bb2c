package index

import (
	"encoding/binary"
	"slices"

	"github.com/iceplan/iceplan/planner/internal/avro"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/pruning"
)

// fetched is what was recalled of one manifest, for one batch.
type fetched struct {
	// candidates are the positions of the entries that are still in the running, ascending.
	candidates []int32
	// statistics has a blob for each column, and pages one for each page with a candidate.
	statistics, pages [][]byte
	schema            []byte
	// shares are for a [Tally]: one for each partition if byPartition is set, and otherwise one in all.
	shares      []byte
	byPartition bool
}

// buffers hold the blobs of one batch.
type buffers struct{ bounds, statistics, pages, shares []byte }

// fetch narrows each manifest down to its candidates, by ever dearer tests, and
// recalls those. It forgets a manifest of which any blob is missing.
func (s *Source) fetch(batch []*manifests.File) error {
	if err := s.recallShares(batch); err != nil {
		return err
	}
	if err := s.testBounds(batch); err != nil {
		return err
	}
	if err := s.testStatistics(batch); err != nil {
		return err
	}
	return s.recallEach(&s.buffers.pages, batch, s.pageKeys, func(h *held, blobs [][]byte) bool {
		h.schema, h.pages = blobs[0], blobs[1:]
		return true
	})
}

// recallEach recalls the blobs that each manifest wants, in one step. use is
// given them if it wants any, and reports whether they were sound.
func (s *Source) recallEach(buf *[]byte, batch []*manifests.File, wants func([]key, *held) []key, use func(*held, [][]byte) bool) error {
	var keys []key
	ends := make([]int, len(batch))
	for i, m := range batch {
		if h := s.held[m]; h != nil {
			keys = wants(keys, h)
		}
		ends[i] = len(keys)
	}
	blobs, err := s.store.recall(buf, keys)
	if err != nil {
		return err
	}
	start := 0
	for i, m := range batch {
		own := blobs[start:ends[i]]
		start = ends[i]
		if len(own) > 0 && (slices.ContainsFunc(own, isMissing) || !use(s.held[m], own)) {
			delete(s.held, m)
		}
	}
	return nil
}

func isMissing(blob []byte) bool { return blob == nil }

// windowsOf returns the windows that a manifest's bounds can be tested against,
// and whether one of them excludes the whole manifest.
func (s *Source) windowsOf(h *held) (windows []pruning.Window, excluded bool) {
	if s.pruner == nil {
		return nil, false
	}
	for _, w := range s.pruner.Windows {
		column := &h.summaries[slices.Index(s.columns, w.FieldID)]
		if w.Excludes(column.lower, column.upper) {
			return nil, true
		}
		if column.hasBounds != 0 {
			windows = append(windows, w.Within(column.lower, column.upper))
		}
	}
	return windows, false
}

func (s *Source) testBounds(batch []*manifests.File) error {
	wants := func(keys []key, h *held) []key {
		windows, excluded := s.windowsOf(h)
		if !excluded && len(windows) == 0 {
			h.candidates = make([]int32, h.summaries[0].entries())
			for i := range h.candidates {
				h.candidates[i] = int32(i)
			}
		}
		for _, w := range windows {
			keys = append(keys, h.name.key(kindBounds, w.FieldID))
		}
		return keys
	}
	return s.recallEach(&s.buffers.bounds, batch, wants, func(h *held, blobs [][]byte) bool {
		size := boundsSize * h.summaries[0].entries()
		if slices.ContainsFunc(blobs, func(blob []byte) bool { return len(blob) != size }) {
			return false
		}
		s.host.Work(size / 2)
		windows, _ := s.windowsOf(h)
		h.candidates = within(windows[0], blobs[0])
		for i := 1; i < len(windows); i++ {
			h.candidates = slices.DeleteFunc(h.candidates, func(position int32) bool {
				return windows[i].Excludes(boundsAt((*[boundsSize]byte)(blobs[i][boundsSize*int(position):])))
			})
		}
		return true
	})
}

// within returns the positions of the bounds that a window does not exclude.
// It is the one loop of a repeated plan that sees every file.
func within(w pruning.Window, bounds []byte) (positions []int32) {
	for position := int32(0); len(bounds) >= boundsSize; position++ {
		lower, upper := boundsAt((*[boundsSize]byte)(bounds))
		if !w.Outside(lower, upper) && !w.Excludes(lower, upper) {
			positions = append(positions, position)
		}
		bounds = bounds[boundsSize:]
	}
	return positions
}

func boundsAt(b *[boundsSize]byte) (lower, upper int64) {
	return int64(binary.LittleEndian.Uint64(b[:8])), int64(binary.LittleEndian.Uint64(b[8:]))
}

func (s *Source) testStatistics(batch []*manifests.File) error {
	wants := func(keys []key, h *held) []key {
		if len(h.candidates) > 0 {
			for _, id := range s.columns {
				keys = append(keys, h.name.key(kindStatistics, id))
			}
		}
		return keys
	}
	return s.recallEach(&s.buffers.statistics, batch, wants, func(h *held, blobs [][]byte) bool {
		h.statistics = blobs
		if s.pruner == nil {
			return true
		}
		columns, kept := newColumnCursors(blobs), h.candidates[:0]
		for _, position := range h.candidates {
			s.host.Work(300 * len(blobs))
			e, err := s.restorer.Statistics(columns.at(position))
			if err != nil {
				return false
			}
			// A file that claims no rows is judged by all of its columns, which its page has.
			if e.RecordCount() == 0 || s.pruner.File(e) {
				kept = append(kept, position)
			}
		}
		h.candidates = kept
		return true
	})
}

func (s *Source) pageKeys(keys []key, h *held) []key {
	lastPage := -1
	for _, position := range h.candidates {
		if lastPage < 0 {
			keys = append(keys, s.store.schemaKey(uint64(h.summaries[0].schema)))
		}
		if page := int(position) / pageEntries; page != lastPage {
			keys, lastPage = append(keys, h.name.key(kindPage, page)), page
		}
	}
	return keys
}

// cursor moves forward through a blob of parts, each after its length.
type cursor struct {
	blob []byte
	// next is the part that starts at offset.
	next   int32
	offset int
}

// at returns a later part than the last, or nil if the blob ends before it.
func (c *cursor) at(position int32) (part []byte) {
	for ; c.next < position && c.offset < len(c.blob); c.next++ {
		// Most parts are passed, and a short one's length is one byte: its double.
		if head := c.blob[c.offset]; head < 0x80 {
			c.offset += 1 + int(head/2)
		} else {
			_, c.offset = avro.Bytes(c.blob, c.offset)
		}
	}
	part, c.offset = avro.Bytes(c.blob, c.offset)
	c.next++
	return part
}

// columnCursors gives the statistics of one entry after another.
type columnCursors struct {
	cursors []cursor
	parts   [][]byte
}

func newColumnCursors(blobs [][]byte) columnCursors {
	c := columnCursors{make([]cursor, len(blobs)), make([][]byte, len(blobs))}
	for i, blob := range blobs {
		c.cursors[i].blob = blob
	}
	return c
}

func (c *columnCursors) at(position int32) [][]byte {
	for i := range c.cursors {
		c.parts[i] = c.cursors[i].at(position)
	}
	return c.parts
}
