package host

import (
	"slices"

	"github.com/iceplan/iceplan/abi"
)

// Scan holds the methods that all scans share. S is the kind of scan, such as
// [TableScan], and T its kind of task. Get one from a [Table].
//
// A scan is immutable: each refinement returns a new one. It reads the version
// of the table that it was made from.
type Scan[S, T any] struct {
	table       *Table
	state       *tableState
	kind        abi.ScanKind
	refinements []abi.Refinement
	reporters   []func(ScanReport)
	// err is a filter that could not be encoded.
	err error

	wrap    func(Scan[S, T]) S
	convert func(decodedTask) T
}

func newScan[S, T any](t *Table, kind abi.ScanKind, wrap func(Scan[S, T]) S, convert func(decodedTask) T) S {
	return wrap(Scan[S, T]{table: t, state: t.state.Load(), kind: kind, wrap: wrap, convert: convert})
}

func (s Scan[S, T]) refine(r abi.Refinement) S {
	r.Names = slices.Clone(r.Names)
	s.refinements = append(slices.Clip(s.refinements), r)
	return s.wrap(s)
}

// Table returns the table being scanned.
func (s Scan[S, T]) Table() *Table { return s.table }

// Filter keeps the files that may hold a matching row. Several filters must all match.
func (s Scan[S, T]) Filter(filter Expression) S {
	value, err := filter.encode()
	if s.err == nil {
		s.err = err
	}
	return s.refine(abi.Refinement{Op: abi.RefineFilter, Value: value})
}

// Select projects columns by name. The filter's columns are added to them.
func (s Scan[S, T]) Select(columns ...string) S {
	return s.refine(abi.Refinement{Op: abi.RefineSelect, Names: columns})
}

// Project sets the projection as a schema. It does not combine with Select.
func (s Scan[S, T]) Project(schema Schema) S {
	return s.refine(abi.Refinement{Op: abi.RefineProject, Schema: &schema})
}

// CaseSensitive says whether column names must match in case. Default: true.
func (s Scan[S, T]) CaseSensitive(sensitive bool) S {
	return s.refine(abi.Refinement{Op: abi.RefineCaseSensitive, Flag: sensitive})
}

// IncludeColumnStats fills [ContentFile.Stats] for the given columns, or for all.
func (s Scan[S, T]) IncludeColumnStats(columns ...string) S {
	return s.refine(abi.Refinement{Op: abi.RefineIncludeColumnStats, Names: columns})
}

// IgnoreResiduals prunes by the filter as usual, but gives every task a residual of true.
func (s Scan[S, T]) IgnoreResiduals() S {
	return s.refine(abi.Refinement{Op: abi.RefineIgnoreResiduals})
}

// IncludeSQL gives the scan's filter and each residual a form in SQL: see
// [Expression.SQL]. The plan then follows SQL's rules for nulls and NaN, so a
// reader that applies only the residuals gets an engine's rows.
func (s Scan[S, T]) IncludeSQL() S {
	return s.refine(abi.Refinement{Op: abi.RefineIncludeSQL})
}

// ReadablePartitions gives years, months and hours as people write them, such as
// "2024-02" for 649, in partitions, grouping keys and an explanation's reasons.
func (s Scan[S, T]) ReadablePartitions() S {
	return s.refine(abi.Refinement{Op: abi.RefineReadablePartitions})
}

// Option overrides a table property for this scan, such as "read.split.target-size".
func (s Scan[S, T]) Option(name, value string) S {
	return s.refine(abi.Refinement{Op: abi.RefineOption, Name: name, Value: value})
}

// GroupByPartition makes PlanTasks keep apart tasks that differ in the given
// partition fields, or else in those that all scanned specs share. It makes
// Aggregate answer for each value of those fields, or else for each partition.
func (s Scan[S, T]) GroupByPartition(fields ...string) S {
	return s.refine(abi.Refinement{Op: abi.RefineGroupByPartition, Names: fields})
}

// MinRowsRequested lets PlanFiles and PlanTasks stop once their files are proven
// to hold that many rows that match and are not deleted.
func (s Scan[S, T]) MinRowsRequested(rows int64) S {
	return s.refine(abi.Refinement{Op: abi.RefineMinRowsRequested, ID: rows})
}

// MetricsReporter adds a function that gets the [ScanReport] of each plan that
// runs to its end.
func (s Scan[S, T]) MetricsReporter(report func(ScanReport)) S {
	s.reporters = append(slices.Clip(s.reporters), report)
	return s.wrap(s)
}
