package verify

import (
	"math"

	"github.com/iceplan/iceplan/planner/internal/manifests"
)

func (v *verifier) checkParent() {
	s := v.snapshot
	if s.ParentID == nil || !v.HasSnapshot(*s.ParentID) {
		return
	}
	parent, err := v.Snapshot(*s.ParentID)
	// Snapshots from before an upgrade to version 2 all have 0.
	if err == nil && v.FormatVersion > 1 && s.SequenceNumber <= parent.SequenceNumber && parent.SequenceNumber > 0 {
		v.report(problem(Damage, kindSequence, v.Source.MetadataLocation,
			"snapshot %d has the sequence number %d, which is not above its parent's %d", s.ID, s.SequenceNumber, parent.SequenceNumber))
	}
}

func (v *verifier) checkRepeats(listed []*manifests.File) {
	seen := make(map[string]bool, len(listed))
	for _, m := range listed {
		v.Host.Work(200)
		if seen[m.Path] && !m.Deletes {
			v.report(problem(Damage, kindLiveTwice, v.ListLocation(v.snapshot), "it lists %s twice, so some engines read its rows twice", m.Path).mendable())
		} else if seen[m.Path] {
			v.report(problem(Harmless, kindLiveTwice, v.ListLocation(v.snapshot), "it lists the delete manifest %s twice", m.Path).mendable())
		}
		seen[m.Path] = true
	}
}

// checkManifest reports a manifest's own problems, and where its list is wrong about it.
func (v *verifier) checkManifest(m *manifests.File, d *digest) {
	v.Host.Work(2000)
	if d.lacksFiles {
		v.state.damaged, v.state.unmendable = true, true // They were reported as they were looked for.
	}
	if !d.whole {
		v.reportFailure(d.failure)
		return
	}
	// Writers get either of these wrong, but a manifest with both is not the one that was listed.
	if d.stranger.Set && !v.HasSnapshot(d.stranger.N) && d.counts.Length != m.Length {
		v.report(problem(Damage, kindForeign, m.Location, "it is not the file that was listed: it has %d bytes and not %d, and its files were added by snapshot %d and not %d",
			d.counts.Length, m.Length, d.stranger.N, m.AddedSnapshotID))
		return
	}
	for _, p := range d.problems {
		v.report(p.describe())
	}
	v.checkCounts(m, d.counts)
	v.checkSequenceNumbers(m, d)
	spec := v.specs.ByID(m.SpecID)
	for _, gap := range d.summarizer.Gaps(m.Partitions) {
		f := spec.Fields[gap.Position]
		p := problem(Damage, kindSummary, m.Location, "it has files in which %s is %s, but its summary in the manifest list rules that out, so a filter can lose their rows", f.Name, gap.Value)
		if gap.Malformed {
			p = problem(Suspect, kindSummary, m.Location, "its summary of %s in the manifest list has a bound that is no valid %s, and engines differ in what they make of that", f.Name, f.Type)
		}
		v.report(p.mendable())
	}
}

func (v *verifier) checkCounts(m *manifests.File, found manifests.Counts) {
	harmless := func(format string, args ...any) {
		v.report(problem(Harmless, kindCounts, m.Location, format, args...).mendable())
	}
	files, rows := m.Files, m.Rows
	const added, existing, deleted = manifests.Added, manifests.Existing, manifests.Deleted
	switch {
	case m.LiveFiles() == manifests.Some(0) && found.Live() > 0:
		v.report(problem(Damage, kindCounts, m.Location, "it has %d live entries where the manifest list counts none, so engines skip it", found.Live()).mendable())
	case differ(files, found.Files):
		harmless("it has %d added, %d existing and %d deleted entries where the manifest list counts %d, %d and %d",
			found.Files[added], found.Files[existing], found.Files[deleted], files[added].N, files[existing].N, files[deleted].N)
	case differ(rows, found.Rows):
		harmless("it has %d added, %d existing and %d deleted rows where the manifest list counts %d, %d and %d",
			found.Rows[added], found.Rows[existing], found.Rows[deleted], rows[added].N, rows[existing].N, rows[deleted].N)
	case !m.HasCounts() && v.FormatVersion > 1:
		harmless("the manifest list lacks some of its counts")
	}
	if found.Length != m.Length {
		harmless("it has %d bytes where the manifest list says %d", found.Length, m.Length)
	}
}

func differ(listed [3]manifests.Long, found [3]int64) bool {
	for status, n := range listed {
		if n.Set && n.N != found[status] {
			return true
		}
	}
	return false
}

func (v *verifier) checkSequenceNumbers(m *manifests.File, d *digest) {
	if latest := v.snapshot.SequenceNumber; m.SequenceNumber > latest && v.FormatVersion > 1 {
		v.report(problem(Damage, kindSequence, m.Location, "it has the sequence number %d, above the %d of snapshot %d, so later deletes may pass its files by",
			m.SequenceNumber, latest, v.snapshot.ID))
	}
	if d.minSequence == math.MaxInt64 || m.MinSequenceNumber <= d.minSequence {
		return
	}
	p := problem(Harmless, kindSequence, m.Location, "the manifest list gives it a min_sequence_number of %d, but it has a file of %d", m.MinSequenceNumber, d.minSequence)
	if !m.Deletes && v.hasDeletes {
		// Java drops the delete files that are older than every data manifest claims to be.
		p.Severity, p.Message = Damage, p.Message+", so a later commit may drop deletes that still apply"
	}
	v.report(p.mendable())
}
