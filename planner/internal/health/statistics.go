package health

import (
	"fmt"

	"github.com/iceplan/iceplan/planner/internal/avro"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/partition"
	"github.com/iceplan/iceplan/planner/internal/phrase"
	"github.com/iceplan/iceplan/planner/internal/transforms"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// coverage counts, for each column that a filter can prune by, the files that allow it.
type coverage struct {
	columns []*measuredColumn
	// byID is a slice, since it is consulted for every column of every file.
	byID []*measuredColumn
	// file numbers the current one, from 1, and covered counts its columns.
	file, covered int64

	spec *partition.Spec
	// identities are the columns whose values spec holds, which need no statistics.
	identities []int64
}

type measuredColumn struct {
	*types.Column
	files, lastFile int64
}

// highestID bounds the size of [coverage.byID]. No real table comes near it.
const highestID = 1 << 20

func newCoverage(schema *types.Schema) (c coverage) {
	for _, column := range schema.Columns() {
		if column.Repeated || !column.Type.Kind.IsOrdered() || column.ID < 0 || column.ID > highestID {
			continue
		}
		for len(c.byID) <= column.ID {
			c.byID = append(c.byID, nil)
		}
		c.byID[column.ID] = &measuredColumn{Column: column}
		c.columns = append(c.columns, c.byID[column.ID])
	}
	return c
}

// add takes in a data file, and returns the work that it took.
func (c *coverage) add(e *manifests.Entry) (cost int) {
	c.file, c.covered = c.file+1, 0
	c.useSpec(e.Spec)
	for _, id := range c.identities {
		c.cover(id)
	}
	bounds := e.Metric(manifests.LowerBounds)
	for id := range avro.BytesMap(bounds) {
		c.cover(id)
	}
	if c.covered < int64(len(c.columns)) {
		// A column of nothing but nulls, or of NaNs, rightly has no bounds.
		rows := e.RecordCount()
		for _, metric := range [...]manifests.Metric{manifests.NullCounts, manifests.NaNCounts} {
			for id, n := range avro.LongMap(e.Metric(metric)) {
				if n >= rows || n > 0 && metric == manifests.NaNCounts {
					c.cover(id)
				}
			}
		}
	}
	return 4 * len(bounds)
}

func (c *coverage) useSpec(spec *partition.Spec) {
	if c.spec == spec {
		return
	}
	c.spec, c.identities = spec, nil
	for _, f := range spec.Fields {
		if f.Transform.Kind == transforms.Identity {
			c.identities = append(c.identities, int64(f.SourceID))
		}
	}
}

func (c *coverage) cover(id int64) {
	if uint64(id) >= uint64(len(c.byID)) {
		return
	}
	if column := c.byID[id]; column != nil && column.lastFile != c.file {
		column.files, column.lastFile = column.files+1, c.file
		c.covered++
	}
}

func (s *survey) missingStatistics() *Finding {
	f := &Finding{Check: "missing-statistics", Total: int64(len(s.columns.columns))}
	for _, c := range s.columns.columns {
		if lacking := s.all.files - c.files; lacking > c.files {
			f.Count, f.Worst = f.Count+1, append(f.Worst, Culprit{c.Path(), lacking})
		}
	}
	f.Severity = grade(f.Count > 0, f.Count > f.Total/2 && s.all.files >= Few, false)
	f.Evidence = fmt.Sprintf("Columns without bounds in most data files: %s of %s. A filter on one cannot skip those files.",
		phrase.Count(f.Count), phrase.Count(f.Total))
	if f.Severity == OK {
		f.Evidence = "No column lacks bounds in most data files."
	}
	f.Remedy = "For a column that queries filter on, set the table property write.metadata.metrics.column.NAME to truncate(16) or full, " +
		"and rewrite the data files with an engine. Files that are older than a column also lack its bounds."
	return f
}
