package main

import (
	"errors"
	"regexp"
	"slices"
)

// The locals that Go reserves in every function.
const (
	localPC = 0 // The parameter: 0 for a call, or else where to resume.
	localSP = 1 // A copy of global 0, the stack pointer.
)

// neverReturns matches the functions after whose calls Go's output falls through
// into unrelated code. Those false edges would keep values alive across the call.
// A wrong match would make the module trap, and never go astray.
var neverReturns = regexp.MustCompile(`^runtime\.(gopanic|sigpanic|throw|goPanic(Index|Slice)\w*|` +
	`panic(divide|shift|rangestate|dottype[EI]|nildottype|wrap))$`)

// A block is a basic block, or the part of one that follows a call.
type block struct {
	pcs     []int // The program counters that lie in it.
	resumes []int // Those at which the runtime can enter it.
	code    []statement
}

// A statement is an instruction, or a branch that leaves its block.
type statement struct {
	instruction
	target *block // Where this br or br_if jumps.
	unwind bool   // This br_if leaves the function, to switch goroutines.
}

// A dispatch is a function as Go lays it out (see cmd/internal/obj/wasm):
//
//	global.get SP; local.set SP
//	block                 if it has calls: branch here to unwind
//	  loop                if it has jumps: set PC and branch here to jump
//	    block ... block
//	      local.get PC; br_table
//	    end; segment 0; end; segment 1; ... end; segment n
//	  end
//	  unreachable
//	end; i32.const 1
type dispatch struct {
	hasLoop bool
	table   []int // The segment of each program counter.
	body    []instruction
}

// findDispatch reports false for a function of one segment, and for assembly
// that keeps to no layout.
func findDispatch(code []instruction) (dispatch, bool) {
	take := func(op byte, arg int) bool {
		if len(code) == 0 || code[0].op != op || code[0].arg != arg {
			return false
		}
		code = code[1:]
		return true
	}
	if !take(opGlobalGet, 0) || !take(opLocalSet, localSP) {
		return dispatch{}, false
	}
	take(opBlock, noResult)
	hasLoop := take(opLoop, noResult)
	for take(opBlock, noResult) {
	}
	if !take(opLocalGet, localPC) || len(code) < 2 || code[0].op != opBrTable || code[1].op != opEnd {
		return dispatch{}, false
	}
	return dispatch{hasLoop, code[0].labels, code[2:]}, true
}

var errLayout = errors.New("a branch does not fit the layout of Go's compiler")

// basicBlocks returns the segments as a graph in which every edge is explicit.
// The first is the function's entry.
func (d dispatch) basicBlocks(names map[int]string) ([]*block, error) {
	blocks := make([]*block, d.table[len(d.table)-1]+1)
	for i := range blocks {
		blocks[i] = &block{}
	}
	for pc, i := range d.table {
		blocks[i].pcs = append(blocks[i].pcs, pc)
	}

	code := d.body
	for i, b := range blocks {
		length := segmentLength(code)
		if length == len(code) {
			return nil, errLayout
		}
		if err := d.lift(b, code[:length], len(blocks)-1-i, blocks, names); err != nil {
			return nil, err
		}
		code = code[length+1:]

		if b.fallsThrough() && i+1 == len(blocks) {
			b.code = append(b.code, trap)
		} else if b.fallsThrough() {
			next := blocks[i+1]
			if len(b.code) > 0 && b.code[len(b.code)-1].unwind {
				next.resumes = next.pcs[:1] // The return address of that call.
			}
			b.code = append(b.code, statement{instruction: instruction{op: opBr}, target: next})
		}
	}
	return blocks, nil
}

// segmentLength counts the instructions before the first end that closes nothing.
func segmentLength(code []instruction) int {
	depth := 0
	for i, in := range code {
		if depth += nesting(in.op); depth < 0 {
			return i
		}
	}
	return len(code)
}

func nesting(op byte) int {
	switch op {
	case opBlock, opLoop, opIf:
		return 1
	case opEnd:
		return -1
	}
	return 0
}

var trap = plain(opUnreachable)

// lift fills b from a segment that lies inside the labels of later segments.
func (d dispatch) lift(b *block, code []instruction, later int, blocks []*block, names map[int]string) error {
	depth, callee := 0, ""
	for _, in := range code {
		depth += nesting(in.op)
		leaves := (in.op == opBr || in.op == opBrIf) && in.arg >= depth
		n := len(b.code)
		switch {
		case in.op == opBrTable && slices.Max(in.labels) >= depth:
			return errLayout

		case leaves && in.op == opBr: // i32.const PC; local.set PC; br loop
			if !d.hasLoop || in.arg != depth+later || n < 2 || b.code[n-2].op != opI32Const ||
				b.code[n-1].op != opLocalSet || b.code[n-1].arg != localPC {
				return errLayout
			}
			pc := min(b.code[n-2].arg, len(d.table)-1)
			b.code = append(b.code[:n-2], statement{instruction: in, target: blocks[d.table[pc]]})

		case leaves:
			if in.arg != depth+later+d.loops() {
				return errLayout
			}
			b.code = append(b.code, statement{instruction: in, unwind: true})
			if neverReturns.MatchString(callee) {
				b.code = append(b.code, trap)
			}

		case in.op == opEnd && n >= 2 && b.code[n-2].op == opIf && b.code[n-1].op == opBr && b.code[n-1].target != nil:
			b.code = append(b.code[:n-2], statement{instruction: instruction{op: opBrIf}, target: b.code[n-1].target})

		default:
			b.code = append(b.code, statement{instruction: in})
		}

		switch in.op {
		case opCallIndirect:
			callee = ""
		case opCall:
			// A recovered panic, and a goroutine that is done, land just before these calls.
			if callee = names[in.arg]; callee == "runtime.deferreturn" || callee == "runtime.goexit1" {
				b.resumes = b.pcs
			}
		}
	}
	return nil
}

func (d dispatch) loops() int {
	if d.hasLoop {
		return 1
	}
	return 0
}

func (b *block) fallsThrough() bool {
	if len(b.code) == 0 {
		return true
	}
	last := b.code[len(b.code)-1].op
	return last != opBr && last != opReturn && last != opUnreachable
}

// successors returns the targets of b's jumps, in order.
func (b *block) successors() []*block {
	var targets []*block
	for _, s := range b.code {
		if s.target != nil {
			targets = append(targets, s.target)
		}
	}
	return targets
}
