package avro_test

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/iceplan/iceplan/planner/internal/avro"
)

// words returns the first 16 bytes of a varint that is followed by filler.
func words(n int64, filler byte) (low, high uint64, size int) {
	encoded := binary.AppendVarint(nil, n)
	b := slices.Concat(encoded, bytes.Repeat([]byte{filler}, 16))
	return binary.LittleEndian.Uint64(b), binary.LittleEndian.Uint64(b[8:]), len(encoded)
}

func TestVarintLenAtEveryWidth(t *testing.T) {
	for shift := range 64 {
		for _, filler := range []byte{0, 0xff} {
			low, high, size := words(1<<shift, filler)
			assert.Equal(t, size, avro.VarintLen(low, high), "1<<%d", shift)
		}
	}
	assert.Greater(t, avro.VarintLen(1<<64-1, 0xffff), 10)
	assert.Greater(t, avro.VarintLen(1<<64-1, 1<<64-1), 10)
}

func TestShortLengthTakesOneOrTwoBytesAndNoNegative(t *testing.T) {
	for n := int64(-200); n < 9000; n++ {
		low, _, _ := words(n, 0xff)
		length, unusual := avro.ShortLength(low)
		if usual := 0 <= n && n < 8192; usual != (unusual == 0) || usual && int64(length) != n {
			t.Fatalf("%d gave the length %d and unusual %d", n, length, unusual)
		}
	}
}
