package verify

import (
	"fmt"
	"math"
	"slices"

	"github.com/iceplan/iceplan/planner/internal/deletes"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/partition"
	"github.com/iceplan/iceplan/planner/internal/phrase"
	"github.com/iceplan/iceplan/planner/internal/tables"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// digest is what verification needs of a manifest. It holds hashes in place of
// paths, so that millions of files fit.
type digest struct {
	id int
	// whole is set once the manifest was read to its end.
	whole    bool
	failure  error
	problems []entryProblem
	// lacksFiles is set if one of its files is missing or has the wrong size.
	lacksFiles bool

	counts      manifests.Counts
	contents    tables.Contents
	summarizer  *manifests.Summarizer
	minSequence int64
	// stranger is a snapshot that added one of its files, and is not the one that added the manifest.
	stranger manifests.Long

	// files are the live ones. Their place here is their position.
	files   []file
	targets []target
	rowIDs  []rowIDs
}

// digestKey holds all that a manifest's entries inherit from its list.
type digestKey struct {
	path                 string
	specID               int
	deletes              bool
	sequence, snapshotID int64
	firstRowID           manifests.Long
}

func keyOf(m *manifests.File) digestKey {
	return digestKey{m.Path, m.SpecID, m.Deletes, m.SequenceNumber, m.AddedSnapshotID, m.FirstRowID}
}

type file struct {
	path, partition uint64
	sequence        int64
}

// target is a data file that the delete file at a position names.
type target struct {
	path     uint64
	position int32
	vector   bool
}

// rowIDs are those of the data file at a position. end is the first that it does not have.
type rowIDs struct {
	first, end int64
	position   int32
}

// entryProblem is the first entry of a manifest to have a fault, and how many more have it.
type entryProblem struct {
	Problem
	format string
	more   int64
}

func (p entryProblem) describe() Problem {
	if p.more > 0 {
		p.Message += fmt.Sprintf(", and the same goes for %s", phrase.Plural(p.more, "more file"))
	}
	return p.Problem
}

// digester reads manifests into digests.
type digester struct {
	*verifier
	*digest
	partitions manifests.PerPartition[*digestPartition]
	lister     deletes.Lister
}

type digestPartition struct {
	tuple partition.Tuple
	hash  uint64
	// summarizedIn is the id of the last digest that it was added to.
	summarizedIn int
}

// digestAll returns a digest for each manifest, and reads only those that the last snapshot lacked.
func (v *verifier) digestAll(files []*manifests.File) []*digest {
	all, byKey := make([]*digest, len(files)), make(map[digestKey]*digest, len(files))
	var unread []*manifests.File
	for i, m := range files {
		v.Host.Work(1000)
		if all[i] = v.digests[keyOf(m)]; all[i] == nil {
			v.digestIDs++
			all[i] = &digest{id: v.digestIDs, summarizer: manifests.NewSummarizer(v.specs.ByID(m.SpecID)), minSequence: math.MaxInt64}
			unread = append(unread, m)
		}
		byKey[keyOf(m)] = all[i]
	}
	v.digests = byKey
	v.fail(v.read(unread))
	v.probe()
	return all
}

func (v *verifier) read(files []*manifests.File) error {
	d := &digester{verifier: v}
	d.partitions.Build = func(t partition.Tuple) *digestPartition {
		return &digestPartition{tuple: t, hash: deletes.HashPath([]byte(t.Key()))}
	}
	d.lister.Column = func(id int) *types.Column { return v.Column(v.CurrentSchema, id) }
	done := 0
	end := func(m *manifests.File) *digest {
		d.digest, done = nil, done+1
		if done%16 == 0 {
			v.Host.Progress("reading manifests", done, len(files))
		}
		return v.digests[keyOf(m)]
	}
	return v.Reader.Entries(files, v.specs, manifests.Visitor{
		Strictness: manifests.Quiet,
		Entry:      d.add,
		Counted: func(m *manifests.File, found manifests.Counts) {
			read := end(m)
			read.whole, read.counts = true, found
			v.tally.manifests++
		},
		Failed: func(m *manifests.File, err error) error {
			read := end(m)
			read.failure, read.files, read.targets, read.rowIDs = err, nil, nil, nil
			_, err = failedRead(err)
			v.fail(err)
			return v.failure
		},
	})
}

func (d *digester) add(e *manifests.Entry) error {
	if e.Status == manifests.Deleted {
		return nil
	}
	if d.digest == nil {
		const largestGuess = 1 << 16 // The list's count is only a claim.
		d.digest = d.digests[keyOf(e.Manifest)]
		d.files = make([]file, 0, min(e.Manifest.LiveFiles().N&math.MaxInt32, largestGuess, e.Manifest.Length/16&math.MaxInt32))
	}
	p, err := d.partitions.For(e)
	if err != nil {
		return err
	}
	if p.summarizedIn != d.id {
		p.summarizedIn = d.id
		d.summarizer.Add(p.tuple.Values)
	}
	d.contents.Add(e)
	d.checkEntry(e)
	position, rows := int32(len(d.files)), e.RecordCount()
	if e.Content != manifests.Data {
		d.addTargets(e, position)
	} else if e.FirstRowID.Set && rows > 0 {
		d.rowIDs = append(d.rowIDs, rowIDs{e.FirstRowID.N, e.FirstRowID.N + rows, position})
	}
	d.files = append(d.files, file{deletes.HashPath(e.Path()), p.hash, e.DataSequenceNumber().N})
	if d.DataFiles {
		d.lookFor(e, d.digest)
	}
	return d.verifier.failure
}

func (d *digester) checkEntry(e *manifests.Entry) {
	sequence, added := e.DataSequenceNumber(), e.Manifest.SequenceNumber
	switch {
	case !sequence.Set:
		d.note(e, Damage, kindSequence, "%s has no data sequence number, so its deletes cannot be found")
	case sequence.N < 0:
		d.note(e, Damage, kindSequence, "%s has the data sequence number %d, which is negative", sequence.N)
	case sequence.N > added:
		d.note(e, Damage, kindSequence, "%s has the data sequence number %d, above its manifest's %d", sequence.N, added)
	case sequence.N == 0 && e.Content != manifests.Data:
		d.note(e, Damage, kindSequence, "the delete file %s has the data sequence number 0, so readers ignore it")
	}
	if sequence.Set {
		d.minSequence = min(d.minSequence, sequence.N)
	}
	if n := e.FileSequenceNumber(); n.Set && (n.N > added || n.N < sequence.N) {
		d.note(e, Harmless, kindSequence, "%s has the file sequence number %d, with a data sequence number of %d in a manifest of %d", n.N, sequence.N, added)
	}
	if id := e.SnapshotID(); e.Status == manifests.Added && id != e.Manifest.AddedSnapshotID {
		d.stranger = manifests.Some(id)
	}
	if e.FileSize() < 0 {
		d.note(e, Damage, kindEntry, "%s has a negative size")
	}
	if first := e.FirstRowID; first.Set && d.HasNextRowID() && (first.N < 0 || e.RecordCount() > d.NextRowID-first.N) {
		d.note(e, Damage, kindRowIDs, "%s has %d row ids from %d, but the table has given out only those below %d", e.RecordCount(), first.N, d.NextRowID)
	}
}

func (d *digester) addTargets(e *manifests.Entry, position int32) {
	d.lister.List = deletes.List{Data: d.lister.Data[:0]}
	if _, _, err := d.lister.Add(e, ""); err != nil && e.DataSequenceNumber().Set {
		d.note(e, Damage, kindEntry, "scans refuse %s: %s", err)
		return
	}
	kind, paths := deletes.Targets(e)
	for _, path := range paths {
		d.targets = append(d.targets, target{deletes.HashPath(path), position, kind == deletes.DeletionVector})
	}
}

// note records a fault of an entry, whose path is the format's first argument.
func (d *digester) note(e *manifests.Entry, severity Severity, kind, format string, args ...any) {
	if i := slices.IndexFunc(d.problems, func(p entryProblem) bool { return p.format == format }); i >= 0 {
		d.problems[i].more++
		return
	}
	p := problem(severity, kind, e.Manifest.Location, format, append([]any{e.Path()}, args...)...)
	d.problems = append(d.problems, entryProblem{Problem: p, format: format})
}
