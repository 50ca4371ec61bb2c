package main

import "slices"

// A node is one block, or a loop.
type node struct {
	head    *block
	members []*block // Every block in it, at any depth.
	body    []*node  // Nil unless it is a loop. The first is the head.
}

func (n *node) isLoop() bool { return n.body != nil }

// nest finds the loops among blocks, and orders the nodes so that every jump
// goes forward or else to the head of a loop around it. The first block is the
// way in. If the blocks are a loop's body, jumps to its head are set aside.
func nest(blocks []*block, inLoop bool) []*node {
	inside := map[*block]bool{}
	for _, b := range blocks {
		inside[b] = true
	}
	inside[blocks[0]] = !inLoop
	edges := func(b *block) []*block {
		return slices.DeleteFunc(b.successors(), func(to *block) bool { return !inside[to] })
	}

	var nodes []*node
	for _, members := range components(blocks, edges) {
		n := &node{head: members[0], members: members}
		if len(members) > 1 || slices.Contains(edges(n.head), n.head) {
			n.body = nest(members, true)
		}
		nodes = append(nodes, n)
	}
	return nodes
}

// components returns the strongly connected components in topological order, by
// Tarjan's algorithm. Each begins with the block by which the search entered it.
func components(blocks []*block, edges func(*block) []*block) [][]*block {
	const done = 1 << 30
	var (
		found [][]*block
		stack []*block
		rank  = map[*block]int{}
		visit func(*block) int
	)
	visit = func(b *block) int {
		if r, seen := rank[b]; seen {
			return r
		}
		at := len(stack)
		stack = append(stack, b)
		rank[b] = at
		low := at
		for _, to := range edges(b) {
			low = min(low, visit(to))
		}
		if low < at {
			return low
		}
		found = append(found, slices.Clone(stack[at:]))
		for _, member := range stack[at:] {
			rank[member] = done
		}
		stack = stack[:at]
		return done
	}
	for _, b := range blocks {
		visit(b)
	}
	slices.Reverse(found)
	return found
}
