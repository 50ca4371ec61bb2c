package planner_test

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/murmur3"

	pt "github.com/iceplan/iceplan/planner/internal/plannertest"
)

// A model of Iceberg's values, written from the spec with none of the planner's
// code. A value is nil, an int64, a float64, or a string of bytes.

// kind is a column type, with samples that crowd around its edges.
type kind struct {
	name       string
	samples    []string // In the JSON single-value form.
	transforms []string // Besides identity and void.
}

var (
	hashed     = []string{"bucket[3]"}
	truncated  = []string{"bucket[3]", "truncate[1]", "truncate[2]", "truncate[10]"}
	dated      = []string{"bucket[3]", "year", "month", "day"}
	timed      = append(dated, "hour")
	integers   = []string{"-2147483648", "-2147483641", "-2147483640", "-11", "-10", "-1", "0", "1", "9", "10", "11", "2147483646", "2147483647"}
	reals      = []string{"-Infinity", "-1.5", "-0.0", "0.0", "1.5", "2.0", "Infinity", "NaN"}
	timestamps = []string{
		"1968-12-31T23:59:59.999999", "1969-12-31T00:00:00", "1969-12-31T23:00:00", "1969-12-31T23:59:59.999999",
		"1970-01-01T00:00:00", "1970-01-01T00:00:00.000001", "1970-01-01T01:00:00", "1970-01-31T23:59:59.999999", "1970-02-01T00:00:00", "1971-01-01T00:00:00",
	}
	kinds = []kind{
		{"int", integers, truncated},
		{"long", append(integers, "-9223372036854775808", "-9223372036854775800", "9223372036854775807"), truncated},
		{"float", reals, nil},
		{"double", reals, nil},
		{"decimal(9,2)", []string{"-9999999.99", "-1.29", "-1.28", "-0.10", "-0.01", "0.00", "0.09", "0.10", "1.28", "9999999.99"}, truncated},
		{"date", []string{"1968-12-31", "1969-01-01", "1969-12-31", "1970-01-01", "1970-01-31", "1970-02-01", "1971-01-01"}, dated},
		{"timestamp", timestamps, timed},
		{"timestamp_ns", append(timestamps, "1969-12-31T23:59:59.999999999", "1970-01-01T00:00:00.000000001"), timed},
		{"string", []string{"", "a", "aa", "ab", "abc", "abd", "b", "é", "éa", "\ufffd", "😀", "😀a", "😀ab"}, truncated},
		{"binary", []string{"", "00", "0000", "0001", "7F", "80", "FF", "FF00", "FFFFFF"}, truncated},
		{"uuid", []string{
			"10000000-0000-0000-1000-000000000000", "10000000-0000-0000-9000-000000000000", "40000000-0000-0000-1000-000000000000",
			"40000000-0000-0000-9000-000000000000", "90000000-0000-0000-0000-000000000000", "f0000000-0000-0000-f000-000000000000",
		}, hashed},
	}
)

