package main

import (
	"iter"
	"slices"

	"github.com/iceplan/iceplan/host"
)

// taskSheet starts the CSV of a plan, with some columns before the task's own.
func (p *planPrinter) taskSheet(titles ...string) *sheet {
	if p.command.Changelog {
		titles = append(titles, "operation", "change_ordinal", "commit_snapshot_id")
	}
	if p.command.RowDeletes {
		titles = append(titles, "added_delete_file_count")
	}
	titles = append(titles, "file_path", "file_format", "spec_id", "partition", "record_count", "file_size_in_bytes",
		"start", "length", "delete_file_count", "residual_filter")
	if p.command.SQL {
		titles = append(titles, "residual_sql")
	}
	return p.sheet(titles...)
}

func (p *planPrinter) taskValues(task host.ScanTask) (values []any) {
	if change, ok := task.(host.ChangelogScanTask); ok {
		values = []any{string(change.Operation), int64(change.ChangeOrdinal), change.CommitSnapshotID}
		if p.command.RowDeletes {
			values = append(values, int64(len(change.AddedDeletes)))
		}
	}
	content := task.Content()
	file := content.File
	values = append(values, file.Path, file.Format, int64(file.SpecID), p.partition(file), file.RecordCount, file.FileSizeInBytes,
		content.Start, content.Length, int64(deleteCount(task)), content.Residual.String())
	if p.command.SQL {
		values = append(values, content.Residual.SQL())
	}
	return values
}

func printTasksCSV[T host.ScanTask](p *planPrinter, tasks iter.Seq2[T, error]) error {
	out := p.taskSheet()
	for task, err := range tasks {
		if err != nil {
			return err
		}
		if err := out.row(p.taskValues(task)...); err != nil {
			return err
		}
	}
	return nil
}

func printGroupsCSV[T host.ScanTask](p *planPrinter, groups iter.Seq2[host.TaskGroup[T], error]) error {
	out, n := p.taskSheet("group", "estimated_rows_count"), int64(0)
	for group, err := range groups {
		if err != nil {
			return err
		}
		n++
		for _, task := range group.Tasks {
			values := slices.Concat([]any{n, task.Content().EstimatedRowsCount}, p.taskValues(task))
			if err := out.row(values...); err != nil {
				return err
			}
		}
	}
	return nil
}
