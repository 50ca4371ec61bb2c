package rewrite

import (
	"slices"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/fault"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/partition"
)

// plan is new manifests that hold the same live entries as those they replace.
// It stays good for as long as the table lists the replaced ones.
type plan struct {
	formatVersion   int
	replaced, added []*manifests.File
	otherSpecs      int
}

func (p *plan) entries() (n int64) {
	for _, m := range p.added {
		n += m.Files[manifests.Existing].N
	}
	return n
}

// kept returns the manifests of b that the plan leaves alone.
func (p *plan) kept(b *base) []*manifests.File { return without(b.manifests, p.replaced) }

func without(files, unwanted []*manifests.File) []*manifests.File {
	index := byPath(unwanted)
	return slices.DeleteFunc(slices.Clone(files), func(m *manifests.File) bool { return index[m.Path] != nil })
}

// appliesTo reports whether b still lists every replaced manifest, and passes
// the same values on to its entries. If one is gone, some of its files may have
// been deleted, and the plan would bring them back.
func (p *plan) appliesTo(b *base) bool {
	listed := byPath(b.manifests)
	return b.FormatVersion == p.formatVersion && !slices.ContainsFunc(p.replaced, func(was *manifests.File) bool {
		now := listed[was.Path]
		return now == nil || now.FirstRowID != was.FirstRowID || now.SequenceNumber != was.SequenceNumber ||
			now.AddedSnapshotID != was.AddedSnapshotID || now.SpecID != was.SpecID
	})
}

// isIn reports whether a list names any of the new manifests.
func (p *plan) isIn(list []*manifests.File) bool {
	listed := byPath(list)
	return slices.ContainsFunc(p.added, func(m *manifests.File) bool { return listed[m.Path] != nil })
}

func byPath(files []*manifests.File) map[string]*manifests.File {
	index := make(map[string]*manifests.File, len(files))
	for _, m := range slices.Backward(files) { // The first of a path wins, as in a scan.
		index[m.Path] = m
	}
	return index
}

// plan writes the new manifests, data first and then deletes.
func (a *action) plan(b *base) (*plan, error) {
	specs, err := a.chooseSpecs(b)
	if err != nil {
		return nil, err
	}
	p, all := &plan{formatVersion: b.FormatVersion}, manifests.Distinct(b.manifests)
	ofSpecs := slices.DeleteFunc(slices.Clone(all), func(m *manifests.File) bool { return specs.ByID(m.SpecID) == nil })
	p.otherSpecs = len(all) - len(ofSpecs)
	chosen, err := a.chooseManifests(b, ofSpecs)
	if err != nil {
		return nil, err
	}
	for _, deletes := range []bool{false, true} {
		for _, spec := range specs {
			old := slices.DeleteFunc(slices.Clone(chosen), func(m *manifests.File) bool { return m.SpecID != spec.ID || m.Deletes != deletes })
			if err := a.planSpec(b, p, spec, old); err != nil {
				return nil, err
			}
		}
	}
	// Reading may have come upon wrong counts.
	return p, a.recount(b)
}

// planSpec rewrites manifests of one spec and content, unless they are too few or in order.
func (a *action) planSpec(b *base, p *plan, spec *partition.Spec, old []*manifests.File) error {
	target := a.targetSize(b)
	if len(old) < max(a.MinManifests, 1) || len(old) == 1 && old[0].Length <= target {
		return nil
	}
	if reason := manifests.Unwritable(spec, b.CurrentSchema); reason != "" {
		if !a.AllSpecs {
			return fault.Unsupported("cannot rewrite the manifests of partition spec %d: %s", spec.ID, reason)
		}
		a.host.Warn("the manifests of partition spec %d were left alone: %s", spec.ID, reason)
		p.otherSpecs += len(old)
		return nil
	}
	format := manifests.NewFormat(b.FormatVersion, spec, b.CurrentSchema.ID, b.CurrentSchemaJSON(), old[0].Content())
	sorted, err := a.sortEntries(b, spec, format, old)
	if err != nil {
		return err
	}
	if len(sorted.unfit) > 0 {
		// Strict readers fail on a whole file for one such string, so merging would spread the harm.
		a.host.Warn("%s was left alone, like any other manifest with a path or a partition value that is not valid UTF-8", sorted.unfit[0].Location)
		return a.planSpec(b, p, spec, without(old, sorted.unfit))
	}
	added, better, err := a.improve(old, sorted.overlapping, target, func(dryRun bool) ([]*manifests.File, error) {
		return a.writeManifests(b, sorted, layout{format, spec, old[0].Deletes, target, dryRun})
	})
	if better {
		p.replaced, p.added = append(p.replaced, old...), append(p.added, added...)
	}
	return err
}

// improve lays the entries out anew, and reports whether that beats the old
// layout. The same entries always give the same layout, so a second rewrite
// finds nothing better and commits nothing.
func (a *action) improve(old []*manifests.File, overlapping bool, target int64, write func(dryRun bool) ([]*manifests.File, error)) (added []*manifests.File, better bool, err error) {
	total, largest := sizes(old)
	oversized := float64(largest) > slack*float64(target)
	beats := func(added []*manifests.File) bool {
		_, largestAdded := sizes(added)
		evensOut := len(added) > len(old) || float64(largest) > slack*float64(largestAdded)
		return overlapping || len(added) < len(old) || oversized && evensOut
	}
	// Where it is a close call, try it without writing to the table.
	evident := overlapping || int64(len(old)) > 2*(total/target)+1
	if a.DryRun || !evident {
		added, err = write(true)
		if err != nil {
			return nil, false, err
		}
		if a.DryRun || !beats(added) {
			return added, beats(added), nil
		}
	}
	written := a.files.Mark()
	added, err = write(false)
	if err != nil || !beats(added) {
		a.files.DeleteSince(written)
		return nil, false, err
	}
	return added, true, nil
}

func sizes(files []*manifests.File) (total, largest int64) {
	for _, m := range files {
		total, largest = total+m.Length, max(largest, m.Length)
	}
	return total, largest
}

// checkEntries is the last defence against a fault that would lose a file.
func checkEntries(added []*manifests.File, read int64) error {
	if written := (&plan{added: added}).entries(); written != read {
		return abi.Errorf(abi.CodeInternal, "the rewrite read %d entries but wrote %d, so nothing was committed", read, written)
	}
	return nil
}
