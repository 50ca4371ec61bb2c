package main

import (
	"bytes"
	"errors"
	"io"
	"runtime"
	"sync"

	"github.com/klauspost/compress/flate"

	"github.com/iceplan/iceplan/abi"
)

// These match the host's, so that the sandbox is the only difference.
const (
	inflateBatch = 2 << 20
	deflateLevel = 5
)

// codec serves deflate blocks. Its answers are valid until its next call.
type codec struct {
	source    bytes.Reader
	inflater  io.Reader
	inflated  bytes.Buffer
	deflaters sync.Pool
}

func (c *codec) inflate(request abi.Blocks) (any, error) {
	if request.Codec != abi.CodecDeflate {
		return nil, errDeclined
	}
	if c.inflater == nil {
		c.inflater = flate.NewReader(&c.source)
	}
	c.inflated.Reset()
	var blocks [][]byte
	for _, block := range request.Blocks {
		start := c.inflated.Len()
		if start >= inflateBatch {
			break
		}
		c.source.Reset(block)
		if err := c.inflater.(flate.Resetter).Reset(&c.source, nil); err != nil {
			return nil, err
		}
		if _, err := c.inflated.ReadFrom(c.inflater); err != nil {
			return nil, err
		}
		blocks = append(blocks, c.inflated.Bytes()[start:])
	}
	return abi.Blocks{Blocks: blocks}, nil
}

func (c *codec) deflate(request abi.Blocks) (any, error) {
	blocks := make([][]byte, len(request.Blocks))
	errs := make([]error, len(blocks))
	var lanes sync.WaitGroup
	cores := runtime.GOMAXPROCS(0)
	for lane := range cores {
		lanes.Go(func() {
			for i := lane; i < len(blocks); i += cores {
				blocks[i], errs[i] = c.deflateBlock(request.Blocks[i])
			}
		})
	}
	lanes.Wait()
	return abi.Blocks{Blocks: blocks}, errors.Join(errs...)
}

func (c *codec) deflateBlock(block []byte) (_ []byte, err error) {
	w, ok := c.deflaters.Get().(*flate.Writer)
	if !ok {
		if w, err = flate.NewWriter(nil, deflateLevel); err != nil {
			return nil, err
		}
	}
	defer c.deflaters.Put(w)
	var out bytes.Buffer
	w.Reset(&out)
	_, err = w.Write(block)
	err = errors.Join(err, w.Close())
	return out.Bytes(), err
}
