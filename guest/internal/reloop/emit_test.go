package main

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tetratelabs/wazero"
)

// Random graphs have what compiled code rarely does: loops with several ways in,
// empty blocks, dead code. The engine running the original is the oracle.
func TestRandomFunctionsTakeTheSamePath(t *testing.T) {
	var (
		trail   []uint32
		answers *rand.Rand
	)
	runtime := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfigInterpreter())
	defer runtime.Close(t.Context())
	_, err := runtime.NewHostModuleBuilder("h").NewFunctionBuilder().WithFunc(func(_ context.Context, at uint32) uint32 {
		if trail = append(trail, at); len(trail) > 200 {
			panic("enough")
		}
		return answers.Uint32N(2)
	}).Export("f").Instantiate(t.Context())
	require.NoError(t, err)

	// walk calls the function, and resumes it each time that it unwinds.
	walk := func(wasm []byte, seed uint64) []uint32 {
		trail, answers = nil, rand.New(rand.NewPCG(seed, 1))
		module, err := runtime.Instantiate(t.Context(), wasm)
		require.NoError(t, err)
		defer module.Close(t.Context())
		for pc := uint32(0); ; pc = (trail[len(trail)-1] + 1) * pcsPerSegment {
			results, err := module.ExportedFunction("g").Call(t.Context(), uint64(pc))
			if err != nil {
				return append(trail, 1000)
			} else if results[0] == 0 {
				return trail
			}
		}
	}
	for seed := range uint64(3000) {
		before := assemble(layOut(randomSegments(rand.New(rand.NewPCG(seed, 0)))))
		after, err := rewriteModule(before, false)
		require.NoError(t, err)
		require.NotContains(t, opcodes(t, after), byte(opBrTable))
		require.Equal(t, walk(before, seed), walk(after, seed), "seed %d", seed)
	}
}

// Enough that program counters need two bytes.
const pcsPerSegment = 7

// randomSegments returns code in which a segment tells the host its number, and
// takes the answer as a condition or as the order to unwind.
func randomSegments(random *rand.Rand) [][]byte {
	segments := make([][]byte, 2+random.IntN(20))
	for i := range segments {
		later := len(segments) - 1 - i
		ask := append(appendConst(nil, i), opCall, 0)
		jump := func(to, depth int) []byte {
			return append(appendConst(nil, to*pcsPerSegment), opLocalSet, localPC, opBr, byte(later+depth))
		}
		anywhere := func() int { return random.IntN(len(segments)) }
		branch := slices.Concat(ask, []byte{opIf, noResult}, jump(anywhere(), 1), []byte{opEnd})
		switch kind := random.IntN(12); {
		case kind < 3:
			segments[i] = branch
		case kind < 6 || later == 0 && kind < 11:
			segments[i] = slices.Concat(branch, jump(anywhere(), 0))
		case kind < 9: // An indirect call uses the PC local as scratch.
			segments[i] = slices.Concat([]byte{opI32Const, 63, opLocalSet, localPC}, ask, []byte{opBrIf, byte(later + 1)})
		case kind == 9: // Only forward, since a cycle that asks nothing would never end.
			segments[i] = jump(i+1+random.IntN(later), 0)
		case kind == 11:
			segments[i] = slices.Concat(ask, []byte{opDrop, opI32Const, 0, opReturn})
		}
	}
	return segments
}

// layOut wraps segments as Go's assembler does.
func layOut(segments [][]byte) []byte {
	code := []byte{opGlobalGet, 0, opLocalSet, localSP, opBlock, noResult, opLoop, noResult}
	code = append(code, slices.Repeat([]byte{opBlock, noResult}, len(segments))...)
	code = appendNumber(append(code, opLocalGet, localPC, opBrTable), len(segments)*pcsPerSegment-1)
	for pc := range len(segments) * pcsPerSegment {
		code = append(code, byte(pc/pcsPerSegment))
	}
	for _, segment := range segments {
		code = append(append(code, opEnd), segment...)
	}
	return append(code, opEnd, opUnreachable, opEnd, opI32Const, 1, opEnd)
}

// assemble returns a module that imports h.f and exports code as g, both from i32 to i32.
func assemble(code []byte) []byte {
	const i32 = 0x7f
	wasm := []byte(header)
	for _, s := range []section{
		{1, []byte{1, 0x60, 1, i32, 1, i32}},
		{2, []byte{1, 1, 'h', 1, 'f', 0, 0}},
		{3, []byte{1, 0}},
		{5, []byte{1, 0, 1}},
		{6, []byte{1, i32, 1, opI32Const, 0, opEnd}},
		{7, []byte{1, 1, 'g', 0, 1}},
		{codeSection, appendSized([]byte{1}, append([]byte{1, 1, i32}, code...))},
		{customSection, []byte("\x04name\x01\x04\x01\x01\x01g")},
	} {
		wasm = appendSized(append(wasm, s.id), s.content)
	}
	return wasm
}

// opcodes returns those of the function in a module from assemble.
func opcodes(t *testing.T, wasm []byte) (ops []byte) {
	sections, err := readSections(wasm)
	require.NoError(t, err)
	r := reader{rest: sections[6].content[1:]}
	for r = (reader{rest: r.sized()[3:]}); len(r.rest) > 0; {
		ops = append(ops, r.instruction().op)
	}
	return ops
}
