package main

import (
	"math"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/iceplan/iceplan/host"
)

func TestNumbers(t *testing.T) {
	for n, want := range map[int64]string{0: "0", 999: "999", 1000: "1,000", -123456: "-123,456", 1234567: "1,234,567"} {
		assert.Equal(t, want, count(n))
	}
	for n, want := range map[int64]string{1023: "1023 B", 1536: "1.5 KiB", 1<<20 - 1: "1.0 MiB", math.MaxInt64: "8.0 EiB"} {
		assert.Equal(t, want, byteSize(n))
	}
	for text, want := range map[string]size{
		"4096": 4096, "64k": 64 << 10, "8 MB": 8e6, "1.5GiB": 3 << 29, "": 0, "0": 0, "-1": 0, "NaN": 0, "1e30": 0, "1 mile": 0,
	} {
		var got size
		assert.Equal(t, want == 0, got.UnmarshalText([]byte(text)) != nil, text)
		assert.Equal(t, want, got, text)
	}
}

func TestSafe(t *testing.T) {
	assert.Equal(t, `é\x1b[0m\n\u009b\xff\u202e日本`, safe("é\x1b[0m\n\u009b\xff\u202e日本"))
}

func TestProgressAppearsOnlyOnATerminalAndForLongWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const erase, warning = "\r\x1b[K", "iceplan: warning: odd\n"
		for width, want := range map[int]string{0: warning, 80: erase + "reading: 500 of 2,000 (25%)" + erase + warning} {
			var stderr strings.Builder
			status := &statusLine{stderr: &stderr, width: width}
			status.progress(host.Progress{Phase: "reading", Done: 1, Total: 2000})
			time.Sleep(quietStart)
			status.progress(host.Progress{Phase: "reading", Done: 500, Total: 2000})
			status.progress(host.Progress{Phase: "reading", Done: 501, Total: 2000})
			status.warn("odd")
			assert.Equal(t, want, stderr.String())
		}
	})
}
