package main

import (
	"cmp"
	"slices"
)

// emit appends a function's code as structured control flow.
//
// A wasm loop can be entered only at its top, but a goroutine can resume in its
// middle, and so can a goto. A loop with such an entry begins with a dispatch on
// the PC local, where 0 means the head. Other loops pay nothing.
func emit(out []byte, blocks []*block) []byte {
	entry := blocks[0]
	nodes := nest(blocks, false)
	markGotos(nodes)

	e := emitter{out: append(out, opGlobalGet, 0, opLocalSet, localSP)}
	e.open(opBlock, nil) // The label that unwinds.
	e.region(nodes, entry, true)
	e.out = append(e.out, opUnreachable)
	e.close()
	return append(appendConst(e.out, 1), opEnd)
}

// reachable drops dead blocks, and routes jumps around those that only jump.
func reachable(blocks []*block) []*block {
	var live []*block
	seen := map[*block]bool{}
	add := func(b *block) {
		if !seen[b] {
			seen[b] = true
			live = append(live, b)
		}
	}
	skip := func(from *block) *block {
		b := from
		for range blocks {
			if len(b.code) > 1 || b.code[0].target == nil {
				return b
			}
			b = b.code[0].target
		}
		return from // An empty loop.
	}
	add(blocks[0])
	for _, b := range blocks {
		if to := skip(b); to != b {
			to.resumes, b.resumes = slices.Concat(to.resumes, b.resumes), nil
		}
	}
	for _, b := range blocks {
		for i, s := range b.code {
			if s.target != nil {
				b.code[i].target = skip(s.target)
			}
		}
		if len(b.resumes) > 0 {
			add(b)
		}
	}
	for i := 0; i < len(live); i++ {
		for _, to := range live[i].successors() {
			add(to)
		}
	}
	return live
}

// markGotos makes a resume point of each block that a jump reaches in the
// middle of a loop.
func markGotos(nodes []*node) {
	owner := map[*block]*node{}
	for _, n := range nodes {
		for _, b := range n.members {
			owner[b] = n
		}
	}
	for _, n := range nodes {
		for _, b := range n.members {
			for _, to := range b.successors() {
				if loop := owner[to]; loop != nil && loop != n && to != loop.head && len(to.resumes) == 0 {
					to.resumes = to.pcs[:1]
				}
			}
		}
		markGotos(n.body)
	}
}

// dispatches reports whether n is a loop that can be entered past its head.
func (n *node) dispatches() bool {
	return slices.ContainsFunc(n.members[1:], func(b *block) bool { return len(b.resumes) > 0 })
}

type emitter struct {
	out    []byte
	labels []label // The open ones, the innermost last.
}

// A label is where a branch lands: just before a node, or at the top of a loop.
type label struct {
	node  *node
	isTop bool
}

func (e *emitter) open(op byte, n *node) {
	e.out = append(e.out, op, noResult)
	e.labels = append(e.labels, label{n, op == opLoop})
}

func (e *emitter) close() {
	e.out = append(e.out, opEnd)
	e.labels = e.labels[:len(e.labels)-1]
}

// branch appends a br or br_if to the label at an index of e.labels.
func (e *emitter) branch(op byte, index int) {
	e.out = appendNumber(append(e.out, op), len(e.labels)-1-index)
}

// region appends the nodes of a function or a loop, to be started at entry.
func (e *emitter) region(nodes []*node, entry *block, dispatches bool) {
	for _, n := range slices.Backward(nodes) {
		e.open(opBlock, n)
	}
	if dispatches {
		e.dispatch(nodes)
	}
	if nodes[0].head != entry {
		e.jump(opBr, entry, false)
	}
	for _, n := range nodes {
		e.close()
		if n.isLoop() {
			e.open(opLoop, n)
			e.region(n.body, n.head, n.dispatches())
			e.close()
		} else {
			e.block(n.head)
		}
	}
}

// dispatch appends the code that sends a PC other than 0 to its node.
func (e *emitter) dispatch(nodes []*node) {
	type route struct{ pc, label int }
	var routes []route
	for i, n := range nodes {
		for _, b := range n.members {
			for _, pc := range b.resumes {
				routes = append(routes, route{pc, len(e.labels) - 1 - i})
			}
		}
	}
	if len(routes) == 0 {
		return
	}
	slices.SortFunc(routes, func(a, b route) int { return cmp.Compare(a.pc, b.pc) })

	e.out = append(e.out, opLocalGet, localPC)
	e.open(opIf, nil)
	for i, r := range routes {
		test := byte(opI32Eq)
		if e.labels[r.label].node.dispatches() {
			// One test serves a run of PCs, which the loop will tell apart.
			if i+1 < len(routes) && routes[i+1].label == r.label {
				continue
			}
			test = opI32LeU
		}
		e.out = append(appendConst(append(e.out, opLocalGet, localPC), r.pc), test)
		e.branch(opBrIf, r.label)
	}
	e.out = append(e.out, opUnreachable)
	e.close()
}

func (e *emitter) block(b *block) {
	for i, s := range b.code {
		switch {
		case s.target != nil:
			e.jump(s.op, s.target, i == len(b.code)-1)
		case s.unwind:
			e.branch(s.op, 0)
		case nesting(s.op) > 0:
			e.out = append(e.out, s.raw...)
			e.labels = append(e.labels, label{})
		case nesting(s.op) < 0:
			e.close()
		default:
			e.out = append(e.out, s.raw...)
		}
	}
}

// jump appends a br or br_if to a block. One that ends its own block may fall through.
func (e *emitter) jump(op byte, to *block, isLast bool) {
	index := len(e.labels) - 1
	for !e.labels[index].leadsTo(to) {
		index--
	}
	l := e.labels[index]
	if l.node.dispatches() {
		pc := 0
		if to != l.node.head {
			pc = to.resumes[0]
		}
		e.out = append(appendConst(e.out, pc), opLocalSet, localPC)
	}
	if !isLast || l.isTop || index < len(e.labels)-1 {
		e.branch(op, index)
	}
}

func (l label) leadsTo(b *block) bool {
	if l.isTop {
		return l.node.head == b
	}
	return l.node != nil && slices.Contains(l.node.members, b)
}
