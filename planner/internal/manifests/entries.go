package manifests

import (
	"github.com/iceplan/iceplan/planner/internal/fault"
	"github.com/iceplan/iceplan/planner/internal/partition"
	"github.com/iceplan/iceplan/planner/internal/steps"
)

// Visitor receives the entries of manifests.
type Visitor struct {
	// Entry is called for each entry, deleted ones too. What it is given, and
	// all that aliases it, is valid only during the call.
	Entry func(*Entry) error
	// Done, if set, is called after each manifest is read and found whole.
	Done func(*File)
}

// Entries reads manifests in order, with inheritance applied.
func (r *Reader) Entries(files []*File, specs partition.Specs, v Visitor) error {
	wanted := make([]steps.Wanted, len(files))
	for i, m := range files {
		wanted[i] = steps.Wanted{Path: m.Location, Size: m.Length}
	}
	e := &Entry{record: record{bounds: &r.bounds}}
	for file, err := range r.host.ReadEach(&r.heads, wanted) {
		if err != nil {
			return err
		}
		e.Manifest, e.Spec, files = files[0], specs.ByID(files[0].SpecID), files[1:]
		if err := r.manifest(file, e, v.Entry); err != nil {
			return fault.In(file.Path, err)
		}
		if v.Done != nil {
			v.Done(e.Manifest)
		}
	}
	return nil
}

func (r *Reader) manifest(file steps.File, e *Entry, visit func(*Entry) error) error {
	if e.Spec == nil {
		return fault.Corrupt("the table has no partition spec %d", e.Manifest.SpecID)
	}
	p, err := r.open(entryKind, file)
	if err != nil {
		return err
	}
	if e.plan = p; e.tuples == nil || e.tuples.spec != e.Spec || e.tuples.record != p.tuple {
		if e.tuples, err = newTupleDecoder(p.tuple, e.Spec); err != nil {
			return err
		}
	}
	var seen [3]int64
	nextRowID := e.Manifest.FirstRowID
	err = r.records(p, &e.record, e.unprefixed, func() error {
		if err := e.classify(); err != nil {
			return err
		}
		seen[e.Status]++
		// Row ids count every live entry, also those that a filter will prune.
		if e.FirstRowID = (Long{}); nextRowID.Set && !e.Manifest.Deletes {
			if e.FirstRowID = e.long(firstRowID); !e.FirstRowID.Set && e.Status != Deleted {
				e.FirstRowID = nextRowID
				nextRowID.N += e.RecordCount()
			}
		}
		return visit(e)
	})
	if err != nil {
		return err
	}
	return r.checkCounts(e.Manifest, seen)
}

// checkCounts catches a manifest that was cut at a block boundary, which leaves
// valid Avro. Its recorded length cannot tell, since writers get that wrong.
func (r *Reader) checkCounts(m *File, seen [3]int64) error {
	var listed [3]int64
	for s, count := range m.Files {
		listed[s] = max(count.N, 0)
	}
	live, liveListed := seen[Added]+seen[Existing], listed[Added]+listed[Existing]
	switch {
	case live < liveListed || live+seen[Deleted] < liveListed+listed[Deleted]:
		return fault.Corrupt("the manifest is truncated: it has %d live and %d deleted entries, but the manifest list counts %d and %d",
			live, seen[Deleted], liveListed, listed[Deleted])
	case live > liveListed && m.LiveFiles().Set:
		r.host.Warn("%s has %d live entries, but the manifest list counts only %d", m.Location, live, liveListed)
	}
	return nil
}
