package verify

import (
	"slices"

	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/tables"
)

// A list or a manifest that is cut at an Avro block boundary is still valid, and
// shows only as a total that is too high. But writers also leave totals too high
// for good. The parent tells the two apart: a whole snapshot has the parent's
// files, with those that it added and without those that it removed.

// fileTotal is a total that counts files, with the keys that say how a commit changed it.
type fileTotal struct {
	key, added, removed string
	deletes             bool
}

var fileTotals = map[string]fileTotal{
	tables.TotalDataFiles:   {tables.TotalDataFiles, "added-data-files", "deleted-data-files", false},
	tables.TotalDeleteFiles: {tables.TotalDeleteFiles, "added-delete-files", "removed-delete-files", true},
}

// checkTotals compares the snapshot's summary with its entries, all of which were read.
func (v *verifier) checkTotals(files []*manifests.File, digests []*digest) {
	var contents tables.Contents
	for _, d := range digests {
		contents.Merge(d.contents)
	}
	s, found := v.snapshot, contents.Totals()
	var differing []Problem
	for _, key := range tables.TotalKeys {
		total := tables.Total(s, key)
		if !total.Set || total.N == found[key] {
			continue
		}
		p := problem(Harmless, kindTotals, v.Source.MetadataLocation, "snapshot %d has a %s of %d, but its entries add up to %d", s.ID, key, total.N, found[key]).mendable()
		if counted, countsFiles := fileTotals[key]; countsFiles && found[key] < total.N {
			p = v.explainShortfall(p, counted, found[key], files, digests)
		}
		if p.Severity == Damage {
			v.report(p) // The other totals only repeat it.
			return
		}
		differing = append(differing, p)
	}
	if v.lacksOwnManifests(files) {
		v.report(problem(Damage, kindForeign, v.ListLocation(s), "snapshot %d added files, but the list has no manifest of that snapshot, so it seems to be another's", s.ID))
		return
	}
	for _, p := range differing {
		v.report(p)
	}
}

func (v *verifier) lacksOwnManifests(files []*manifests.File) bool {
	s, added := v.snapshot, int64(0)
	for _, total := range fileTotals {
		added += tables.Total(s, total.added).N
	}
	return added > 0 && !slices.ContainsFunc(files, func(m *manifests.File) bool {
		return m.AddedSnapshotID == s.ID || m.SequenceNumber > 0 && m.SequenceNumber == s.SequenceNumber
	})
}

// explainShortfall decides whether files were lost, or a total is just too high.
func (v *verifier) explainShortfall(p Problem, total fileTotal, live int64, files []*manifests.File, digests []*digest) Problem {
	s := v.snapshot
	culprit, removed := v.ListLocation(s), int64(0)
	for i, m := range files {
		found := digests[i].counts
		if m.Deletes != total.deletes {
			continue
		}
		if m.AddedSnapshotID == s.ID {
			removed += found.Files[manifests.Deleted]
		}
		if listed := m.LiveFiles(); !m.HasPhantoms() && (found.Live() < listed.N || !listed.Set && found.Length < m.Length) {
			culprit = m.Location
		}
	}
	saidAdded, saidRemoved := tables.Total(s, total.added), tables.Total(s, total.removed)
	// Java counts a path that it removed twice only once in the summary.
	change := saidAdded.N - max(saidRemoved.N, removed)
	before, beforeTotal, known := v.filesOfParent(total)
	shortfall := tables.Total(s, total.key).N - live
	if !saidAdded.Set && !saidRemoved.Set && removed == 0 && (beforeTotal.Set || s.ParentID == nil) {
		change = tables.Total(s, total.key).N - beforeTotal.N // A summary may give totals alone.
	}
	switch {
	case len(files) == 0, known && live < before+change:
		return problem(Damage, kindCut, culprit, "files are missing from it: %s", p.Message)
	case !known:
		return problem(Suspect, kindTotals, culprit, "it may be cut short, or the total may be wrong: %s, and its parent cannot be read", p.Message)
	case culprit != v.ListLocation(s) && beforeTotal.N-before >= shortfall:
		return problem(Damage, kindCut, culprit, "entries are missing from it: %s", p.Message)
	}
	return p
}

// filesOfParent returns the live files of the snapshot's parent, and what its summary says of them.
func (v *verifier) filesOfParent(total fileTotal) (live int64, summary manifests.Long, known bool) {
	id := v.snapshot.ParentID
	if id == nil {
		return 0, manifests.Long{}, v.snapshot.SequenceNumber <= 1
	}
	var listed, unread []*manifests.File
	parent, err := v.Snapshot(*id)
	if err == nil {
		listed, err = v.Manifests(parent)
	}
	for _, m := range manifests.Distinct(listed) {
		switch d := v.digests[keyOf(m)]; {
		case m.Deletes != total.deletes:
		case d != nil:
			live += d.counts.Live()
		default:
			unread = append(unread, m)
		}
	}
	if err == nil {
		err = v.Reader.Entries(unread, v.specs, manifests.Visitor{
			Strictness: manifests.Quiet,
			Entry:      func(*manifests.Entry) error { return nil },
			Counted:    func(_ *manifests.File, found manifests.Counts) { live += found.Live() },
		})
	}
	if err != nil {
		if v.HasSnapshot(*id) {
			_, fatal := failedRead(v.Blame(err))
			v.fail(fatal)
		}
		return 0, manifests.Long{}, false
	}
	return live, tables.Total(parent, total.key), true
}
