package inspect

import (
	"slices"
	"strings"

	"github.com/iceplan/iceplan/planner/internal/fault"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// withDots respells the subscripts of SQL, so that summary['a'] is summary.a.
// Package regexp would add half a megabyte to the module.
func withDots(name string) string {
	var dotted strings.Builder
	for {
		before, rest, _ := strings.Cut(name, "[")
		key, after, closed := strings.Cut(rest, "]")
		if !closed {
			return dotted.String() + name
		}
		dotted.WriteString(before + "." + strings.Trim(strings.TrimSpace(key), `'"`))
		name = after
	}
}

// find returns the column that a user's name leads to, with advice if there is none.
func find[R any](columns []column[R], name string) (column[R], error) {
	dotted := withDots(name)
	for _, spelling := range []string{name, dotted} {
		if c, ok := lookUp(columns, spelling); ok {
			return c, nil
		}
	}
	return column[R]{}, fault.Argument("unknown column %s; %s", fault.Quote(name), fault.Suggest(dotted, namesLike(columns, dotted)))
}

// lookUp follows a dotted name through structs and into maps. Fields may be in
// any case, as in SQL, though the exact one wins.
func lookUp[R any](columns []column[R], name string) (column[R], bool) {
	if c, ok := follow(columns, name, func(a, b string) bool { return a == b }); ok {
		return c, true
	}
	return follow(columns, name, strings.EqualFold)
}

// follow does not split the name first, since fields and keys may hold dots.
func follow[R any](columns []column[R], name string, equal func(a, b string) bool) (column[R], bool) {
	for _, c := range columns {
		if equal(c.Name, name) {
			return c, true
		}
	}
	for _, c := range columns {
		n := len(c.Name)
		if len(name) <= n+1 || name[n] != '.' || !equal(c.Name, name[:n]) {
			continue
		}
		inner, ok := follow(c.parts, name[n+1:], equal)
		if c.member != nil {
			inner, ok = c.member(name[n+1:])
		}
		if ok {
			inner.Required = inner.Required && c.Required
			return inner, true
		}
	}
	return column[R]{}, false
}

// namesLike returns the names that are worth suggesting: those inside the
// struct that the name starts with, or else the columns' own.
func namesLike[R any](columns []column[R], name string) (names []string) {
	for _, c := range columns {
		rest, inside := strings.CutPrefix(name, c.Name+".")
		if !inside || c.parts == nil {
			names = append(names, c.Name)
			continue
		}
		inner := namesLike(c.parts, rest)
		for i := range inner {
			inner[i] = c.Name + "." + inner[i]
		}
		return inner
	}
	return names
}

// selectColumns returns the selected top-level columns in the table's order, and
// then the nested ones in the order asked. Those are named as they were asked for.
func selectColumns[R any](in *inspection, columns []column[R]) ([]column[R], error) {
	var nested []column[R]
	taken := map[string]bool{"*": len(in.selected) == 0}
	for _, name := range in.selected {
		in.Host.Work(lookUpCost)
		if name == "*" || slices.ContainsFunc(columns, func(c column[R]) bool { return c.Name == name }) {
			taken[name] = true
			continue
		}
		found, err := expand(columns, name)
		if err != nil {
			return nil, err
		}
		for _, c := range found {
			in.Host.Work(200)
			if !taken[c.Name] {
				nested, taken[c.Name] = append(nested, c), true
			}
		}
	}
	whole := slices.DeleteFunc(slices.Clone(columns), func(c column[R]) bool { return !taken[c.Name] && (c.onRequest || !taken["*"]) })
	return append(whole, nested...), nil
}

// lookUpCost allows for a wide table's readable_metrics.
const lookUpCost = 50_000

// expand returns the column with a name, or each field of a struct for "name.*".
func expand[R any](columns []column[R], name string) ([]column[R], error) {
	outer, starred := strings.CutSuffix(name, ".*")
	c, err := find(columns, outer)
	switch {
	case err != nil:
		return nil, err
	case !starred:
		c.Name = name
		return []column[R]{c}, nil
	case c.Type.Kind != types.Struct:
		return nil, fault.Argument("%s is no struct, so .* does not apply to it", fault.Quote(outer))
	}
	parts := slices.Clone(c.parts)
	for i := range parts {
		parts[i].Name = outer + "." + parts[i].Name
	}
	return parts, nil
}
