package manifests

// splice builds a record that mostly repeats stretches of a block. Each copy
// is dear in wasm, so pieces that lie side by side in the block are copied as one.
type splice struct {
	out, block []byte
	// block[start:end] comes next, and is not in out yet.
	start, end uint32
}

// addSpan adds block[start:end].
func (s *splice) addSpan(start, end uint32) {
	if start != s.end {
		s.flush()
		s.start = start
	}
	s.end = end
}

// addByte adds c, from the block if that is what follows there.
func (s *splice) addByte(c byte) {
	if int(s.end) < len(s.block) && s.block[s.end] == c {
		s.end++
	} else {
		s.out = append(s.flush(), c)
	}
}

// flush returns all that was added. Whoever appends to it sets out to the result.
func (s *splice) flush() []byte {
	s.out, s.start = append(s.out, s.block[s.start:s.end]...), s.end
	return s.out
}
