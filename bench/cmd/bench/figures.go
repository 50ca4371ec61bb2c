package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/iceplan/iceplan/bench/internal/report"
)

func moduleSize(_ context.Context, b *bench, row *report.Row) error {
	wasm, err := os.ReadFile(filepath.Join(b.root, "guest", "module", "iceplan.wasm"))
	if err != nil {
		return err
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := w.Write(wasm); err != nil {
		return err
	}
	if err := w.Close(); err != nil {
		return err
	}
	row.Add(report.Figure{What: "Size", Value: float64(len(wasm)) / 1e6, Unit: "MB"})
	row.Add(report.Figure{What: "Size, gzipped", Value: float64(packed.Len()) / 1e6, Unit: "MB", AtMost: 2.5})
	return nil
}

// sandboxFigures reports the Go benchmarks of package host.
func sandboxFigures(ctx context.Context, b *bench, row *report.Row) error {
	p, err := b.execute(ctx, "go", "test", "-run", "^$", "-bench", ".", "./host")
	if err != nil {
		return err
	}
	for _, figure := range parseBenchmarks(string(p.stdout)) {
		row.Add(figure)
	}
	if len(row.Figures) == 0 {
		return errors.New("package host has no benchmarks")
	}
	return nil
}

// parseBenchmarks returns each metric in the output of go test -bench.
func parseBenchmarks(output string) (figures []report.Figure) {
	for line := range strings.Lines(output) {
		words := strings.Fields(line)
		for i := 2; i+1 < len(words) && strings.HasPrefix(words[0], "Benchmark"); i += 2 {
			if value, err := strconv.ParseFloat(words[i], 64); err == nil {
				figures = append(figures, report.Figure{What: words[0], Value: value, Unit: words[i+1]})
			}
		}
	}
	return figures
}
