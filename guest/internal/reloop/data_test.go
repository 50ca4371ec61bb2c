package main

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNearSegmentsAreJoinedWithZeros(t *testing.T) {
	at := func(start int, data string) []byte {
		return appendSized(append(appendConst([]byte{0}, start), opEnd), []byte(data))
	}
	merged, err := mergeData(slices.Concat([]byte{3}, at(100, "ab"), at(5000, "d"), at(104, "c")))
	require.NoError(t, err)
	assert.Equal(t, slices.Concat([]byte{2}, at(100, "ab\x00\x00c"), at(5000, "d")), merged)

	_, err = mergeData(slices.Concat([]byte{2}, at(100, "ab"), at(101, "c")))
	assert.ErrorContains(t, err, "overlap")
}
