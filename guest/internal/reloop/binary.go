package main

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// signBit is the sign of a LEB128, in its last byte.
const signBit = 0x40

var errTruncated = errors.New("the module is cut short")

// A reader consumes the wasm binary format. After its first error it is empty.
type reader struct {
	rest []byte
	err  error
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
	r.rest = nil
}

func (r *reader) bytes(n int) []byte {
	if n < 0 || n > len(r.rest) {
		r.fail(errTruncated)
		return nil
	}
	b := r.rest[:n:n]
	r.rest = r.rest[n:]
	return b
}

func (r *reader) byte() byte {
	if b := r.bytes(1); b != nil {
		return b[0]
	}
	return 0
}

// number reads a LEB128. A negative one is skipped whole, but its value is wrong.
func (r *reader) number() int {
	n := 0
	for shift := 0; ; shift += 7 {
		b := r.byte()
		n |= int(b&0x7f) << shift
		if b < 0x80 {
			return n
		}
	}
}

func (r *reader) sized() []byte { return r.bytes(r.number()) }

// since returns what was read after the moment when start was all that was left.
func (r *reader) since(start []byte) []byte { return start[:len(start)-len(r.rest)] }

type instruction struct {
	op     byte
	arg    int   // An index, a constant, or the offset of an access.
	labels []int // Those of a br_table, the default last.
	raw    []byte
}

// instruction knows the instructions that Go emits, and refuses the rest.
func (r *reader) instruction() instruction {
	start := r.rest
	in := instruction{op: r.byte()}
	switch op := in.op; {
	case op <= opNop, op == opElse, op == opEnd, op == opReturn, op == opDrop, op == opSelect, isArithmetic(op):
		// No immediate.
	case opBlock <= op && op <= opIf, op == opBr, op == opBrIf, op == opCall,
		opLocalGet <= op && op <= opGlobalSet, opMemorySize <= op && op <= opI64Const:
		in.arg = r.number()
	case op == opCallIndirect, isAccess(op):
		r.number()
		in.arg = r.number()
	case op == opBrTable:
		for n := r.number(); n >= 0 && r.err == nil; n-- {
			in.labels = append(in.labels, r.number())
		}
	case op == opF32Const:
		r.bytes(4)
	case op == opF64Const:
		r.bytes(8)
	case op == 0xfc:
		switch sub := r.number(); {
		case sub <= 7: // Saturating truncations.
		case sub == 10: // memory.copy
			r.bytes(2)
		case sub == 11: // memory.fill
			r.bytes(1)
		default:
			r.fail(fmt.Errorf("unknown opcode 0xfc %d", sub))
		}
	default:
		r.fail(fmt.Errorf("unknown opcode %#x", op))
	}
	in.raw = r.since(start)
	return in
}

func appendNumber(b []byte, n int) []byte { return binary.AppendUvarint(b, uint64(n)) }

func appendSized(b, content []byte) []byte { return append(appendNumber(b, len(content)), content...) }

// appendConst appends an i32.const of a value that is not negative.
func appendConst(b []byte, n int) []byte {
	b = append(b, opI32Const)
	for ; n >= signBit; n >>= 7 {
		b = append(b, byte(n)|0x80)
	}
	return append(b, byte(n))
}
