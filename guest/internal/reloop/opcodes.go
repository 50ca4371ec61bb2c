package main

// The opcodes that shape control flow, and the others that reloop reads or writes.
const (
	opUnreachable  = 0x00
	opNop          = 0x01
	opBlock        = 0x02
	opLoop         = 0x03
	opIf           = 0x04
	opElse         = 0x05
	opEnd          = 0x0b
	opBr           = 0x0c
	opBrIf         = 0x0d
	opBrTable      = 0x0e
	opReturn       = 0x0f
	opCall         = 0x10
	opCallIndirect = 0x11
	opDrop         = 0x1a
	opSelect       = 0x1b
	opLocalGet     = 0x20
	opLocalSet     = 0x21
	opLocalTee     = 0x22
	opGlobalGet    = 0x23
	opGlobalSet    = 0x24
	opI32Load      = 0x28 // The first load.
	opI32Load8U    = 0x2d
	opI32Store     = 0x36 // The first store.
	opI64Store32   = 0x3e // The last.
	opMemorySize   = 0x3f
	opMemoryGrow   = 0x40
	opI32Const     = 0x41
	opI64Const     = 0x42
	opF32Const     = 0x43
	opF64Const     = 0x44
	opI32Eqz       = 0x45 // The first of arithmetic.
	opI32Eq        = 0x46
	opI32LeU       = 0x4d
	opI64Eqz       = 0x50
	opI64Eq        = 0x51
	opI64Ne        = 0x52
	opI64GtU       = 0x56
	opI64Add       = 0x7c
	opI32WrapI64   = 0xa7 // The first conversion.
	opI64ExtendU   = 0xad
	opI64Extend32S = 0xc4 // The last conversion, and the last of arithmetic.

	noResult = 0x40 // The type of a block that leaves nothing on the stack.
)

func isAccess(op byte) bool     { return opI32Load <= op && op <= opI64Store32 }
func isArithmetic(op byte) bool { return opI32Eqz <= op && op <= opI64Extend32S }

// accessWidth returns how many bytes a load or a store moves.
func accessWidth(op byte) int {
	return []int{
		4, 8, 4, 8, 1, 1, 2, 2, 1, 1, 2, 2, 4, 4, // Loads.
		4, 8, 4, 8, 1, 2, 1, 2, 4, // Stores.
	}[op-opI32Load]
}

// opposite returns the comparison of integers that holds just when op does not.
// Floats have none, because of NaN.
func opposite(op byte) (byte, bool) {
	// The order is eq, ne, and then lt, gt, le and ge, each signed and unsigned.
	opposites := []byte{1, 0, 8, 9, 6, 7, 4, 5, 2, 3}
	for _, eq := range []byte{opI32Eq, opI64Eq} {
		if i := int(op - eq); i < len(opposites) {
			return eq + opposites[i], true
		}
	}
	return 0, false
}

// stackEffect returns how many values an instruction takes and leaves. It does
// not know that of calls and control flow.
func stackEffect(op byte) (takes, leaves int, known bool) {
	switch {
	case op == opNop:
		return 0, 0, true
	case op == opLocalGet, op == opGlobalGet, opI32Const <= op && op <= opF64Const:
		return 0, 1, true
	case op == opDrop, op == opLocalSet, op == opGlobalSet:
		return 1, 0, true
	case op == opLocalTee, isAccess(op) && op < opI32Store, isUnary(op):
		return 1, 1, true
	case isAccess(op):
		return 2, 0, true
	case isArithmetic(op):
		return 2, 1, true
	case op == opSelect:
		return 3, 1, true
	}
	return 0, 0, false
}

func isUnary(op byte) bool {
	return op == opI32Eqz || op == opI64Eqz ||
		0x67 <= op && op <= 0x69 || 0x79 <= op && op <= 0x7b || // clz, ctz and popcnt.
		0x8b <= op && op <= 0x91 || 0x99 <= op && op <= 0x9f || // From abs to sqrt.
		opI32WrapI64 <= op && op <= opI64Extend32S
}
