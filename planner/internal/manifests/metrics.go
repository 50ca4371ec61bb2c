package manifests

import "github.com/iceplan/iceplan/planner/internal/avro"

// Metric is one of an entry's maps from field id to a statistic.
type Metric slot

// The metrics, in the order of the spec and of the ABI.
const (
	ColumnSizes = Metric(columnSizes)
	ValueCounts = Metric(valueCounts)
	NullCounts  = Metric(nullCounts)
	NaNCounts   = Metric(nanCounts)
	LowerBounds = Metric(lowerBounds)
	UpperBounds = Metric(upperBounds)
)

// Metric returns an encoded map, for [avro.LongMap] or [avro.BytesMap], or nil.
func (e *Entry) Metric(m Metric) []byte { return e.raw(slot(m)) }

// Count returns a column's size or one of its counts. One that is given twice
// contradicts itself, and is null.
func (e *Entry) Count(m Metric, fieldID int) Long {
	if n, found := avro.FindLong(e.Metric(m), int64(fieldID)); found == 1 {
		return Some(n)
	}
	return Long{}
}

// Bound returns a column's bound, or nil if it has none or has two.
func (e *Entry) Bound(m Metric, fieldID int) []byte {
	if !e.present.has(slot(m)) {
		return nil
	}
	return e.bounds[(m-LowerBounds)&1].Find(e.block, int(e.spans[m&31].start), int64(fieldID))
}
