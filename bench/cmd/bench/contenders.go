package main

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/iceplan/iceplan/host/bench/internal/fresh"
	"github.com/iceplan/iceplan/host/bench/internal/report"
	"github.com/iceplan/iceplan/host/bench/internal/timer"
)

const (
	iceplan   = "iceplan"
	native    = "native"
	icebergGo = "iceberg-go"
	java      = "java"
	node      = "node"
	python    = "python"
	pyIceberg = "pyiceberg"
	polars    = "polars"
	// These keep what they read from one run to the next.
	iceplanIndex = iceplan + "-index"
	javaCache    = java + "-cache"
	polarsCache  = polars + "-cache"
	// A cold contender is no process of its own, but the start and first run of another's.
	cold        = "-cold"
	javaCold    = java + cold
	iceplanCold = iceplan + cold
)

const (
	pythonRunner = "bindings/python/check"
	// noFiles is a filter that no file passes, though only each file's own bounds show it.
	noFiles = "id < 0"
)

// contender is a command that prints a [timer.Result].
type contender struct {
	name string
	// command is relative to the checkout.
	command []string
	// script says that it only plans, has no subcommand, and takes filters as text.
	script bool
	// compiles says that its first process ever builds something, which must not be timed.
	compiles bool
	profiles bool
	// warmUp is the length of the one long turn that a JIT compiler needs.
	warmUp time.Duration
	// once says that it is too slow for more than the check.
	once bool
	// flags follow the job's own.
	flags []string
	// cached says that only its later runs count, and only against others that are cached.
	cached bool
	// keepsNone says that it cannot give a plan without reading the data, so it is asked for noFiles.
	keepsNone bool
}

var contenders = []contender{
	{name: iceplan, command: []string{".cache/bench/bin/time-iceplan"}, compiles: true, profiles: true},
	{name: native, command: []string{".cache/bench/bin/time-native"}, profiles: true},
	{name: node, command: []string{"node", "bench/node/plan.mjs"}, script: true, warmUp: 3 * time.Second},
	{name: python, command: []string{pythonRunner, "run", "bench/python/plan.py", "iceplan"}, script: true, compiles: true},
	{name: icebergGo, command: []string{".cache/bench/bin/time-iceberg-go"}},
	{name: java, command: []string{oracle}, compiles: true, warmUp: 7 * time.Second},
	{name: pyIceberg, command: []string{pythonRunner, "run", "bench/python/plan.py", "pyiceberg"}, script: true, once: true},
	{name: polars, command: []string{pythonRunner, "polars", "bench/python/plan.py", polars}, script: true, keepsNone: true},
	{
		name: iceplanIndex, command: []string{".cache/bench/bin/time-iceplan"}, flags: []string{"--index"},
		compiles: true, cached: true, warmUp: 3 * time.Second,
	},
	{
		name: javaCache, command: []string{oracle}, flags: []string{"--manifest-cache", "true"},
		compiles: true, cached: true, warmUp: 7 * time.Second,
	},
	{
		name: polarsCache, command: []string{pythonRunner, "polars", "bench/python/plan.py", polarsCache},
		script: true, keepsNone: true, cached: true, warmUp: 3 * time.Second,
	},
}

// racesAnywhere says that it can be compared on a workload that does not name it.
func (c contender) racesAnywhere() bool { return !c.cached && !c.keepsNone }

func contenderNames() (names []string) {
	for _, c := range contenders {
		names = append(names, c.name)
	}
	return names
}

func contenderNamed(name string) contender { return contenders[slices.Index(contenderNames(), name)] }

// job is what the contenders race on: a plan, or with sortBy a rewrite.
type job struct {
	table   table
	filter  filter
	asOfMs  int64
	sortBy  string
	latency time.Duration
	// aggregates are answered in place of a plan, by iceplan alone.
	aggregates string
	// upkeep is health, verify or diff, which take the place of a plan in the same way.
	upkeep string
}

// outcome is what one process printed and used.
type outcome struct {
	timer.Result
	usage report.Usage
}

// start runs a job several times in one process. A profile is written if named.
func (b *bench) start(ctx context.Context, c contender, j job, runs int, profile string) (outcome, error) {
	if j.table.rewritten {
		if err := fresh.Reset(b.folder(j.table)); err != nil {
			return outcome{}, err
		}
	}
	words := c.words(b.folder(j.table), j, runs)
	if c.profiles && profile != "" {
		words = append(words, "--cpu-profile", filepath.Join(b.out, profile+"-"+c.name+".prof"))
	}
	o, err := b.read(ctx, words, runs)
	if err == nil && j.sortBy != "" && o.Tasks == 0 {
		o.Plan, err = b.planRewritten(ctx, b.folder(j.table))
	}
	return o, err
}

// planRewritten plans a table without its old manifests, so a rewrite that kept one fails.
// A process of its own keeps this scan out of the rewrite's peak memory.
func (b *bench) planRewritten(ctx context.Context, folder string) (timer.Plan, error) {
	if err := fresh.RemoveOldManifests(folder); err != nil {
		return timer.Plan{}, err
	}
	after, err := b.read(ctx, contenderNamed(iceplan).words(folder, job{}, 1), 1)
	if err != nil {
		return timer.Plan{}, fmt.Errorf("planning from the new manifests alone: %w", err)
	}
	return after.Plan, nil
}

func (b *bench) read(ctx context.Context, words []string, runs int) (outcome, error) {
	p, err := b.execute(ctx, words...)
	if err != nil {
		return outcome{}, err
	}
	o := outcome{usage: p.usage}
	if err := json.Unmarshal(p.stdout, &o.Result); err != nil {
		return o, fmt.Errorf("the output of %q: %w", words, err)
	}
	if len(o.RunsMs) != runs {
		return o, fmt.Errorf("%q printed %d times for %d runs", words, len(o.RunsMs), runs)
	}
	return o, nil
}

func (c contender) words(folder string, j job, runs int) []string {
	words := slices.Clone(c.command)
	filter := string(j.filter.JSON)
	switch {
	case c.keepsNone:
		words, filter = append(words, folder), noFiles
	case c.script:
		words, filter = append(words, folder), j.filter.Text
	case j.sortBy != "":
		words = append(words, "time-rewrite", folder, j.sortBy)
	default:
		words = append(words, "time-plan", folder)
	}
	if filter != "" {
		words = append(words, "--filter", filter)
	}
	if j.asOfMs != 0 {
		words = append(words, "--as-of", strconv.FormatInt(j.asOfMs, 10))
	}
	if j.latency != 0 {
		words = append(words, "--latency", j.latency.String())
	}
	if j.aggregates != "" {
		words = append(words, "--aggregate", j.aggregates)
	}
	if j.upkeep != "" {
		words = append(words, "--upkeep", j.upkeep)
	}
	words = append(words, c.flags...)
	return append(words, "--runs", strconv.Itoa(runs))
}
