package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math"
	"strconv"
	"time"

	"github.com/iceplan/iceplan/host"
)

type planCommand struct {
	Filter *filter  `placeholder:"EXPR" help:"Keep the files that may match: SQL-like text, REST JSON, or @FILE."`
	Select []string `placeholder:"a,b" help:"Columns to project."`
	scanFlags
	Limit           *uint64 `placeholder:"ROWS" help:"Stop once the files are proven to hold this many rows that match."`
	Stats           bool    `help:"Include each file's column statistics."`
	IgnoreResiduals bool    `help:"Give every task a residual filter of true."`
	SQL             bool    `name:"sql" help:"Give each residual as SQL too, and follow SQL's rules for nulls and NaN."`
	PositionDeletes bool    `help:"Plan the position delete files, and not the data files."`

	Groups      bool     `group:"Groups" help:"Split the files, and pack them into groups for readers."`
	ByPartition bool     `group:"Groups" help:"Make groups that keep partitions apart."`
	GroupBy     []string `group:"Groups" placeholder:"a,b" help:"Make groups that keep these partition fields apart."`

	FromSnapshot *string `group:"Incremental scans" placeholder:"ID" help:"Plan what was appended after this snapshot or tag."`
	Inclusive    bool    `group:"Incremental scans" help:"Include --from-snapshot itself."`
	ToSnapshot   *string `group:"Incremental scans" placeholder:"ID" help:"Plan what was appended up to this snapshot or tag."`
	Changelog    bool    `group:"Incremental scans" help:"Plan the files that were added and removed, not only appends."`
	RowDeletes   bool    `group:"Incremental scans" help:"With --changelog, also plan the rows that delete files removed."`
}

func (c *planCommand) incremental() bool {
	return c.Changelog || c.FromSnapshot != nil || c.ToSnapshot != nil
}

func (c *planCommand) grouped() bool { return c.Groups || c.ByPartition || len(c.GroupBy) > 0 }

// printsDocument is true with statistics, which differ from file to file.
func (c *planCommand) printsDocument() bool { return c.Stats }

// Validate is called by kong.
func (c *planCommand) Validate() error {
	switch {
	case c.incremental() && (c.Snapshot != nil || c.AsOf != nil || c.PositionDeletes):
		return errors.New("--from-snapshot, --to-snapshot and --changelog do not combine with --snapshot, --as-of or --position-deletes")
	case c.Limit != nil && (c.Changelog || c.PositionDeletes):
		return errors.New("--limit counts the rows of data files, so it does not combine with --changelog or --position-deletes")
	case c.RowDeletes && !c.Changelog:
		return errors.New("--row-deletes needs --changelog")
	case c.Inclusive && c.FromSnapshot == nil:
		return errors.New("--inclusive needs --from-snapshot")
	case c.FromSnapshot != nil && *c.FromSnapshot == "" || c.ToSnapshot != nil && *c.ToSnapshot == "":
		return errors.New("--from-snapshot and --to-snapshot need a snapshot id or a tag")
	}
	return nil
}

func (c *planCommand) Run(ctx context.Context, s *session) error {
	p := &planPrinter{session: s, command: c, start: time.Now()}
	var err error
	if p.table, err = s.open(ctx, c.Table); err != nil {
		return err
	}
	p.specs = map[int]host.PartitionSpec{}
	for _, spec := range p.table.Specs() {
		p.specs[spec.ID] = spec
	}
	switch {
	case c.RowDeletes:
		return plan(ctx, p, chooseRange(p.table.NewIncrementalChangelogScan().RowDeletes(), c))
	case c.Changelog:
		return plan(ctx, p, chooseRange(p.table.NewIncrementalChangelogScan(), c))
	case c.incremental():
		return plan(ctx, p, chooseRange(p.table.NewIncrementalAppendScan(), c))
	case c.PositionDeletes:
		return plan(ctx, p, chooseSnapshot(p.table.NewPositionDeletesScan(), c.snapshotFlags))
	default:
		return plan(ctx, p, chooseSnapshot(p.table.NewScan(), c.snapshotFlags))
	}
}

