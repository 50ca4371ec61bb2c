package main

import (
	"cmp"
	"errors"
	"slices"
)

// mostZeros is the longest gap that is worth filling.
const mostZeros = 64

type segment struct {
	start int
	data  []byte
}

// mergeData joins neighbouring data segments. Go's linker starts one after every
// few zeros, and an engine pays for each of them in every instance.
func mergeData(content []byte) ([]byte, error) {
	segments, err := readData(content)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(segments, func(a, b segment) int { return cmp.Compare(a.start, b.start) })
	var merged []segment
	end := 0
	for _, s := range segments {
		switch gap := s.start - end; {
		case gap < 0:
			return nil, errors.New("two data segments overlap")
		case gap > mostZeros || merged == nil:
			merged = append(merged, s)
		default:
			last := &merged[len(merged)-1]
			last.data = append(append(last.data, make([]byte, gap)...), s.data...)
		}
		end = s.start + len(s.data)
	}
	out := appendNumber(nil, len(merged))
	for _, s := range merged {
		out = appendSized(append(appendConst(append(out, 0), s.start), opEnd), s.data)
	}
	return out, nil
}

func readData(content []byte) (segments []segment, err error) {
	r := reader{rest: content}
	for n := r.number(); n > 0 && r.err == nil; n-- {
		memory, start, closer, data := r.number(), r.instruction(), r.byte(), r.sized()
		if memory != 0 || start.op != opI32Const || closer != opEnd {
			r.fail(errors.New("a data segment has no constant address"))
		}
		segments = append(segments, segment{start.arg, data})
	}
	return segments, r.err
}
