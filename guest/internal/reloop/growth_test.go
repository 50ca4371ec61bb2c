package main

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
)

// growingModule has one page of memory, and exports memory.grow as "grow".
func growingModule() []byte {
	const memorySection = 5
	wasm := []byte(header)
	for _, s := range []section{
		{typeSection, []byte{1, functionType, 1, i32Type, 1, i32Type}},
		{importSection, []byte{0}},
		{functionSection, []byte{1, 0}},
		{memorySection, []byte{1, 0, 1}},
		{globalSection, []byte{0}},
		{exportSection, append(appendSized([]byte{1}, []byte("grow")), functionKind, 0)},
		{codeSection, appendSized([]byte{1}, []byte{0, opLocalGet, 0, opMemoryGrow, 0, opEnd})},
	} {
		wasm = appendSized(append(wasm, s.id), s.content)
	}
	return wasm
}

func TestGrowthStopsAtMaxPages(t *testing.T) {
	wasm, err := limitGrowth(growingModule())
	require.NoError(t, err)
	runtime := wazero.NewRuntime(t.Context())
	defer runtime.Close(t.Context())
	instance, err := runtime.Instantiate(t.Context(), wasm)
	require.NoError(t, err)
	grow := func(pages uint32) int32 {
		results, err := instance.ExportedFunction("grow").Call(t.Context(), uint64(pages))
		require.NoError(t, err)
		return api.DecodeI32(results[0])
	}

	assert.EqualValues(t, 1, grow(9), "a host that sets nothing has no limit")
	instance.ExportedGlobal(maxPagesExport).(api.MutableGlobal).Set(12)
	assert.EqualValues(t, -1, grow(3))
	assert.EqualValues(t, -1, grow(math.MaxUint32))
	assert.EqualValues(t, 10, grow(2))
	assert.EqualValues(t, -1, grow(1))
	assert.EqualValues(t, 12, grow(0))
}
