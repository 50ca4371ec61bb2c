// Package index is the manifest index. A manifest never changes, so what was
// learnt from it is kept in the host, and later plans need not inflate it again.
//
// A manifest becomes these blobs, which hold values as they were written:
//
//   - pages of its entries, without their statistics;
//   - for each column that a plan has used, the statistics of all entries, and
//     their bounds side by side as longs;
//   - for an explanation that lists no skips, the count and size of its files, in
//     all and by partition;
//   - a summary for the pages and one for each column, with its range. They are
//     written last, so a manifest that was not read whole has none.
//
// The index decides nothing. It passes over entries that the pruner rules out,
// and restores the others for the same visitor that a manifest would have had.
// Whatever is missing or damaged is read from the manifest.
package index

import (
	"fmt"
	"slices"

	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/partition"
	"github.com/iceplan/iceplan/planner/internal/pruning"
	"github.com/iceplan/iceplan/planner/internal/steps"
)

// layoutVersion is part of every key. Raise it when the form of a blob changes.
const layoutVersion = 1

// Scope returns the start of the keys of one table. It has the folder, since a
// table chooses its own uuid and paths, and must not reach another's blobs.
func Scope(uuid, folder string) string {
	return fmt.Sprintf("%d %+q %+q ", layoutVersion, uuid, folder)
}

// Source gives the entries of manifests, from the index where it can.
type Source struct {
	host   *steps.Host
	reader *manifests.Reader
	specs  partition.Specs
	store  store
	// columns are those whose statistics the visitor needs.
	columns []int
	// pruner, if set, rules out the entries that need not be visited.
	pruner *pruning.Pruner
	tally  Tally

	held     map[*manifests.File]*held
	buffers  buffers
	builder  builder
	restorer *manifests.Restorer
}

// Query says what a plan needs of the entries.
type Query struct {
	// Scope is from [Scope]. Without one, every manifest is read, and nothing is kept.
	Scope string
	// Columns are the field ids whose statistics are used. Delete files have all of theirs.
	Columns []int
	// Pruner, if set, allows leaving out data files for which its File is false.
	// The visitor's Counted still counts them.
	Pruner *pruning.Pruner
	// Tally, if set beside a pruner, makes up for the files that are left out.
	Tally Tally
}

// NewSource returns a source that knows of no blob yet.
func NewSource(host *steps.Host, reader *manifests.Reader, specs partition.Specs, q Query) *Source {
	columns := slices.Compact(slices.Sorted(slices.Values(q.Columns)))
	s := &Source{
		host: host, reader: reader, specs: specs, store: store{host: host, scope: q.Scope}, columns: columns,
		held: map[*manifests.File]*held{}, restorer: reader.NewRestorer(columns),
	}
	if len(columns) > 0 {
		s.pruner, s.tally = q.Pruner, q.Tally
	}
	s.builder = builder{store: &s.store, fieldIDs: columns, columns: make([]columnBuilder, len(columns)), tallies: s.tally != nil}
	return s
}

// Holds reports whether [Source.Look] found a manifest in the index.
func (s *Source) Holds(m *manifests.File) bool { return s.held[m] != nil }

// Entries is [manifests.Reader.Entries]. It replays the manifests that
// [Source.Look] found, and adds the others to the index as it reads them.
func (s *Source) Entries(files []*manifests.File, v manifests.Visitor) error {
	if s.store.scope == "" {
		return s.reader.Entries(files, s.specs, v)
	}
	for len(files) > 0 {
		batch := s.nextBatch(files)
		files = files[len(batch):]
		if err := s.fetch(batch); err != nil {
			return err
		}
		if err := s.visit(batch, v); err != nil {
			return err
		}
	}
	return s.store.flush()
}

// Flush remembers the manifests that were read whole before a visitor ended [Source.Entries].
func (s *Source) Flush() error { return s.store.flush() }

// nextBatch returns as many manifests as fit in memory with all of their blobs.
func (s *Source) nextBatch(files []*manifests.File) []*manifests.File {
	room := s.host.Limits.Memory / 32
	for i, m := range files {
		if h := s.held[m]; h != nil {
			room -= h.size
		}
		if room < 0 {
			return files[:max(i, 1)]
		}
	}
	return files
}

func (s *Source) visit(files []*manifests.File, v manifests.Visitor) (err error) {
	for len(files) > 0 && err == nil {
		n := slices.IndexFunc(files, s.Holds)
		switch {
		case n == 0:
			n, err = 1, s.replay(files[0], v)
		case n < 0:
			n = len(files)
			fallthrough
		default:
			err = s.reader.Entries(files[:n], s.specs, s.builder.watching(v))
		}
		files = files[n:]
	}
	return err
}
