package main

// simplify shortens the idioms that come of Go keeping every value in an i64.
// V8 and wasmtime would do the same, but wazero compiles what it is given.
func simplify(code []statement) []statement {
	accesses := accessesByAddress(code)
	var out []statement
	for i := range code {
		s := code[i]
		if at, isAddress := accesses[i]; isAddress && s.op == opI32WrapI64 {
			if offset, ok := frameOffset(out); ok {
				out, code[at] = out[:len(out)-3], access(code[at].op, code[at].arg+offset)
				continue
			}
		}
		out = appendSimplified(out, s)
	}
	return out
}

func appendSimplified(out []statement, s statement) []statement {
	if s.op == opNop {
		return out
	} else if len(out) == 0 {
		return append(out, s)
	}
	rest, last := out[:len(out)-1], out[len(out)-1].op
	switch inverse, isComparison := opposite(last); {
	case last == opI64ExtendU && s.op == opI32WrapI64:
		return rest
	case last == opI64ExtendU && s.op == opI64Eqz:
		return appendSimplified(rest, plain(opI32Eqz))
	case last == opI64Eqz && s.op == opI32Eqz:
		return append(rest, plain(opI64Const, 0), plain(opI64Ne))
	case isComparison && s.op == opI32Eqz:
		return append(rest, plain(inverse))
	case last == opI32Eqz && (s.op == opIf || s.op == opBrIf) && len(rest) > 0 && rest[len(rest)-1].op == opI32Eqz:
		return append(rest[:len(rest)-1], s)
	}
	return append(out, s)
}

// frameOffset returns N if code ends by working out SP + N as an i64.
func frameOffset(code []statement) (int, bool) {
	if len(code) < 4 {
		return 0, false
	}
	tail := code[len(code)-4:]
	constant := tail[2].raw
	return tail[2].arg, tail[0].getsSP() && tail[1].op == opI64ExtendU && tail[2].op == opI64Const && tail[3].op == opI64Add &&
		len(constant) <= 4 && constant[len(constant)-1]&signBit == 0
}

// accessesByAddress maps the index of each instruction whose result is an address
// to that of the load or store that takes it. It misses those with a call between.
func accessesByAddress(code []statement) map[int]int {
	accesses := map[int]int{}
	var stack []int // Where each value came from.
	for i, s := range code {
		takes, leaves, known := stackEffect(s.op)
		if !known || takes > len(stack) {
			stack = nil
			continue
		}
		if isAccess(s.op) {
			accesses[stack[len(stack)-takes]] = i
		}
		if stack = stack[:len(stack)-takes]; leaves > 0 {
			stack = append(stack, i)
		}
	}
	return accesses
}

func plain(raw ...byte) statement { return statement{instruction: instruction{op: raw[0], raw: raw}} }

// access returns a load or a store that promises no alignment.
func access(op byte, offset int) statement {
	return statement{instruction: instruction{op: op, arg: offset, raw: appendNumber([]byte{op, 0}, offset)}}
}
