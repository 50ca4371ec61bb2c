package main

import "github.com/iceplan/iceplan/host"

// rowFlags narrow the output of any operation that returns rows.
type rowFlags struct {
	Filter *filter  `placeholder:"EXPR" help:"Keep the rows that match, as in \"partition.region = 'eu' AND record_count < 1000\"."`
	Sort   []string `placeholder:"COLUMN[:desc]" help:"Order the rows by these columns. Nulls come last."`
	Select []string `placeholder:"a,b" help:"Columns to show, in full. A name may be dotted, as in summary.added-records."`
	Limit  *uint32  `placeholder:"N" help:"Show at most this many rows."`
	Offset uint32   `placeholder:"N" help:"Skip this many rows first."`
}

func (f *rowFlags) anySet() bool {
	return f.Filter != nil || len(f.Sort)+len(f.Select) > 0 || f.Limit != nil || f.Offset > 0
}

func (f *rowFlags) apply(inspection host.Inspection) host.Inspection {
	inspection = inspection.Offset(int64(f.Offset))
	if f.Filter != nil {
		inspection = inspection.Filter(f.Filter.Expression)
	}
	if len(f.Sort) > 0 {
		inspection = inspection.SortBy(trimmed(f.Sort)...)
	}
	if len(f.Select) > 0 {
		inspection = inspection.Select(trimmed(f.Select)...)
	}
	if f.Limit != nil {
		inspection = inspection.Limit(int64(*f.Limit))
	}
	return inspection
}
