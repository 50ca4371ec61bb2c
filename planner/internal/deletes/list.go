// Package deletes finds the delete files that apply to a data file.
package deletes

import (
	"bytes"
	"maps"
	"slices"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/expressions"
	"github.com/iceplan/iceplan/planner/internal/fault"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/pruning"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// Kind is a kind of delete file, by what it applies to.
type Kind uint8

// The kinds.
const (
	GlobalEquality Kind = iota
	PartitionEquality
	DeletionVector
	PartitionPosition
	FilePosition
)

// List holds what matching needs to know about delete files. It stays encoded,
// since it is gathered on one instance and indexed on others.
type List struct {
	Count int
	Data  []byte
	// Lives is set if the files are those of several snapshots.
	Lives []byte
}

// file is a member of a [List], which it aliases.
type file struct {
	kind Kind
	// size is the bytes that a reader of it must fetch.
	size, sequence  int64
	records         int64
	path, partition []byte
	// target is the path of its data file, or for [PartitionPosition] a prefix of it.
	target  []byte
	columns []equalityColumn
}

// Lister adds the live entries of delete manifests to a list.
type Lister struct {
	List
	// Column finds a field id in any schema.
	Column func(id int) *types.Column
	// Kept, if set, holds every data file that the scan keeps. A delete that names another is left out.
	Kept PathSet

	metrics pruning.Metrics
	terms   terms
	bound   []byte
}

// Add takes an entry, and the key of its partition. After an error the list is spoilt.
func (l *Lister) Add(e *manifests.Entry, partition string) (_ Kind, listed bool, err error) {
	kind, target := scope(e)
	size, sequence := e.FileSize(), e.DataSequenceNumber()
	if kind == DeletionVector && e.ContentSize().Set {
		size = e.ContentSize().N
	}
	switch {
	case !sequence.Set:
		return 0, false, fault.Corrupt("the delete file %s has no data sequence number", e.Path())
	case kind == DeletionVector && len(target) == 0:
		return 0, false, fault.Corrupt("the deletion vector in %s does not name its data file", e.Path())
	case l.Kept != nil && (kind == DeletionVector || kind == FilePosition) && !l.Kept.MayHave(target):
		return kind, false, nil
	}
	dst := abi.AppendInt(abi.AppendInt(abi.AppendInt(l.Data, int64(kind)), size), sequence.N)
	dst = abi.AppendInt(dst, e.RecordCount())
	l.Data = abi.AppendBytes(abi.AppendString(abi.AppendBytes(dst, e.Path()), partition), target)
	l.Count++
	if e.Content == manifests.EqualityDeletes {
		return kind, true, l.addColumns(e)
	}
	return kind, true, nil
}

// Columns returns the field ids that the equality deletes compare by their statistics.
func (l *Lister) Columns() []int { return slices.Sorted(maps.Keys(l.terms)) }

// scope returns what a delete file applies to.
func scope(e *manifests.Entry) (kind Kind, target []byte) {
	target = e.ReferencedDataFile()
	switch {
	case e.Content == manifests.EqualityDeletes && e.Spec.Unpartitioned():
		return GlobalEquality, nil
	case e.Content == manifests.EqualityDeletes:
		return PartitionEquality, nil
	case e.Format() == "puffin":
		return DeletionVector, target
	case len(target) > 0:
		return FilePosition, target
	}
	const usualCut = 16 // Bounds of this length may be the start of many paths.
	lower, upper := e.Bound(manifests.LowerBounds, manifests.FilePathID), e.Bound(manifests.UpperBounds, manifests.FilePathID)
	switch {
	case !bytes.Equal(lower, upper):
		return PartitionPosition, nil
	case len(lower) == 0 || len(lower) == usualCut:
		return PartitionPosition, lower
	}
	return FilePosition, lower
}

// addColumns appends the statistics of each compared column that has any, and then a nil.
func (l *Lister) addColumns(e *manifests.Entry) error {
	ids := e.EqualityIDs()
	if len(ids) == 0 {
		return fault.Corrupt("the equality delete file %s has no equality_ids", e.Path())
	}
	l.metrics.Reset(e)
	for _, id := range ids {
		c := l.Column(int(id))
		if c == nil {
			return fault.Corrupt("the equality delete file %s compares field %d, which no schema has", e.Path(), id)
		}
		kind := c.Type.Kind
		if !kind.IsOrdered() {
			continue
		}
		term := l.terms.get(c.ID, *c.Type)
		dst := appendType(abi.AppendInt(l.Data, int64(c.ID)), c.Type)
		dst = abi.AppendBool(abi.AppendInt(dst, int64(l.metrics.Facts(term))), c.Nullable)
		bounds := l.metrics.Range(term)
		l.Data = l.appendBound(l.appendBound(dst, bounds.Lower, kind), bounds.Upper, kind)
	}
	l.Data = abi.AppendNil(l.Data)
	return nil
}

// appendType encodes the kind, and the limits that show a bound to be malformed.
func appendType(dst []byte, t *types.Type) []byte {
	dst = abi.AppendInt(dst, int64(t.Kind))
	return abi.AppendInt(abi.AppendInt(dst, int64(t.Precision)), int64(t.Length))
}

func readType(r *abi.Reader) types.Type {
	return types.Type{Kind: types.Kind(r.Int()), Precision: int(r.Int()), Length: int(r.Int())}
}

func (l *Lister) appendBound(dst []byte, bound types.Value, kind types.Kind) []byte {
	if bound.IsNull() {
		return abi.AppendNil(dst)
	}
	l.bound = bound.AppendBinary(l.bound[:0], kind)
	return abi.AppendBytes(dst, l.bound)
}

// files undoes [Lister.Add].
func (l List) files(work func(cost int)) ([]file, error) {
	r := abi.NewReader(l.Data)
	if l.Count < 0 || l.Count > len(l.Data) {
		r.Fail("it cannot hold its delete files")
		return nil, r.Err()
	}
	var terms terms
	files := make([]file, l.Count)
	for i := range files {
		work(500)
		f := &files[i]
		f.kind, f.size, f.sequence, f.records = Kind(r.Int()), r.Int(), r.Int(), r.Int()
		f.path, f.partition, f.target = r.Bytes(), r.Bytes(), r.Bytes()
		for (f.kind == GlobalEquality || f.kind == PartitionEquality) && !r.Nil() {
			c := equalityColumn{term: terms.get(int(r.Int()), readType(r)), facts: pruning.Facts(r.Int()), nullable: r.Bool()}
			c.bounds.Lower = manifests.Bound(c.term.Type.Kind, r.Bytes())
			c.bounds.Upper = manifests.Bound(c.term.Type.Kind, r.Bytes())
			f.columns = append(f.columns, c)
		}
	}
	return files, r.Err()
}

// terms holds one term for each field id, which has one type throughout a scan.
type terms map[int]*expressions.Term

func (ts *terms) get(id int, columnType types.Type) *expressions.Term {
	term := (*ts)[id]
	if term == nil {
		if *ts == nil {
			*ts = terms{}
		}
		t := new(columnType)
		term = &expressions.Term{ID: id, Source: t, Type: t}
		(*ts)[id] = term
	}
	return term
}
