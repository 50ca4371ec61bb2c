package jsontext

import (
	"math"
	"strconv"
	"strings"
)

// Value is the text of one valid JSON value. The empty Value is a missing one.
type Value string

// Int returns n as JSON.
func Int[T int | int64](n T) Value { return Value(strconv.FormatInt(int64(n), 10)) }

// Array returns the array of items.
func Array(items ...Value) Value {
	size := len(items) + 2
	for _, item := range items {
		size += len(item)
	}
	var b strings.Builder
	b.Grow(size)
	b.WriteByte('[')
	for i, item := range items {
		if i > 0 {
			b.WriteByte(',')
		}
		b.WriteString(string(item))
	}
	b.WriteByte(']')
	return Value(b.String())
}

// Absent reports whether v is missing or null.
func (v Value) Absent() bool { return v == "" || v == "null" }

// IsObject reports whether v is an object.
func (v Value) IsObject() bool { return v != "" && v[0] == '{' }

// IsArray reports whether v is an array.
func (v Value) IsArray() bool { return v != "" && v[0] == '[' }

// IsNumber reports whether v is a number.
func (v Value) IsNumber() bool { return v != "" && (v[0] == '-' || v[0]-'0' <= 9) }

// Str returns v if it is a string.
func (v Value) Str() (string, bool) {
	if v == "" || v[0] != '"' {
		return "", false
	}
	return unescape(string(v[1 : len(v)-1])), true
}

// Text returns a string's content, and any other value's JSON.
func (v Value) Text() string {
	if s, ok := v.Str(); ok {
		return s
	}
	return string(v)
}

// Long returns v if it is a whole number of 64 bits.
func (v Value) Long() (int64, bool) {
	n, err := strconv.ParseInt(string(v), 10, 64)
	return n, err == nil
}

// Elements returns the items of an array, and nil for anything else.
func (v Value) Elements() []Value {
	if !v.IsArray() {
		return nil
	}
	var items []Value
	s := NewScanner(string(v), math.MaxInt)
	for s.Open('['); s.NextElement(); {
		items = append(items, s.Value())
	}
	return items
}
