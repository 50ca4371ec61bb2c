package jsontext

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	escapeLetters = `"\/bfnrt`
	escapedBytes  = "\"\\/\b\f\n\r\t"
	unicodeEscape = len(`\u0000`)
)

// escapeLen returns the length of the escape that text starts with, or 0.
func escapeLen(text string) int {
	if len(text) >= 2 && text[0] == '\\' && strings.IndexByte(escapeLetters, text[1]) >= 0 {
		return 2
	}
	if _, ok := codeUnit(text); ok {
		return unicodeEscape
	}
	return 0
}

func codeUnit(text string) (rune, bool) {
	if len(text) < unicodeEscape || text[:2] != `\u` {
		return 0, false
	}
	unit, err := strconv.ParseUint(text[2:unicodeEscape], 16, 16)
	return rune(unit), err == nil
}

// unescape decodes the inside of a string that a Scanner has checked.
func unescape(text string) string {
	if strings.IndexByte(text, '\\') < 0 {
		return text
	}
	out := make([]byte, 0, len(text))
	for {
		i := strings.IndexByte(text, '\\')
		if i < 0 {
			return string(append(out, text...))
		}
		out, text = append(out, text[:i]...), text[i:]
		r, ok := codeUnit(text)
		if !ok {
			out, text = append(out, escapedBytes[strings.IndexByte(escapeLetters, text[1])]), text[2:]
			continue
		}
		text = text[unicodeEscape:]
		if low, ok := codeUnit(text); ok {
			if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
				r, text = pair, text[unicodeEscape:]
			}
		}
		out = utf8.AppendRune(out, r)
	}
}

// String returns s as a JSON string. Bytes that need no escape are kept as
// they are, so a path comes back byte for byte.
func String(s string) Value {
	const hex = "0123456789abcdef"
	out := append(make([]byte, 0, len(s)+2), '"')
	for i := range len(s) {
		switch c := s[i]; {
		case c == '"' || c == '\\':
			out = append(out, '\\', c)
		case c < ' ':
			out = append(out, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		default:
			out = append(out, c)
		}
	}
	return Value(append(out, '"'))
}
