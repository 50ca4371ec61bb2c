package planner_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	pt "github.com/iceplan/iceplan/planner/internal/plannertest"
)

// This file writes random histories of a table with rows. It knows the spec's rules
// for deletes, and nothing of changelogs.

// rowAt names a row by its data file and position.
type rowAt struct {
	path     string
	position int
}

// storedFile is a data file or a delete file, with its content.
type storedFile struct {
	path    string
	content int
	// part is the value of the column p, or -1 for an unpartitioned equality delete.
	part int
	// snapshot added it. Its sequence number may be older.
	snapshot, sequence int
	// ids are the rows of a data file, or the values of an equality delete.
	ids       []int64
	positions []rowAt
	// target is set for a delete of one data file. A vector also has an offset.
	target string
	offset int64
}

func (f *storedFile) isData() bool   { return f.content == 0 }
func (f *storedFile) isVector() bool { return f.offset > 0 }

// takes reports whether a reader that applies a delete file to a data file drops a row.
func (f *storedFile) takes(data *storedFile, position int) bool {
	if f.content == pt.EqualityDeletes {
		return slices.Contains(f.ids, data.ids[position])
	}
	return slices.Contains(f.positions, rowAt{data.path, position})
}

type storedManifest struct {
	path  string
	files []*storedFile
}

// rowWriter commits at random. The nth snapshot has the id n.
type rowWriter struct {
	*rand.Rand
	table     pt.Table
	version   int
	live      []*storedFile
	manifests []storedManifest
	written   int
	// careless is a writer whose deleted data files keep the snapshot that added them, as in a real table.
	careless bool
	// stored holds every file by its path and offset, and rows what each snapshot holds, from 0 for none.
	stored map[rowAt]*storedFile
	rows   []map[rowAt]bool
	// added and removed are those of the commit under way.
	added, removed []*storedFile
}

func writeRandomRows(seed uint64) *rowWriter {
	w := &rowWriter{Rand: rand.New(rand.NewPCG(seed, 0)), stored: map[rowAt]*storedFile{}, rows: []map[rowAt]bool{{}}}
	w.table = pt.Table{Version: 1 + int(seed%3), Schemas: []pt.Schema{pt.Columns("id long", "p int")}, Specs: []pt.Spec{{identity(2, "p")}, {}}}
	w.version, w.careless = min(w.table.Version, 2), seed%4 == 0
	for range 4 + w.IntN(10) {
		if w.IntN(3) == 0 {
			w.version = w.table.Version // An upgrade, after which vectors replace position deletes.
		}
		w.commit(w.change())
	}
	return w
}

// change adds and removes files, and returns the operation.
func (w *rowWriter) change() string {
	switch w.IntN(8) {
	case 0, 1:
		w.insert()
		return "append"
	case 2:
		w.compact()
		return "replace"
	}
	steps := []func(){w.insert, w.deletePositions, w.deleteValues, w.dropData}
	if w.IntN(4) == 0 {
		steps[1] = w.dropDelete // A delete that comes as another goes must hold its positions.
	}
	for _, step := range steps {
		if w.IntN(5) < 2 {
			step()
		}
	}
	if slices.ContainsFunc(w.added, (*storedFile).isData) {
		return "overwrite"
	}
	return "delete"
}

func (w *rowWriter) add(f storedFile) {
	f.snapshot, f.path = len(w.rows), fmt.Sprint("file-", len(w.stored))
	if f.sequence == 0 {
		f.sequence = f.snapshot
	}
	if f.isVector() {
		f.path, f.offset = fmt.Sprint("puffin-", f.snapshot), int64(1+len(w.stored))
	}
	w.stored[rowAt{f.path, int(f.offset)}], w.live, w.added = &f, append(w.live, &f), append(w.added, &f)
}

func (w *rowWriter) remove(files ...*storedFile) {
	isOne := func(f *storedFile) bool { return slices.Contains(files, f) }
	w.live, w.added, w.removed = slices.DeleteFunc(w.live, isOne), slices.DeleteFunc(w.added, isOne), append(w.removed, files...)
}

