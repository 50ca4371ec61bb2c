package spill

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestInterleavedRunsReadBack(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		store, model := Store{Dir: dir}, map[int]string{}
		defer store.Close()
		runs, sizes := rapid.IntRange(0, 2), rapid.IntRange(0, 40)
		t.Repeat(map[string]func(*rapid.T){
			"append": func(t *rapid.T) {
				run, data := runs.Draw(t, "run"), rapid.StringN(0, 10, -1).Draw(t, "data")
				require.NoError(t, store.Append(run, []byte(data)))
				model[run] += data
			},
			"read": func(t *rapid.T) {
				run, offset, length := runs.Draw(t, "run"), sizes.Draw(t, "offset"), sizes.Draw(t, "length")
				got, err := store.Read(run, int64(offset), int64(length))
				require.NoError(t, err)
				want := model[run]
				require.Equal(t, want[min(offset, len(want)):min(offset+length, len(want))], string(got))
			},
		})
	})
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Empty(t, left)
}
