// Package ident splits and joins the dotted names of tables and namespaces.
package ident

import (
	"regexp"
	"strings"

	"github.com/iceplan/iceplan/abi"
)

// level matches a level and what ends it. A quote inside quotes is doubled.
var level = regexp.MustCompile("^(\"(?:[^\"]|\"\")+\"|`(?:[^`]|``)+`|[^.\"`][^.]*)(\\.|$)")

// Namespace returns the levels of a name, which are none if it is empty.
func Namespace(name string) ([]string, error) {
	var levels []string
	for rest, more := name, name != ""; more; {
		match := level.FindStringSubmatch(rest)
		if match == nil {
			return nil, abi.Errorf(abi.CodeInvalidArgument, "the name %s has an empty level or an unclosed quote", name)
		}
		levels = append(levels, unquote(match[1]))
		rest, more = rest[len(match[0]):], match[2] != ""
	}
	return levels, nil
}

func unquote(level string) string {
	quote := level[:1]
	if quote != `"` && quote != "`" {
		return level
	}
	return strings.ReplaceAll(level[1:len(level)-1], quote+quote, quote)
}

// Table returns the namespace and the last level of a table's name.
func Table(name string) (namespace []string, table string, err error) {
	levels, err := Namespace(name)
	if err != nil {
		return nil, "", err
	}
	if len(levels) < 2 {
		return nil, "", abi.Errorf(abi.CodeInvalidArgument, "a table in a catalog is named namespace.table")
	}
	return levels[:len(levels)-1], levels[len(levels)-1], nil
}

// Join is the reverse of [Namespace]. It quotes only where it must.
func Join(levels ...string) string {
	quoted := make([]string, len(levels))
	for i, level := range levels {
		if quoted[i] = level; strings.ContainsAny(level, ".\"`") {
			quoted[i] = `"` + strings.ReplaceAll(level, `"`, `""`) + `"`
		}
	}
	return strings.Join(quoted, ".")
}
