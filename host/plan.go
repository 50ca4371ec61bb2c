package host

import (
	"context"
	"iter"
	"time"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host/internal/sandbox"
)

// ResolvedScan is what a scan's refinements come to.
type ResolvedScan struct {
	// Snapshot is nil for an empty table.
	Snapshot *Snapshot `json:"snapshot,omitempty"`
	// Schema is the projection.
	Schema            Schema     `json:"schema"`
	Filter            Expression `json:"filter"`
	CaseSensitive     bool       `json:"case-sensitive"`
	TargetSplitSize   int64      `json:"split-size"`
	SplitLookback     int64      `json:"split-lookback"`
	SplitOpenFileCost int64      `json:"split-open-file-cost"`
}

// ScanReport describes a finished plan, under the names of Java's ScanReport.
type ScanReport struct {
	abi.Report
	Metrics ScanMetrics `json:"metrics"`
}

// ScanMetrics are the counters of a [ScanReport].
type ScanMetrics struct {
	abi.Metrics
	// TotalPlanningDuration includes the time spent in the caller's loop.
	TotalPlanningDuration time.Duration `json:"total-planning-duration"`
}

// Explanation shows how a filter narrowed a scan, and why not further.
type Explanation struct {
	Scan ResolvedScan `json:"scan"`
	// Stages are snapshot, manifests, partitions and metrics.
	Stages []Stage `json:"stages"`
	Notes  []Note  `json:"notes"`
	Skips  []Skip  `json:"skips"`
	// SkipsOmitted counts the skips beyond the limit.
	SkipsOmitted int64 `json:"skips-omitted"`
}

// The parts of an [Explanation].
type (
	// Stage counts the data that is left after one round of pruning.
	Stage = abi.Stage
	// Note says why a predicate pruned less than one might hope.
	Note = abi.Note
	// Skip is a manifest or a file that was ruled out.
	Skip = abi.Skip
	// Reason is a predicate, and the statistic that shows that no row meets it.
	Reason = abi.Reason
)

// Resolve checks the scan without planning it.
func (s Scan[S, T]) Resolve(ctx context.Context) (ResolvedScan, error) {
	resolved, _, err := s.plan(ctx, abi.PlanRequest{Output: abi.OutputScan}, nil)
	return resolved, err
}

// Schema returns the scan's projection.
func (s Scan[S, T]) Schema(ctx context.Context) (Schema, error) {
	resolved, err := s.Resolve(ctx)
	return resolved.Schema, err
}

// PlanFiles streams one task for each file, in manifest order and then entry order.
func (s Scan[S, T]) PlanFiles(ctx context.Context) iter.Seq2[T, error] {
	return stream(func(yield func(T) bool) error {
		decoder := newTaskDecoder(s.table.policy.Memory)
		_, _, err := s.plan(ctx, abi.PlanRequest{Output: abi.OutputFiles}, func(ctx context.Context, c *call, step sandbox.Step) error {
			if step.Kind != abi.StepTasks {
				return decoder.other(step)
			}
			tasks, err := decoder.tasks(step.Body)
			if err != nil {
				return err
			}
			return deliver(ctx, c, tasks, one, func(task decodedTask) bool { return yield(s.convert(task)) })
		})
		return err
	})
}

// PlanTasks splits the files, and streams them packed into groups of about
// the table's read.split.target-size.
func (s Scan[S, T]) PlanTasks(ctx context.Context) iter.Seq2[TaskGroup[T], error] {
	return stream(func(yield func(TaskGroup[T]) bool) error {
		decoder := newTaskDecoder(s.table.policy.Memory)
		_, _, err := s.plan(ctx, abi.PlanRequest{Output: abi.OutputGroups}, func(ctx context.Context, c *call, step sandbox.Step) error {
			if step.Kind != abi.StepGroups {
				return decoder.other(step)
			}
			groups, err := decodeGroups(decoder, step.Body, s.convert)
			if err != nil {
				return err
			}
			return deliver(ctx, c, groups, func(g TaskGroup[T]) int { return len(g.Tasks) }, yield)
		})
		return err
	})
}

// Explain plans the scan, and says what was pruned and why. It lists up to
// maxSkips of the manifests and files ruled out, or all if that is negative.
func (s Scan[S, T]) Explain(ctx context.Context, maxSkips int) (*Explanation, error) {
	request := abi.PlanRequest{Output: abi.OutputExplanation}
	if maxSkips >= 0 {
		request.SkipLimit = new(int64(maxSkips))
	}
	e := &Explanation{Notes: []Note{}, Skips: []Skip{}}
	resolved, result, err := s.plan(ctx, request, func(ctx context.Context, c *call, step sandbox.Step) error {
		if step.Kind != abi.StepSkips {
			return sandbox.ErrDeclined
		}
		var skips []Skip
		if err := abi.Unmarshal(step.Body, &skips); err != nil {
			return err
		}
		return deliver(ctx, c, skips, one, func(skip Skip) bool {
			e.Skips = append(e.Skips, skip)
			return true
		})
	})
	if err != nil {
		return nil, err
	}
	if result.Explanation == nil {
		return nil, abi.Errorf(ErrInternal, "the module gave no explanation")
	}
	e.Scan, e.Stages, e.SkipsOmitted = resolved, result.Explanation.Stages, result.Explanation.SkipsOmitted
	e.Notes = append(e.Notes, result.Explanation.Notes...)
	return e, nil
}

// plan completes request and runs it. emit gets the outputs that follow the scan step.
func (s Scan[S, T]) plan(
	ctx context.Context, request abi.PlanRequest, emit func(context.Context, *call, sandbox.Step) error,
) (ResolvedScan, abi.PlanResult, error) {
	var (
		scan   abi.Scan
		result abi.PlanResult
	)
	if s.err != nil {
		return ResolvedScan{}, result, s.err
	}
	request.Source, request.Limits = s.state.Source, s.table.policy.limits()
	request.Scan, request.Refinements = s.kind, s.refinements
	request.ShardSize = s.table.tenant.runtime.options.ShardSize
	request.Index = s.table.tenant.index != nil

	start := time.Now()
	err := s.table.call(ctx, abi.OpPlan, s.state, func(ctx context.Context, c *call) error {
		return c.run(ctx, request, &result, func(step sandbox.Step) error {
			switch {
			case step.Kind == abi.StepScan:
				return abi.Unmarshal(step.Body, &scan)
			case emit == nil:
				return sandbox.ErrDeclined
			default:
				return emit(ctx, c, step)
			}
		})
	})
	if err != nil {
		return ResolvedScan{}, result, err
	}
	if report := result.Report; report != nil {
		metrics := ScanMetrics{Metrics: report.Metrics, TotalPlanningDuration: time.Since(start)}
		for _, reporter := range s.reporters {
			reporter(ScanReport{Report: *report, Metrics: metrics})
		}
	}
	return ResolvedScan{
		Snapshot: scan.Snapshot, Schema: scan.Schema, Filter: resolvedExpression(scan.Filter),
		CaseSensitive: scan.CaseSensitive, TargetSplitSize: scan.SplitSize,
		SplitLookback: scan.SplitLookback, SplitOpenFileCost: scan.SplitOpenFileCost,
	}, result, nil
}
