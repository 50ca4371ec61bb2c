package inspect

import (
	"slices"
	"strings"

	"github.com/iceplan/iceplan/planner/internal/avro"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// columnMetrics are one column's statistics in the current entry.
type columnMetrics struct {
	counts [4]manifests.Long
	bounds [2][]byte
}

// readableMetrics has a struct of typed statistics for each primitive column.
func readableMetrics(schema *types.Schema) column[entry] {
	lastID := 100_000 // Above the ids of partition fields.
	nextID := func() int {
		lastID++
		return lastID
	}
	var parts []column[entry]
	byID := map[int64]*columnMetrics{}
	for _, c := range schema.Columns() {
		if !c.Type.Kind.IsNested() {
			byID[int64(c.ID)] = &columnMetrics{}
			parts = append(parts, structColumn(nextID(), c.Path(), byID[int64(c.ID)].columns(c.Type, nextID)))
		}
	}
	slices.SortFunc(parts, func(a, b column[entry]) int { return strings.Compare(a.Name, b.Name) })
	all := structColumn(nextID(), "readable_metrics", parts)
	return column[entry]{all.Field, func(dst []byte, e entry) []byte {
		gather(e, byID)
		return all.cell(dst, e)
	}}
}

func (m *columnMetrics) columns(t *types.Type, nextID func() int) (columns []column[entry]) {
	for i, name := range [...]string{"column_size", "value_count", "null_value_count", "nan_value_count"} {
		columns = append(columns, optionalNumber(nextID(), name, types.Long, func(entry) manifests.Long { return m.counts[i] }))
	}
	for i, name := range [...]string{"lower_bound", "upper_bound"} {
		columns = append(columns, valueColumn(nextID(), name, t, func(entry) types.Value { return manifests.Bound(t.Kind, m.bounds[i]) }))
	}
	return columns
}

// gather reads each map once, where a look-up per column would be quadratic.
func gather(e entry, byID map[int64]*columnMetrics) {
	for _, m := range byID {
		*m = columnMetrics{}
	}
	for i, metric := range [...]manifests.Metric{manifests.ColumnSizes, manifests.ValueCounts, manifests.NullCounts, manifests.NaNCounts} {
		for id, n := range avro.LongMap(e.Metric(metric)) {
			if m := byID[id]; m != nil {
				m.counts[i] = manifests.Some(n)
			}
		}
	}
	for i, metric := range [...]manifests.Metric{manifests.LowerBounds, manifests.UpperBounds} {
		for id, bound := range avro.BytesMap(e.Metric(metric)) {
			if m := byID[id]; m != nil {
				m.bounds[i] = bound
			}
		}
	}
}
