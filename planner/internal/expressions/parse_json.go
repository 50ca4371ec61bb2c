package expressions

import (
	"strings"

	"github.com/iceplan/iceplan/planner/internal/fault"
	"github.com/iceplan/iceplan/planner/internal/jsontext"
	"github.com/iceplan/iceplan/planner/internal/transforms"
)

// jsonNode is an object of a JSON filter that is still being read.
type jsonNode struct {
	// keys holds everything but the operands that are themselves filters.
	keys     jsontext.Object
	operands []*Unbound
	// swapped is set when "right" came before "left".
	swapped bool
	inList  bool
}

// parseJSON reads the REST catalog's form. It keeps its own stack, because
// that form writes a long OR as a chain that is as deep as it is long.
func (b Binder) parseJSON(source string) (*Unbound, error) {
	s := jsontext.NewScanner(source, b.MaxDepth)
	root := &jsonNode{}
	stack := []*jsonNode{root}
	operand := func() error {
		if s.Peek() == '{' {
			s.Open('{')
			stack = append(stack, &jsonNode{})
			return nil
		}
		v, top := s.Value(), stack[len(stack)-1]
		if v != "true" && v != "false" && s.Err() == nil {
			return fault.Argument("expected an expression, but found %s", fault.Quote(string(v)))
		}
		top.operands = append(top.operands, constant[unboundPredicate](v == "true"))
		return s.Err()
	}
	err := operand()
	for err == nil && len(stack) > 1 {
		b.Work(tokenCost)
		top := stack[len(stack)-1]
		if top.nextOperand(s) {
			err = operand()
		} else if err = s.Err(); err == nil {
			var built *Unbound
			built, err = b.build(top)
			stack = stack[:len(stack)-1]
			stack[len(stack)-1].operands = append(stack[len(stack)-1].operands, built)
		}
	}
	if err != nil {
		return nil, err
	}
	return root.operands[0], s.End()
}

// nextOperand reads up to the node's next operand, or to its end.
func (n *jsonNode) nextOperand(s *jsontext.Scanner) bool {
	for {
		if n.inList = n.inList && s.NextElement(); n.inList {
			return true
		}
		switch key, ok := s.NextKey(); {
		case !ok:
			return false
		case key == "children":
			s.Open('[')
			n.inList = true
			n.keys.Set(key, "[]")
		case key == "left" || key == "right" || key == "child":
			n.swapped = key == "left" && len(n.operands) > 0
			return true
		default:
			n.keys.Members = append(n.keys.Members, jsontext.Member{Key: key, Value: s.Value()})
		}
	}
}

func (b Binder) build(n *jsonNode) (*Unbound, error) {
	o := &n.keys
	name := strings.ToLower(o.Str("type"))
	op, known := opNamed(name)
	switch {
	case o.Err() != nil:
		return nil, o.Err()
	case !known && name != "sql" && name != "literal":
		return nil, fault.Argument("unknown expression type %s", fault.Quote(name))
	case op.isJunction() && (len(n.operands) == 2 || o.Has("children")):
		if n.swapped {
			n.operands[0], n.operands[1] = n.operands[1], n.operands[0]
		}
		return join(op, n.operands...), nil
	case op == Not && len(n.operands) == 1:
		return not(n.operands[0]), nil
	case op.isJunction() || op == Not || len(n.operands) > 0:
		return nil, fault.Argument(`%s has the wrong operands: "and" and "or" take "left" and "right", "not" takes "child", and the rest take "term"`, fault.Quote(name))
	case name == "sql":
		return b.parseText(o.Str("text"))
	case name == "literal":
		return constant[unboundPredicate](o.Bool("value")), o.Err()
	case op.isConstant():
		return &Unbound{Op: op}, nil
	}
	p := jsonTerm(o, true)
	p.literals = b.jsonLiterals(o, op)
	return &Unbound{Op: op, Predicate: &p}, fault.Prefix(o.Err(), "in %q", name)
}

func opNamed(name string) (Op, bool) {
	for op, spelling := range spellings {
		if spelling.json == name {
			return Op(op), true
		}
	}
	return 0, false
}

func jsonTerm(parent *jsontext.Object, mayTransform bool) unboundPredicate {
	if !parent.Get("term").IsObject() {
		return unboundPredicate{column: parent.Str("term")}
	}
	o := parent.Child("term")
	defer func() { parent.Fail(o.Err()) }()
	switch kind := o.Str("type"); {
	case kind == "reference" && o.Has("term"):
		return unboundPredicate{column: o.Str("term")}
	case kind == "reference" && o.Has("id"):
		return unboundPredicate{fieldID: new(o.Int("id"))}
	case kind == "reference":
		return unboundPredicate{column: o.Str("name")}
	case kind == "transform" && mayTransform:
		term := jsonTerm(o, false)
		term.transform = transforms.Parse(o.Str("transform"))
		return term
	default:
		o.Fail(fault.Argument("a term must be a name, a reference or a transform of one, not %s", fault.Quote(kind)))
		return unboundPredicate{}
	}
}

func (b Binder) jsonLiterals(o *jsontext.Object, op Op) []literal {
	if op.isSet() && o.Has("value") || !op.isSet() && o.Has("values") || op.isUnary() && o.Has("value") {
		o.Fail(fault.Argument(`"in" and "not-in" take "values", comparisons take "value", and null and NaN tests take neither`))
	}
	if op.isUnary() {
		return nil
	}
	values := []jsontext.Value{o.Get("value")}
	if op.isSet() {
		values = o.Array("values")
	}
	literals := make([]literal, len(values))
	for i, v := range values {
		b.Work(tokenCost)
		var dataType string
		if v.IsObject() {
			members := v.Object()
			v = members.Get("value")
			dataType, _ = members.Get("data-type").Str()
		}
		s, isText := v.Str()
		switch {
		case isText && dataType == "binary":
			literals[i] = literal{hexadecimal, s}
		case isText:
			literals[i] = literal{text, s}
		case v.IsNumber():
			literals[i] = literal{number, string(v)}
		case v == "true" || v == "false":
			literals[i] = literal{boolean, string(v)}
		default:
			o.Fail(fault.Argument(`a value must be a number, a string or a boolean; for null, use "is-null"`))
		}
	}
	return literals
}
