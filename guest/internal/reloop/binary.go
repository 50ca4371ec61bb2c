package main

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// The opcodes that shape control flow, and the few others that reloop reads or writes.
const (
	opUnreachable  = 0x00
	opBlock        = 0x02
	opLoop         = 0x03
	opIf           = 0x04
	opEnd          = 0x0b
	opBr           = 0x0c
	opBrIf         = 0x0d
	opBrTable      = 0x0e
	opReturn       = 0x0f
	opCall         = 0x10
	opCallIndirect = 0x11
	opLocalGet     = 0x20
	opLocalSet     = 0x21
	opGlobalGet    = 0x23
	opGlobalSet    = 0x24
	opI32Const     = 0x41
	opI64Const     = 0x42
	opI32Eq        = 0x46
	opI32LeU       = 0x4d

	noResult = 0x40 // The type of a block that leaves nothing on the stack.
)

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
	arg    int   // The first immediate, where it is an index or a constant.
	labels []int // Those of a br_table, the default last.
	raw    []byte
}

// instruction knows the instructions that Go emits, and refuses the rest.
func (r *reader) instruction() instruction {
	start := r.rest
	in := instruction{op: r.byte()}
	switch op := in.op; {
	case op <= 0x01, op == 0x05, op == opEnd, op == opReturn, op == 0x1a, op == 0x1b, 0x45 <= op && op <= 0xc4:
		// No immediate: unreachable, nop, else, drop, select and arithmetic.
	case opBlock <= op && op <= opIf, op == opBr, op == opBrIf, op == opCall,
		opLocalGet <= op && op <= opGlobalSet, 0x3f <= op && op <= opI64Const:
		in.arg = r.number()
	case op == opCallIndirect, 0x28 <= op && op <= 0x3e: // Loads and stores.
		r.number()
		r.number()
	case op == opBrTable:
		for n := r.number(); n >= 0 && r.err == nil; n-- {
			in.labels = append(in.labels, r.number())
		}
	case op == 0x43: // f32.const
		r.bytes(4)
	case op == 0x44: // f64.const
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
	for ; n >= 0x40; n >>= 7 { // Bit 6 of the last byte is the sign.
		b = append(b, byte(n)|0x80)
	}
	return append(b, byte(n))
}
