// Package jsonout appends JSON without reflection. Its strings are safe to
// print on a terminal, and its floats may be NaN or infinite.
package jsonout

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"unicode"
	"unicode/utf8"
)

const hexDigits = "0123456789ABCDEF"

// Unsafe reports whether a terminal may take r as a command, or reorder or
// break the line for it.
func Unsafe(r rune) bool {
	if r < 0xa0 {
		return r < ' ' || r >= 0x7f
	}
	return r == '\u2028' || r == '\u2029' || unicode.Is(unicode.Bidi_Control, r)
}

// String appends a JSON string. Bytes that are not UTF-8 become U+FFFD.
func String(dst []byte, s string) []byte {
	dst = append(dst, '"')
	start := 0
	for i := 0; i < len(s); {
		if c := s[i]; c >= ' ' && c < 0x7f && c != '"' && c != '\\' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		dst = append(dst, s[start:i]...)
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case Unsafe(r):
			dst = escape(dst, r)
		default:
			dst = utf8.AppendRune(dst, r)
		}
		i += size
		start = i
	}
	return append(append(dst, s[start:]...), '"')
}

func escape(dst []byte, r rune) []byte {
	return append(dst, '\\', 'u', hexDigits[r>>12&15], hexDigits[r>>8&15], hexDigits[r>>4&15], hexDigits[r&15])
}

// Raw appends text that is already JSON, escaping what is [Unsafe] in its strings.
func Raw(dst []byte, text string) []byte {
	for _, r := range text {
		if r >= 0x7f && Unsafe(r) {
			dst = escape(dst, r)
		} else {
			dst = utf8.AppendRune(dst, r)
		}
	}
	return dst
}

// Hex appends bytes as a string of upper-case hex, as Iceberg does.
func Hex(dst, b []byte) []byte {
	dst = append(dst, '"')
	for _, c := range b {
		dst = append(dst, hexDigits[c>>4], hexDigits[c&15])
	}
	return append(dst, '"')
}

// Int appends an integer exactly.
func Int[T int | int64](dst []byte, v T) []byte { return strconv.AppendInt(dst, int64(v), 10) }

// Float appends a number, or the string that Java writes when there is none.
func Float(dst []byte, v float64) []byte {
	switch abs := math.Abs(v); {
	case math.IsNaN(v):
		return append(dst, `"NaN"`...)
	case math.IsInf(v, 1):
		return append(dst, `"Infinity"`...)
	case math.IsInf(v, -1):
		return append(dst, `"-Infinity"`...)
	case abs != 0 && (abs < 1e-6 || abs >= 1e15):
		return strconv.AppendFloat(dst, v, 'e', -1, 64)
	case v == math.Trunc(v):
		return strconv.AppendFloat(dst, v, 'f', 1, 64) // The point keeps -0.0 from being read as 0.
	default:
		return strconv.AppendFloat(dst, v, 'f', -1, 64)
	}
}

// Array appends items with appendItem.
func Array[T any](dst []byte, items []T, appendItem func([]byte, T) []byte) []byte {
	dst = append(dst, '[')
	for i, item := range items {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendItem(dst, item)
	}
	return append(dst, ']')
}

// Key appends a member's name to an object that is open at the end of dst.
func Key(dst []byte, name string) []byte {
	if dst[len(dst)-1] != '{' {
		dst = append(dst, ',')
	}
	return append(String(dst, name), ':')
}

// Value appends anything that abi.Reader.Value returns. Map keys are sorted.
func Value(dst []byte, v any) []byte {
	switch v := v.(type) {
	case bool:
		return strconv.AppendBool(dst, v)
	case int64:
		return Int(dst, v)
	case float64:
		return Float(dst, v)
	case string:
		return String(dst, v)
	case []byte:
		return Hex(dst, v)
	case []any:
		return Array(dst, v, Value)
	case map[string]any:
		return object(dst, v, func(key string) string { return key })
	case map[int64]any:
		return object(dst, v, func(key int64) string { return strconv.FormatInt(key, 10) })
	default:
		return append(dst, "null"...)
	}
}

func object[K string | int64](dst []byte, members map[K]any, name func(K) string) []byte {
	dst = append(dst, '{')
	for _, key := range slices.Sorted(maps.Keys(members)) {
		dst = Value(Key(dst, name(key)), members[key])
	}
	return append(dst, '}')
}
