package avro_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/iceplan/iceplan/planner/internal/avro"
)

func TestBytesIndexFindsEachKeyThatOccursOnce(t *testing.T) {
	// Keys of one, two and five bytes, some of which share a place in the index.
	keys := rapid.OneOf(rapid.Int64Range(0, 70), rapid.Int64Range(1020, 1100), rapid.Int64Range(8180, 8200), rapid.Just(int64(2147483546)))
	values := rapid.OneOf(rapid.SliceOfN(rapid.Byte(), 0, 9), rapid.SliceOfN(rapid.Byte(), 62, 65))
	var index avro.BytesIndex // Shared, so that earlier maps leave stale places.
	rapid.Check(t, func(t *rapid.T) {
		const start = 3
		b, asked := make([]byte, start), []int64{keys.Draw(t, "a key that may be absent")}
		for range rapid.IntRange(0, 2).Draw(t, "blocks") {
			count := rapid.IntRange(1, 14).Draw(t, "count")
			b = avro.AppendLong(b, int64(count))
			for range count {
				key, value := keys.Draw(t, "key"), values.Draw(t, "value")
				b, asked = avro.AppendBytes(avro.AppendLong(b, key), value), append(asked, key)
			}
		}
		b = avro.AppendLong(b, 0)
		end := len(b)
		cut := rapid.IntRange(start, end-1).Draw(t, "cut")
		require.Greater(t, index.Walk(b[:cut:cut], start), cut)

		b = append(b, make([]byte, rapid.SampledFrom([]int{0, 400}).Draw(t, "rest of the block"))...)
		require.Equal(t, end, index.Walk(b, start))
		for _, key := range asked {
			want, found, _ := avro.FindBytes(b, start, key)
			if found != 1 {
				want = nil
			}
			require.Equal(t, want, index.Find(b, start, key), "key %d", key)
		}
	})
}
