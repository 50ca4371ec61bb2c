package module_test

import (
	"bytes"
	"compress/gzip"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tetratelabs/wazero"

	"github.com/iceplan/iceplan/guest/module"
)

// Every host shims the imports by hand, so a new one breaks them. It also
// means that the guest has begun to link code that wants a system.
func TestImportsAndExports(t *testing.T) {
	runtime := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfigInterpreter())
	defer runtime.Close(t.Context())
	compiled, err := runtime.CompileModule(t.Context(), module.Wasm)
	require.NoError(t, err)

	imports := map[string]bool{}
	for _, function := range compiled.ImportedFunctions() {
		from, name, _ := function.Import()
		assert.Equal(t, "wasi_snapshot_preview1", from)
		imports[name] = true
	}
	assert.ElementsMatch(t, []string{
		"args_get", "args_sizes_get", "environ_get", "environ_sizes_get",
		"clock_time_get", "random_get", "sched_yield", "poll_oneoff", "proc_exit", "fd_write",
		// Package os links these, and the guest has no descriptor to use them on.
		"fd_close", "fd_read", "fd_fdstat_get", "fd_fdstat_set_flags", "fd_prestat_get", "fd_prestat_dir_name",
	}, slices.Collect(maps.Keys(imports)))
	assert.Empty(t, compiled.ImportedMemories())
	assert.ElementsMatch(t, []string{
		"_initialize", "abi_version", "input", "open", "describe", "plan", "inspect", "health", "verify", "diff", "rewrite", "run_shard", "resume",
	}, slices.Collect(maps.Keys(compiled.ExportedFunctions())))
}

func TestSize(t *testing.T) {
	var gzipped bytes.Buffer
	w := gzip.NewWriter(&gzipped)
	_, err := w.Write(module.Wasm)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	assert.LessOrEqual(t, gzipped.Len(), 2_500_000, "every browser tab downloads it")
}
