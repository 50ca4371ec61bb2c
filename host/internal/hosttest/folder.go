package hosttest

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// TempDir is [testing.TB.TempDir] without symbolic links in its path.
func TempDir(tb testing.TB) string {
	dir, err := filepath.EvalSymlinks(tb.TempDir())
	require.NoError(tb, err)
	return dir
}

// Copy returns a writable copy of a folder, under the same base name.
func Copy(tb testing.TB, folder string) string {
	target := filepath.Join(TempDir(tb), filepath.Base(folder))
	require.NoError(tb, os.CopyFS(target, os.DirFS(folder)))
	return target
}

// Contents returns the files below a folder, by path.
func Contents(tb testing.TB, folder string) map[string][]byte {
	files := map[string][]byte{}
	require.NoError(tb, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files[path], err = os.ReadFile(path)
		}
		return err
	}))
	return files
}
