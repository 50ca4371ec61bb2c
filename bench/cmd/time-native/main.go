// Command time-native times package planner outside the sandbox, to show what
// the sandbox costs and to give profiles with the planner's own names in them.
// It checks no path and no limit, so it is no way to use iceplan.
package main

import (
	"context"
	"crypto/rand"
	"runtime"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host/bench/internal/timer"
)

func main() {
	timer.Main(func(context.Context) (timer.Contender, error) {
		c := contender{leader: newDriver()}
		for range runtime.GOMAXPROCS(0) {
			c.workers = append(c.workers, newDriver())
		}
		return c, nil
	})
}

// contender keeps its planners between runs, as the host keeps its instances.
type contender struct {
	leader  *driver
	workers []*driver
}

func (c contender) open(folder string) (abi.Source, error) {
	var table abi.Table
	request := abi.OpenRequest{Source: abi.Source{Location: folder, Key: rand.Text()}}
	err := c.leader.run(abi.OpOpen, request, &table, nil)
	return table.Source, err
}

func (c contender) Plan(_ context.Context, job timer.Job) (timer.Result, error) {
	source, err := c.open(job.Table)
	if err != nil {
		return timer.Result{}, err
	}
	request := abi.PlanRequest{Source: source, Scan: abi.ScanTable, Output: abi.OutputFiles}
	if job.Filter != "" {
		request.Refinements = append(request.Refinements, abi.Refinement{Op: abi.RefineFilter, Value: job.Filter})
	}
	if job.AsOfMs != 0 {
		request.Refinements = append(request.Refinements, abi.Refinement{Op: abi.RefineAsOfTime, ID: job.AsOfMs})
	}
	var tasks taskCounter
	shards := forker{workers: c.workers, output: tasks.handle}
	err = c.leader.run(abi.OpPlan, request, nil, shards.handle)
	return timer.Result{Plan: tasks.plan}, err
}

func (c contender) Rewrite(_ context.Context, job timer.Job) (timer.Output, error) {
	source, err := c.open(job.Table)
	if err != nil {
		return timer.Output{}, err
	}
	var result abi.RewriteResult
	var w writer
	defer w.spills.Close()
	shards := forker{workers: c.workers, output: w.handle}
	err = c.leader.run(abi.OpRewrite, abi.RewriteRequest{Source: source, SortBy: []string{job.Field}}, &result, shards.handle)
	return timer.Output{Manifests: result.After.Manifests, ManifestBytes: result.After.Bytes}, err
}
