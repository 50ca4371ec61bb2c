package sandbox

import (
	"log/slog"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host/internal/hosttest"
)

func TestMemoryGrowsToItsCapAndKeepsItsContent(t *testing.T) {
	const limit = 5 * pageSize
	for _, r := range []region{newRegion(limit), &heapRegion{limit: limit}} {
		m := memory{region: r, limit: limit}
		for pages := 1; pages <= 5; pages++ {
			buf := m.Reallocate(uint64(pages * pageSize))
			require.Len(t, buf, pages*pageSize)
			require.EqualValues(t, pages-1, buf[0])
			require.Zero(t, buf[len(buf)-1])
			buf[0]++
		}
		assert.False(t, m.refused)
		assert.Nil(t, m.Reallocate(limit+pageSize))
		assert.True(t, m.refused)
		r.free()
	}
}

func compileAndRun(t *testing.T, cacheDir string) {
	module := hosttest.Puppet(abi.Version, hosttest.Script{abi.OpOpen: {hosttest.Step(abi.StepDone, 42)}})
	engine, err := Compile(t.Context(), Config{Module: module, CacheDir: cacheDir, Logger: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	defer engine.Close()
	instance, err := engine.Instantiate(t.Context(), 4<<20)
	require.NoError(t, err)
	defer instance.Close()
	var result int
	require.NoError(t, instance.Run(t.Context(), abi.OpOpen, nil, &result, nil))
	require.Equal(t, 42, result)
}

func TestADamagedCacheHeals(t *testing.T) {
	dir := t.TempDir() + "/cache"
	compileAndRun(t, dir)
	entries := hosttest.Contents(t, dir)
	if len(entries) == 0 {
		t.Skip("wazero has no compiler for this platform, and so no cache")
	}
	for path, data := range entries {
		require.NoError(t, os.WriteFile(path, data[:len(data)/2], 0o600))
	}
	compileAndRun(t, dir)
	compileAndRun(t, dir)
	for path, data := range entries {
		assert.Len(t, hosttest.Contents(t, dir)[path], len(data))
	}
}

func TestACacheThatOthersCanWriteIsNotUsed(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.Chmod(dir, 0o777))
	compileAndRun(t, dir)
	assert.Empty(t, hosttest.Contents(t, dir))
}
