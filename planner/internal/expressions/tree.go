// Package expressions parses filters, binds them to a schema, and projects
// them onto partitions.
package expressions

import "iter"

// Op is an operator. Each is next to its negation, which [Op.Negate] relies on.
type Op uint8

// The operators.
const (
	True Op = iota
	False
	And
	Or
	IsNull
	NotNull
	IsNaN
	NotNaN
	Lt
	GtEq
	LtEq
	Gt
	Eq
	NotEq
	StartsWith
	NotStartsWith
	In
	NotIn
	// Opaque is a test that metadata cannot judge. It may be true or false for
	// any row, and so may NotOpaque.
	Opaque
	NotOpaque
	Not
)

// spellings holds each operator's JSON type and its text.
var spellings = [...]struct{ json, text string }{
	True: {"true", "true"}, False: {"false", "false"},
	And: {"and", "AND"}, Or: {"or", "OR"}, Not: {"not", "NOT"},
	IsNull: {"is-null", "IS NULL"}, NotNull: {"not-null", "IS NOT NULL"},
	IsNaN: {"is-nan", "IS NAN"}, NotNaN: {"not-nan", "IS NOT NAN"},
	Lt: {"lt", "<"}, LtEq: {"lt-eq", "<="}, Gt: {"gt", ">"}, GtEq: {"gt-eq", ">="},
	Eq: {"eq", "="}, NotEq: {"not-eq", "!="}, In: {"in", "IN"}, NotIn: {"not-in", "NOT IN"},
	StartsWith: {"starts-with", "STARTS WITH"}, NotStartsWith: {"not-starts-with", "NOT STARTS WITH"},
	Opaque: {json: "sql"}, NotOpaque: {json: "sql"},
}

// Negate returns the opposite of any operator but [Not].
func (op Op) Negate() Op { return op ^ 1 }

// mirror returns the comparison that holds when the sides are swapped.
func (op Op) mirror() Op {
	if mirrored, ok := map[Op]Op{Lt: Gt, LtEq: GtEq, Gt: Lt, GtEq: LtEq}[op]; ok {
		return mirrored
	}
	return op
}

// IsPredicate reports whether op tests a term.
func (op Op) IsPredicate() bool { return IsNull <= op && op <= NotOpaque }

// IsOpaque reports whether op is [Opaque] or its negation.
func (op Op) IsOpaque() bool { return op == Opaque || op == NotOpaque }

func (op Op) isUnary() bool    { return IsNull <= op && op <= NotNaN }
func (op Op) isSet() bool      { return op == In || op == NotIn }
func (op Op) isPrefix() bool   { return op == StartsWith || op == NotStartsWith }
func (op Op) isJunction() bool { return op == And || op == Or }
func (op Op) isConstant() bool { return op == True || op == False }

// Tree is a filter whose predicates are of type P. AND and OR take any number
// of children, so that long lists are wide and not deep. Trees are immutable.
type Tree[P any] struct {
	Op        Op
	Children  []*Tree[P]
	Predicate *P
}

func constant[P any](value bool) *Tree[P] {
	if value {
		return &Tree[P]{Op: True}
	}
	return &Tree[P]{Op: False}
}

// join returns the AND or the OR of children, with constants folded away.
func join[P any](op Op, children ...*Tree[P]) *Tree[P] {
	neutral := True
	if op == Or {
		neutral = False
	}
	kept := make([]*Tree[P], 0, len(children))
	for _, child := range children {
		switch child.Op {
		case neutral:
		case neutral.Negate():
			return child
		default:
			kept = append(kept, child)
		}
	}
	switch len(kept) {
	case 0:
		return &Tree[P]{Op: neutral}
	case 1:
		return kept[0]
	}
	return &Tree[P]{Op: op, Children: kept}
}

func not[P any](child *Tree[P]) *Tree[P] {
	switch {
	case child.Op.isConstant():
		return &Tree[P]{Op: child.Op.Negate()}
	case child.Op == Not:
		return child.Children[0]
	}
	return &Tree[P]{Op: Not, Children: []*Tree[P]{child}}
}

// operands yields the children of an AND or an OR, and those of nested nodes
// of the same kind. It does not recurse, since JSON chains are very deep.
func (t *Tree[P]) operands() iter.Seq[*Tree[P]] {
	return func(yield func(*Tree[P]) bool) {
		for stack := []*Tree[P]{t}; len(stack) > 0; {
			top := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			if top.Op != t.Op {
				if !yield(top) {
					return
				}
				continue
			}
			for i := len(top.Children) - 1; i >= 0; i-- {
				stack = append(stack, top.Children[i])
			}
		}
	}
}

// Predicates returns the leaves of a bound tree, from left to right.
func (t *Tree[P]) Predicates() (all []*P) {
	t.EachLeaf(func(leaf *Tree[P]) { all = append(all, leaf.Predicate) })
	return all
}

// EachLeaf visits the predicates in the order that [Tree.Replace] does.
func (t *Tree[P]) EachLeaf(visit func(leaf *Tree[P])) {
	if t.Predicate != nil {
		visit(t)
	}
	for _, child := range t.Children {
		child.EachLeaf(visit)
	}
}

// Replace returns the tree with each predicate replaced, and constants folded.
func (t *Tree[P]) Replace(with func(leaf *Tree[P]) *Tree[P]) *Tree[P] {
	switch {
	case t.Predicate != nil:
		return with(t)
	case t.Op == Not:
		return not(t.Children[0].Replace(with))
	case t.Op.isConstant():
		return t
	}
	children := make([]*Tree[P], len(t.Children))
	for i, child := range t.Children {
		children[i] = child.Replace(with)
	}
	return join(t.Op, children...)
}
