package rewrite

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestChecksumSeesChangedBytesAndSwappedWords(t *testing.T) {
	part := make([]byte, 100)
	for i := range part {
		part[i] = byte(i)
	}
	for i := range part {
		changed := bytes.Clone(part)
		changed[i] ^= 1
		assert.NotEqual(t, checksum(part), checksum(changed), "byte %d", i)
	}
	for i := 0; i+16 <= len(part); i += 8 {
		swapped := bytes.Clone(part)
		copy(swapped[i:], part[i+8:i+16])
		copy(swapped[i+8:], part[i:i+8])
		assert.NotEqual(t, checksum(part), checksum(swapped), "the words at %d", i)
	}
}
