package main

import "slices"

// touchFrames reads the highest slot of the stack frame before the others.
//
// wazero checks each access against the end of memory, unless it has checked a
// higher offset from the same address. Go passes arguments and spills values
// through the frame, lowest slot first, so one read here spares dozens of checks.
// The engine still decides what is safe: a wrong read could only trap.
func touchFrames(blocks []*block) {
	atEntry := map[*block]int{}
	for changed := true; changed; {
		changed = false
		for _, b := range slices.Backward(blocks) {
			if reach := frameReach(b, slotEnds(b), atEntry)[0]; reach != atEntry[b] {
				atEntry[b], changed = reach, true
			}
		}
	}
	for _, b := range blocks {
		ends := slotEnds(b)
		reach := frameReach(b, ends, atEntry)
		var out []statement
		for i, touched := 0, false; i < len(b.code); i++ {
			s := b.code[i]
			if !touched && ends[i] > 0 && reach[i] > ends[i] {
				out = append(out, s, access(opI32Load8U, reach[i]-1), plain(opDrop))
			}
			touched = ends[i] > 0 || touched && ends[i] != movesSP
			out = append(out, s)
		}
		b.code = out
	}
}

const movesSP = -1

// slotEnds says for each statement where the slot that it addresses ends, or else
// movesSP or 0. Nested code is left out: it is rare, and leaves SP as it found it.
func slotEnds(b *block) []int {
	accesses, depth := accessesByAddress(b.code), 0
	ends := make([]int, len(b.code))
	for i, s := range b.code {
		depth += nesting(s.op)
		switch at, isAddress := accesses[i]; {
		case depth > 0:
		case (s.op == opLocalSet || s.op == opLocalTee) && s.arg == localSP:
			ends[i] = movesSP
		case s.getsSP() && isAddress:
			ends[i] = b.code[at].arg + accessWidth(b.code[at].op)
		}
	}
	return ends
}

// frameReach returns, for each statement, the end of the highest slot that may be
// used from there until SP moves.
func frameReach(b *block, ends []int, atEntry map[*block]int) []int {
	reach := make([]int, len(b.code)+1)
	for i, s := range slices.Backward(b.code) {
		if ends[i] != movesSP {
			reach[i] = max(reach[i+1], ends[i], atEntry[s.target])
		}
	}
	return reach
}

func (s statement) getsSP() bool { return s.op == opLocalGet && s.arg == localSP }