func (w *rowWriter) having(test func(*storedFile) bool) []*storedFile {
	return slices.DeleteFunc(slices.Clone(w.live), func(f *storedFile) bool { return !test(f) })
}

// pick returns a live file that passes a test, or nil.
func (w *rowWriter) pick(test func(*storedFile) bool) *storedFile {
	if files := w.having(test); len(files) > 0 {
		return files[w.IntN(len(files))]
	}
	return nil
}

func (w *rowWriter) someIDs() (ids []int64) {
	start := w.Int64N(8)
	for range 1 + w.IntN(5) {
		ids = append(ids, start+w.Int64N(5))
	}
	return ids
}

func (w *rowWriter) insert() {
	for range 1 + w.IntN(3) {
		w.add(storedFile{part: w.IntN(2), ids: w.someIDs()})
	}
}

func (w *rowWriter) deleteValues() {
	if w.version > 1 {
		w.add(storedFile{content: pt.EqualityDeletes, part: w.IntN(3) - 1, ids: w.someIDs()[:1]})
	}
}

func (w *rowWriter) deletePositions() {
	for range 3 {
		data := w.pick((*storedFile).isData)
		if data == nil || w.version == 1 {
			return
		}
		f := storedFile{content: pt.PositionDeletes, part: data.part, target: data.path, positions: []rowAt{{data.path, w.IntN(len(data.ids))}}}
		switch {
		case w.version == 3 || w.IntN(2) == 0:
			w.merge(f, data)
		case w.IntN(2) == 0:
			other := w.pick(func(f *storedFile) bool { return f.isData() && f.part == data.part })
			f.target, f.positions = "", append(f.positions, rowAt{other.path, w.IntN(len(other.ids))})
			fallthrough
		default:
			w.add(f)
		}
	}
}

// merge adds a delete that holds a data file's earlier positions too, and removes those that were of that file alone.
func (w *rowWriter) merge(f storedFile, data *storedFile) {
	for _, earlier := range w.deletesOf(data) {
		for _, at := range earlier.positions {
			if at.path == data.path && !slices.Contains(f.positions, at) {
				f.positions = append(f.positions, at)
			}
		}
	}
	w.remove(w.having(func(f *storedFile) bool { return f.target == data.path })...)
	if w.version == 3 {
		f.offset = 1
	}
	if len(f.positions) > 0 {
		w.add(f)
	}
}

func (w *rowWriter) dropData() {
	if data := w.pick((*storedFile).isData); data != nil {
		w.remove(data)
		if w.IntN(2) == 0 { // Otherwise its deletes dangle.
			w.remove(w.having(func(f *storedFile) bool { return f.target == data.path })...)
		}
	}
}

// dropDelete brings rows back.
func (w *rowWriter) dropDelete() {
	if f := w.pick(func(f *storedFile) bool { return !f.isData() }); f != nil {
		w.remove(f)
	}
}

// compact rewrites one data file, or its deletes, or nothing but manifests.
func (w *rowWriter) compact() {
	switch data := w.pick((*storedFile).isData); {
	case data == nil:
	case w.IntN(3) == 0 && w.version > 1:
		w.merge(storedFile{content: pt.PositionDeletes, part: data.part, target: data.path, sequence: data.sequence}, data)
	default:
		// As in Java, the new file keeps the sequence number of the snapshot that was read.
		rewritten := storedFile{part: data.part, sequence: len(w.rows) - 1}
		for _, position := range w.positionsOf(data) {
			rewritten.ids = append(rewritten.ids, data.ids[position])
		}
		if w.remove(data); len(rewritten.ids) > 0 {
			w.add(rewritten)
		}
	}
}

