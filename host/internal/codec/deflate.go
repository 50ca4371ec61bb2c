package codec

import (
	"sync/atomic"

	"github.com/klauspost/compress/flate"
)

// Entries whose bounds are mostly distinct values hardly repeat. There a deep
// search for matches takes over twice the time to gain about 6%, so it is kept
// for blocks that the quick search already halves.
var levels = [...]int{2, 5}

// Deflate compresses every block as raw deflate.
func (c *Codec) Deflate(blocks [][]byte) [][]byte {
	var next atomic.Int64
	out := make([][]byte, len(blocks))
	c.spread(len(blocks), func(l *lane) {
		for i := next.Add(1) - 1; i < int64(len(blocks)); i = next.Add(1) - 1 {
			out[i] = l.deflate(blocks[i])
		}
	})
	return out
}

// deflate ignores errors: the levels are valid, and a lane takes every write.
func (l *lane) deflate(block []byte) []byte {
	start := len(l.out)
	for i, level := range levels {
		if l.deflaters[i] == nil {
			l.deflaters[i], _ = flate.NewWriter(l, level)
		}
		l.out = l.out[:start]
		l.deflaters[i].Reset(l)
		_, _ = l.deflaters[i].Write(block)
		_ = l.deflaters[i].Close()
		if len(l.out)-start > len(block)/2 {
			break
		}
	}
	return l.out[start:len(l.out):len(l.out)]
}
