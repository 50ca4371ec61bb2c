package main

import (
	"bytes"
	"errors"
	"fmt"
)

const (
	header = "\x00asm\x01\x00\x00\x00"

	customSection = 0
	codeSection   = 10
	dataSection   = 11
	functionNames = 1 // A subsection of the name section.
)

type section struct {
	id      byte
	content []byte
}

// rewriteModule restructures every function that has Go's dispatch loop, and merges the data.
func rewriteModule(wasm []byte, keepNames bool) ([]byte, error) {
	sections, err := readSections(wasm)
	if err != nil {
		return nil, err
	}
	names, err := readNames(sections)
	if err != nil {
		return nil, err
	}
	out := []byte(header)
	for _, s := range sections {
		if _, isNames := s.names(); isNames && !keepNames {
			continue
		}
		switch s.id {
		case codeSection:
			s.content, err = mapBodies(s.content, func(body []byte) ([]byte, error) { return rewriteBody(body, names) })
		case dataSection:
			s.content, err = mergeData(s.content)
		}
		if err != nil {
			return nil, err
		}
		out = appendSized(append(out, s.id), s.content)
	}
	return out, nil
}

func readSections(wasm []byte) ([]section, error) {
	rest, ok := bytes.CutPrefix(wasm, []byte(header))
	if !ok {
		return nil, errors.New("not a wasm module")
	}
	r := reader{rest: rest}
	var sections []section
	for len(r.rest) > 0 {
		sections = append(sections, section{r.byte(), r.sized()})
	}
	return sections, r.err
}

// names returns a reader of the subsections, if s is the name section.
func (s section) names() (*reader, bool) {
	r := &reader{rest: s.content}
	return r, s.id == customSection && string(r.sized()) == "name"
}

// readNames returns the functions' names by index.
func readNames(sections []section) (map[int]string, error) {
	for _, s := range sections {
		if r, ok := s.names(); ok && r.byte() == functionNames {
			r.number() // The subsection's size.
			names := map[int]string{}
			for n := r.number(); n > 0 && r.err == nil; n-- {
				index := r.number()
				names[index] = string(r.sized())
			}
			return names, r.err
		}
	}
	return nil, errors.New("the module has no function names: link it without -s")
}

// mapBodies changes each function of a code section.
func mapBodies(content []byte, change func(body []byte) ([]byte, error)) ([]byte, error) {
	r := reader{rest: content}
	count := r.number()
	out := appendNumber(nil, count)
	for i := 0; i < count && r.err == nil; i++ {
		body, err := change(r.sized())
		if err != nil {
			return nil, fmt.Errorf("function body %d: %w", i, err)
		}
		out = appendSized(out, body)
	}
	return out, r.err
}

func readBody(body []byte) (locals []byte, code []instruction, err error) {
	r := reader{rest: body}
	for n := r.number(); n > 0 && r.err == nil; n-- {
		r.number() // How many locals,
		r.byte()   // and of which type.
	}
	locals = r.since(body)
	for len(r.rest) > 0 {
		code = append(code, r.instruction())
	}
	return locals, code, r.err
}

func rewriteBody(body []byte, names map[int]string) ([]byte, error) {
	locals, code, err := readBody(body)
	if err != nil {
		return nil, err
	}
	frame, ok := findDispatch(code)
	if !ok {
		return body, nil
	}
	blocks, err := frame.basicBlocks(names)
	if err != nil {
		return nil, err
	}
	blocks = reachable(blocks)
	for _, b := range blocks {
		b.code = simplify(b.code)
	}
	touchFrames(blocks)
	return emit(bytes.Clone(locals), blocks), nil
}