type rangeChooser[S any] interface {
	FromSnapshotInclusive(id int64) S
	FromSnapshotExclusive(id int64) S
	ToSnapshot(id int64) S
	FromTagInclusive(tag string) S
	FromTagExclusive(tag string) S
	ToTag(tag string) S
	UseBranch(name string) S
}

func chooseRange[S rangeChooser[S]](scan S, c *planCommand) S {
	bound := func(value *string, byID func(S, int64) S, byTag func(S, string) S) {
		if value == nil {
			return
		}
		if id, err := strconv.ParseInt(*value, 10, 64); err == nil {
			scan = byID(scan, id)
		} else {
			scan = byTag(scan, *value)
		}
	}
	if c.Ref != nil {
		scan = scan.UseBranch(*c.Ref)
	}
	if c.Inclusive {
		bound(c.FromSnapshot, S.FromSnapshotInclusive, S.FromTagInclusive)
	} else {
		bound(c.FromSnapshot, S.FromSnapshotExclusive, S.FromTagExclusive)
	}
	bound(c.ToSnapshot, S.ToSnapshot, S.ToTag)
	return scan
}

// scanner is a scan with all that plan asks of it.
type scanner[S, T any] interface {
	filterable[S]
	Select(...string) S
	IncludeColumnStats(...string) S
	IgnoreResiduals() S
	IncludeSQL() S
	MinRowsRequested(int64) S
	GroupByPartition(...string) S
	ReadablePartitions() S
	MetricsReporter(func(host.ScanReport)) S
	Resolve(context.Context) (host.ResolvedScan, error)
	PlanFiles(context.Context) iter.Seq2[T, error]
	PlanTasks(context.Context) iter.Seq2[host.TaskGroup[T], error]
}

func refine[S scanner[S, T], T any](scan S, c *planCommand) S {
	scan = withScanFlags(scan, c.scanFlags, c.Filter)
	if len(c.Select) > 0 {
		scan = scan.Select(trimmed(c.Select)...)
	}
	if c.Limit != nil {
		scan = scan.MinRowsRequested(int64(min(*c.Limit, math.MaxInt64)))
	}
	if c.Stats {
		scan = scan.IncludeColumnStats()
	}
	if c.SQL {
		scan = scan.IncludeSQL()
	}
	if c.IgnoreResiduals {
		scan = scan.IgnoreResiduals()
	}
	if c.ByPartition || len(c.GroupBy) > 0 {
		scan = scan.GroupByPartition(trimmed(c.GroupBy)...)
	}
	return scan
}

func plan[S scanner[S, T], T host.ScanTask](ctx context.Context, p *planPrinter, scan S) (err error) {
	c := p.command
	scan = refine(scan, c).MetricsReporter(func(r host.ScanReport) { p.report = &r })
	if !p.flags.isJSON() {
		scan = scan.ReadablePartitions()
	}
	if p.flags.Format == formatJSON || c.Stats || len(c.Select) > 0 {
		if p.scan, err = scan.Resolve(ctx); err != nil {
			return err
		}
	}
	switch {
	case p.flags.Format == formatTable && c.grouped():
		return printGroups(p, scan.PlanTasks(ctx))
	case p.flags.Format == formatTable:
		return printTasks(p, scan.PlanFiles(ctx))
	case p.flags.Format == formatCSV && c.grouped():
		return printGroupsCSV(p, scan.PlanTasks(ctx))
	case p.flags.Format == formatCSV:
		return printTasksCSV(p, scan.PlanFiles(ctx))
	case c.grouped():
		return printPlanJSON(p, "groups", scan.PlanTasks(ctx))
	default:
		return printPlanJSON(p, "tasks", scan.PlanFiles(ctx))
	}
}

func printPlanJSON[T json.Marshaler](p *planPrinter, key string, items iter.Seq2[T, error]) error {
	if p.flags.Format != formatJSON {
		return printItems(p.session, items, "")
	}
	scan, err := marshal(p.scan, "")
	if err != nil {
		return err
	}
	if err := printItems(p.session, items, fmt.Sprintf("{\"scan\":%s,\n%q:", p.withIDs(scan), key)); err != nil {
		return err
	}
	report, err := marshal(p.report, "")
	fmt.Fprintf(p.out, ",\n\"report\":%s}\n", p.withIDs(report))
	return err
}