// deletesOf follows the section "Scan Planning" of the spec.
func (w *rowWriter) deletesOf(data *storedFile) []*storedFile {
	hasVector := slices.ContainsFunc(w.live, func(f *storedFile) bool { return f.isVector() && f.target == data.path })
	return w.having(func(f *storedFile) bool {
		switch f.content {
		case pt.EqualityDeletes:
			return f.sequence > data.sequence && (f.part < 0 || f.part == data.part)
		case pt.PositionDeletes:
			return f.sequence >= data.sequence && f.part == data.part && (f.target == "" || f.target == data.path) && f.isVector() == hasVector
		}
		return false
	})
}

func (w *rowWriter) positionsOf(data *storedFile) (positions []int) {
	deletes := w.deletesOf(data)
	for position := range data.ids {
		if !slices.ContainsFunc(deletes, func(f *storedFile) bool { return f.takes(data, position) }) {
			positions = append(positions, position)
		}
	}
	return positions
}

// commit writes anew the manifests that lose a file, and some others.
func (w *rowWriter) commit(operation string) {
	snapshot := pt.Snapshot{Operation: operation}
	pending := w.added
	w.manifests = slices.DeleteFunc(w.manifests, func(m storedManifest) bool {
		if w.IntN(5) > 0 && !slices.ContainsFunc(m.files, func(f *storedFile) bool { return slices.Contains(w.removed, f) }) {
			return false
		}
		pending, snapshot.Drops = append(pending, m.files...), append(snapshot.Drops, m.path)
		return true
	})
	groups := map[int][]*storedFile{}
	for _, f := range pending {
		group := 4*w.IntN(2) + min(f.content, 1) - 2*min(f.part, 0)
		groups[group] = append(groups[group], f)
	}
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		w.written++
		manifest, kept := pt.Manifest{Spec: group / 2 % 2}, storedManifest{path: pt.ManifestPath(w.written)}
		for _, f := range groups[group] {
			manifest.Entries = append(manifest.Entries, w.entry(f))
			if !slices.Contains(w.removed, f) {
				kept.files = append(kept.files, f)
			}
		}
		snapshot.Manifests, w.manifests = append(snapshot.Manifests, manifest), append(w.manifests, kept)
	}
	rows := map[rowAt]bool{}
	for _, data := range w.having((*storedFile).isData) {
		for _, position := range w.positionsOf(data) {
			rows[rowAt{data.path, position}] = true
		}
	}
	w.table.Snapshots, w.rows, w.added, w.removed = append(w.table.Snapshots, snapshot), append(w.rows, rows), nil, nil
}

func (w *rowWriter) entry(f *storedFile) pt.Entry {
	e := pt.Entry{Path: f.path, Content: f.content, With: pt.Object{
		"snapshot_id": f.snapshot, "sequence_number": f.sequence, "record_count": len(f.ids) + len(f.positions),
	}}
	switch {
	case slices.Contains(w.removed, f) && f.isData() && w.careless:
		e.Status = pt.Deleted
	case slices.Contains(w.removed, f):
		e.Status, e.With["snapshot_id"] = pt.Deleted, len(w.rows)
	case f.snapshot < len(w.rows):
		e.Status = pt.Existing
	case f.sequence == f.snapshot && w.version > 1:
		e.With["snapshot_id"], e.With["sequence_number"] = nil, nil
	}
	if f.part >= 0 {
		e.Partition = []any{f.part}
	}
	if len(f.ids) > 0 {
		e.Stats = []pt.Stat{{ID: 1, Values: len(f.ids), Nulls: 0, Lower: pt.Long(slices.Min(f.ids)), Upper: pt.Long(slices.Max(f.ids))}}
	}
	if f.content == pt.EqualityDeletes {
		e.With["equality_ids"] = []int{1}
	}
	if f.target != "" {
		e.With["referenced_data_file"] = f.target
	}
	if f.isVector() {
		e.With["file_format"], e.With["content_offset"], e.With["content_size_in_bytes"] = "PUFFIN", f.offset, 40
	}
	return e
}
