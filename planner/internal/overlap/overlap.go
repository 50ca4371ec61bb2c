// Package overlap holds the one rule for whether manifests overlap, which
// health, explanations and rewrites share.
//
// Two ranges overlap when each starts before the other ends. So neighbours may
// meet at one key, as the parts of a large partition do.
package overlap

import (
	"slices"
	"sort"
	"strings"
)

// Range is the least and the greatest sort key in a manifest.
type Range struct {
	Least, Greatest string
}

// Widen returns the range that also holds key. The zero Range holds nothing,
// since no sort key is empty.
func (r Range) Widen(key string) Range {
	switch {
	case r.Greatest == "":
		return Range{key, key}
	case key > r.Greatest:
		r.Greatest = key
	case key < r.Least:
		r.Least = key
	}
	return r
}

// Result says how some ranges overlap.
type Result struct {
	// Others holds, for each range, how many others it overlaps.
	Others []int
	// Count is how many ranges overlap any other, and Deepest is the most of those that span one key.
	Count, Deepest int
}

// Among compares every range with every other. work is told the cost of each step.
func Among(ranges []Range, work func(cost int)) Result {
	all, points := endsOf(ranges, work), map[string]int{}
	for _, r := range ranges {
		if r.Least == r.Greatest {
			points[r.Least]++
		}
	}
	result := Result{Others: make([]int, len(ranges))}
	var overlapping []Range
	for i, r := range ranges {
		work(1000)
		others := below(all.starts, r.Greatest) - upTo(all.ends, r.Least)
		if r.Least == r.Greatest {
			others += points[r.Least] // These were taken off, but never counted.
		} else {
			others-- // The range itself.
		}
		result.Others[i] = others
		if others > 0 {
			overlapping = append(overlapping, r)
		}
	}
	result.Count, result.Deepest = len(overlapping), endsOf(overlapping, work).deepest(work)
	return result
}

// sortedEnds are the ends of some ranges, each kind in order.
type sortedEnds struct{ starts, ends []string }

func endsOf(ranges []Range, work func(cost int)) (e sortedEnds) {
	for _, r := range ranges {
		e.starts, e.ends = append(e.starts, r.Least), append(e.ends, r.Greatest)
	}
	compare := func(a, b string) int {
		work(50)
		return strings.Compare(a, b)
	}
	slices.SortFunc(e.starts, compare)
	slices.SortFunc(e.ends, compare)
	return e
}

func (e sortedEnds) deepest(work func(cost int)) (most int) {
	for i, key := range e.starts {
		work(500)
		most = max(most, i+1-below(e.ends, key))
	}
	return most
}

func below(sorted []string, key string) int {
	return sort.Search(len(sorted), func(i int) bool { return sorted[i] >= key })
}

func upTo(sorted []string, key string) int {
	return sort.Search(len(sorted), func(i int) bool { return sorted[i] > key })
}
