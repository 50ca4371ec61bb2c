package main

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tetratelabs/wazero"
)

func parse(t *testing.T, code ...byte) (statements []statement) {
	r := reader{rest: code}
	for len(r.rest) > 0 {
		statements = append(statements, statement{instruction: r.instruction()})
	}
	require.NoError(t, r.err)
	return statements
}

func unparse(statements []statement) (code []byte) {
	for _, s := range statements {
		code = append(code, s.raw...)
	}
	return code
}

// Every comparison meets every short run of conversions. The engine is the oracle.
func TestSimplifiedConditionsKeepTheirValue(t *testing.T) {
	const opI64ExtendS, opF64ConvertS, opF64Sqrt, opF64Lt = 0xac, 0xb7, 0x9f, 0x63
	runtime := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfigInterpreter())
	defer runtime.Close(t.Context())
	_, err := runtime.NewHostModuleBuilder("h").NewFunctionBuilder().WithFunc(func(uint32) uint32 { return 0 }).Export("f").Instantiate(t.Context())
	require.NoError(t, err)
	evaluate := func(code []byte) (values []uint32) {
		module, err := runtime.Instantiate(t.Context(), assemble(append(slices.Clone(code), opEnd)))
		require.NoError(t, err)
		defer module.Close(t.Context())
		for _, x := range []uint64{0, 4, 5, 6, math.MaxUint32} {
			results, err := module.ExportedFunction("g").Call(t.Context(), x)
			require.NoError(t, err)
			values = append(values, uint32(results[0]))
		}
		return values
	}

	x := []byte{opLocalGet, 0}
	conditions := [][]byte{x, {opLocalGet, 0, opF64ConvertS, opF64Sqrt, opLocalGet, 0, opF64ConvertS, opF64Lt}}
	for i := range byte(10) {
		conditions = append(conditions,
			slices.Concat(x, []byte{opI32Const, 5, opI32Eq + i}),
			slices.Concat(x, []byte{opI64ExtendS, opI64Const, 5, opI64Eq + i}))
	}
	links := [][]byte{
		{opNop}, {opI32Eqz}, {opI64ExtendU, opI32WrapI64}, {opI64ExtendU, opI64Eqz}, {opI64ExtendS, opI64Eqz},
		{opIf, 0x7f, opI32Const, 7, opElse, opI32Const, 0, opEnd},
	}
	shortened := 0
	for _, condition := range conditions {
		for n := range len(links) * len(links) * len(links) {
			before := slices.Concat(condition, links[n%len(links)], links[n/len(links)%len(links)], links[n/len(links)/len(links)])
			after := unparse(simplify(parse(t, before...)))
			require.Equal(t, evaluate(before), evaluate(after), "% x", before)
			shortened += len(before) - len(after)
		}
	}
	assert.Positive(t, shortened)
}

func TestFrameAddressBecomesAnOffset(t *testing.T) {
	store := func(local, n byte) []byte {
		return []byte{opLocalGet, local, opI64ExtendU, opI64Const, n, opI64Add, opI32WrapI64, opLocalGet, 2, opI32Load, 0, 1, opI32Store, 0, 4}
	}
	assert.Equal(t, []byte{opLocalGet, localSP, opLocalGet, 2, opI32Load, 0, 1, opI32Store, 0, 12}, unparse(simplify(parse(t, store(localSP, 8)...))))

	const minusEight = 0x78
	asValue := []byte{opLocalGet, 2, opLocalGet, localSP, opI64ExtendU, opI64Const, 8, opI64Add, opI32WrapI64, opI32Store, 0, 0}
	for _, kept := range [][]byte{store(localSP, minusEight), store(3, 8), asValue} {
		assert.Equal(t, kept, unparse(simplify(parse(t, kept...))))
	}
}

func TestTouchReachesUntilTheStackPointerMoves(t *testing.T) {
	load := func(offset byte) []byte { return []byte{opLocalGet, localSP, opI32Load, 0, offset, opDrop} }
	touch := func(offset byte) []byte { return []byte{opLocalGet, localSP, opI32Load8U, 0, offset, opDrop} }
	move := []byte{opGlobalGet, 0, opLocalSet, localSP}
	second := &block{code: parse(t, slices.Concat(load(40), move, load(0), load(100))...)}
	first := &block{code: append(parse(t, slices.Concat(load(8), load(16))...), statement{target: second})}

	touchFrames([]*block{first, second})
	assert.Equal(t, slices.Concat(touch(43), load(8), load(16)), unparse(first.code))
	assert.Equal(t, slices.Concat(load(40), move, touch(103), load(0), load(100)), unparse(second.code))
}
