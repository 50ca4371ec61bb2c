package jsonout

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestStringsReadBackAndAreSafe(t *testing.T) {
	pieces := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"\x1b[2J", "\u009b", "\u202e", "\x7f", "\xff", `"\`, "😀"}))
	rapid.Check(t, func(t *rapid.T) {
		s := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")
		encoded := String(nil, s)
		require.False(t, strings.ContainsFunc(string(encoded), Unsafe))
		var got string
		require.NoError(t, json.Unmarshal(encoded, &got))
		require.Equal(t, string([]rune(s)), got)
	})
}

func TestFloatsReadBackExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.Float64().Draw(t, "float")
		var got float64
		require.NoError(t, json.Unmarshal(Float(nil, want), &got))
		require.Equal(t, math.Float64bits(want), math.Float64bits(got))
	})
}

func TestValue(t *testing.T) {
	value := map[string]any{
		"b": []any{nil, true, int64(math.MaxInt64), math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1)},
		"a": map[int64]any{10: []byte{0xab, 1}, 2: "x"},
	}
	assert.Equal(t, `{"a":{"2":"x","10":"AB01"},"b":[null,true,9223372036854775807,"NaN","Infinity","-Infinity",-0.0]}`,
		string(Value(nil, value)))
}
