package codec

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync/atomic"

	"github.com/klauspost/compress/zstd"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host/internal/inflate"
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
var ErrTooLarge = inflate.ErrTooLarge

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

func (l *lane) inflate(ctx context.Context, name string, block []byte, limit int64) (_ []byte, err error) {
	l.out = slices.Grow(l.out, 1) // An empty block must not come out as nil.
	start := len(l.out)
	if name == abi.CodecDeflate {
		l.out, err = l.inflater.Append(ctx, l.out, block, limit)
	} else {
		err = l.appendZstd(ctx, block, limit)
	}
	if err != nil {
		return nil, err
	}
	return l.out[start:len(l.out):len(l.out)], nil
}

func (l *lane) appendZstd(ctx context.Context, block []byte, limit int64) (err error) {
	if l.unzstd == nil {
		// With a concurrency of 1 it starts no goroutine, so it needs no Close.
		if l.unzstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow)); err != nil {
			return err
		}
	}
	l.source.Reset(block)
	err = l.unzstd.Reset(&l.source)
	for start := len(l.out); err == nil; {
		size := len(l.out) - start
		if len(l.out) == cap(l.out) {
			l.out = slices.Grow(l.out, max(256<<10, int(min(int64(len(l.out)), limit+1-int64(size)))))
		}
		var n int
		n, err = l.unzstd.Read(l.out[len(l.out):cap(l.out)])
		l.out = l.out[:len(l.out)+n]
		if int64(size+n) > limit {
			return ErrTooLarge
		}
		if err == nil {
			err = ctx.Err()
		}
	}
	if errors.Is(err, io.EOF) && len(block) > 0 {
		return nil
	}
	return err
}
