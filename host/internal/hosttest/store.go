package hosttest

import (
	"context"
	"io/fs"
	"maps"
	"strings"
	"sync"
)

// Store is an object store in memory.
type Store struct {
	// Intercept, if set, stands in for each request. It calls apply to carry the
	// request out. Verbs are read, list, create, replace, move and delete.
	Intercept func(ctx context.Context, verb, path string, apply func() error) error

	mu    sync.Mutex
	files map[string][]byte
}

// NewStore returns a store that starts with a copy of files.
func NewStore(files map[string][]byte) *Store { return &Store{files: maps.Clone(files)} }

// Reset makes the store hold files, and drops its Intercept.
func (s *Store) Reset(files map[string][]byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files, s.Intercept = maps.Clone(files), nil
}

// Files returns a copy of what the store holds.
func (s *Store) Files() map[string][]byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.files)
}

func (s *Store) request(ctx context.Context, verb, path string, do func(data []byte, exists bool) error) error {
	apply := func() error {
		s.mu.Lock()
		defer s.mu.Unlock()
		data, exists := s.files[path]
		return do(data, exists)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if s.Intercept != nil {
		return s.Intercept(ctx, verb, path, apply)
	}
	return apply()
}

// ReadRange implements host.Storage.
func (s *Store) ReadRange(ctx context.Context, path string, offset, length int64) (data []byte, size int64, err error) {
	err = s.request(ctx, "read", path, func(file []byte, exists bool) error {
		if !exists {
			return fs.ErrNotExist
		}
		size = int64(len(file))
		data = file[min(offset, size):]
		data = data[:min(length, int64(len(data)))]
		return nil
	})
	return data, size, err
}

// List implements host.Lister.
func (s *Store) List(ctx context.Context, folder string) (names []string, err error) {
	err = s.request(ctx, "list", folder, func([]byte, bool) error {
		for path := range s.files {
			if name, ok := strings.CutPrefix(path, strings.TrimSuffix(folder, "/")+"/"); ok && !strings.Contains(name, "/") {
				names = append(names, name)
			}
		}
		return nil
	})
	return names, err
}

// Create implements host.Creator.
func (s *Store) Create(ctx context.Context, path string, data []byte) error {
	return s.request(ctx, "create", path, func(_ []byte, exists bool) error {
		if exists {
			return fs.ErrExist
		}
		s.files[path] = data
		return nil
	})
}

// Replace implements host.Replacer.
func (s *Store) Replace(ctx context.Context, path string, data []byte) error {
	return s.request(ctx, "replace", path, func([]byte, bool) error {
		s.files[path] = data
		return nil
	})
}

// Move implements host.Mover.
func (s *Store) Move(ctx context.Context, from, to string) error {
	return s.request(ctx, "move", to, func(_ []byte, exists bool) error {
		data, found := s.files[from]
		if !found {
			return fs.ErrNotExist
		} else if exists {
			return fs.ErrExist
		}
		s.files[to] = data
		delete(s.files, from)
		return nil
	})
}

// Delete implements host.Deleter.
func (s *Store) Delete(ctx context.Context, path string) error {
	return s.request(ctx, "delete", path, func([]byte, bool) error {
		delete(s.files, path)
		return nil
	})
}
