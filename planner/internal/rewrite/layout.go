package rewrite

import (
	"math"

	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/partition"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// layout says what manifests to write.
type layout struct {
	format  *manifests.Format
	spec    *partition.Spec
	deletes bool
	target  int64
	// dryRun compresses the manifests, to learn their sizes, and stores none.
	dryRun bool
}

const (
	// slack is how far above the target a manifest may go to keep a range key whole.
	slack = 1.2
	// overrun is where a manifest ends whatever the estimates said.
	overrun = 1.5
)

// cutter decides where one manifest ends and the next begins. It cuts between
// range keys. A key too large for one manifest gets several of equal size to
// itself, so that no two manifests overlap in more than that key.
type cutter struct {
	*manifestWriter
	// room is the compressed size of the entries that fill a manifest.
	room float64
	// left is the bytes of the current key's entries that are still to come, and
	// share how many of them the open manifest takes when the key is split.
	left, share int64
	split       bool
}

func (a *action) writeManifests(b *base, s *sorted, l layout) ([]*manifests.File, error) {
	w, err := a.newManifestWriter(b, l, s)
	if err != nil {
		return nil, err
	}
	// A target below the header's size must not give one entry a manifest.
	c := &cutter{manifestWriter: w, room: float64(max(l.target-w.headerSize, w.headerSize/4))}
	var values []types.Value
	for f, err := range merge(a.host, s.runs) {
		if err == nil && f.rangeBytes > 0 {
			err = c.startKey(f.rangeBytes)
		}
		if err != nil {
			return nil, err
		}
		values = readValues(values[:0], f.values, l.spec)
		if err := c.addFrame(&f, values); err != nil {
			return nil, err
		}
	}
	if err := c.finish(); err != nil {
		return nil, err
	}
	return c.done, checkEntries(c.done, s.entries)
}

func (c *cutter) startKey(bytes int64) error {
	size, filled := c.estimate(bytes), c.filled()
	room := float64(c.target - c.headerSize)
	fits := filled+size <= room || filled+size <= slack*room && filled+size-room < room-filled
	wasSplit := c.split
	c.left, c.share, c.split = bytes, 0, size > slack*c.room
	if wasSplit || !fits {
		return c.finish()
	}
	return nil
}

func (c *cutter) addFrame(f *frame, values []types.Value) error {
	summarized := false
	for e := range f.each() {
		if c.split && c.share <= 0 || c.filled() > overrun*c.room {
			if err := c.finish(); err != nil {
				return err
			}
			parts := max(math.Ceil(c.estimate(c.left)/c.room-(slack-1)), 1)
			c.share, summarized = int64(math.Ceil(float64(c.left)/parts)), false
		}
		if err := c.add(e); err != nil {
			return err
		}
		if !summarized {
			c.summarizer.Add(values)
		}
		c.left, c.share, summarized = c.left-int64(len(e.record)), c.share-int64(len(e.record)), true
	}
	return nil
}
