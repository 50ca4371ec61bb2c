package storage

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"strings"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host"
)

var errMissing = abi.Errorf(host.ErrNotFound, "no such file")

// FS returns a read-only store that shows fsys at the URL root, such as
// "embed://tables". It is a [host.Lister].
func FS(fsys fs.FS, root string) host.Storage {
	return fsStore{fsys, strings.TrimSuffix(root, "/") + "/"}
}

type fsStore struct {
	fsys fs.FS
	root string
}

func (s fsStore) name(path string) (string, error) {
	name, ok := strings.CutPrefix(strings.TrimSuffix(path, "/")+"/", s.root)
	if name = cmp.Or(strings.TrimSuffix(name, "/"), "."); !ok || !fs.ValidPath(name) {
		return "", errMissing
	}
	return name, nil
}

func (s fsStore) ReadRange(_ context.Context, path string, offset, length int64) ([]byte, int64, error) {
	name, err := s.name(path)
	if err != nil {
		return nil, 0, err
	}
	file, err := s.fsys.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, 0, errMissing
	} else if err != nil {
		return nil, 0, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, errMissing
	}
	data := make([]byte, max(0, min(length, info.Size()-offset)))
	if len(data) == 0 {
		return data, info.Size(), nil
	}
	if seeker, ok := file.(io.Seeker); ok {
		_, err = seeker.Seek(offset, io.SeekStart)
	} else {
		_, err = io.CopyN(io.Discard, file, offset)
	}
	if err == nil {
		_, err = io.ReadFull(file, data)
	}
	return data, info.Size(), err
}

func (s fsStore) List(_ context.Context, folder string) ([]string, error) {
	name, err := s.name(folder)
	if err != nil {
		return nil, err
	}
	entries, err := fs.ReadDir(s.fsys, name)
	var files []string
	for _, entry := range entries {
		if !entry.IsDir() {
			files = append(files, entry.Name())
		}
	}
	return files, err
}
