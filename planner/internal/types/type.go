// Package types holds Iceberg's types and schemas, and single values of them.
package types

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/iceplan/iceplan/planner/internal/fault"
)

// Kind is a type without its parameters.
type Kind uint8

// The kinds of format versions 1 to 3.
const (
	Unknown Kind = iota
	Boolean
	Int
	Long
	Float
	Double
	Date
	Time
	Timestamp
	TimestampTz
	TimestampNs
	TimestampTzNs
	String
	UUID
	Binary
	Variant
	Struct
	List
	Map
	Decimal
	Fixed
	Geometry
	Geography
)

var kindNames = [...]string{
	"unknown", "boolean", "int", "long", "float", "double", "date", "time",
	"timestamp", "timestamptz", "timestamp_ns", "timestamptz_ns", "string", "uuid", "binary", "variant",
	"struct", "list", "map", "decimal", "fixed", "geometry", "geography",
}

// IsFloat reports whether values can be NaN.
func (k Kind) IsFloat() bool { return k == Float || k == Double }

// IsTimestamp reports whether k is one of the four timestamp kinds.
func (k Kind) IsTimestamp() bool { return Timestamp <= k && k <= TimestampTzNs }

// HasZone reports whether k is a timestamp with a time zone.
func (k Kind) HasZone() bool { return k == TimestampTz || k == TimestampTzNs }

// IsNested reports whether k has fields.
func (k Kind) IsNested() bool { return Struct <= k && k <= Map }

// IsOrdered reports whether values compare, so that bounds mean something.
func (k Kind) IsOrdered() bool { return Boolean <= k && k <= Binary || k == Decimal || k == Fixed }

// PerSecond returns the units in a second of a time or a timestamp.
func (k Kind) PerSecond() int64 {
	if k == TimestampNs || k == TimestampTzNs {
		return 1e9
	}
	return 1e6
}

// Type is an Iceberg type.
type Type struct {
	Kind Kind
	// Precision and Scale belong to a decimal, and Length to a fixed.
	Precision, Scale, Length int
	// Params are those of a geometry or a geography, in their brackets.
	Params string
	// Fields are a struct's fields, a list's element, or a map's key and value.
	Fields []Field
}

// Field is a column, or a part of a nested one.
type Field struct {
	ID       int
	Name     string
	Required bool
	Type     *Type
	Doc      string
	// InitialDefault and WriteDefault are JSON text. Planning never uses them.
	InitialDefault, WriteDefault string
}

// Of returns the type of a kind that has no parameters.
func Of(kind Kind) *Type { return &Type{Kind: kind} }

const maxPrecision = 38

// ParsePrimitive reads the name of a type that has no fields.
func ParsePrimitive(text string) (*Type, error) {
	name, params := strings.TrimSpace(text), ""
	if i := strings.IndexAny(name, "(["); i >= 0 {
		name, params = strings.TrimSpace(name[:i]), name[i:]
	}
	kind, known := kindNamed(strings.ToLower(name))
	t := &Type{Kind: kind}
	switch kind {
	case Geometry, Geography:
		t.Params = params
	case Decimal:
		inner, bracketed := unbracket(params, "(", ")")
		precision, scale, _ := strings.Cut(inner, ",")
		t.Precision, t.Scale = natural(precision), natural(scale)
		known = bracketed && t.Precision >= 1 && t.Precision <= maxPrecision && t.Scale >= 0 && t.Scale <= 1000
	case Fixed:
		inner, bracketed := unbracket(params, "[", "]")
		t.Length = natural(inner)
		known = bracketed && t.Length >= 0
	default:
		known = known && params == "" && !kind.IsNested()
	}
	if !known {
		return nil, fault.Corrupt("%s is not an Iceberg type", fault.Quote(text))
	}
	return t, nil
}

func kindNamed(name string) (Kind, bool) {
	for kind, known := range kindNames {
		if name == known {
			return Kind(kind), true
		}
	}
	return Unknown, false
}

func unbracket(text, open, closer string) (string, bool) {
	text, opened := strings.CutPrefix(text, open)
	text, closed := strings.CutSuffix(text, closer)
	return text, opened && closed
}

// natural returns -1 for text that is not a number.
func natural(text string) int {
	n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 32)
	if err != nil {
		return -1
	}
	return int(n)
}

// String returns the type's name as the spec writes it, without any fields.
func (t *Type) String() string {
	switch t.Kind {
	case Decimal:
		return fmt.Sprintf("decimal(%d, %d)", t.Precision, t.Scale)
	case Fixed:
		return fmt.Sprintf("fixed[%d]", t.Length)
	default:
		return kindNames[t.Kind] + t.Params
	}
}
