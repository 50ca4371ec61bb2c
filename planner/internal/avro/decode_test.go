package avro_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	hamba "github.com/hamba/avro/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/avro"
)

// anyWidth returns a number whose varint is as likely to be short as long.
func anyWidth(r *rand.Rand) int64 { return int64(r.Uint64()) >> r.IntN(64) }

func TestLong(t *testing.T) {
	for _, want := range []int64{0, -1, 63, 64, -64, -65, 8191, 8192, math.MaxInt64, math.MinInt64} {
		b := binary.AppendVarint([]byte{0xff}, want)
		got, next := avro.Long(b, 1)
		assert.Equal(t, want, got)
		assert.Equal(t, len(b), next)
		_, next = avro.Long(b[:len(b)-1], 1)
		assert.Equal(t, avro.Bad, next)
	}
	_, next := avro.Long(append(bytes.Repeat([]byte{0x80}, 10), 0), 0)
	assert.Equal(t, avro.Bad, next, "eleven bytes")
}

func TestSkipLongsStopsAfterEachVarint(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for round := range 200 {
		var b []byte
		ends := []int{0}
		for range 20 {
			b = binary.AppendVarint(b, anyWidth(r)>>(round%64))
			ends = append(ends, len(b))
		}
		for from, start := range ends {
			for n, want := range append(ends[from:len(ends):len(ends)], avro.Bad) {
				if got := avro.SkipLongs(b, start, n); got != want {
					t.Fatalf("%d varints from %d of %x: got %d, want %d", n, start, b, got, want)
				}
			}
		}
		require.Equal(t, avro.Bad, avro.SkipLongs(b, avro.Bad, 1))
	}
}

type pair struct {
	Key   int    `avro:"key"`
	Value []byte `avro:"value"`
}

func TestFindBytesFindsWhatTheLibraryWrote(t *testing.T) {
	schema := hamba.MustParse(`{"type":"array","items":{"type":"record","name":"kv","fields":[{"name":"key","type":"int"},{"name":"value","type":"bytes"}]}}`)
	encodings := []hamba.API{hamba.Config{DisableBlockSizeHeader: true}.Freeze(), hamba.Config{BlockLength: 3}.Freeze()}
	// These lie on each side of the widths that the fast path takes.
	keys, lengths := []int{0, 1, -1, 63, 64, 65, 128, 8191, 8192, 8193, 2147483546}, []int{0, 1, 8, 63, 64, 200}
	r := rand.New(rand.NewPCG(2, 2))
	for round := range 300 {
		pairs, values := make([]pair, r.IntN(12)), map[int][][]byte{}
		for i := range pairs {
			p := pair{keys[r.IntN(len(keys))], bytes.Repeat([]byte{byte(r.Uint32())}, lengths[r.IntN(len(lengths))])}
			pairs[i], values[p.Key] = p, append(values[p.Key], p.Value)
		}
		b, err := encodings[round%2].Marshal(schema, pairs)
		require.NoError(t, err)
		for _, key := range keys {
			value, found, next := avro.FindBytes(b, 0, int64(key))
			require.Equal(t, [2]int{len(values[key]), len(b)}, [2]int{found, next}, "key %d in %x", key, b)
			if found == 1 {
				require.Equal(t, values[key][0], value)
			}
		}
		for size := range len(b) {
			if _, _, next := avro.FindBytes(b[:size:size], 0, 0); next <= size {
				t.Fatalf("%x was whole when cut at %d", b, size)
			}
		}
	}
}

func TestAnOverlongCountIsNotZero(t *testing.T) {
	overlong := append(bytes.Repeat([]byte{0x81}, 11), 1)
	_, found := avro.FindLong(append(append([]byte{2, 10}, overlong...), 0), 5)
	assert.Zero(t, found)
}

func parse(text string) (*avro.Schema, error) { return avro.ParseSchema(text, 200, func(int) {}) }

func TestBadSchemasAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{"type":"record","name":"r","fields":[{"name":"next","type":["null","r"]}]}`: "recursive",
		`{"type":"array","items":"nameless"}`:                                         "unknown type",
		`{"type":"fixed","name":"f","size":-1}`:                                       "negative size",
		`{"type":"record","name":"r"}`:                                                `"fields" is missing`,
		`{"name":"typeless"}`:                                                         "expected a type",
		`{"type":"array"}`:                                                            "expected a type",
		`[7]`:                                                                         "expected a type",
		`{"type":"int"`:                                                               "broken JSON",
	} {
		_, err := parse(text)
		assert.ErrorIs(t, err, abi.CodeCorrupt, text)
		assert.ErrorContains(t, err, want)
	}
}

// doubling returns a union of records, each of which holds the one before it twice.
func doubling(levels int) string {
	records := []string{`{"type":"record","name":"r0","fields":[]}`}
	for i := range levels {
		records = append(records, fmt.Sprintf(`{"type":"record","name":"r%d","fields":[{"name":"a","type":"r%[2]d"},{"name":"b","type":"r%[2]d"}]}`, i+1, i))
	}
	return "[" + strings.Join(records, ",") + "]"
}

func TestNamesCannotMultiplyWorkOrDepth(t *testing.T) {
	schema, err := parse(doubling(100))
	require.NoError(t, err)
	assert.Equal(t, 2, avro.Skip(binary.AppendVarint(nil, 100), 0, schema), "2^100 empty records take no bytes")

	_, err = parse(doubling(201))
	assert.ErrorIs(t, err, abi.CodeLimit)
}
