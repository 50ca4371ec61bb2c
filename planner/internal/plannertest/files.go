package plannertest

import (
	"context"
	"io/fs"
	"maps"
	"strings"
)

// Files is a store in memory. It serves a [Host], and package host as well.
type Files map[string][]byte

// With returns a copy in which one file has other content.
func (f Files) With(path string, data []byte) Files {
	files := maps.Clone(f)
	files[path] = data
	return files
}

// ReadRange implements host.Storage.
func (f Files) ReadRange(_ context.Context, path string, offset, length int64) (data []byte, size int64, err error) {
	file, ok := f[path]
	if !ok {
		return nil, 0, fs.ErrNotExist
	}
	size = int64(len(file))
	data = file[min(offset, size):]
	return data[:min(length, int64(len(data)))], size, nil
}

// List implements host.Lister.
func (f Files) List(_ context.Context, folder string) (names []string, err error) {
	for path := range f {
		if name, ok := strings.CutPrefix(path, strings.TrimSuffix(folder, "/")+"/"); ok && !strings.Contains(name, "/") {
			names = append(names, name)
		}
	}
	return names, nil
}
