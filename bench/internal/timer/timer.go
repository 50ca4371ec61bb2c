// Package timer gives the Go contenders the command line and the output of the
// Java oracle's timers, so that the harness treats them all alike.
package timer

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime/pprof"
	"time"

	"github.com/iceplan/iceplan/host/bench/internal/fresh"
)

const usage = `usage: time-plan TABLE [--filter JSON] [--as-of MS] [--runs N] [--cpu-profile FILE]
       time-rewrite TABLE FIELD [--runs N] [--cpu-profile FILE]`

var processStart = time.Now()

// Job is the work of one run.
type Job struct {
	// Table is the absolute path of a table in the Hadoop layout.
	Table string
	// Filter is in the REST catalog's JSON form, or empty.
	Filter string
	// AsOfMs is a time to travel to, or 0.
	AsOfMs int64
	// Field is the partition field that a rewrite sorts by.
	Field string
}

// Contender is a library under test. Each call must open the table anew.
type Contender interface {
	Plan(ctx context.Context, job Job) (Result, error)
	Rewrite(ctx context.Context, job Job) (Output, error)
}

// Main runs a contender's command. It calls start once the flags are parsed,
// those that the caller added to [flag.CommandLine] included.
func Main(start func(context.Context) (Contender, error)) {
	if err := run(context.Background(), os.Args[1:], start); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", filepath.Base(os.Args[0]), err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, start func(context.Context) (Contender, error)) (err error) {
	var job Job
	flag.StringVar(&job.Filter, "filter", "", "a filter, as `JSON`")
	flag.Int64Var(&job.AsOfMs, "as-of", 0, "travel to this time, in `milliseconds`")
	runs := flag.Int("runs", 1, "how many times to run")
	profile := flag.String("cpu-profile", "", "write a CPU profile of the runs to this `file`")
	switch {
	case len(args) >= 2 && args[0] == "time-plan":
		job.Table, args = args[1], args[2:]
	case len(args) >= 3 && args[0] == "time-rewrite":
		job.Table, job.Field, args = args[1], args[2], args[3:]
	default:
		return errors.New(usage)
	}
	if flag.CommandLine.Parse(args) != nil || flag.NArg() > 0 || *runs < 1 {
		return errors.New(usage)
	}
	if job.Table, err = filepath.Abs(job.Table); err != nil {
		return err
	}
	contender, err := start(ctx)
	if err != nil {
		return err
	}
	if *profile != "" {
		file, err := os.Create(*profile)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	result, err := repeat(ctx, contender, job, *runs)
	if err != nil {
		return fmt.Errorf("%s: %w", job.Table, err)
	}
	return json.NewEncoder(os.Stdout).Encode(result)
}

// repeat leaves the last rewrite in the table, for the harness to check.
func repeat(ctx context.Context, contender Contender, job Job, runs int) (Result, error) {
	var last Result
	var times []float64
	var cold float64
	for i := range runs {
		var result Result
		var err error
		if job.Field != "" {
			if err = fresh.Reset(job.Table); err != nil {
				return Result{}, err
			}
		}
		start := time.Now()
		if job.Field != "" {
			result.Output, err = contender.Rewrite(ctx, job)
		} else {
			result, err = contender.Plan(ctx, job)
		}
		times = append(times, Milliseconds(time.Since(start)))
		switch {
		case err != nil:
			return Result{}, err
		case i == 0:
			cold = Milliseconds(time.Since(processStart))
		case result.Plan != last.Plan:
			return Result{}, fmt.Errorf("run %d planned %v, but the one before planned %v", i+1, result.Plan, last.Plan)
		}
		last = result
	}
	last.RunsMs, last.ColdMs = times, cold
	return last, nil
}

// Milliseconds converts a duration, to the microsecond.
func Milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
