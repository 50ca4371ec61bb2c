// Package verify reads all of a snapshot's metadata, and tells damage from the
// harmless habits of writers. docs/upkeep.md lists what it checks.
package verify

import (
	"cmp"
	"slices"

	"github.com/iceplan/iceplan/planner/internal/deletes"
	"github.com/iceplan/iceplan/planner/internal/fault"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/metadata"
	"github.com/iceplan/iceplan/planner/internal/partition"
	"github.com/iceplan/iceplan/planner/internal/tables"
)

// Options widen a verification.
type Options struct {
	// DataFiles also asks whether each data and delete file exists at its recorded size.
	DataFiles bool
	// AllSnapshots covers every retained snapshot, and not only the selected one.
	AllSnapshots bool
}

// verifier is one run.
type verifier struct {
	*tables.Table
	Options
	specs partition.Specs
	emit  func(*Problem) error
	// failure is the first error that ends the run.
	failure error

	// digests are those of the snapshot that was examined last, which shares most with the next.
	digests   map[digestKey]*digest
	digestIDs int
	conflicts map[conflict]bool
	probes    probes

	// snapshot is the one being examined, and state what it has shown so far.
	snapshot *metadata.Snapshot
	state    state
	// hasDeletes says whether it lists any delete manifest.
	hasDeletes bool
	states     map[int64]state
	// quiet is set while older snapshots are searched for a whole one.
	quiet    bool
	reported deletes.PathSet
	tally    tally
}

// state is what is wrong with one snapshot.
type state struct {
	damaged bool
	// unread is set when some of its metadata could not be looked at.
	unread bool
	// unmendable is set by damage that a recount does not put right.
	unmendable bool
}

// Run gives emit each problem once, and then the verdict.
func Run(table *tables.Table, selector *tables.Selector, options Options, emit func(*Problem) error) error {
	if options.AllSnapshots && selector.Chosen() {
		return fault.Argument("all snapshots are to be verified, so none can be chosen")
	}
	head, err := selector.Snapshot()
	if err != nil {
		return err
	}
	v := &verifier{
		Table: table, Options: options, specs: table.Specs(table.CurrentSchema), emit: emit,
		conflicts: map[conflict]bool{}, states: map[int64]state{}, reported: deletes.PathSet{}, tally: tally{bySeverity: map[Severity]int64{}},
	}
	if lost := table.LostVersion(); lost != "" {
		v.report(problem(Damage, kindMissing, lost, "%s names it, but it does not exist, so a commit is lost and the older %s was verified",
			tables.HintFile, tables.Base(table.Source.MetadataLocation)))
	}
	if head != nil {
		v.examine(head)
	}
	if options.AllSnapshots {
		v.examineOthers()
	}
	v.reportUnprobed()
	verdict := v.verdict(head, selector.Branch != "")
	if v.failure != nil {
		return v.failure
	}
	return emit(&verdict)
}

// examineOthers goes from the newest snapshot to the oldest.
func (v *verifier) examineOthers() {
	ids := v.SnapshotIDs()
	for i, id := range slices.Backward(ids) {
		if v.failure != nil {
			return
		}
		v.stateOf(id)
		v.Host.Progress("verifying snapshots", len(ids)-i, len(ids))
	}
}

// stateOf examines a snapshot, unless that has been done.
func (v *verifier) stateOf(id int64) state {
	if _, known := v.states[id]; !known {
		v.Host.Work(metadata.SnapshotCost)
		s, err := v.Snapshot(id)
		if err == nil {
			v.examine(s)
			return v.state
		}
		v.snapshot, v.state = &metadata.Snapshot{}, state{}
		v.snapshot.ID = id
		v.reportFailure(v.Blame(err))
		v.states[id] = v.state
	}
	return v.states[id]
}

func (v *verifier) examine(s *metadata.Snapshot) {
	v.snapshot, v.state = s, state{}
	defer func() { v.states[s.ID] = v.state }()

	v.checkParent()
	listed, err := v.Manifests(s)
	if err != nil {
		v.reportFailure(err)
		return
	}
	v.checkRepeats(listed)
	files := manifests.Distinct(listed)
	v.hasDeletes = slices.ContainsFunc(files, func(m *manifests.File) bool { return m.Deletes })
	digests := v.digestAll(files)
	if v.failure != nil {
		return
	}
	for i, d := range digests {
		v.checkManifest(files[i], d)
	}
	if v.quiet && v.state.damaged {
		return // It is not the one that is searched for.
	}
	if !slices.ContainsFunc(digests, func(d *digest) bool { return !d.whole }) {
		v.checkTotals(files, digests)
	}
	v.checkAcross(files, digests)
}

// report notes a problem of the snapshot that is being examined.
func (v *verifier) report(p Problem) {
	v.Host.Work(2000)
	if p.Severity == Damage {
		v.state.damaged = true
		v.state.unmendable = v.state.unmendable || !p.RecountMends
	}
	identity := []byte(p.Path + p.Message)
	if v.quiet || v.failure != nil || v.reported.MayHave(identity) {
		return
	}
	v.reported.Add(identity)
	v.tally.bySeverity[p.Severity]++
	if v.snapshot != nil {
		p.SnapshotID = &v.snapshot.ID
	}
	v.fail(v.emit(&p))
}

// reportFailure notes that a metadata file could not be read.
func (v *verifier) reportFailure(err error) {
	p, err := failedRead(v.ExplainDenial(err))
	v.fail(err)
	v.state.unread = v.state.unread || p.Severity == NotChecked
	v.report(p)
}

func (v *verifier) fail(err error) { v.failure = cmp.Or(v.failure, err) }
