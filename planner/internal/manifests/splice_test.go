package manifests

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSpliceEqualsPlainAppends(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		// Few values and a short block make neighbours, and its end, likely.
		block := make([]byte, random.IntN(12))
		for i := range block {
			block[i] = byte(random.IntN(3))
		}
		s, want := splice{out: []byte{9}, block: block}, []byte{9}
		for range random.IntN(10) {
			switch c := byte(random.IntN(3)); random.IntN(5) {
			case 0:
				s.out = append(s.flush(), c)
				want = append(want, c)
			case 1, 2:
				s.addByte(c)
				want = append(want, c)
			default:
				start := random.IntN(len(block) + 1)
				end := start + random.IntN(len(block)-start+1)
				s.addSpan(uint32(start), uint32(end))
				want = append(want, block[start:end]...)
			}
		}
		require.Equal(t, want, s.flush())
	}
}
