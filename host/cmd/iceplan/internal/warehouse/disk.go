package warehouse

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"syscall"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host"
)

// disk lists local folders by their paths as typed.
type disk struct{}

func (disk) List(_ context.Context, folder string) ([]string, error) {
	return namesIn(folder, func(entry fs.DirEntry) bool { return !entry.IsDir() })
}

// ListFolders also names the links to folders.
func (disk) ListFolders(_ context.Context, folder string) ([]string, error) {
	return namesIn(folder, func(entry fs.DirEntry) bool {
		return entry.IsDir() || entry.Type()&fs.ModeSymlink != 0 && isLinkToFolder(join(folder, entry.Name()))
	})
}

func namesIn(folder string, wanted func(fs.DirEntry) bool) (names []string, err error) {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, abi.Errorf(host.ErrNotFound, "there is no such folder")
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, failure.Err // The caller names the folder.
	}
	for _, entry := range entries {
		if wanted(entry) {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

func isLinkToFolder(path string) bool {
	if link, err := os.Lstat(path); err != nil || link.Mode()&fs.ModeSymlink == 0 {
		return false
	}
	target, err := os.Stat(path)
	return err == nil && target.IsDir()
}
