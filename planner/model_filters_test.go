package planner_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	pt "github.com/iceplan/iceplan/planner/internal/plannertest"
)

// The model's filters, which are decoded JSON.

var opposites = map[string]string{
	"lt": "gt-eq", "lt-eq": "gt", "eq": "not-eq", "in": "not-in", "is-null": "not-null", "is-nan": "not-nan", "starts-with": "not-starts-with",
}

// operators returns those that apply to the kind, without their opposites.
func (k kind) operators() []string {
	ops := []string{"lt", "lt-eq", "eq", "in", "is-null"}
	switch {
	case k.isReal():
		return append(ops, "is-nan")
	case k.name == "string":
		return append(ops, "starts-with")
	}
	return ops
}

// literals returns the samples as JSON values.
func (k kind) literals() (literals []any) {
	for _, text := range k.samples {
		switch {
		case text == "NaN":
		case k.name == "int" || k.name == "long" || k.isReal() && !strings.HasSuffix(text, "Infinity"):
			literals = append(literals, json.Number(text))
		default:
			literals = append(literals, text)
		}
	}
	return literals
}

// predicates returns every test of the first column against the samples.
func (k kind) predicates() (all []pt.Object) {
	literals := k.literals()
	for _, op := range k.operators() {
		for _, signed := range []string{op, opposites[op]} {
			if strings.HasPrefix(op, "is-") {
				all = append(all, pt.Object{"type": signed, "term": "c0"})
				continue
			}
			for i, literal := range literals {
				if op == "in" {
					all = append(all, pt.Object{"type": signed, "term": "c0", "values": []any{literal, literals[(i+2)%len(literals)]}})
				} else {
					all = append(all, pt.Object{"type": signed, "term": "c0", "value": literal})
				}
			}
		}
	}
	return all
}

// matches evaluates a JSON filter as Java does, with null below every value.
func (w *world) matches(filter any, row []any) bool {
	node, ok := filter.(pt.Object)
	switch {
	case !ok:
		return filter.(bool)
	case node["type"] == "not":
		return !w.matches(node["child"], row)
	case node["type"] == "and":
		return w.matches(node["left"], row) && w.matches(node["right"], row)
	case node["type"] == "or":
		return w.matches(node["left"], row) || w.matches(node["right"], row)
	}
	k, v := w.term(node["term"], row)
	for op, opposite := range opposites {
		if node["type"] == op || node["type"] == opposite {
			return holds(op, k, v, node) == (node["type"] == op)
		}
	}
	panic(fmt.Sprint("not a filter: ", filter))
}

func holds(op string, k kind, v any, node pt.Object) bool {
	against := func(literal any) int { return compare(v, k.parse(fmt.Sprint(literal))) }
	switch op {
	case "is-null":
		return v == nil
	case "is-nan":
		return isNaN(v)
	case "lt":
		return against(node["value"]) < 0
	case "lt-eq":
		return against(node["value"]) <= 0
	case "eq":
		return against(node["value"]) == 0
	case "in":
		return slices.ContainsFunc(node["values"].([]any), func(literal any) bool { return against(literal) == 0 })
	}
	return v != nil && strings.HasPrefix(v.(string), node["value"].(string))
}

func (w *world) term(term any, row []any) (kind, any) {
	if o, ok := term.(pt.Object); ok {
		k, v := w.term(o["term"], row)
		return k.after(o["transform"].(string)), k.apply(o["transform"].(string), v)
	}
	column := term.(string)[1] - '0'
	return w.columns[column], row[column]
}

// mustKeep is matches, except that null meets no <, <=, > or >=, even under
// NOT. That covers every row that SQL would return.
func (w *world) mustKeep(filter any, row []any, negated bool) bool {
	node := filter.(pt.Object)
	switch op := node["type"].(string); op {
	case "not":
		return w.mustKeep(node["child"], row, !negated)
	case "and", "or":
		left, right := w.mustKeep(node["left"], row, negated), w.mustKeep(node["right"], row, negated)
		if (op == "and") != negated {
			return left && right
		}
		return left || right
	case "lt", "lt-eq", "gt", "gt-eq":
		if _, v := w.term(node["term"], row); v == nil {
			return false
		}
	}
	return w.matches(node, row) != negated
}
