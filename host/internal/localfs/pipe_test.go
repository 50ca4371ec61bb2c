//go:build unix

package localfs

import (
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestANamedPipeDoesNotBlock(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, unix.Mkfifo(dir+"/pipe", 0o644))
	_, _, err := Root(dir).ReadRange(t.Context(), dir+"/pipe", 0, 1)
	require.EqualError(t, err, "not a regular file")
}
