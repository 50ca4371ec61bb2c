package sandbox

import "github.com/tetratelabs/wazero/experimental"

const (
	pageSize = 64 << 10
	// MaxMemory is all that a 32-bit module can address, less the page that
	// would make its size overflow.
	MaxMemory = 4<<30 - pageSize
)

// region is the storage behind a guest's memory.
type region interface {
	// grow returns the first size bytes, or nil if the system refuses them.
	grow(size int) []byte
	free()
}

// memory gives one instance its own cap, which wazero has only per runtime.
type memory struct {
	region  region
	limit   int64
	size    int64
	refused bool
}

func (m *memory) Allocate(_, _ uint64) experimental.LinearMemory { return m }

func (m *memory) Reallocate(size uint64) []byte {
	var buf []byte
	if size <= uint64(m.limit) {
		buf = m.region.grow(int(size))
	}
	if buf == nil {
		m.refused = true
		return nil
	}
	m.size = int64(size)
	return buf
}

// Free does nothing. wazero calls it as soon as a guest exits, while we may
// still hold a view; [Instance.Close] frees the region instead.
func (m *memory) Free() {}

// heapRegion is the portable region. Growth copies it, so it briefly takes
// twice its size.
type heapRegion struct {
	buf   []byte
	limit int
}

func (r *heapRegion) grow(size int) []byte {
	if size > cap(r.buf) {
		grown := make([]byte, size, size+min(size, r.limit-size))
		copy(grown, r.buf)
		r.buf = grown
	}
	r.buf = r.buf[:size]
	return r.buf
}

func (r *heapRegion) free() { r.buf = nil }
