package pruning

import (
	"github.com/iceplan/iceplan/planner/internal/avro"
	"github.com/iceplan/iceplan/planner/internal/expressions"
	"github.com/iceplan/iceplan/planner/internal/manifests"
)

// Metrics are the column statistics of one entry at a time. They remember what
// they decode, since a long filter asks about the same few columns.
type Metrics struct {
	entry *manifests.Entry
	// visit tells the current entry's columns from stale ones, without clearing.
	visit   uint64
	columns [16]column
}

type column struct {
	id       int
	visit    uint64
	bounds   Range
	bounded  bool // Whether the writer gave any bound, even a malformed one.
	facts    Facts
	hasFacts bool
}

// Reset moves to the entry that e now shows.
func (m *Metrics) Reset(e *manifests.Entry) {
	m.entry = e
	m.visit++
}

func (m *Metrics) column(term *expressions.Term) *column {
	c := &m.columns[uint(term.ID)%uint(len(m.columns))]
	if c.id != term.ID || c.visit != m.visit {
		lower, upper := m.entry.Bound(manifests.LowerBounds, term.ID), m.entry.Bound(manifests.UpperBounds, term.ID)
		c.id, c.visit, c.hasFacts = term.ID, m.visit, false
		c.bounds.Lower, c.bounds.Upper = trust(term.Source, lower, upper)
		c.bounded = lower != nil || upper != nil
	}
	return c
}

// Range returns the bounds of the term's column. They alias the entry.
func (m *Metrics) Range(term *expressions.Term) *Range { return &m.column(term).bounds }

// Facts returns what the counts of the term's column prove.
func (m *Metrics) Facts(term *expressions.Term) Facts {
	c := m.column(term)
	if !c.hasFacts {
		c.facts, c.hasFacts = m.count(term, c), true
	}
	return c.facts
}

func (m *Metrics) count(term *expressions.Term, c *column) (facts Facts) {
	e := m.entry
	values, nulls, nans := e.Count(manifests.ValueCounts, term.ID), e.Count(manifests.NullCounts, term.ID), e.Count(manifests.NaNCounts, term.ID)
	if nans.N != 0 {
		facts |= SomeNaNs // It only ever keeps files, so it needs no proof.
	}
	// Each row has one value, or in a list or a map at least one.
	most := values
	if rows := e.RecordCount(); !values.Set && !term.Repeated {
		most = manifests.Some(rows)
	} else if values.Set && (values.N < rows || values.N > rows && !term.Repeated) {
		return facts
	}
	if nulls.N < 0 || nans.N < 0 || most.Set && (most.N < 0 || nulls.N > most.N || nans.N > most.N-nulls.N) {
		return facts
	}
	if nulls == manifests.Some(0) {
		facts |= NoNulls
	}
	if nans == manifests.Some(0) && c.bounded == c.bounds.Known() { // A bound that is not believed may be a NaN.
		facts |= NoNaNs
	}
	if values.Set && nulls == values && !c.bounded {
		facts |= OnlyNulls | NoValues
	}
	if values.Set && nans == values && term.Source.Kind.IsFloat() && !c.bounds.Known() {
		facts |= OnlyNaNs | NoValues
	}
	return facts
}

// empty reports whether the file has no rows, and no count says otherwise.
func (m *Metrics) empty() bool {
	if m.entry.RecordCount() != 0 {
		return false
	}
	for _, values := range avro.LongMap(m.entry.Metric(manifests.ValueCounts)) {
		if values != 0 {
			return false
		}
	}
	lower, _ := avro.BlockCount(m.entry.Metric(manifests.LowerBounds), 0)
	upper, _ := avro.BlockCount(m.entry.Metric(manifests.UpperBounds), 0)
	return lower+upper == 0
}
