package storage

import (
	"container/list"
	"context"
	"strings"
	"sync"

	"github.com/iceplan/iceplan/host"
	"github.com/iceplan/iceplan/host/storage/internal/names"
)

// partOverhead is charged for the bookkeeping of each cached read.
const partOverhead = 256

// Cache keeps manifests and manifest lists in memory, so that a second plan
// fetches only what is new. The least recently used leave first.
//
// It takes only Avro files with a UUID in their name, which never change. The
// version hint, table metadata, listings and errors always come from the store.
type Cache struct {
	capacity int64

	mu     sync.Mutex
	used   int64
	files  map[cacheKey]*list.Element
	recent list.List // Of *cachedFile, newest first.
}

type cacheKey struct{ tenant, path string }

type cachedFile struct {
	key   cacheKey
	size  int64
	parts []part
	cost  int64
}

// part is one read. A large file comes in several.
type part struct {
	offset int64
	data   []byte
}

// NewCache returns a cache that holds at most capacity bytes, for all tenants.
func NewCache(capacity int64) *Cache {
	return &Cache{capacity: capacity, files: map[cacheKey]*list.Element{}}
}

// Wrap returns store with the cache in front of it. A hit does not ask the
// store, and so checks no credentials. A file is therefore served only to
// stores that were wrapped for the same tenant as the one that read it.
func (c *Cache) Wrap(tenant string, store host.Storage) Store {
	return cachedStore{
		Router: func(context.Context, string) (host.Storage, error) { return store, nil },
		cache:  c,
		tenant: tenant,
	}
}

type cachedStore struct {
	Router
	cache  *Cache
	tenant string
}

func (s cachedStore) ReadRange(ctx context.Context, path string, offset, length int64) ([]byte, int64, error) {
	// A length of 0 asks whether the file exists, which only the store knows.
	if length == 0 || !strings.HasSuffix(path, ".avro") || !names.Unique(path) {
		return s.Router.ReadRange(ctx, path, offset, length)
	}
	key := cacheKey{s.tenant, path}
	if data, size, ok := s.cache.get(key, offset, length); ok {
		return data, size, nil
	}
	data, size, err := s.Router.ReadRange(ctx, path, offset, length)
	if err == nil && len(data) > 0 {
		s.cache.put(key, size, part{offset, data})
	}
	return data, size, err
}

func (s cachedStore) Replace(ctx context.Context, path string, data []byte) error {
	defer s.cache.forget(cacheKey{s.tenant, path})
	return s.Router.Replace(ctx, path, data)
}

func (s cachedStore) Delete(ctx context.Context, path string) error {
	defer s.cache.forget(cacheKey{s.tenant, path})
	return s.Router.Delete(ctx, path)
}

func (c *Cache) get(key cacheKey, offset, length int64) (data []byte, size int64, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	element := c.files[key]
	if element == nil {
		return nil, 0, false
	}
	c.recent.MoveToFront(element)
	file := element.Value.(*cachedFile)
	data, ok = file.find(offset, length)
	return data, file.size, ok
}

func (f *cachedFile) find(offset, length int64) ([]byte, bool) {
	length = max(0, min(length, f.size-offset))
	for _, p := range f.parts {
		if start := offset - p.offset; start >= 0 && start+length <= int64(len(p.data)) {
			return p.data[start : start+length : start+length], true
		}
	}
	return nil, false
}

func (c *Cache) put(key cacheKey, size int64, p part) {
	cost := int64(cap(p.data) + len(key.path) + partOverhead)
	if max(size, cost) > c.capacity {
		return // It would push out all others, and then itself.
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.files[key] == nil {
		c.files[key] = c.recent.PushFront(&cachedFile{key: key, size: size})
	}
	file := c.files[key].Value.(*cachedFile)
	if _, ok := file.find(p.offset, int64(len(p.data))); ok {
		return // A concurrent read was first.
	}
	file.parts = append(file.parts, p)
	file.cost += cost
	for c.used += cost; c.used > c.capacity; {
		c.remove(c.recent.Back())
	}
}

func (c *Cache) forget(key cacheKey) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if element := c.files[key]; element != nil {
		c.remove(element)
	}
}

func (c *Cache) remove(element *list.Element) {
	file := c.recent.Remove(element).(*cachedFile)
	delete(c.files, file.key)
	c.used -= file.cost
}
