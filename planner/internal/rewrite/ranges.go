package rewrite

import (
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/partition"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// survey is what a recount learns of the manifests' ranges: of partitions, and
// of sequence numbers. Like the census, it outlives an attempt.
type survey map[listing]*ranges

// listing is a manifest, with those figures of its list that its entries are read by.
type listing struct {
	path           string
	specID         int
	sequenceNumber int64
}

func listingOf(m *manifests.File) listing { return listing{m.Path, m.SpecID, m.SequenceNumber} }

// ranges are those of one manifest.
type ranges struct {
	partitions *manifests.Summarizer
	// least is the least data sequence number of the live entries.
	least manifests.Long
	// An entry that hides its partition or its sequence number leaves the list's word standing.
	hidesPartition, hidesSequenceNumber bool
}

// surveyedPartition saves adding a partition to the same manifest's ranges twice in a row.
type surveyedPartition struct {
	values []types.Value
	lastIn *ranges
}

// watching returns a visitor that does as v does, and takes the survey on the way.
func (s survey) watching(specs partition.Specs, v manifests.Visitor) manifests.Visitor {
	partitions := manifests.PerPartition[*surveyedPartition]{
		Build: func(t partition.Tuple) *surveyedPartition { return &surveyedPartition{values: t.Values} },
	}
	var current *ranges
	start := func(m *manifests.File) {
		if current == nil {
			current = &ranges{partitions: manifests.NewSummarizer(specs.ByID(m.SpecID))}
		}
	}
	visit, done := v.Entry, v.Done
	v.Entry = func(e *manifests.Entry) error {
		start(e.Manifest)
		// Deleted entries count too, since a changelog finds them by the summaries.
		if p, err := partitions.For(e); err != nil {
			current.hidesPartition = true
		} else if p.lastIn != current {
			current.partitions.Add(p.values)
			p.lastIn = current
		}
		if e.Status != manifests.Deleted {
			current.addSequenceNumber(e.DataSequenceNumber())
		}
		return visit(e)
	}
	v.Done = func(m *manifests.File) {
		start(m)
		s[listingOf(m)], current = current, nil
		done(m)
	}
	return v
}

func (r *ranges) addSequenceNumber(n manifests.Long) {
	if !n.Set {
		r.hidesSequenceNumber = true
	} else if !r.least.Set || n.N < r.least.N {
		r.least = n
	}
}

// mend corrects the ranges that b's list gives.
func (s survey) mend(b *base) {
	for _, m := range b.manifests {
		r := s[listingOf(m)]
		if r == nil {
			continue
		}
		b.Host.Work(2000)
		if summaries, changed := r.partitions.Mend(m.Partitions); changed && !r.hidesPartition {
			m.Partitions, b.missummarized = summaries, true
		}
		if b.FormatVersion > 1 && r.least.Set && !r.hidesSequenceNumber && m.MinSequenceNumber != r.least.N {
			m.MinSequenceNumber, b.miscounted = r.least.N, true
		}
	}
}
