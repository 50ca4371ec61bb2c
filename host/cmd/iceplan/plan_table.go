package main

import (
	"cmp"
	"fmt"
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/iceplan/iceplan/host"
)

// planPrinter prints a plan, and sums it up.
type planPrinter struct {
	*session
	command *planCommand
	start   time.Time
	table   *host.Table
	// scan is resolved only when the output needs it.
	scan   host.ResolvedScan
	report *host.ScanReport

	rows                 *grid
	specs                map[int]host.PartitionSpec
	tasks, records, size int64
	// hasDeletes is set once a task has a delete file, which may lower the records.
	hasDeletes bool
}

func (p *planPrinter) begin() {
	var columns []column
	if p.command.grouped() {
		columns = append(columns, right("GROUP"), right("START"))
	}
	if p.command.Changelog {
		columns = append(columns, left("CHANGE"), right("ORDINAL"), right("SNAPSHOT"))
	}
	if p.command.RowDeletes {
		columns = append(columns, right("ADDED DELETES"))
	}
	p.rows = p.grid(append(columns, right("SIZE"), right("RECORDS"), right("DELETES"), prose("PARTITION"), paths("FILE"))...)
}

func printTasks[T host.ScanTask](p *planPrinter, tasks iter.Seq2[T, error]) error {
	p.begin()
	for task, err := range tasks {
		if err != nil {
			return err
		}
		if err := p.task(task, task.Content().File.RecordCount); err != nil {
			return err
		}
	}
	noun := "file"
	if p.command.RowDeletes {
		noun = "task" // A file has one for each commit that changed its rows.
	}
	p.summarize(plural(p.tasks, noun), plural(p.records, "record"))
	return nil
}

func printGroups[T host.ScanTask](p *planPrinter, groups iter.Seq2[host.TaskGroup[T], error]) error {
	p.begin()
	n := 0
	for group, err := range groups {
		if err != nil {
			return err
		}
		n++
		for _, task := range group.Tasks {
			content := task.Content()
			if err := p.task(task, content.EstimatedRowsCount, strconv.Itoa(n), count(content.Start)); err != nil {
				return err
			}
		}
	}
	p.summarize(plural(p.tasks, "task")+" in "+plural(n, "group"), "about "+plural(p.records, "record"))
	return nil
}

func (p *planPrinter) task(task host.ScanTask, records int64, cells ...string) error {
	content := task.Content()
	p.tasks, p.records, p.size = p.tasks+1, p.records+records, p.size+content.Length
	p.hasDeletes = p.hasDeletes || task.FilesCount() > 1
	if change, ok := task.(host.ChangelogScanTask); ok {
		cells = append(cells, changeName(change), strconv.Itoa(change.ChangeOrdinal), strconv.FormatInt(change.CommitSnapshotID, 10))
		if p.command.RowDeletes {
			cells = append(cells, count(len(change.AddedDeletes)))
		}
	}
	cells = append(cells, byteSize(content.Length), count(records), count(deleteCount(task)), cmp.Or(p.partition(content.File), "-"), content.File.Path)
	p.rows.row(cells...)
	if p.command.SQL {
		p.rows.detail("WHERE " + content.Residual.SQL())
	}
	if content.File.Stats != nil {
		p.stats(content.File.Stats)
	}
	return p.rows.err
}

func changeName(change host.ChangelogScanTask) string {
	if len(change.AddedDeletes) > 0 {
		return "delete rows"
	}
	return string(change.Operation)
}

// deleteCount leaves out a change's added deletes, which have their own column.
func deleteCount(task host.ScanTask) int {
	if change, ok := task.(host.ChangelogScanTask); ok {
		return len(change.Deletes)
	}
	return task.FilesCount() - 1
}

func (p *planPrinter) partition(file *host.ContentFile) string {
	fields := p.specs[file.SpecID].Fields
	parts := make([]string, min(len(fields), len(file.Partition)))
	for i := range parts {
		parts[i] = fields[i].Name + "=" + valueText(file.Partition[i])
	}
	return strings.Join(parts, "/")
}

// stats adds a line for each projected column that has statistics.
func (p *planPrinter) stats(stats *host.ColumnStats) {
	walkFields(p.scan.Schema.Fields, "", func(name string, field host.Field) {
		var parts []string
		addCount := func(counts host.FieldMap[int64], noun string) {
			if n, ok := counts.Get(field.ID); ok {
				parts = append(parts, plural(n, noun))
			}
		}
		addBound := func(bounds host.FieldMap[[]byte], side string) {
			if bound, ok := bounds.Get(field.ID); ok {
				parts = append(parts, side+" 0x"+valueText(bound))
			}
		}
		addCount(stats.ValueCounts, "value")
		addCount(stats.NullValueCounts, "null")
		addCount(stats.NaNValueCounts, "NaN")
		addBound(stats.LowerBounds, "lower")
		addBound(stats.UpperBounds, "upper")
		if len(parts) > 0 {
			p.rows.detail(name + ": " + strings.Join(parts, ", "))
		}
	})
}

func (p *planPrinter) summarize(tasks, records string) {
	p.rows.flush()
	if len(p.command.Select) > 0 {
		p.sentence("", "Columns: %s", strings.Join(names(p.scan.Schema.Fields), ", "))
	}
	if p.hasDeletes {
		records += " before deletes"
	}
	pruned := ""
	if p.report != nil && !p.command.PositionDeletes {
		m, verb := p.report.Metrics, "pruned"
		if p.command.Limit != nil {
			verb = "the filter and the limit left out"
		}
		pruned = fmt.Sprintf("; %s %s of %s, and %s in the rest",
			verb, count(m.SkippedDataManifests), plural(m.TotalDataManifests, "data manifest"), plural(m.SkippedDataFiles, "file"))
	}
	p.sentence("", "%s, %s, %s%s (%s)", tasks, byteSize(p.size), records, pruned, elapsed(p.start))
}
