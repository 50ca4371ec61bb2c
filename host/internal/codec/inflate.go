package codec

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync/atomic"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zstd"

	"github.com/iceplan/iceplan/abi"
)

const (
	// batchSize is where an answer stops. The guest asks again for the rest.
	batchSize = 2 << 20
	// laneInput is the least compressed input that is worth waking a core for.
	laneInput = 32 << 10
	// maxZstdWindow leaves frames that want a larger buffer to the guest,
	// where it counts against the memory cap.
	maxZstdWindow = 16 << 20
)

// ErrTooLarge says that the first block inflates to more than the limit.
var ErrTooLarge = errors.New("the block passes the limit")

type flateReader interface {
	io.Reader
	flate.Resetter
}

// Supports reports whether [Codec.Inflate] knows an Avro codec.
func Supports(name string) bool { return name == abi.CodecDeflate || name == abi.CodecZstandard }

// Inflate inflates the first one or more of blocks. A damaged block gives nil.
//
// Only the first block may grow to limit. A later one that passes a batch ends
// the answer, so that a file of bombs costs one limit and not one for each core.
func (c *Codec) Inflate(ctx context.Context, name string, blocks [][]byte, limit int64) ([][]byte, error) {
	input := 0
	for _, block := range blocks {
		input += len(block)
	}
	var next, total atomic.Int64
	out, errs := make([][]byte, len(blocks)), make([]error, len(blocks))
	c.spread(min(len(blocks), 1+input/laneInput), func(l *lane) {
		for total.Load() < batchSize {
			i := next.Add(1) - 1
			if i >= int64(len(blocks)) {
				return
			}
			most := limit
			if i > 0 {
				most = min(limit, batchSize)
			}
			before := len(l.out)
			out[i], errs[i] = l.inflate(ctx, name, blocks[i], most)
			total.Add(int64(len(l.out) - before))
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	out = out[:min(int(next.Load()), len(out))]
	switch large := slices.Index(errs, ErrTooLarge); {
	case large == 0:
		return nil, ErrTooLarge
	case large > 0:
		return out[:large], nil
	}
	return out, nil
}

func (l *lane) inflate(ctx context.Context, name string, block []byte, limit int64) ([]byte, error) {
	r, err := l.reader(name, block)
	start := len(l.out)
	for err == nil {
		size := len(l.out) - start
		if len(l.out) == cap(l.out) {
			l.out = slices.Grow(l.out, max(256<<10, int(min(int64(len(l.out)), limit+1-int64(size)))))
		}
		var n int
		n, err = r.Read(l.out[len(l.out):cap(l.out)])
		l.out = l.out[:len(l.out)+n]
		if int64(size+n) > limit {
			return nil, ErrTooLarge
		}
		if err == nil {
			err = ctx.Err()
		}
	}
	if !errors.Is(err, io.EOF) || len(block) == 0 {
		return nil, err
	}
	return l.out[start:len(l.out):len(l.out)], nil
}

func (l *lane) reader(name string, block []byte) (io.Reader, error) {
	l.source.Reset(block)
	if name == abi.CodecDeflate {
		if l.inflater == nil {
			l.inflater, _ = flate.NewReader(&l.source).(flateReader)
		}
		return l.inflater, l.inflater.Reset(&l.source, nil)
	}
	if l.unzstd == nil {
		// With a concurrency of 1 it starts no goroutine, so it needs no Close.
		d, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err != nil {
			return nil, err
		}
		l.unzstd = d
	}
	return l.unzstd, l.unzstd.Reset(&l.source)
}
