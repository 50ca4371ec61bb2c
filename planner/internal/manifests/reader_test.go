package manifests

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEqualWordsSeesEveryByte(t *testing.T) {
	for size := range 26 {
		a := bytes.Repeat([]byte{'a'}, size)
		assert.True(t, equalWords(a, bytes.Clone(a)))
		assert.False(t, equalWords(a, append(bytes.Clone(a), 'a')))
		for i := range a {
			b := bytes.Clone(a)
			b[i]++
			assert.False(t, equalWords(a, b), "byte %d of %d", i, size)
		}
	}
}
