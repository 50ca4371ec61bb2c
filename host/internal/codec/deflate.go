package codec

import (
	"sync/atomic"

	"github.com/klauspost/compress/flate"
)

const deflateLevel = 5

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

// deflate cannot fail: the level is valid, and the lane takes every write.
func (l *lane) deflate(block []byte) []byte {
	if l.deflater == nil {
		l.deflater, _ = flate.NewWriter(l, deflateLevel)
	}
	start := len(l.out)
	l.deflater.Reset(l)
	_, _ = l.deflater.Write(block)
	_ = l.deflater.Close()
	return l.out[start:len(l.out):len(l.out)]
}
