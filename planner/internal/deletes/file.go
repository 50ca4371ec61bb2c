// Package deletes finds the delete files that apply to a data file.
package deletes

import (
	"bytes"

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

// File is what matching needs to know about a delete file.
type File struct {
	Kind Kind
	Path string
	// Size is the bytes that a reader of it must fetch.
	Size      int64
	sequence  int64
	partition string
	// target is the path of its data file, or for [PartitionPosition] a prefix of it.
	target  string
	columns []equalityColumn
}

// Describe reads a live entry of a delete manifest. partition is its tuple's
// key, and column finds a field id in any schema.
func Describe(e *manifests.Entry, partition string, metrics *pruning.Metrics, column func(id int) *types.Column) (File, error) {
	f := File{Path: string(e.Path()), Size: e.FileSize(), partition: partition, target: string(e.ReferencedDataFile())}
	sequence := e.DataSequenceNumber()
	if f.sequence = sequence.N; !sequence.Set {
		return f, fault.Corrupt("the delete file %s has no data sequence number", f.Path)
	}
	switch {
	case e.Content == manifests.EqualityDeletes:
		if f.Kind = PartitionEquality; e.Spec.Unpartitioned() {
			f.Kind = GlobalEquality
		}
		return f, f.describeColumns(e, metrics, column)
	case e.Format() == "puffin":
		if f.Kind = DeletionVector; e.ContentSize().Set {
			f.Size = e.ContentSize().N
		}
		if f.target == "" {
			return f, fault.Corrupt("the deletion vector in %s does not name its data file", f.Path)
		}
	default:
		f.describeScope(e)
	}
	return f, nil
}

func (f *File) describeScope(e *manifests.Entry) {
	const usualCut = 16 // Bounds of this length may be the start of many paths.
	f.Kind = FilePosition
	if f.target != "" {
		return
	}
	lower, upper := e.Bound(manifests.LowerBounds, manifests.FilePathID), e.Bound(manifests.UpperBounds, manifests.FilePathID)
	if bytes.Equal(lower, upper) {
		f.target = string(lower)
	}
	if len(f.target) == 0 || len(f.target) == usualCut {
		f.Kind = PartitionPosition
	}
}

func (f *File) describeColumns(e *manifests.Entry, metrics *pruning.Metrics, column func(id int) *types.Column) error {
	ids := e.EqualityIDs()
	if len(ids) == 0 {
		return fault.Corrupt("the equality delete file %s has no equality_ids", f.Path)
	}
	metrics.Reset(e)
	for _, id := range ids {
		c := column(int(id))
		if c == nil {
			return fault.Corrupt("the equality delete file %s compares field %d, which no schema has", f.Path, id)
		}
		if !c.Type.Kind.IsOrdered() {
			continue
		}
		term := newTerm(c.ID, c.Type.Kind)
		r := metrics.Range(term)
		f.columns = append(f.columns, equalityColumn{term, c.Nullable, pruning.Range{Lower: r.Lower.Clone(), Upper: r.Upper.Clone()}, metrics.Facts(term)})
	}
	return nil
}

func newTerm(id int, kind types.Kind) *expressions.Term {
	t := types.Of(kind)
	return &expressions.Term{ID: id, Source: t, Type: t}
}

// Append encodes a file for another instance.
func Append(dst []byte, f File) []byte {
	dst = abi.AppendInt(abi.AppendInt(abi.AppendInt(dst, int64(f.Kind)), f.Size), f.sequence)
	dst = abi.AppendString(abi.AppendString(abi.AppendString(dst, f.Path), f.partition), f.target)
	return abi.AppendList(dst, f.columns, func(dst []byte, c equalityColumn) []byte {
		kind := c.term.Type.Kind
		dst = abi.AppendInt(abi.AppendInt(abi.AppendInt(dst, int64(c.term.ID)), int64(kind)), int64(c.facts))
		dst = abi.AppendBool(dst, c.nullable)
		for _, bound := range [...]types.Value{c.bounds.Lower, c.bounds.Upper} {
			if bound.IsNull() {
				dst = abi.AppendNil(dst)
			} else {
				dst = abi.AppendBytes(dst, bound.AppendBinary(nil, kind))
			}
		}
		return dst
	})
}

// Read undoes [Append].
func Read(r *abi.Reader) File {
	f := File{Kind: Kind(r.Int()), Size: r.Int(), sequence: r.Int(), Path: r.Str(), partition: r.Str(), target: r.Str()}
	f.columns = abi.ReadList(r, func(r *abi.Reader) equalityColumn {
		c := equalityColumn{term: newTerm(int(r.Int()), types.Kind(r.Int())), facts: pruning.Facts(r.Int()), nullable: r.Bool()}
		c.bounds.Lower = manifests.Bound(c.term.Type.Kind, r.Bytes()).Clone()
		c.bounds.Upper = manifests.Bound(c.term.Type.Kind, r.Bytes()).Clone()
		return c
	})
	return f
}
