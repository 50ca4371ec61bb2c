package health

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/metadata"
	"github.com/iceplan/iceplan/planner/internal/overlap"
	"github.com/iceplan/iceplan/planner/internal/partition"
	"github.com/iceplan/iceplan/planner/internal/phrase"
)

func (s *survey) smallManifests() *Finding {
	target := s.ManifestTargetSize()
	// Only manifests of one spec and one content can be merged.
	type kind struct {
		specID  int
		deletes bool
	}
	type tally struct{ manifests, small, bytes int64 }
	tallies := map[kind]tally{}
	for _, m := range s.manifests {
		t := tallies[kind{m.SpecID, m.Deletes}]
		t.manifests, t.bytes = t.manifests+1, t.bytes+max(m.Length, 0)
		if m.Length < target/4 {
			t.small++
		}
		tallies[kind{m.SpecID, m.Deletes}] = t
	}
	f := &Finding{Check: "small-manifests", Total: int64(len(s.manifests)), Rewrite: &Rewrite{SpecID: &s.DefaultSpecID}}
	for k, t := range tallies {
		// Whole partitions fill manifests unevenly, so even a good layout may have twice as many as its bytes need.
		if t.manifests > 2*(t.bytes/target)+1 {
			f.Count += t.small
			if k.specID != s.DefaultSpecID {
				f.Rewrite.SpecID = nil
			}
		}
	}
	f.Severity = grade(f.Count >= Few, f.Count >= 100, f.Count >= 1000)
	f.Evidence = fmt.Sprintf("Of %s, %s could be merged and are under a quarter of the %s target. Each is a request that a plan may make.",
		phrase.Plural(f.Total, "manifest"), phrase.Count(f.Count), phrase.Size(target))
	if f.Severity == OK {
		f.Evidence = fmt.Sprintf("The snapshot has %s, and too few small ones to be worth merging.", phrase.Plural(f.Total, "manifest"))
	}
	f.Remedy = s.rewriteRemedy(f.Rewrite)
	return f
}

// layout holds the ranges of one spec's data manifests, in each order that a rewrite might have given them.
type layout struct {
	orders    [][]int
	manifests []*manifests.File
	// ranges are indexed by order, and then as manifests is.
	ranges [][]overlap.Range
}

func (s *survey) layoutOf(spec *partition.Spec) *layout {
	if s.layouts[spec] == nil {
		orders := likelyOrders(len(spec.Fields))
		s.layouts[spec] = &layout{orders: orders, ranges: make([][]overlap.Range, len(orders))}
	}
	return s.layouts[spec]
}

// likelyOrders returns orders of n partition fields, starting with the spec's own.
// Up to three fields get every order, and beyond that each of the first few gets to lead.
func likelyOrders(n int) (orders [][]int) {
	const mostLeaders = 8
	for leader := range min(n, mostLeaders) {
		order := []int{leader}
		for position := range n {
			if position != leader {
				order = append(order, position)
			}
		}
		orders = append(orders, order)
		if n == 3 {
			orders = append(orders, []int{leader, order[2], order[1]})
		}
	}
	return orders
}

// add notes that a manifest has a file in a partition. A manifest's files come together.
func (l *layout) add(m *manifests.File, p *place) {
	if n := len(l.manifests); n == 0 || l.manifests[n-1] != m {
		l.manifests = append(l.manifests, m)
		for i := range l.ranges {
			l.ranges[i] = append(l.ranges[i], overlap.Range{})
		}
	}
	for _, order := range l.orders[len(p.sortKeys):] {
		var key []byte
		for _, position := range order {
			key = p.tuple.AppendKey(key, position)
		}
		p.sortKeys = append(p.sortKeys, string(key))
	}
	for i, key := range p.sortKeys {
		r := &l.ranges[i][len(l.manifests)-1]
		*r = r.Widen(key)
	}
}

// overlappingManifests gives a finding for each spec whose manifests overlap, or else one for all.
func (s *survey) overlappingManifests() (findings []*Finding) {
	const check = "overlapping-manifests"
	var total int64
	for _, spec := range s.specs {
		l := s.layouts[spec]
		if l == nil || len(l.orders) == 0 {
			continue
		}
		total += int64(len(l.manifests))
		order, best := l.bestOrder(s.Host.Work)
		if best.Count == 0 {
			continue
		}
		names := make([]string, len(order))
		for i, position := range order {
			names[i] = spec.Fields[position].Name
		}
		f := &Finding{
			Check: check, Severity: grade(true, best.Deepest >= Few, best.Deepest >= 100),
			Count: int64(best.Count), Total: int64(len(l.manifests)), Rewrite: &Rewrite{SpecID: &spec.ID},
		}
		f.Evidence = fmt.Sprintf("%s of the %s data manifests of spec %d overlap in %s, and up to %s of them span one partition.",
			phrase.Count(f.Count), phrase.Count(f.Total), spec.ID, strings.Join(names, ", "), phrase.Count(best.Deepest))
		if !slices.IsSorted(order) {
			f.Rewrite.SortBy = names
		}
		f.Remedy = s.rewriteRemedy(f.Rewrite)
		for i, others := range best.Others {
			if others > 0 {
				f.Worst = append(f.Worst, Culprit{l.manifests[i].Path, int64(others)})
			}
		}
		findings = append(findings, f)
	}
	switch {
	case findings != nil:
		return findings
	case total == 0:
		return []*Finding{{Check: check, Evidence: "No data file is partitioned."}}
	}
	return []*Finding{{Check: check, Total: total, Evidence: "No data manifest reaches into another's range of partitions."}}
}

// bestOrder returns the order in which the manifests overlap least, since they can be sorted in only one.
func (l *layout) bestOrder(work func(cost int)) (order []int, best overlap.Result) {
	for i, ranges := range l.ranges {
		result := overlap.Among(ranges, work)
		if i == 0 || result.Count < best.Count {
			order, best = l.orders[i], result
		}
	}
	return order, best
}

func (s *survey) rewriteRemedy(r *Rewrite) string {
	command := "iceplan rewrite TABLE"
	switch branch := s.selector.Branch; {
	case branch == "":
		return "A rewrite cannot change a past snapshot. Check the head of its branch."
	case branch != metadata.Main:
		command += " --branch=" + shellWord(branch)
	}
	switch {
	case r.SpecID == nil:
		command += " --all-specs"
	case *r.SpecID != s.DefaultSpecID:
		command += " --spec-id=" + strconv.Itoa(*r.SpecID)
	}
	if r.SortBy != nil {
		command += " --sort-by=" + shellWord(strings.Join(r.SortBy, ","))
	}
	return "Run: " + command
}

// shellWord quotes a table's own text for a POSIX shell, since people paste remedies.
func shellWord(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.,/"
	if strings.Trim(word, plain) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
