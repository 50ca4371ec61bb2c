package inspect

import (
	"slices"
	"strconv"
	"strings"

	"github.com/iceplan/iceplan/planner/internal/avro"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// statistics reads one metric of each entry for the columns that are wanted.
// It walks the map once, where a look-up for each column would be quadratic.
type statistics struct {
	metric manifests.Metric
	work   func(cost int)
	// row is the entry that was walked last.
	row  int64
	byID map[int64]*statistic
}

// statistic holds for the entry with its row number.
type statistic struct {
	row   int64
	count int64
	bound []byte
}

func (in *inspection) statistics(metric manifests.Metric) *statistics {
	return &statistics{metric: metric, work: in.Host.Work, byID: map[int64]*statistic{}}
}

func (s *statistics) areBounds() bool {
	return s.metric == manifests.LowerBounds || s.metric == manifests.UpperBounds
}

// of returns a getter of one column's statistic, which gives nil for an entry without it.
func (s *statistics) of(fieldID int64) func(entry) *statistic {
	if s.byID[fieldID] == nil {
		s.byID[fieldID] = &statistic{}
	}
	found := s.byID[fieldID]
	return func(e entry) *statistic {
		if s.row != e.row {
			s.walk(e)
		}
		if found.row != e.row {
			return nil
		}
		return found
	}
}

func (s *statistics) walk(e entry) {
	s.row = e.row
	encoded := e.Metric(s.metric)
	s.work(20 * len(encoded))
	if s.areBounds() {
		for id, bound := range avro.BytesMap(encoded) {
			if found := s.byID[id]; found != nil {
				found.row, found.bound = e.row, bound
			}
		}
		return
	}
	for id, n := range avro.LongMap(encoded) {
		if found := s.byID[id]; found != nil {
			found.row, found.count = e.row, n
		}
	}
}

// column returns the statistic of a field, whose bounds are of type t.
func (s *statistics) column(id int, name string, fieldID int64, t *types.Type) column[entry] {
	get := s.of(fieldID)
	if !s.areBounds() {
		t = types.Of(types.Long)
	}
	return valueColumn(id, name, t, func(e entry) types.Value {
		switch found := get(e); {
		case found == nil:
			return types.Value{}
		case s.areBounds():
			return manifests.Bound(t.Kind, found.bound)
		default:
			return types.Integer(found.count)
		}
	})
}

// members returns the look-up of a metric's map, whose keys are field ids.
func (s *statistics) members(valueID int) func(string) (column[entry], bool) {
	return func(key string) (column[entry], bool) {
		fieldID, err := strconv.ParseInt(key, 10, 32)
		if err != nil {
			return column[entry]{}, false
		}
		return s.column(valueID, key, fieldID, types.Of(types.Binary)), true
	}
}

// readableMetrics has a struct of typed statistics for each primitive column.
func (in *inspection) readableMetrics() column[entry] {
	const lastID = 100_000 // Above the ids of partition fields.
	return in.metricsOf(in.CurrentSchema, "readable_metrics", lastID)
}

func (in *inspection) metricsOf(schema *types.Schema, name string, lastID int) column[entry] {
	nextID := func() int {
		lastID++
		return lastID
	}
	names := []string{"column_size", "value_count", "null_value_count", "nan_value_count", "lower_bound", "upper_bound"}
	var metrics []*statistics
	for m := manifests.ColumnSizes; m <= manifests.UpperBounds; m++ {
		metrics = append(metrics, in.statistics(m))
	}
	var parts []column[entry]
	for _, c := range schema.Columns() {
		if c.Type.Kind.IsNested() {
			continue
		}
		in.Host.Work(5000)
		id, fields := nextID(), make([]column[entry], len(names))
		for i, name := range names {
			fields[i] = metrics[i].column(nextID(), name, int64(c.ID), c.Type)
		}
		parts = append(parts, structColumn(id, c.Path(), fields))
	}
	slices.SortFunc(parts, func(a, b column[entry]) int { return strings.Compare(a.Name, b.Name) })
	return structColumn(nextID(), name, parts)
}
