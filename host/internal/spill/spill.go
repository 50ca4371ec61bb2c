// Package spill keeps the sorted runs of a rewrite on disk.
package spill

import (
	"os"
	"slices"
	"sort"
)

// Store holds any number of runs in one temporary file, which it makes on
// first use. It is not safe for concurrent use.
type Store struct {
	// Dir is the folder for the file. Empty means the system's.
	Dir string

	file     *os.File
	unlinked bool
	size     int64
	runs     map[int][]extent
	buf      []byte
}

// extent places a part of a run in the file.
type extent struct {
	start, end int64 // In the run.
	position   int64 // In the file.
}

// Append adds data to the end of a run.
func (s *Store) Append(run int, data []byte) error {
	if s.file == nil {
		file, err := os.CreateTemp(s.Dir, "iceplan-spill-*")
		if err != nil {
			return err
		}
		// Where the system allows it, a crash then leaves nothing behind.
		s.file, s.unlinked, s.runs = file, os.Remove(file.Name()) == nil, map[int][]extent{}
	}
	if _, err := s.file.WriteAt(data, s.size); err != nil {
		return err
	}
	start := s.length(run)
	s.runs[run] = append(s.runs[run], extent{start, start + int64(len(data)), s.size})
	s.size += int64(len(data))
	return nil
}

func (s *Store) length(run int) int64 {
	extents := s.runs[run]
	if len(extents) == 0 {
		return 0
	}
	return extents[len(extents)-1].end
}

// Read returns up to length bytes of a run from offset, which is not negative.
// They are valid until the next Read.
func (s *Store) Read(run int, offset, length int64) ([]byte, error) {
	size := int(max(0, min(length, s.length(run)-offset)))
	s.buf = slices.Grow(s.buf[:0], size)
	data := s.buf[:size]
	extents := s.runs[run]
	i := sort.Search(len(extents), func(i int) bool { return extents[i].end > offset })
	for rest := data; len(rest) > 0; i++ {
		e := extents[i]
		n := min(int64(len(rest)), e.end-offset)
		if _, err := s.file.ReadAt(rest[:n], e.position+offset-e.start); err != nil {
			return nil, err
		}
		rest, offset = rest[n:], offset+n
	}
	return data, nil
}

// Close drops every run.
func (s *Store) Close() {
	if s.file == nil {
		return
	}
	_ = s.file.Close() // Its content is no longer needed.
	if !s.unlinked {
		_ = os.Remove(s.file.Name())
	}
}
