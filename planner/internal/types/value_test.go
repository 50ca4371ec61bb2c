package types_test

import (
	"bytes"
	"cmp"
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/planner/internal/types"
)

func decimal(digits string) types.Value {
	n, _ := new(big.Int).SetString(digits, 10)
	v, _ := types.Unscaled(n)
	return v
}

// ascending returns null and then the values.
func ascending[T any](value func(T) types.Value, inputs ...T) []types.Value {
	values := []types.Value{{}}
	for _, input := range inputs {
		values = append(values, value(input))
	}
	return values
}

var orders = map[types.Kind][]types.Value{
	types.Boolean: ascending(types.Bool, false, true),
	types.Int:     ascending(types.Integer, math.MinInt32, -1, 0, 255, 256, math.MaxInt32),
	types.Long:    ascending(types.Integer, math.MinInt64, -1, 0, 1<<53+1, math.MaxInt64),
	types.Float:   ascending(types.Real, -math.MaxFloat32, -0.5, 0, math.SmallestNonzeroFloat32, math.Inf(1), math.NaN()),
	types.Double:  ascending(types.Real, math.Inf(-1), -2, -1, math.Copysign(0, -1), 0, 5e-324, 1, math.Inf(1), math.NaN()),
	types.String:  ascending(types.Bytes, "", "\x00", "\x00\x00", "\x00\x01", "\x00\xff", "a", "a\x00", "ab", "\ufffd", "😀", "\xff"),
	types.Decimal: ascending(decimal, "-99999999999999999999999999999999999999", "-18446744073709551616", "-129", "-128", "-1",
		"0", "127", "128", "9223372036854775808", "18446744073709551616", "99999999999999999999999999999999999999"),
}

func TestValuesAndTheirKeysSortAlike(t *testing.T) {
	for kind, values := range orders {
		for i, a := range values {
			for j, b := range values {
				want := cmp.Compare(i, j)
				require.Equal(t, want, types.Compare(a, b), "%v and %v", a, b)
				require.Equal(t, want, bytes.Compare(a.AppendKey(nil, kind), b.AppendKey(nil, kind)), "%v and %v", a, b)
				if i < j { // No later field of a tuple may overturn the order.
					low, high := values[len(values)-1].AppendKey(a.AppendKey(nil, kind), kind), values[0].AppendKey(b.AppendKey(nil, kind), kind)
					require.Negative(t, bytes.Compare(low, high), "%v and %v", a, b)
				}
			}
		}
	}
}

func TestEveryNaNIsOneValue(t *testing.T) {
	negative := types.Real(math.Float64frombits(0xfff8_0000_0000_0001))
	assert.True(t, negative.IsNaN())
	assert.Equal(t, types.Real(math.NaN()), negative)
}

func TestBinaryFormSurvives(t *testing.T) {
	for kind, values := range orders {
		for _, v := range values[1:] {
			assert.Equal(t, v, types.FromBinary(kind, v.AppendBinary(nil, kind)))
		}
	}
	for digits, want := range map[string]string{"0": "\x00", "127": "\x7f", "128": "\x00\x80", "-128": "\x80", "-129": "\xff\x7f"} {
		assert.Equal(t, want, string(decimal(digits).AppendBinary(nil, types.Decimal)), "the shortest form, which is what is hashed")
	}
}

func TestFromBinary(t *testing.T) {
	const minusOne = "\xff\xff\xff\xff"
	for _, c := range []struct {
		kind  types.Kind
		bytes string
		want  types.Value
	}{
		{types.Long, minusOne, types.Integer(-1)},
		{types.Double, "\x00\x00\xc0\x3f", types.Real(1.5)},
		{types.Timestamp, minusOne, types.Integer(-86400e6)},
		{types.TimestampNs, minusOne, types.Integer(-86400e9)},
		{types.Decimal, "\xf0\xc9\xa7", decimal("-996953")},
		{types.Decimal, minusOne + minusOne + minusOne + minusOne + "\xf0\xc9\xa7", decimal("-996953")},
		{types.Boolean, "\x02", types.Bool(true)},

		{types.TimestampNs, "\xff\xff\xff\x7f", types.Value{}},
		{types.TimestampTz, minusOne, types.Value{}},
		{types.Int, minusOne + minusOne, types.Value{}},
		{types.Long, "", types.Value{}},
		{types.Decimal, "", types.Value{}},
		{types.Decimal, "seventeen bytes..", types.Value{}},
		{types.UUID, minusOne, types.Value{}},
		{types.Geometry, minusOne + minusOne + minusOne + minusOne, types.Value{}},
	} {
		assert.Equal(t, c.want, types.FromBinary(c.kind, []byte(c.bytes)), "%s from %x", types.Of(c.kind), c.bytes)
	}
}

func TestParsePrimitive(t *testing.T) {
	for text, want := range map[string]string{
		"LONG": "long", "decimal( 9 ,2 )": "decimal(9, 2)", "fixed[ 16 ]": "fixed[16]", "geography(srid:4269, karney)": "geography(srid:4269, karney)",
	} {
		parsed, err := types.ParsePrimitive(text)
		require.NoError(t, err)
		assert.Equal(t, want, parsed.String())
	}
	for _, text := range []string{"", "varchar", "struct", "int(4)", "decimal", "decimal(39, 0)", "decimal(9)", "fixed[-1]", "fixed(4)"} {
		_, err := types.ParsePrimitive(text)
		assert.Error(t, err, text)
	}
}
