package main

import (
	"context"
	"time"

	"github.com/iceplan/iceplan/host/bench/internal/report"
)

// workload is a row of the report.
type workload struct {
	name, title string
	tables      []table
	run         runner
	// optional workloads run only when they are named.
	optional bool
}

type runner func(context.Context, *bench, *report.Row) error

// targets say how many times faster than each peer iceplan aims to be.
type targets struct{ icebergGo, java float64 }

// headline is the workload of the chart.
const headline = "selective"

const streamingMiB = 400

func workloads() []workload {
	on := func(tables ...table) []table { return tables }
	plan := func(name, title string, t table, ask question, want targets) workload {
		return workload{name: name, title: title, tables: on(t), run: func(ctx context.Context, b *bench, row *report.Row) error {
			return b.racePlan(ctx, row, t, ask, want)
		}}
	}
	return []workload{
		{name: headline, title: "200,000 files, 20 columns; a filter keeps 100", tables: on(filesTable), run: selectivePlan},
		{name: "stream", title: "200,000 files, all tasks streamed", tables: on(filesTable), run: streamedPlan},
		plan("partition", "200,000 files; a partition filter keeps one manifest", filesTable, onePartition, targets{2, 1}),
		plan("manifests", "5,000 manifests of 4 entries", manifestsTable, everything, targets{4, 2}),
		plan("deletes", "100,000 data files with 20,000 delete files", deletesTable, everything, targets{3, 1}),
		plan("snapshots", "20,000 snapshots, time travel", snapshotsTable, timeTravel, targets{2, 1}),
		plan("wide", "20,000 files, 200 columns; a filter keeps 100", wideTable, fewFiles, targets{6, 2}),
		plan("pyiceberg-layout", "20,000 files in PyIceberg's layout", pyIcebergTable, everything, targets{3, 1}),
		{name: "rewrite", title: "Sorted rewrite of 200,000 entries", tables: on(rewriteTable), run: sortedRewrite},
		{name: "repeated", title: "200,000 files; a filter keeps 100, with caches on", tables: on(filesTable), run: repeatedPlan},
		{name: "aggregates", title: "200,000 files; aggregates against a filtered plan", tables: on(filesTable), run: aggregates},
		{name: "upkeep", title: "200,000 files; health, verify and diff against a streamed plan", tables: on(appendedTable), run: upkeep},
		{name: "warehouse", title: "The health of 1,000 small tables", tables: on(sampleTable), run: wholeWarehouse},
		{name: "latency", title: "1,000 manifests, 20 ms added to each request", tables: on(latencyTable), run: slowPlan},
		{name: "cli", title: "A whole process that plans the sample", tables: on(sampleTable), run: wholeProcess},
		{name: "module", title: "The wasm module", run: moduleSize},
		{name: "sandbox", title: "The sandbox", run: sandboxFigures},
		{name: "partitions", title: "Rewrite of 2,000,000 entries in 100,000 partitions", tables: on(partitionsTable), run: boundedRewrite},
		{name: "tenfold", title: "2,000,000 files against 200,000", tables: on(rewriteTable, tenfoldTable), run: tenfold, optional: true},
	}
}

func workloadNames() (names []string) {
	for _, w := range workloads() {
		names = append(names, w.name)
	}
	return names
}

// question picks from a table's queries.
type question func(queries) job

func everything(queries) job     { return job{} }
func fewFiles(q queries) job     { return job{filter: q.Selective} }
func onePartition(q queries) job { return job{filter: q.Partition} }
func timeTravel(q queries) job   { return job{asOfMs: q.AsOfMs} }

// byRegion moves every entry, since regions are interleaved in each manifest.
func byRegion(queries) job { return job{sortBy: "region"} }

func (b *bench) job(t table, ask question) (job, error) {
	q, err := readQueries(b.folder(t))
	j := ask(q)
	j.table = t
	return j, err
}

// racePeers races iceplan, its usual peers and any others, and adds the ratios.
func (b *bench) racePeers(ctx context.Context, row *report.Row, t table, ask question, want targets, others ...string) (map[string]outcome, error) {
	j, err := b.job(t, ask)
	if err != nil {
		return nil, err
	}
	checks, err := b.race(ctx, row, j, true, append(others, iceplan, native, icebergGo, java)...)
	row.AddSpeedup(iceplan, icebergGo, want.icebergGo)
	row.AddSpeedup(iceplan, java, want.java)
	row.AddSpeedup(iceplanCold, javaCold, 0)
	row.AddSpeedup(iceplan, native, 0)
	return checks, err
}

func (b *bench) racePlan(ctx context.Context, row *report.Row, t table, ask question, want targets, others ...string) error {
	_, err := b.racePeers(ctx, row, t, ask, want, others...)
	return err
}

