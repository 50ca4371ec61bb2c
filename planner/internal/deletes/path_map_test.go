package deletes

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPathMapKeepsEachKeyApart(t *testing.T) {
	paths := []string{"", "\x00", "\x00\x00", "a", "12345678", "12345678\x00"}
	for _, room := range []int{0, len(paths)} { // With no room, all share one bucket.
		m := newPathMap[int](room, func(int) {})
		for i, path := range paths {
			require.Nil(t, m.get([]byte(path)))
			*m.put([]byte(path)) += i
			*m.put([]byte(path)) += 100
		}
		var values []int
		for value := range m.values() {
			values = append(values, *value)
		}
		assert.ElementsMatch(t, []int{100, 101, 102, 103, 104, 105}, values)
		for i, path := range paths {
			assert.Equal(t, 100+i, *m.get([]byte(path)))
		}
	}
}

func TestPathsThatDifferAnywhereSpreadOut(t *testing.T) {
	const keys = 10_000
	for _, form := range []string{"%d", "s3://b/t/day=%d/part-0.parquet", "s3://b/t/data/%05d.orc", "s3://bucket/t/%d", "s3://b/%016x"} {
		collisions := 0
		m := newPathMap[int](keys, func(int) { collisions++ })
		for i := range keys {
			m.put(fmt.Appendf(nil, form, i))
		}
		// A perfect hash would meet keys²/2 ÷ 16,384 buckets, about 3,050.
		assert.Less(t, collisions, 4000, form)
	}
}
