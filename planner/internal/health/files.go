package health

import (
	"fmt"

	"github.com/iceplan/iceplan/planner/internal/metadata"
	"github.com/iceplan/iceplan/planner/internal/phrase"
)

// SmallFileSize returns the size below which a data file counts as small.
func SmallFileSize(t *metadata.Table) int64 { return t.FileTargetSize() / 16 }

func (s *survey) smallFiles() *Finding {
	target := s.FileTargetSize()
	// Compaction stays within a partition, so a lone small file gains nothing from it.
	mergeable := func(u *usage) int64 {
		if u.small < 2 {
			return 0
		}
		return u.small
	}
	var merged, left int64
	for _, u := range s.partitions {
		s.Host.Work(100)
		if n := mergeable(u); n > 0 {
			merged, left = merged+n, left+max(u.smallBytes, 0)/target+1
		}
	}
	f := &Finding{Check: "small-files", Count: s.all.small, Total: s.all.files}
	many := func(n int64) bool { return n >= Few && n >= f.Total/10 }
	f.Severity = grade(many(f.Count), many(merged), merged >= 1000 && merged >= f.Total/2)
	f.Evidence = fmt.Sprintf("Data files under %s: %s of %s, against a target of %s.",
		phrase.Size(s.smallSize), phrase.Count(f.Count), phrase.Count(f.Total), phrase.Size(target))
	switch {
	case f.Severity == Low:
		f.Evidence += " Most are alone in their partitions."
		f.Remedy = "Compaction cannot merge partitions. If the table will not grow into them, give it a coarser partition spec."
	case f.Severity > Low:
		f.Evidence += fmt.Sprintf(" Compaction would turn %s of them into about %s.", phrase.Count(merged), phrase.Count(left))
		f.Remedy = "Compact the data with an engine: rewrite_data_files in Spark, or optimize in Trino."
		f.Worst = s.worstPartitions(mergeable)
	}
	return f
}

func (s *survey) deleteBuildUp() *Finding {
	f := &Finding{Check: "delete-build-up", Total: s.all.files}
	var rows int64
	for _, d := range s.deleteFiles {
		s.Host.Work(20)
		if d.applies || s.contradiction != nil {
			f.Count, rows = f.Count+1, rows+d.rows
			d.partition.deleteFiles++
		}
	}
	manyFiles, manyRows := f.Count >= Few && f.Count >= f.Total/10, rows > 0 && rows >= s.all.rows/10
	f.Severity = grade(manyRows, manyFiles || manyRows && f.Count >= Few, f.Count >= 100 && (f.Count >= f.Total || rows >= s.all.rows/2))
	f.Evidence = fmt.Sprintf("Reads must apply %s with %s, to %s with %s.", phrase.Plural(f.Count, "delete file"),
		phrase.Plural(rows, "delete"), phrase.Plural(f.Total, "data file"), phrase.Plural(s.all.rows, "row"))
	if f.Count == 0 {
		f.Evidence = "No delete file applies to any data file."
	}
	f.Remedy = "Rewrite the data files that have deletes with an engine: rewrite_data_files with delete-file-threshold and remove-dangling-deletes in Spark, or optimize in Trino."
	f.Worst = s.worstPartitions(func(u *usage) int64 { return u.deleteFiles })
	return f
}

func (s *survey) danglingDeletes() *Finding {
	f := &Finding{Check: "dangling-deletes", Total: int64(len(s.deleteFiles))}
	if s.contradiction != nil {
		f.Severity, f.Evidence = Low, "This could not be checked, since the table is damaged."
		return f
	}
	for _, d := range s.deleteFiles {
		s.Host.Work(20)
		if !d.applies {
			f.Count, f.Worst = f.Count+1, append(f.Worst, Culprit{d.path, d.rows})
		}
	}
	f.Severity = grade(f.Count > 0, f.Count >= 100 && f.Count >= f.Total/10, false)
	f.Evidence = fmt.Sprintf("Delete files that no longer apply to any data file: %s of %s.", phrase.Count(f.Count), phrase.Count(f.Total))
	if f.Total == 0 {
		f.Evidence = "The snapshot has no delete files."
	}
	f.Remedy = "Drop them with an engine: rewrite_data_files with remove-dangling-deletes in Spark."
	return f
}

// damage reports the deletes that contradict each other or their data files.
func (s *survey) damage() []*Finding {
	if s.contradiction == nil {
		return nil
	}
	return []*Finding{{
		Check: "damage", Severity: High, Count: 1, Total: int64(len(s.deleteFiles)),
		Evidence: "Scans refuse this snapshot: " + s.contradiction.Error() + ".", Remedy: "Run: iceplan verify TABLE",
	}}
}