func selectivePlan(ctx context.Context, b *bench, row *report.Row) error {
	err := b.racePlan(ctx, row, filesTable, fewFiles, targets{6, 2}, node, python, pyIceberg, polars)
	row.AddSpeedup(node, icebergGo, 3)
	row.AddSpeedup(python, pyIceberg, 20)
	row.AddSpeedup(iceplan, polars, 2)
	row.AddSpeedup(python, polars, 1.5)
	return err
}

func repeatedPlan(ctx context.Context, b *bench, row *report.Row) error {
	j, err := b.job(filesTable, fewFiles)
	if err != nil {
		return err
	}
	_, err = b.race(ctx, row, j, false, iceplan, iceplanIndex, javaCache, polarsCache)
	row.AddSpeedup(iceplanIndex, iceplan, 30)
	row.AddSpeedup(iceplanIndex, javaCache, 50)
	row.AddSpeedup(iceplanIndex, polarsCache, 50)
	return err
}

func streamedPlan(ctx context.Context, b *bench, row *report.Row) error {
	err := b.racePlan(ctx, row, filesTable, everything, targets{4, 1.5})
	addStreamingMemory(row, row.Timing(iceplan))
	return err
}

func addStreamingMemory(row *report.Row, t *report.Timing) {
	if t != nil {
		row.Add(report.Figure{What: "Peak memory of a streamed plan", Value: float64(t.PeakBytes) / (1 << 20), Unit: "MiB", AtMost: streamingMiB})
	}
}

func sortedRewrite(ctx context.Context, b *bench, row *report.Row) error {
	checks, err := b.racePeers(ctx, row, rewriteTable, byRegion, targets{8, 2})
	for _, name := range []string{iceplan, icebergGo, java} {
		if check, ok := checks[name]; ok {
			row.Add(report.Figure{What: "Manifests left by " + name, Value: float64(check.Manifests), Unit: "files"})
			row.Add(report.Figure{What: "Size of the manifests of " + name, Value: float64(check.ManifestBytes) / (1 << 20), Unit: "MiB"})
		}
	}
	if ours, theirs := checks[iceplan].ManifestBytes, checks[icebergGo].ManifestBytes; ours > 0 && theirs > 0 {
		row.Add(report.Figure{What: "Size of iceplan's output against iceberg-go's", Value: float64(ours) / float64(theirs), Unit: report.Times, AtMost: 1.15})
	}
	return err
}

func slowPlan(ctx context.Context, b *bench, row *report.Row) error {
	j := job{table: latencyTable, latency: 20 * time.Millisecond}
	checks, err := b.race(ctx, row, j, false, iceplan)
	if t := row.Timing(iceplan); t != nil {
		serial := time.Duration(checks[iceplan].FilesRead) * j.latency
		row.Add(report.Figure{What: "Serial time: one delay for each file", Value: serial.Seconds(), Unit: "s"})
		row.Add(report.Figure{What: "Speed against the serial time", Value: serial.Seconds() * 1000 / t.MedianMs, Unit: report.Times, AtLeast: 10})
	}
	return err
}

// boundedRewrite runs once, since what it shows is that the default memory cap is enough.
func boundedRewrite(ctx context.Context, b *bench, row *report.Row) error {
	once := *b
	once.turns = 0
	checks, err := once.race(ctx, row, job{table: partitionsTable, sortBy: "region"}, false, iceplan)
	if check, ok := checks[iceplan]; ok {
		row.Add(report.Figure{What: "Rewritten under the default memory cap", Value: float64(check.Tasks), Unit: "entries", AtLeast: 2e6 * b.scale})
	}
	return err
}

func tenfold(ctx context.Context, b *bench, row *report.Row) error {
	for _, step := range []struct {
		what     string
		ask      question
		streamed bool
	}{
		{"filtered plan", fewFiles, false}, {"streamed plan", everything, true}, {"rewrite", byRegion, false},
		{"health check", upkeepJob("health"), false}, {"verification", upkeepJob("verify"), false},
	} {
		small, err := b.timeAlone(ctx, row, step.what, rewriteTable, step.ask)
		if err != nil {
			return err
		}
		large, err := b.timeAlone(ctx, row, step.what+", tenfold", tenfoldTable, step.ask)
		if err != nil || small == nil || large == nil {
			return err
		}
		row.Add(report.Figure{What: "Growth of the " + step.what, Value: large.MedianMs / small.MedianMs, Unit: report.Times, AtMost: 12})
		if step.streamed {
			addStreamingMemory(row, large)
		}
	}
	return nil
}

// timeAlone adds iceplan's timing under another label. It is nil after a problem.
func (b *bench) timeAlone(ctx context.Context, row *report.Row, label string, t table, ask question) (*report.Timing, error) {
	j, err := b.job(t, ask)
	if err == nil {
		_, err = b.race(ctx, row, j, false, iceplan)
	}
	if timing := row.Timing(iceplan); timing != nil {
		timing.Contender = iceplan + ": " + label
		return timing, err
	}
	return nil, err
}
