// Command time-iceplan times iceplan as users run it: the wasm module on wazero,
// with the default policy.
package main

import (
	"context"
	"flag"
	"fmt"
	"time"

	"github.com/iceplan/iceplan/host"
	"github.com/iceplan/iceplan/host/bench/internal/timer"
)

func main() {
	latency := flag.Duration("latency", 0, "add this `delay` to each storage request of a plan")
	index := flag.Bool("index", false, "keep a manifest index from run to run")
	aggregates := flag.String("aggregate", "", "answer this `list` in place of a plan")
	upkeep := flag.String("upkeep", "", "run this `operation` in place of a plan: health, verify or diff")
	timer.Main(func(ctx context.Context) (timer.Contender, error) {
		var options host.Options
		if *index {
			options.IndexSize = 2 << 30
		}
		store := &slowStore{latency: *latency}
		if *latency > 0 {
			options.Storage = map[string]host.Storage{"file": store}
		}
		rt, err := host.New(ctx, options)
		return contender{rt, store, *aggregates, *upkeep}, err
	})
}

type contender struct {
	rt         *host.Runtime
	store      *slowStore
	aggregates string
	upkeep     string
}

func (c contender) Plan(ctx context.Context, job timer.Job) (result timer.Result, err error) {
	table, err := c.rt.OpenTable(ctx, job.Table)
	if err != nil {
		return result, err
	}
	if c.upkeep != "" {
		return keepUp(ctx, table, c.upkeep)
	}
	scan := table.NewScan()
	if job.Filter != "" {
		scan = scan.Filter(host.FilterJSON([]byte(job.Filter)))
	}
	if job.AsOfMs != 0 {
		scan = scan.AsOfTime(time.UnixMilli(job.AsOfMs))
	}
	if c.aggregates != "" {
		return answer(ctx, scan, c.aggregates)
	}
	for task, err := range scan.PlanFiles(ctx) {
		if err != nil {
			return result, err
		}
		counted := result.AddTask(task.File.Path)
		for _, file := range task.Deletes {
			counted.AddDelete(file.Path)
		}
	}
	result.FilesRead = c.store.filesRead()
	return result, nil
}

// answer counts each answer as a task, so that the harness compares their values.
func answer(ctx context.Context, scan host.TableScan, aggregates string) (result timer.Result, err error) {
	for a, err := range scan.Aggregate(ctx, aggregates) {
		if err != nil {
			return result, err
		}
		result.AddTask(fmt.Sprint(a.Row.Values))
	}
	return result, nil
}

// keepUp counts each row as a task, so that the harness compares the runs.
func keepUp(ctx context.Context, table *host.Table, operation string) (result timer.Result, err error) {
	inspection, known := map[string]host.Inspection{
		"health": table.Health(host.HealthOptions{}), "verify": table.Verify(host.VerifyOptions{}), "diff": table.Diff(host.DiffOptions{}),
	}[operation]
	if !known {
		return result, fmt.Errorf("there is no operation %q", operation)
	}
	for row, err := range inspection.Rows(ctx) {
		if err != nil {
			return result, err
		}
		// A verification that gave up early would be quick.
		if severity := row.Get("severity"); operation == "verify" && severity != "ok" && severity != "harmless" {
			return result, fmt.Errorf("verify says: %v", row.Values)
		}
		result.AddTask(fmt.Sprint(row.Values))
	}
	return result, nil
}

func (c contender) Rewrite(ctx context.Context, job timer.Job) (timer.Output, error) {
	table, err := c.rt.OpenTable(ctx, job.Table)
	if err != nil {
		return timer.Output{}, err
	}
	result, err := table.RewriteManifests().SortBy(job.Field).Execute(ctx)
	if err != nil {
		return timer.Output{}, err
	}
	return timer.Output{Manifests: result.After.Manifests, ManifestBytes: result.After.Bytes}, nil
}
