package types

import (
	"encoding/hex"
	"math"
	"strconv"
	"strings"

	"github.com/iceplan/iceplan/abi"
)

// Plain returns the spec's JSON single-value form of v, as nil, bool, int64,
// float64 or string.
func (t *Type) Plain(v Value) any {
	switch {
	case v.IsNull():
		return nil
	case t.Kind == Boolean:
		return v.Integer() != 0
	case t.Kind == Int || t.Kind == Long:
		return v.Integer()
	case t.Kind == Double:
		return v.Real()
	case t.Kind == Float:
		// Hosts have only doubles, and should print 0.1, not 0.10000000149.
		f, _ := strconv.ParseFloat(strconv.FormatFloat(v.Real(), 'g', -1, 32), 64)
		return f
	}
	return t.Format(v)
}

// AppendMsgpack appends [Type.Plain] of v.
func (t *Type) AppendMsgpack(dst []byte, v Value) []byte {
	switch plain := t.Plain(v).(type) {
	case bool:
		return abi.AppendBool(dst, plain)
	case int64:
		return abi.AppendInt(dst, plain)
	case float64:
		return abi.AppendFloat(dst, plain)
	case string:
		return abi.AppendString(dst, plain)
	default:
		return abi.AppendNil(dst)
	}
}

// Format returns the JSON single-value form of v, without quotes or escapes.
func (t *Type) Format(v Value) string {
	if v.IsNull() {
		return "null"
	}
	switch t.Kind {
	case Boolean:
		return strconv.FormatBool(v.Integer() != 0)
	case Int, Long:
		return strconv.FormatInt(v.Integer(), 10)
	case Float:
		return formatReal(v.Real(), 32)
	case Double:
		return formatReal(v.Real(), 64)
	case Date:
		return string(appendDate(nil, v.Integer()))
	case Time:
		return string(appendTime(nil, v.Integer(), t.Kind.PerSecond()))
	case Timestamp, TimestampTz, TimestampNs, TimestampTzNs:
		return formatTimestamp(v.Integer(), t.Kind)
	case Decimal:
		return formatDecimal(v, t.Scale)
	case String:
		return v.bytes
	case UUID:
		return FormatUUID([]byte(v.bytes))
	default:
		return strings.ToUpper(hex.EncodeToString([]byte(v.bytes)))
	}
}

// FormatUUID returns the usual text of 16 bytes.
func FormatUUID(b []byte) string {
	h := hex.EncodeToString(b)
	return h[:8] + "-" + h[8:12] + "-" + h[12:16] + "-" + h[16:20] + "-" + h[20:]
}

func formatReal(f float64, bits int) string {
	switch {
	case math.IsInf(f, 1):
		return "Infinity"
	case math.IsInf(f, -1):
		return "-Infinity"
	}
	text := strconv.FormatFloat(f, 'g', -1, bits)
	if !strings.ContainsAny(text, ".eN") {
		text += ".0"
	}
	return text
}

func formatDecimal(v Value, scale int) string {
	digits, negative := strings.CutPrefix(v.Unscaled().String(), "-")
	if scale > 0 {
		digits = strings.Repeat("0", max(scale+1-len(digits), 0)) + digits
		digits = digits[:len(digits)-scale] + "." + digits[len(digits)-scale:]
	}
	if negative {
		return "-" + digits
	}
	return digits
}

// ParseUUID undoes [FormatUUID].
func ParseUUID(text string) (Value, bool) {
	b, err := hex.DecodeString(strings.ReplaceAll(text, "-", ""))
	return Bytes(string(b)), err == nil && len(b) == 16 && strings.EqualFold(FormatUUID(b), text)
}
