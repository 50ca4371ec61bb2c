package host

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host/internal/jsonout"
)

// Term is what a predicate tests: a column's name, with dots for nested
// fields, or a [Transform] of a column.
//
// The value to test it against is a bool, an integer, a float, a string, a
// []byte, a [time.Time], a [json.Number] or an [encoding.TextMarshaler]. Strings
// also spell dates, times, decimals and UUIDs, as they do in [Where].
type Term interface{ string | Transform }

// Transform is a partition transform of a column.
type Transform struct{ name, column string }

// Year is the years since 1970 of a date or a timestamp.
func Year(column string) Transform { return Transform{"year", column} }

// Month is the months since 1970 of a date or a timestamp.
func Month(column string) Transform { return Transform{"month", column} }

// Day is the date of a date or a timestamp.
func Day(column string) Transform { return Transform{"day", column} }

// Hour is the hours since 1970 of a timestamp.
func Hour(column string) Transform { return Transform{"hour", column} }

// Bucket is a column's hash bucket, from 0 to n-1.
func Bucket(column string, n int) Transform { return Transform{fmt.Sprintf("bucket[%d]", n), column} }

// Truncate is a column cut to a width.
func Truncate(column string, width int) Transform {
	return Transform{fmt.Sprintf("truncate[%d]", width), column}
}

// IsNull matches nulls.
func IsNull[T Term](term T) Expression { return test("is-null", term) }

// NotNull matches every value but null.
func NotNull[T Term](term T) Expression { return test("not-null", term) }

// IsNaN matches NaN.
func IsNaN[T Term](term T) Expression { return test("is-nan", term) }

// NotNaN matches every value but NaN.
func NotNaN[T Term](term T) Expression { return test("not-nan", term) }

// Equal is term = value.
func Equal[T Term](term T, value any) Expression { return compare("eq", term, value) }

// NotEqual is term != value.
func NotEqual[T Term](term T, value any) Expression { return compare("not-eq", term, value) }

// LessThan is term < value.
func LessThan[T Term](term T, value any) Expression { return compare("lt", term, value) }

// LessThanOrEqual is term <= value.
func LessThanOrEqual[T Term](term T, value any) Expression { return compare("lt-eq", term, value) }

// GreaterThan is term > value.
func GreaterThan[T Term](term T, value any) Expression { return compare("gt", term, value) }

// GreaterThanOrEqual is term >= value.
func GreaterThanOrEqual[T Term](term T, value any) Expression { return compare("gt-eq", term, value) }

// StartsWith matches strings that have a prefix.
func StartsWith[T Term](term T, prefix string) Expression {
	return compare("starts-with", term, prefix)
}

// NotStartsWith matches strings that lack a prefix.
func NotStartsWith[T Term](term T, prefix string) Expression {
	return compare("not-starts-with", term, prefix)
}

// In matches any of values.
func In[T Term, V any](term T, values ...V) Expression { return among("in", term, values) }

// NotIn matches none of values.
func NotIn[T Term, V any](term T, values ...V) Expression { return among("not-in", term, values) }

// openPredicate starts a predicate's JSON, and returns the term's column.
func openPredicate(operator string, term any) ([]byte, string) {
	dst := []byte(`{"type":"` + operator + `","term":`)
	if t, ok := term.(Transform); ok {
		dst = jsonout.String(append(dst, `{"type":"transform","transform":`...), t.name)
		return append(jsonout.String(append(dst, `,"term":`...), t.column), '}'), t.column
	}
	column, _ := term.(string)
	return jsonout.String(dst, column), column
}

func closePredicate(dst []byte, column string, err error) Expression {
	if err != nil {
		return Expression{&expressionNode{err: abi.Errorf(ErrInvalidFilter, "cannot filter on %s: %v", column, err)}}
	}
	return leaf(string(append(dst, '}')))
}

func test(operator string, term any) Expression {
	dst, column := openPredicate(operator, term)
	return closePredicate(dst, column, nil)
}

func compare(operator string, term, value any) Expression {
	dst, column := openPredicate(operator, term)
	dst, err := appendLiteral(append(dst, `,"value":`...), value)
	return closePredicate(dst, column, err)
}

func among[V any](operator string, term any, values []V) Expression {
	dst, column := openPredicate(operator, term)
	var err error
	dst = jsonout.Array(append(dst, `,"values":`...), values, func(dst []byte, value V) []byte {
		if err == nil {
			dst, err = appendLiteral(dst, value)
		}
		return dst
	})
	return closePredicate(dst, column, err)
}

func appendLiteral(dst []byte, value any) ([]byte, error) {
	v := reflect.ValueOf(value)
	if !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
		return dst, errors.New("the value is nil; use IsNull or NotNull")
	}
	switch value := value.(type) {
	case time.Time:
		return jsonout.String(dst, timeLiteral(value)), nil
	case json.Number:
		number, err := json.Marshal(value)
		return append(dst, number...), err
	case []byte:
		return append(jsonout.Hex(append(dst, `{"type":"literal","data-type":"binary","value":`...), value), '}'), nil
	case encoding.TextMarshaler:
		text, err := value.MarshalText()
		return jsonout.String(dst, string(text)), err
	}
	switch {
	case v.CanInt():
		return jsonout.Int(dst, v.Int()), nil
	case v.CanUint():
		return strconv.AppendUint(dst, v.Uint(), 10), nil
	case v.CanFloat():
		return jsonout.Float(dst, v.Float()), nil
	case v.Kind() == reflect.Bool:
		return strconv.AppendBool(dst, v.Bool()), nil
	case v.Kind() != reflect.String:
		return dst, fmt.Errorf("a %T cannot be a value", value)
	case !utf8.ValidString(v.String()):
		return dst, fmt.Errorf("%q is not UTF-8; use a []byte for binary", value)
	default:
		return jsonout.String(dst, v.String()), nil
	}
}

// timeLiteral spells an instant in UTC without an offset, and midnight as a
// bare date. That fits dates, and timestamps with and without a zone.
func timeLiteral(t time.Time) string {
	if t = t.UTC(); t.Equal(t.Truncate(24 * time.Hour)) {
		return t.Format(time.DateOnly)
	}
	return t.Format("2006-01-02T15:04:05.999999999")
}
