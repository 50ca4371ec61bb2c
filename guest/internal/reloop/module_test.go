package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
)

func TestGoProgram(t *testing.T) {
	path := filepath.Join(t.TempDir(), "program.wasm")
	build := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-w", "-o", path, "./testdata/program")
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	output, err := build.CombinedOutput()
	require.NoError(t, err, string(output))
	require.NoError(t, run(path, path, false))
	wasm, err := os.ReadFile(path)
	require.NoError(t, err)

	runtime := wazero.NewRuntime(t.Context())
	defer runtime.Close(t.Context())
	wasi_snapshot_preview1.MustInstantiate(t.Context(), runtime)
	var printed strings.Builder
	_, err = runtime.InstantiateWithConfig(t.Context(), wasm, wazero.NewModuleConfig().WithStdout(&printed).WithStderr(&printed))
	require.NoError(t, err, printed.String())
	assert.Equal(t, `goto ababab babab
stack 20000
goroutines 14850
coroutine 385
recover 18
collector 499500
`, printed.String())

	_, err = rewriteModule(wasm, false)
	assert.ErrorContains(t, err, "no function names", "they are stripped")
}

func TestBadInput(t *testing.T) {
	for cause, wasm := range map[string][]byte{
		"not a wasm module": []byte("\x7fELF"),
		"cut short":         assemble([]byte{opEnd})[:40],
		"unknown opcode":    assemble([]byte{0xfd, 0, opEnd}),
		"does not fit":      assemble(layOut([][]byte{{opBr, 0}, {}})),
	} {
		_, err := rewriteModule(wasm, false)
		assert.ErrorContains(t, err, cause)
	}
}
