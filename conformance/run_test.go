package conformance

import (
	"context"
	"fmt"
	"iter"
	"strconv"
	"time"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host"
)

// run makes the case's calls on the public API, and describes what comes back.
func (c testCase) run(ctx context.Context, table *host.Table) (object, error) {
	switch c.Scan {
	case abi.ScanTable:
		scan := table.NewScan()
		for _, r := range c.Refinements {
			scan = refineTableScan(scan, r)
		}
		return plan(ctx, scan.Scan, c.Output)
	case abi.ScanBatch, abi.ScanPositionDeletes:
		scan := table.NewBatchScan()
		if c.Scan == abi.ScanPositionDeletes {
			scan = table.NewPositionDeletesScan()
		}
		for _, r := range c.Refinements {
			scan = refineSnapshot(scan.SnapshotScan, r)
		}
		return plan(ctx, scan.Scan, c.Output)
	case abi.ScanIncrementalAppend:
		scan := table.NewIncrementalAppendScan()
		for _, r := range c.Refinements {
			scan = refineRange(scan.IncrementalScan, r)
		}
		return plan(ctx, scan.Scan, c.Output)
	case abi.ScanIncrementalChangelog:
		scan := table.NewIncrementalChangelogScan()
		for _, r := range c.Refinements {
			if r.Op == abi.RefineRowDeletes {
				scan = scan.RowDeletes()
			} else {
				scan = refineRange(scan.IncrementalScan, r)
			}
		}
		return plan(ctx, scan.Scan, c.Output)
	default:
		return inspect(ctx, table.Inspect(c.Inspect), c.Refinements)
	}
}

//nolint:staticcheck // The deprecated calls have cases too.
func refineTableScan(s host.TableScan, r refinement) host.TableScan {
	switch r.Op {
	case abi.RefineAppendsBetween:
		return s.AppendsBetween(r.ID, r.ToID)
	case abi.RefineAppendsAfter:
		return s.AppendsAfter(r.ID)
	default:
		return refineSnapshot(s.SnapshotScan, r)
	}
}

func refineSnapshot[S, T any](s host.SnapshotScan[S, T], r refinement) S {
	switch r.Op {
	case abi.RefineUseSnapshot:
		return s.UseSnapshot(r.ID)
	case abi.RefineUseRef:
		return s.UseRef(r.Name)
	case abi.RefineAsOfTime:
		return s.AsOfTime(time.UnixMilli(r.ID))
	default:
		return refine(s.Scan, r)
	}
}

func refineRange[S, T any](s host.IncrementalScan[S, T], r refinement) S {
	edge := func(byID func(int64) S, byTag func(string) S) S {
		if r.Name != "" {
			return byTag(r.Name)
		}
		return byID(r.ID)
	}
	switch r.Op {
	case abi.RefineFromSnapshotInclusive:
		return edge(s.FromSnapshotInclusive, s.FromTagInclusive)
	case abi.RefineFromSnapshotExclusive:
		return edge(s.FromSnapshotExclusive, s.FromTagExclusive)
	case abi.RefineToSnapshot:
		return edge(s.ToSnapshot, s.ToTag)
	case abi.RefineUseBranch:
		return s.UseBranch(r.Name)
	default:
		return refine(s.Scan, r)
	}
}

func refine[S, T any](s host.Scan[S, T], r refinement) S {
	switch r.Op {
	case abi.RefineFilter:
		if r.Value[0] == '{' {
			return s.Filter(host.FilterJSON([]byte(r.Value)))
		}
		return s.Filter(host.Where(r.Value))
	case abi.RefineSelect:
		return s.Select(r.Names...)
	case abi.RefineProject:
		return s.Project(*r.Schema)
	case abi.RefineCaseSensitive:
		return s.CaseSensitive(r.Flag)
	case abi.RefineIncludeColumnStats:
		return s.IncludeColumnStats(r.Names...)
	case abi.RefineIgnoreResiduals:
		return s.IgnoreResiduals()
	case abi.RefineOption:
		return s.Option(r.Name, r.Value)
	case abi.RefineGroupByPartition:
		return s.GroupByPartition(r.Names...)
	default:
		panic(fmt.Sprintf("a case has the unknown refinement %q", r.Op))
	}
}

func plan[S interface {
	PlanFiles(context.Context) iter.Seq2[T, error]
	PlanTasks(context.Context) iter.Seq2[host.TaskGroup[T], error]
}, T host.ScanTask](ctx context.Context, s host.Scan[S, T], output abi.Output) (object, error) {
	resolved, err := s.Resolve(ctx)
	if err != nil {
		return nil, err
	}
	actual := object{"snapshot-id": nil, "field-ids": describeFieldIDs(resolved.Schema)}
	if resolved.Snapshot != nil {
		actual["snapshot-id"] = strconv.FormatInt(resolved.Snapshot.ID, 10)
	}
	scan := s.MetricsReporter(func(report host.ScanReport) { actual["metrics"] = asJSON(report.Metrics.Metrics) })
	if output == abi.OutputGroups {
		groups, err := host.Collect(scan.PlanTasks(ctx))
		actual["groups"] = describeAll(groups, describeGroup)
		return actual, err
	}
	tasks, err := host.Collect(scan.PlanFiles(ctx))
	actual["tasks"] = describeAll(tasks, describeTask)
	return actual, err
}

func inspect(ctx context.Context, in host.Inspection, refinements []refinement) (object, error) {
	for _, r := range refinements {
		switch r.Op {
		case abi.RefineUseSnapshot:
			in = in.UseSnapshot(r.ID)
		case abi.RefineUseRef:
			in = in.UseRef(r.Name)
		case abi.RefineAsOfTime:
			in = in.AsOfTime(time.UnixMilli(r.ID))
		default:
			in = in.Select(r.Names...)
		}
	}
	columns, err := in.Columns(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := host.Collect(in.Rows(ctx))
	return object{
		"columns": describeAll(columns, func(column host.Field) any { return column.Name }),
		"rows":    describeAll(rows, func(row host.Row) any { return row.Values }),
	}, err
}
