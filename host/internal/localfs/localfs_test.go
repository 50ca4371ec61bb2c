package localfs

import (
	"bytes"
	"io/fs"
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/host/internal/hosttest"
)

func TestOneOfRacingCreatesWinsWhole(t *testing.T) {
	dir := hosttest.TempDir(t)
	path := dir + "/new/folder/v2.metadata.json"
	content := func(i int) []byte { return bytes.Repeat([]byte{byte(i)}, 100_000) }

	errs := make([]error, 16)
	var racers sync.WaitGroup
	for i := range errs {
		racers.Go(func() { errs[i] = Root(dir).Create(t.Context(), path, content(i)) })
	}
	racers.Wait()

	var winners []int
	for i, err := range errs {
		if err == nil {
			winners = append(winners, i)
		} else {
			assert.ErrorIs(t, err, fs.ErrExist)
		}
	}
	require.Len(t, winners, 1)
	assert.Equal(t, map[string][]byte{path: content(winners[0])}, hosttest.Contents(t, dir))
}

func TestReadRange(t *testing.T) {
	dir := hosttest.TempDir(t)
	root := Root(dir)
	require.NoError(t, root.Replace(t.Context(), dir+"/f", []byte("old")))
	require.NoError(t, root.Replace(t.Context(), dir+"/f", []byte("abcdef")))

	for want, r := range map[string][2]int64{"abcdef": {0, 1 << 62}, "cd": {2, 2}, "f": {5, 9}, "": {9, 1}} {
		data, size, err := root.ReadRange(t.Context(), dir+"/f", r[0], r[1])
		require.NoError(t, err)
		assert.Equal(t, want, string(data))
		assert.EqualValues(t, 6, size)
	}
	for _, path := range []string{dir, dir + "/missing", dir + "/f/below"} {
		_, _, err := root.ReadRange(t.Context(), path, 0, 1)
		assert.ErrorIs(t, err, fs.ErrNotExist, path)
	}
}

// The allow-list resolves links, but one can appear between its check and our use.
func TestALinkCannotLeaveTheRoot(t *testing.T) {
	dir, outside := hosttest.TempDir(t), hosttest.TempDir(t)
	require.NoError(t, os.WriteFile(outside+"/secret", []byte("x"), 0o644))
	require.NoError(t, os.Symlink(outside, dir+"/link"))
	root, ctx := Root(dir), t.Context()

	_, _, err := root.ReadRange(ctx, dir+"/link/secret", 0, 1)
	assert.Error(t, err)
	_, err = root.List(ctx, dir+"/link")
	assert.Error(t, err)
	assert.Error(t, root.Create(ctx, dir+"/link/new", nil))
	assert.Error(t, root.Replace(ctx, dir+"/link/secret", nil))
	assert.Error(t, root.Delete(ctx, dir+"/link/secret"))
	assert.Equal(t, map[string][]byte{outside + "/secret": []byte("x")}, hosttest.Contents(t, outside))
}
