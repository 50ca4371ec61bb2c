package main

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMetric(t *testing.T) {
	const output = "BenchmarkAB-2 \t 9\t 7 p99-ms\nBenchmarkA-2 \t 40\t 1.5 p50-ms\t 12.25 p99-ms\nPASS\n"
	value, ok := metric(output, "BenchmarkA", "p99-ms")
	require.True(t, ok)
	require.Equal(t, 12.25, value)
	_, ok = metric(output, "BenchmarkAB", "p50-ms")
	require.False(t, ok)
}
