package overlap

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"
)

func TestNeighboursMayMeetAtOneKey(t *testing.T) {
	sorted := []Range{{"a", "c"}, {"c", "c"}, {"c", "c"}, {"c", "f"}, {"g", "h"}}
	assert.Equal(t, Result{Others: []int{0, 0, 0, 0, 0}}, Among(sorted, func(int) {}))
}

func TestAmongEqualsComparingEveryPair(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		key := rapid.SampledFrom([]string{"a", "b", "c", "d", "e", "f"})
		ranges := make([]Range, rapid.IntRange(0, 9).Draw(t, "ranges"))
		for i := range ranges {
			ranges[i] = Range{}.Widen(key.Draw(t, "one end")).Widen(key.Draw(t, "the other"))
		}
		want, spanning := Result{Others: make([]int, len(ranges))}, map[byte]int{}
		for i, a := range ranges {
			for j, b := range ranges {
				if i != j && a.Least < b.Greatest && b.Least < a.Greatest {
					want.Others[i]++
				}
			}
			if want.Others[i] == 0 {
				continue
			}
			want.Count++
			for k := a.Least[0]; k <= a.Greatest[0]; k++ {
				spanning[k]++
				want.Deepest = max(want.Deepest, spanning[k])
			}
		}
		assert.Equal(t, want, Among(ranges, func(int) {}))
	})
}
