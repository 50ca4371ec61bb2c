package rewrite

import (
	"slices"
	"strconv"

	"github.com/iceplan/iceplan/planner/internal/fault"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/tables"
)

// census is what the manifests that were read really hold, by path. It
// outlives an attempt, since a manifest never changes.
type census struct {
	byPath map[string]contents
	// miscounted is set once a list was found wrong about any of them.
	miscounted bool
}

// contents is what one manifest holds.
type contents struct {
	manifests.Counts
	live tables.Contents
}

// watching returns a visitor that does as v does, and takes the census on the way.
func (c *census) watching(v manifests.Visitor) manifests.Visitor {
	var current contents
	visit := v.Entry
	v.Entry = func(e *manifests.Entry) error {
		if e.Status != manifests.Deleted {
			current.live.Add(e)
		}
		return visit(e)
	}
	v.Counted = func(m *manifests.File, found manifests.Counts) {
		current.Counts = found
		c.byPath[m.Path], current = current, contents{}
		c.miscounted = c.miscounted || new(*m).Recount(found)
	}
	return v
}

// recount puts true counts in b, if there is any reason to doubt its own. That
// takes reading every manifest, which a rewrite of a sound table is spared.
func (a *action) recount(b *base) error {
	if b.snapshot == nil || b.counted || !a.Recount && !a.census.miscounted && !b.countsInDoubt() {
		return nil
	}
	// A list that was cut would lack some of the files that the summary counts.
	listIsWhole := b.listsTotal(tables.TotalDataFiles) && b.listsTotal(tables.TotalDeleteFiles) &&
		!slices.ContainsFunc(b.manifests, (*manifests.File).HasPhantoms)
	distinct := manifests.Distinct(b.manifests)
	unread := slices.DeleteFunc(slices.Clone(distinct), func(m *manifests.File) bool {
		_, read := a.census.byPath[m.Path]
		return read && (!a.Recount || a.survey[listingOf(m)] != nil)
	})
	done := 0
	visitor := a.census.watching(manifests.Visitor{
		Entry: func(*manifests.Entry) error { return nil },
		Done: func(*manifests.File) {
			done++
			a.host.Progress("counting entries", done, len(unread))
		},
	})
	if a.Recount {
		visitor = a.survey.watching(b.specs, visitor)
	}
	if err := b.Reader.Entries(unread, b.specs, visitor); err != nil {
		return err
	}
	totals := a.census.totals(distinct)
	if err := a.checkNothingIsMissing(b, totals, listIsWhole); err != nil {
		return err
	}
	b.counted = true
	for _, m := range b.manifests {
		if m.Recount(a.census.byPath[m.Path].Counts) {
			b.miscounted = true
		}
	}
	a.survey.mend(b)
	// A summary that has the right files is otherwise left as it is. Its rows may
	// be truer than the entries', and some engines answer count(*) from it.
	filesDiffer := b.contradicts(tables.TotalDataFiles, totals[tables.TotalDataFiles]) ||
		b.contradicts(tables.TotalDeleteFiles, totals[tables.TotalDeleteFiles])
	if a.Recount || filesDiffer {
		a.adoptTotals(b, totals)
	}
	return nil
}

func (a *action) adoptTotals(b *base, totals map[string]int64) {
	b.trueTotals = totals
	for key, total := range totals {
		if total >= 0 && tables.Total(b.snapshot, key) != manifests.Some(total) {
			b.miscounted = true
		}
	}
	if b.contradicts(tables.TotalRecords, totals[tables.TotalRecords]) {
		a.host.Warn("snapshot %d has a %s of %s, but its entries add up to %d, which is what a new snapshot will say",
			b.snapshot.ID, tables.TotalRecords, b.snapshot.Summary[tables.TotalRecords], totals[tables.TotalRecords])
	}
}

// contradicts reports whether the summary gives another total than n.
func (b *base) contradicts(key string, n int64) bool {
	total := tables.Total(b.snapshot, key)
	return total.Set && total.N != n
}

// countsInDoubt reports whether the list lacks a count, repeats a manifest or disagrees with the summary.
func (b *base) countsInDoubt() bool {
	var records int64
	if len(manifests.Distinct(b.manifests)) < len(b.manifests) {
		return true // The totals may count the files of such a manifest twice.
	}
	for _, m := range b.manifests {
		if !m.HasCounts() {
			return true
		}
		if !m.Deletes {
			records += m.LiveRows().N
		}
	}
	return b.contradicts(tables.TotalRecords, records) || !b.listsTotal(tables.TotalDataFiles) || !b.listsTotal(tables.TotalDeleteFiles)
}

// listsTotal reports whether the list counts just what the summary does, if that says.
func (b *base) listsTotal(key string) bool {
	total := tables.Total(b.snapshot, key)
	return !total.Set || tables.ListedFiles(b.manifests, key) == total
}

func (c *census) totals(files []*manifests.File) map[string]int64 {
	var all tables.Contents
	for _, m := range files {
		all.Merge(c.byPath[m.Path].live)
	}
	return all.Totals()
}

// checkNothingIsMissing refuses to go on where files may have been lost, since
// true counts would wipe out the only trace of the loss.
func (a *action) checkNothingIsMissing(b *base, totals map[string]int64, listIsWhole bool) error {
	for _, key := range []string{tables.TotalDataFiles, tables.TotalDeleteFiles} {
		total := tables.Total(b.snapshot, key)
		if total.Set && totals[key] >= total.N {
			continue
		}
		for _, m := range b.manifests {
			found := a.census.byPath[m.Path]
			lacksRows := found.Rows[manifests.Added]+found.Rows[manifests.Existing] < m.LiveRows().N
			unproven := total.Set || !m.LiveFiles().Set || lacksRows
			if m.Deletes == (key == tables.TotalDeleteFiles) && found.Length < m.Length && unproven {
				return fault.In(m.Location, fault.Corrupt(
					"the manifest looks truncated: it has %d of its %d bytes, and the counts of snapshot %d do not show it to be whole",
					found.Length, m.Length, b.snapshot.ID))
			}
		}
		if total.Set && !listIsWhole && !a.Recount {
			return fault.In(b.ListLocation(b.snapshot), fault.Corrupt(
				"the manifests hold %d files, but snapshot %d has a %s of %d, so the list may be truncated; if no file is missing, use the recount setting to commit true totals",
				totals[key], b.snapshot.ID, key, total.N))
		}
	}
	return nil
}

// newTotals returns the totals for the summary of a snapshot that lists b's files.
func (b *base) newTotals() map[string]string {
	totals := map[string]string{}
	for _, key := range tables.TotalKeys {
		total := tables.Total(b.snapshot, key)
		if b.trueTotals != nil {
			total = manifests.Some(b.trueTotals[key])
		}
		if total.Set && total.N >= 0 {
			totals[key] = strconv.FormatInt(total.N, 10)
		}
	}
	return totals
}
