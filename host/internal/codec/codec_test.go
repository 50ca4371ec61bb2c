package codec

import (
	"bytes"
	"compress/flate"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host/internal/hosttest"
)

func sampleBlocks() [][]byte {
	random := rand.New(rand.NewPCG(1, 2))
	blocks := [][]byte{{}}
	for range 40 {
		var block []byte
		for range random.IntN(30_000) {
			block = fmt.Appendf(block, "file-%d,", random.IntN(5000))
		}
		blocks = append(blocks, block)
	}
	return blocks
}

func TestInflateAnswersInOrderAndInBatches(t *testing.T) {
	encoder, err := zstd.NewWriter(nil, zstd.WithZeroFrames(true))
	require.NoError(t, err)
	for name, compress := range map[string]func([]byte) []byte{
		// PyIceberg leaves three bytes of a checksum after each block.
		abi.CodecDeflate:   func(b []byte) []byte { return append(hosttest.Deflate(b), 1, 2, 3) },
		abi.CodecZstandard: func(b []byte) []byte { return encoder.EncodeAll(b, nil) },
	} {
		want := sampleBlocks()
		var blocks [][]byte
		for _, block := range want {
			blocks = append(blocks, compress(block))
		}
		c, answers := New(&Cores{}, 4), 0
		for ; len(blocks) > 0; answers++ {
			got, err := c.Inflate(t.Context(), name, blocks, 1<<20)
			require.NoError(t, err)
			require.NotEmpty(t, got)
			require.Equal(t, want[:len(got)], got)
			want, blocks = want[len(got):], blocks[len(got):]
		}
		assert.Greater(t, answers, 1)
		c.Close()
	}
}

func TestADamagedBlockIsLeftToTheGuest(t *testing.T) {
	good := hosttest.Deflate(bytes.Repeat([]byte("ab"), 100))
	got, err := New(&Cores{}, 1).Inflate(t.Context(), abi.CodecDeflate, [][]byte{good[:len(good)/2], {0xff}, {}, good}, 200)
	require.NoError(t, err)
	assert.Equal(t, [][]byte{nil, nil, nil, bytes.Repeat([]byte("ab"), 100)}, got)
}

func TestOnlyTheFirstBlockCanPassTheLimit(t *testing.T) {
	c, small, bomb := New(&Cores{}, 4), hosttest.Deflate([]byte("12345")), hosttest.Bomb(4096)

	got, err := c.Inflate(t.Context(), abi.CodecDeflate, [][]byte{small, bomb, bomb, small}, 1<<30)
	require.NoError(t, err)
	assert.Equal(t, [][]byte{[]byte("12345")}, got)

	_, err = c.Inflate(t.Context(), abi.CodecDeflate, [][]byte{bomb}, 8<<20)
	assert.ErrorIs(t, err, ErrTooLarge)
	_, err = c.Inflate(t.Context(), abi.CodecDeflate, [][]byte{small}, 4)
	assert.ErrorIs(t, err, ErrTooLarge)
	_, err = c.Inflate(t.Context(), abi.CodecDeflate, [][]byte{small}, 5)
	assert.NoError(t, err)
}

func TestTheStandardLibraryReadsWhatWeDeflate(t *testing.T) {
	want := sampleBlocks()
	got := New(&Cores{}, 4).Deflate(want)
	require.Len(t, got, len(want))
	for i, block := range got {
		plain, err := io.ReadAll(flate.NewReader(bytes.NewReader(block)))
		require.NoError(t, err)
		require.True(t, bytes.Equal(want[i], plain))
	}
}
