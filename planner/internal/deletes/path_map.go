package deletes

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math/bits"
)

// pathMap is a map by path, for at most a known number of keys, which it aliases.
// Every data file is looked up, and Go's map hashes strings slowly in wasm.
type pathMap[V any] struct {
	buckets []*pathEntry[V]
	// work is told of collisions, so that a table made to collide can be cancelled.
	work func(cost int)
}

type pathEntry[V any] struct {
	path  []byte
	hash  uint64
	next  *pathEntry[V]
	value V
}

func newPathMap[V any](keys int, work func(cost int)) pathMap[V] {
	return pathMap[V]{make([]*pathEntry[V], 1<<bits.Len(uint(keys))), work}
}

// get returns the value of a path, or nil.
func (m *pathMap[V]) get(path []byte) *V {
	hash := HashPath(path)
	for e := *m.bucket(hash); e != nil; e = e.next {
		if e.hash == hash && bytes.Equal(e.path, path) {
			return &e.value
		}
		m.work(len(path))
	}
	return nil
}

// put returns the value of a path, adding a zero one if there is none.
func (m *pathMap[V]) put(path []byte) *V {
	if value := m.get(path); value != nil {
		return value
	}
	hash := HashPath(path)
	first := m.bucket(hash)
	*first = &pathEntry[V]{path: path, hash: hash, next: *first}
	return &(*first).value
}

func (m *pathMap[V]) values() iter.Seq[*V] {
	return func(yield func(*V) bool) {
		for _, e := range m.buckets {
			for ; e != nil; e = e.next {
				if !yield(&e.value) {
					return
				}
			}
		}
	}
}

func (m *pathMap[V]) bucket(hash uint64) **pathEntry[V] {
	return &m.buckets[hash>>32&uint64(len(m.buckets)-1)]
}

// PathSet holds paths by their hashes alone, so it may seem to hold a few more.
type PathSet map[uint64]bool

// Add adds a path.
func (s PathSet) Add(path []byte) { s[HashPath(path)] = true }

// MayHave is true of every path that was added.
func (s PathSet) MayHave(path []byte) bool { return s[HashPath(path)] }

// HashPath is quick in wasm, but a table can make its paths collide.
func HashPath(path []byte) (hash uint64) {
	const spread = 0x9e3779b97f4a7c15 // Multiplying by it moves every bit into the top ones.
	for ; len(path) >= 8; path = path[8:] {
		hash = bits.RotateLeft64((hash^binary.LittleEndian.Uint64(path))*spread, 29)
	}
	for _, c := range path {
		hash = bits.RotateLeft64(hash, 8) ^ uint64(c)
	}
	hash *= spread
	return (hash ^ hash>>32) * spread
}
