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
	// Counted, if set, is told what each whole manifest held, before Done.
	Counted func(*File, Counts)
	// Failed, if set, is told of a manifest that cannot be read. Unless it returns an error, the next one is read.
	Failed     func(*File, error) error
	Strictness Strictness
}

// Entries reads manifests in order, with inheritance applied.
func (r *Reader) Entries(files []*File, specs partition.Specs, v Visitor) error {
	wanted := make([]steps.Wanted, len(files))
	for i, m := range files {
		wanted[i] = steps.Wanted{Path: m.Location, Size: m.Length}
	}
	e := &Entry{record: record{bounds: &r.bounds}}
	for file, err := range r.host.ReadEach(&r.heads, wanted) {
		if file.Path == "" && err != nil {
			return err // The whole batch failed.
		}
		e.Manifest, e.Spec, files = files[0], specs.ByID(files[0].SpecID), files[1:]
		found := Counts{Length: file.Size}
		if err == nil {
			err = fault.In(file.Path, r.manifest(file, e, &found, v.Entry))
		}
		if err == nil {
			err = r.Finish(e.Manifest, found, v)
		}
		if err != nil && v.Failed != nil {
			err = v.Failed(e.Manifest, err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Finish ends a manifest whose entries have been visited.
func (r *Reader) Finish(m *File, found Counts, v Visitor) error {
	if err := r.checkCounts(m, found, v.Strictness); err != nil {
		return err
	}
	if v.Counted != nil {
		v.Counted(m, found)
	}
	if v.Done != nil {
		v.Done(m)
	}
	return nil
}

func (r *Reader) manifest(file steps.File, e *Entry, found *Counts, visit func(*Entry) error) error {
	if e.Spec == nil {
		return fault.Corrupt("the table has no partition spec %d", e.Manifest.SpecID)
	}
	p, err := r.open(entryKind, file)
	if err != nil {
		return err
	}
	if err := e.use(p); err != nil {
		return err
	}
	var rowsBefore int64
	return r.records(p, &e.record, e.unprefixed, func() error {
		if err := e.classify(); err != nil {
			return err
		}
		rows := e.RecordCount()
		found.Files[e.Status]++
		found.Rows[e.Status] += rows
		// Row ids count every live entry, also those that a filter will prune.
		e.setRowsBefore(rowsBefore)
		if e.inheritsRowID() {
			rowsBefore += rows
		}
		return visit(e)
	})
}

// use readies the entry for records of a writer's schema, in the entry's spec.
func (e *Entry) use(p *plan) (err error) {
	e.plan = p
	if e.tuples == nil || e.tuples.spec != e.Spec || e.tuples.record != p.tuple {
		e.tuples, err = newTupleDecoder(p.tuple, e.Spec)
	}
	return err
}

func (e *Entry) inheritsRowID() bool { return e.Status != Deleted && !e.present.has(firstRowID) }

func (e *Entry) setRowsBefore(rows int64) {
	e.rowsBefore = rows
	switch first := e.Manifest.FirstRowID; {
	case !first.Set || e.Manifest.Deletes:
		e.FirstRowID = Long{}
	case e.inheritsRowID():
		e.FirstRowID = Some(first.N + rows)
	default:
		e.FirstRowID = e.long(firstRowID)
	}
}
