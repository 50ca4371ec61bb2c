package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/iceplan/iceplan/host/bench/internal/report"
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

// sandboxMetrics are the metrics of package host's benchmarks that the report shows.
var sandboxMetrics = []struct {
	benchmark, metric string
	figure            report.Figure
}{
	{"BenchmarkTimeToCancel", "p50-ms", report.Figure{What: "Time to cancel, median", Unit: "ms"}},
	{"BenchmarkTimeToCancel", "p99-ms", report.Figure{What: "Time to cancel, p99", Unit: "ms", AtMost: 50}},
	{"BenchmarkIdleInstance", "MiB/instance", report.Figure{What: "Memory of an idle instance", Unit: "MiB"}},
	{"BenchmarkSmallTenant/alone", "p99-ms", report.Figure{What: "A small tenant's p99, alone", Unit: "ms"}},
	{"BenchmarkSmallTenant/beside-heavy", "p99-ms", report.Figure{What: "A small tenant's p99, beside a heavy one", Unit: "ms"}},
}

func sandboxFigures(ctx context.Context, b *bench, row *report.Row) error {
	p, err := b.execute(ctx, "go", "test", "-run", "^$", "-bench", "TimeToCancel|IdleInstance|SmallTenant", "-benchtime", "2s", "./host")
	if err != nil {
		return err
	}
	for _, m := range sandboxMetrics {
		var ok bool
		if m.figure.Value, ok = metric(string(p.stdout), m.benchmark, m.metric); ok {
			row.Add(m.figure)
		} else {
			row.Problems = append(row.Problems, fmt.Sprintf("%s of package host reported no %s", m.benchmark, m.metric))
		}
	}
	return nil
}

// metric finds a value in the output of go test -bench.
func metric(output, benchmark, unit string) (float64, bool) {
	pattern := `(?m)^` + regexp.QuoteMeta(benchmark) + `(?:-\d+)?[ \t].*[ \t]([-\d.]+) ` + regexp.QuoteMeta(unit)
	match := regexp.MustCompile(pattern).FindStringSubmatch(output)
	if match == nil {
		return 0, false
	}
	value, err := strconv.ParseFloat(match[1], 64)
	return value, err == nil
}