func valid[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (k kind) isReal() bool { return k.name == "float" || k.name == "double" }

func (k kind) parse(text string) any {
	switch k.name {
	case "int", "long", "decimal(9,2)":
		return valid(strconv.ParseInt(strings.Replace(text, ".", "", 1), 10, 64))
	case "float", "double":
		return valid(strconv.ParseFloat(text, 64))
	case "date":
		return valid(time.Parse(time.DateOnly, text)).Unix() / 86400
	case "timestamp":
		return valid(time.Parse("2006-01-02T15:04:05", text)).UnixMicro()
	case "timestamp_ns":
		return valid(time.Parse("2006-01-02T15:04:05", text)).UnixNano()
	case "string":
		return text
	}
	return string(valid(hex.DecodeString(strings.ReplaceAll(text, "-", ""))))
}

// bound returns the binary single-value form.
func (k kind) bound(v any) []byte {
	switch k.name {
	case "int", "date":
		return pt.Int(int32(v.(int64)))
	case "long", "timestamp", "timestamp_ns":
		return pt.Long(v.(int64))
	case "float":
		return pt.Float(float32(v.(float64)))
	case "double":
		return pt.Double(v.(float64))
	case "decimal(9,2)":
		size := 1
		for n := v.(int64); n < -128 || n > 127; n >>= 8 {
			size++
		}
		b := pt.Long(v.(int64))[:size]
		slices.Reverse(b)
		return b
	}
	return []byte(v.(string))
}

// avro returns a partition value as the table builder takes it.
func (k kind) avro(v any) any {
	if v != nil && (k.name == "decimal(9,2)" || k.name == "binary" || k.name == "uuid") {
		return k.bound(v)
	}
	return v
}

func (k kind) after(transform string) kind {
	switch name, _, _ := strings.Cut(transform, "["); name {
	case "identity", "truncate", "void":
		return k
	case "day":
		return kind{name: "date"}
	}
	return kind{name: "int"}
}

func (k kind) apply(transform string, v any) any {
	name, digits, _ := strings.Cut(strings.TrimSuffix(transform, "]"), "[")
	n, _ := strconv.ParseInt(digits, 10, 64)
	switch {
	case v == nil || name == "void":
		return nil
	case name == "identity":
		return v
	case name == "bucket":
		return int64(murmur3.Sum32(k.hashed(v))&math.MaxInt32) % n
	case name == "truncate":
		return k.truncate(v, n)
	}
	at := k.instant(v)
	return map[string]int64{
		"year": int64(at.Year() - 1970), "month": int64(at.Year()-1970)*12 + int64(at.Month()-1),
		"day": at.Truncate(24*time.Hour).Unix() / 86400, "hour": at.Truncate(time.Hour).Unix() / 3600,
	}[name]
}

func (k kind) instant(v any) time.Time {
	unit := map[string]time.Duration{"date": 24 * time.Hour, "timestamp": time.Microsecond, "timestamp_ns": 1}[k.name]
	return time.Unix(0, v.(int64)*int64(unit)).UTC()
}

func (k kind) hashed(v any) []byte {
	switch k.name {
	case "int", "date":
		return pt.Long(v.(int64))
	case "timestamp_ns":
		return pt.Long(k.instant(v).UnixMicro())
	}
	return k.bound(v)
}

// truncate wraps around at the least integer, as Java does.
func (k kind) truncate(v any, width int64) any {
	switch v := v.(type) {
	case int64:
		floor := v - (v%width+width)%width
		if k.name == "int" {
			return int64(int32(floor))
		}
		return floor
	case string:
		if runes := []rune(v); k.name == "string" {
			return string(runes[:min(int(width), len(runes))])
		}
		return v[:min(int(width), len(v))]
	}
	panic(fmt.Sprint("cannot truncate ", v))
}

func isNaN(v any) bool {
	f, ok := v.(float64)
	return ok && math.IsNaN(f)
}

// compare puts null first, -0 before +0, and NaN last. b is neither null nor NaN.
func compare(a, b any) int {
	switch a := a.(type) {
	case int64:
		return cmp.Compare(a, b.(int64))
	case string:
		return cmp.Compare(a, b.(string))
	case float64:
		if math.IsNaN(a) {
			return 1
		}
		return cmp.Or(cmp.Compare(a, b.(float64)), cmp.Compare(math.Copysign(1, a), math.Copysign(1, b.(float64))))
	}
	return -1
}

// spread is what a writer knows about some values.
type spread struct {
	nulls, nans     int
	least, greatest any
}

func spreadOf(values []any) (s spread) {
	for _, v := range values {
		switch {
		case v == nil:
			s.nulls++
		case isNaN(v):
			s.nans++
		case s.least == nil:
			s.least, s.greatest = v, v
		case compare(v, s.least) < 0:
			s.least = v
		case compare(v, s.greatest) > 0:
			s.greatest = v
		}
	}
	return s
}

func (s spread) bounds(k kind) (lower, upper []byte) {
	if s.least == nil {
		return nil, nil
	}
	return k.bound(s.least), k.bound(s.greatest)
}
