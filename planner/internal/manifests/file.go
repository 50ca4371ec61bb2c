package manifests

import (
	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/partition"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// Status says what a snapshot did to a manifest's entry.
type Status int

// The statuses.
const (
	Existing Status = iota
	Added
	Deleted
)

// File is an entry of a manifest list.
type File struct {
	// Path is as recorded, and Location is where the manifest is read from.
	Path, Location string
	// Length is only a hint: real writers get it wrong.
	Length  int64
	SpecID  int
	Deletes bool

	SequenceNumber, MinSequenceNumber int64
	AddedSnapshotID                   int64
	// Files and Rows are indexed by [Status]. A null count is unknown, not zero.
	Files, Rows [3]Long
	FirstRowID  Long
	// Partitions has one summary for each field of the spec, or is nil.
	Partitions []Summary
	// Undercounted says that the list counts fewer files than its snapshot has.
	Undercounted bool
	// NoKeyMetadata says that the list's schema lacks the field key_metadata.
	NoKeyMetadata bool
	// Life is set only in a changelog with row deletes.
	Life Life
}

// Summary is the range of one partition field. A missing bound is nil.
type Summary struct {
	// ContainsNull and ContainsNaN are 0 or 1.
	ContainsNull, ContainsNaN Long
	Lower, Upper              []byte
}

// Content returns "data" or "deletes".
func (m *File) Content() string {
	if m.Deletes {
		return "deletes"
	}
	return "data"
}

// LiveFiles returns the number of added and existing files, if it is known.
func (m *File) LiveFiles() Long { return sum(m.Files[Added], m.Files[Existing]) }

// LiveRows returns the number of added and existing rows, if it is known.
func (m *File) LiveRows() Long { return sum(m.Rows[Added], m.Rows[Existing]) }

func sum(a, b Long) Long {
	if !a.Set || !b.Set || a.N < 0 || b.N < 0 {
		return Long{}
	}
	return Some(a.N + b.N)
}

// MayHave reports whether the counts allow for an entry with the status. A
// count of no files is not believed beside a count of some rows, nor in a list
// that is known to be short of files.
func (m *File) MayHave(s Status) bool {
	return m.Files[s] != Some(0) || m.Rows[s].N > 0 || m.Undercounted
}

// Distinct drops manifests whose path was listed before.
func Distinct(files []*File) []*File {
	seen := make(map[string]bool, len(files))
	distinct := make([]*File, 0, len(files))
	for _, m := range files {
		if !seen[m.Path] {
			seen[m.Path], distinct = true, append(distinct, m)
		}
	}
	return distinct
}

// ToABI returns the manifest as hosts see it.
func (m *File) ToABI(spec *partition.Spec, addedTimestampMs *int64) abi.Manifest {
	out := abi.Manifest{
		Path: m.Path, Length: m.Length, SpecID: m.SpecID, Content: m.Content(),
		SequenceNumber: m.SequenceNumber, MinSequenceNumber: m.MinSequenceNumber,
		AddedSnapshotID: m.AddedSnapshotID, AddedTimestampMs: addedTimestampMs, FirstRowID: m.FirstRowID.Pointer(),
		AddedFilesCount: m.Files[Added].Pointer(), AddedRowsCount: m.Rows[Added].Pointer(),
		ExistingFilesCount: m.Files[Existing].Pointer(), ExistingRowsCount: m.Rows[Existing].Pointer(),
		DeletedFilesCount: m.Files[Deleted].Pointer(), DeletedRowsCount: m.Rows[Deleted].Pointer(),
	}
	for i, s := range m.Partitions[:min(len(m.Partitions), len(spec.Fields))] {
		t := spec.Fields[i].Type
		summary := abi.FieldSummary{
			ContainsNull: s.ContainsNull != Some(0),
			LowerBound:   t.Plain(Bound(t.Kind, s.Lower)), UpperBound: t.Plain(Bound(t.Kind, s.Upper)),
		}
		if s.ContainsNaN.Set {
			summary.ContainsNaN = new(s.ContainsNaN.N != 0)
		}
		out.Partitions = append(out.Partitions, summary)
	}
	return out
}

// Bound decodes a bound. It is null if b is nil or malformed, and aliases b.
func Bound(kind types.Kind, b []byte) types.Value {
	if b == nil {
		return types.Value{}
	}
	return types.FromBinary(kind, b)
}

// AppendTo encodes what is needed to read the manifest on another instance.
func (m *File) AppendTo(dst []byte) []byte {
	dst = abi.AppendBool(abi.AppendString(dst, m.Location), m.Deletes)
	for _, n := range [...]int64{m.Length, int64(m.SpecID), m.SequenceNumber, m.AddedSnapshotID} {
		dst = abi.AppendInt(dst, n)
	}
	for _, n := range [...]Long{m.Files[0], m.Files[1], m.Files[2], m.Rows[0], m.Rows[1], m.Rows[2], m.FirstRowID} {
		dst = n.AppendTo(dst)
	}
	return m.Life.AppendTo(dst)
}

// ParseFrom undoes [File.AppendTo].
func (m *File) ParseFrom(r *abi.Reader) {
	m.Location, m.Deletes = r.Str(), r.Bool()
	m.Length, m.SpecID, m.SequenceNumber, m.AddedSnapshotID = r.Int(), int(r.Int()), r.Int(), r.Int()
	for _, n := range [...]*Long{&m.Files[0], &m.Files[1], &m.Files[2], &m.Rows[0], &m.Rows[1], &m.Rows[2], &m.FirstRowID} {
		if !r.Nil() {
			*n = Some(r.Int())
		}
	}
	m.Life = ReadLife(r)
}

// AppendTo appends the number, or nil, as msgpack.
func (l Long) AppendTo(dst []byte) []byte {
	if !l.Set {
		return abi.AppendNil(dst)
	}
	return abi.AppendInt(dst, l.N)
}
