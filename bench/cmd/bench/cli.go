package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"

	"github.com/iceplan/iceplan/host/bench/internal/report"
	"github.com/iceplan/iceplan/host/bench/internal/timer"
)

const (
	cliCached   = "iceplan plan"
	cliUncached = "iceplan plan, first run"
	// sampleFilter reads the same in iceplan and in PyIceberg.
	sampleFilter = "ts >= '2024-01-15T00:00:00+00:00' AND region IN ('eu', 'us')"
)

// wholeProcess times commands from their start to their exit.
func wholeProcess(ctx context.Context, b *bench, row *report.Row) error {
	if err := b.buildCLI(ctx); err != nil {
		return err
	}
	cacheDir, err := os.MkdirTemp("", "iceplan-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(cacheDir)
	first, err := b.planByCLI(ctx, cacheDir)
	if err != nil {
		return err
	}
	row.Timings = append(row.Timings, report.NewTiming(cliUncached, first.RunsMs, first.usage))

	field := []contender{{name: cliCached}}
	if b.chosen(pyIceberg) {
		field = append(field, contender{name: pyIceberg})
	}
	// A turn is a process with one run, so there are more of them.
	r := race{want: &first.Plan, turns: 2 * b.turns, singly: true, start: func(c contender, _ int) (outcome, error) {
		if c.name == cliCached {
			return b.planByCLI(ctx, cacheDir)
		}
		o, err := b.start(ctx, contenderNamed(pyIceberg), job{table: sampleTable, filter: filter{Text: sampleFilter}}, 1, "")
		o.RunsMs = []float64{o.ColdMs} // It leaves out the script that finds Python.
		return o, err
	}}
	r.run(field, row)
	row.AddSpeedup(cliCached, pyIceberg, 1)
	return nil
}

func (b *bench) buildCLI(ctx context.Context) error {
	_, err := b.execute(ctx, "go", "build", "-tags", "disable_grpc_modules", "-o", b.cache("bin", "iceplan"), "./host/cmd/iceplan")
	return err
}

func (b *bench) planByCLI(ctx context.Context, cacheDir string) (outcome, error) {
	p, err := b.execute(ctx, b.cache("bin", "iceplan"), "plan", b.folder(sampleTable),
		"--filter", sampleFilter, "--format", "jsonl", "--cache-dir", cacheDir)
	if err != nil {
		return outcome{}, err
	}
	o := outcome{Result: timer.Result{RunsMs: []float64{timer.Milliseconds(p.wall)}}, usage: p.usage}
	type file struct {
		Path string `json:"file-path"`
	}
	for line := range bytes.Lines(p.stdout) {
		var task struct {
			Data    file   `json:"data-file"`
			Deletes []file `json:"delete-files"`
		}
		if err := json.Unmarshal(line, &task); err != nil {
			return o, fmt.Errorf("the output of iceplan plan: %w", err)
		}
		counted := o.AddTask(task.Data.Path)
		for _, deletes := range task.Deletes {
			counted.AddDelete(deletes.Path)
		}
	}
	return o, nil
}
