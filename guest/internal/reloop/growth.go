package main

import (
	"bytes"
	"errors"
)

const (
	typeSection     = 1
	importSection   = 2
	functionSection = 3
	globalSection   = 6
	exportSection   = 7

	functionKind = 0
	globalKind   = 3
	functionType = 0x60
	i32Type      = 0x7f
	mutable      = 1
	minusOne     = 0x7f // As a signed LEB128.

	maxPagesExport = "max_pages"
)

// limitGrowth sends every memory.grow through one new function, which refuses to pass
// the exported global max_pages. So a host that is handed the module already compiled
// can still cap it. All that is new comes last in its section, so no index moves, and
// none of Go's code can name the global.
func limitGrowth(wasm []byte) ([]byte, error) {
	sections, err := readSections(wasm)
	if err != nil {
		return nil, err
	}
	byID := map[byte]*section{}
	for i := range sections {
		byID[sections[i].id] = &sections[i]
	}
	for _, id := range []byte{typeSection, importSection, functionSection, globalSection, exportSection, codeSection} {
		if byID[id] == nil {
			return nil, errors.New("the module lacks a section that Go always writes")
		}
	}
	imported, err := countImports(byID[importSection].content)
	if err != nil {
		return nil, err
	}

	signature := byID[typeSection].add([]byte{functionType, 1, i32Type, 1, i32Type})
	guard := imported + byID[functionSection].add(appendNumber(nil, signature))
	maxPages := byID[globalSection].add([]byte{i32Type, mutable, opI32Const, minusOne, opEnd})
	export := append(appendSized(nil, []byte(maxPagesExport)), globalKind)
	byID[exportSection].add(appendNumber(export, maxPages))

	code := byID[codeSection]
	code.content, err = mapBodies(code.content, func(body []byte) ([]byte, error) { return redirectGrowth(body, guard) })
	if err != nil {
		return nil, err
	}
	code.add(appendSized(nil, guardBody(maxPages)))

	out := []byte(header)
	for _, s := range sections {
		out = appendSized(append(out, s.id), s.content)
	}
	return out, nil
}

// add appends an item to the section's vector, and returns its position.
func (s *section) add(item []byte) int {
	r := reader{rest: s.content}
	count := r.number()
	s.content = append(append(appendNumber(nil, count+1), r.rest...), item...)
	return count
}

func countImports(content []byte) (int, error) {
	r := reader{rest: content}
	count := r.number()
	for i := 0; i < count && r.err == nil; i++ {
		r.sized() // The module,
		r.sized() // and the name.
		if r.byte() != functionKind {
			r.fail(errors.New("the module imports more than functions"))
		}
		r.number()
	}
	return count, r.err
}

func redirectGrowth(body []byte, guard int) ([]byte, error) {
	locals, code, err := readBody(body)
	out := bytes.Clone(locals)
	for _, in := range code {
		if in.op == opMemoryGrow {
			out = appendNumber(append(out, opCall), guard)
		} else {
			out = append(out, in.raw...)
		}
	}
	return out, err
}

// guardBody acts as memory.grow does on a memory whose maximum is that global.
func guardBody(maxPages int) []byte {
	const noLocals = 0
	// The sum has 64 bits, so that it cannot wrap.
	body := []byte{noLocals, opMemorySize, 0, opI64ExtendU, opLocalGet, 0, opI64ExtendU, opI64Add}
	body = appendNumber(append(body, opGlobalGet), maxPages)
	return append(body, opI64ExtendU, opI64GtU,
		opIf, i32Type, opI32Const, minusOne,
		opElse, opLocalGet, 0, opMemoryGrow, 0,
		opEnd, opEnd)
}
