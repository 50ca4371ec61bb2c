package host

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host/internal/jsonout"
)

// Expression is a row filter. It comes from text ([Where]), from JSON
// ([FilterJSON]), from builders such as [Equal], or from a plan, and all of
// these combine with [And], [Or] and [Not]. The zero value matches every row.
type Expression struct{ node *expressionNode }

// expressionNode is an operator with children, or a leaf in one or both forms.
type expressionNode struct {
	operator string
	children []Expression

	json, text, sql string
	// unchecked marks JSON from the caller, which must not be spliced unseen.
	unchecked bool
	err       error
}

func leaf(json string) Expression { return Expression{&expressionNode{json: json}} }

func resolvedExpression(e abi.Expression) Expression {
	return Expression{&expressionNode{json: string(jsonout.Raw(nil, e.JSON)), text: e.Text, sql: e.SQL}}
}

// Where returns a filter from SQL-like text, such as "ts >= '2024-01-15' AND
// region IN ('eu', 'us')". docs/filters.md has the grammar. Put values that
// others supply in builders, not in text.
func Where(text string) Expression { return Expression{&expressionNode{text: text}} }

// FilterJSON returns a filter from the REST catalog's JSON form.
func FilterJSON(data []byte) Expression {
	return Expression{&expressionNode{json: string(data), unchecked: true}}
}

// AlwaysTrue matches every row.
func AlwaysTrue() Expression { return Expression{} }

// AlwaysFalse matches no row.
func AlwaysFalse() Expression {
	return resolvedExpression(abi.Expression{JSON: "false", Text: "false"})
}

// And matches the rows that all filters match.
func And(filters ...Expression) Expression { return connect("and", filters, AlwaysTrue()) }

// Or matches the rows that any filter matches.
func Or(filters ...Expression) Expression { return connect("or", filters, AlwaysFalse()) }

// Not matches the rows that filter does not.
func Not(filter Expression) Expression {
	return Expression{&expressionNode{operator: "not", children: []Expression{filter}}}
}

func connect(operator string, filters []Expression, empty Expression) Expression {
	switch len(filters) {
	case 0:
		return empty
	case 1:
		return filters[0]
	default:
		return Expression{&expressionNode{operator: operator, children: slices.Clone(filters)}}
	}
}

// IsAlwaysTrue reports whether e is the constant true. A task with such a
// residual needs no filtering.
func (e Expression) IsAlwaysTrue() bool {
	return e.node == nil || e.node.json == "true" || e.node.json == `{"type":"true"}`
}

// String returns the filter as text if it came from text or from a plan, and
// otherwise as JSON.
func (e Expression) String() string {
	if e.node != nil && e.node.text != "" {
		return e.node.text
	}
	encoded, err := e.encode()
	if err != nil {
		return "<" + err.Error() + ">"
	}
	return encoded
}

// SQL returns a condition for a WHERE clause. It is empty unless the filter came
// from a plan with [Scan.IncludeSQL].
func (e Expression) SQL() string {
	if e.node == nil {
		return ""
	}
	return e.node.sql
}

// MarshalJSON returns the REST catalog's form of a filter from a plan. Other
// filters may use the additions to that form in docs/filters.md.
func (e Expression) MarshalJSON() ([]byte, error) { return e.appendJSON(nil) }

// encode returns the filter for the guest. The caller's own text or JSON goes
// as it is, so that the position in a syntax error points into it.
func (e Expression) encode() (string, error) {
	switch n := e.node; {
	case n != nil && n.isText():
		return n.text, nil
	case n != nil && n.unchecked:
		return n.json, nil
	}
	encoded, err := e.appendJSON(nil)
	return string(encoded), err
}

func (n *expressionNode) isText() bool {
	return n.operator == "" && n.json == "" && !n.unchecked && n.err == nil
}

func (e Expression) appendJSON(dst []byte) ([]byte, error) {
	var err error
	switch n := e.node; {
	case n == nil:
		return append(dst, "true"...), nil
	case n.err != nil:
		return dst, n.err
	case n.isText():
		return append(jsonout.String(append(dst, `{"type":"sql","text":`...), n.text), '}'), nil
	case n.unchecked:
		text := strings.TrimPrefix(n.json, "\ufeff")
		if err := json.Unmarshal([]byte(text), new(json.RawMessage)); err != nil {
			return dst, abi.Errorf(ErrInvalidFilter, "a filter is not valid JSON: %v", err)
		}
		return append(dst, text...), nil
	case n.operator == "":
		return append(dst, n.json...), nil
	case n.operator == "not":
		dst, err = n.children[0].appendJSON(append(dst, `{"type":"not","child":`...))
		return append(dst, '}'), err
	default:
		dst, err = n.appendChildren(append(dst, `{"type":"`+n.operator+`","children":[`...))
		return append(dst, "]}"...), err
	}
}

// appendChildren flattens a chain of one operator, so that a filter built up in
// a loop does not count as nesting.
func (n *expressionNode) appendChildren(dst []byte) (_ []byte, err error) {
	for i, child := range n.children {
		if i > 0 {
			dst = append(dst, ',')
		}
		if child.node != nil && child.node.operator == n.operator {
			dst, err = child.node.appendChildren(dst)
		} else {
			dst, err = child.appendJSON(dst)
		}
		if err != nil {
			break
		}
	}
	return dst, err
}
