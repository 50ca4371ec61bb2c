package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/iceplan/iceplan/host/bench/internal/report"
	"github.com/iceplan/iceplan/host/bench/internal/timer"
)

// upkeep sets health, verify and the diff of one append against a streamed plan.
func upkeep(ctx context.Context, b *bench, row *report.Row) error {
	plan, err := b.timeAlone(ctx, row, "streamed plan", appendedTable, everything)
	if plan == nil {
		return err
	}
	planMs := plan.MedianMs
	for _, step := range []struct {
		operation string
		atMost    float64
	}{{"health", 2}, {"verify", 2}, {"diff", 0.1}} {
		t, err := b.timeAlone(ctx, row, step.operation, appendedTable, upkeepJob(step.operation))
		if t == nil {
			return err
		}
		row.Add(report.Figure{What: step.operation + " over the streamed plan", Value: t.MedianMs / planMs, Unit: report.Times, AtMost: step.atMost})
	}
	return nil
}

func upkeepJob(operation string) question {
	return func(queries) job { return job{upkeep: operation} }
}

// wholeWarehouse sets one process for many small tables against one for a single table.
func wholeWarehouse(ctx context.Context, b *bench, row *report.Row) error {
	if err := b.buildCLI(ctx); err != nil {
		return err
	}
	root, err := os.MkdirTemp("", "iceplan-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	tables := max(int(1000*b.scale), 1)
	for i := range tables {
		if err := os.CopyFS(filepath.Join(root, strconv.Itoa(i)), os.DirFS(b.folder(sampleTable))); err != nil {
			return err
		}
	}
	var oneMs, allMs []float64
	var one, all process
	for turn := range 2*b.turns + 2 {
		if one, err = b.execute(ctx, b.cache("bin", "iceplan"), "health", filepath.Join(root, "0")); err != nil {
			return err
		}
		if all, err = b.execute(ctx, b.cache("bin", "iceplan"), "health", "--all", root, "--format", "jsonl"); err != nil {
			return err
		}
		if checked := bytes.Count(all.stdout, []byte(`"outcome":"checked"`)); checked != tables {
			return fmt.Errorf("%d of %d tables were checked", checked, tables)
		}
		if turn > 0 { // The first may have compiled the module.
			oneMs, allMs = append(oneMs, timer.Milliseconds(one.wall)), append(allMs, timer.Milliseconds(all.wall))
		}
	}
	timings := []report.Timing{report.NewTiming("iceplan health", oneMs, one.usage), report.NewTiming("iceplan health --all", allMs, all.usage)}
	row.Timings = slices.Concat(row.Timings, timings)
	row.Add(report.Figure{What: "All tables over one", Value: timings[1].MedianMs / timings[0].MedianMs, Unit: report.Times, AtMost: 100})
	return nil
}
