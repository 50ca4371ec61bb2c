package abi_test

import (
	"bytes"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vmihailenco/msgpack/v5"

	"github.com/iceplan/iceplan/abi"
)

// The values on each side of every change of msgpack format.
var (
	edgeIntegers = []int64{
		0, 127, 128, 255, 256, 65535, 65536, math.MaxInt32, math.MaxInt32 + 1, math.MaxUint32, math.MaxUint32 + 1, math.MaxInt64,
		-1, -32, -33, -128, -129, -32768, -32769, math.MinInt32, math.MinInt32 - 1, math.MinInt64,
	}
	edgeLengths = []int{0, 15, 16, 31, 32, 255, 256, 65535, 65536}
)

// edgeValues returns values in the types that [abi.Reader.Value] gives.
func edgeValues() []any {
	values := []any{nil, true, false, -1.5, math.Inf(1), map[string]any{"k": []any{"\xff"}}}
	for _, n := range edgeIntegers {
		values = append(values, n)
	}
	for _, n := range edgeLengths {
		pairs := map[int64]any{-1: nil}
		for key := range n - 1 {
			pairs[int64(key)] = nil
		}
		values = append(values, strings.Repeat("s", n), make([]byte, n), make([]any, n), pairs)
	}
	return values
}

func TestReaderReadsWhatTheLibraryWrites(t *testing.T) {
	for _, compact := range []bool{false, true} {
		for i, want := range edgeValues() {
			var msg bytes.Buffer
			encoder := msgpack.NewEncoder(&msg)
			encoder.UseCompactInts(compact)
			require.NoError(t, encoder.Encode(want))
			r := abi.NewReader(msg.Bytes())
			require.True(t, reflect.DeepEqual(want, r.Value()), "value %d", i)
			require.NoError(t, r.Err())
			require.False(t, r.More())
		}
	}
	assert.Equal(t, any(1.5), abi.NewReader([]byte{0xca, 0x3f, 0xc0, 0, 0}).Value(), "a float32")
}

func libraryReads[T any](t *testing.T, msg []byte) (v T) {
	t.Helper()
	require.NoError(t, msgpack.Unmarshal(msg, &v))
	return v
}

func TestLibraryReadsWhatIsAppended(t *testing.T) {
	for _, n := range edgeIntegers {
		msg := abi.AppendInt(nil, n)
		assert.Equal(t, n, libraryReads[int64](t, msg))
		assert.Equal(t, n != int64(int32(n)), len(msg) == 9, "JavaScript must get a bigint for %d only if it needs one", n)
	}
	for _, n := range edgeLengths {
		text, nils := strings.Repeat("s", n), bytes.Repeat(abi.AppendNil(nil), n)
		assert.Equal(t, text, libraryReads[string](t, abi.AppendString(nil, text)))
		assert.Equal(t, text, string(libraryReads[[]byte](t, abi.AppendBytes(nil, []byte(text)))))
		assert.Len(t, libraryReads[[]any](t, append(abi.AppendArray(nil, n), nils...)), n)

		known := abi.AppendMap(nil, n)
		opened, pairs := abi.OpenMap(nil)
		for key := range int64(n) {
			known, opened = abi.AppendBool(abi.AppendInt(known, key), true), abi.AppendBool(abi.AppendInt(opened, key), true)
			pairs.Count++
		}
		assert.Equal(t, n, len(libraryReads[map[int]bool](t, known)))
		assert.Equal(t, n, len(libraryReads[map[int]bool](t, pairs.Close(opened))))
	}
	assert.Equal(t, -0.1, libraryReads[float64](t, abi.AppendFloat(nil, -0.1)))
}

func TestMessagesSurviveAndCutOnesFail(t *testing.T) {
	for _, want := range messages() {
		msg, err := abi.Append(nil, want)
		require.NoError(t, err)
		fresh := func() any { return reflect.New(reflect.TypeOf(want).Elem()).Interface() }
		got := fresh()
		require.NoError(t, abi.Unmarshal(msg, got))
		assert.Equal(t, want, got)
		for size := range len(msg) {
			require.Error(t, abi.Unmarshal(msg[:size], fresh()), "%T cut at %d", want, size)
		}
	}
}

func TestMalformedMessagesAreRefused(t *testing.T) {
	for msg, want := range map[string]string{
		"\xdd\xff\xff\xff\xff":                 "declared length",
		"\xdf\x7f\xff\xff\xff\x01":             "declared length",
		"\xc6\xff\xff\xff\xffabc":              "declared length",
		"\xcf\xff\xff\xff\xff\xff\xff\xff\xff": "overflows",
		"\xd4\x01\x00":                         "unknown format",
		"\x81\x90\x01":                         "malformed",
		strings.Repeat("\x91", 1<<20):          "nested too deeply",
	} {
		var v any
		assert.ErrorContains(t, abi.Unmarshal([]byte(msg), &v), want)
	}
	negative := abi.Read{Files: []abi.FileRange{{Offset: -1}}}.AppendTo(nil)
	assert.ErrorContains(t, abi.Unmarshal(negative, &abi.Read{}), "negative")
	_, _, err := abi.SplitEnvelope[abi.Kind]([]byte("\x91\xa4done"))
	assert.ErrorContains(t, err, "a tag and a body")
}

func TestLaterVersionsMayAddKeysAndElements(t *testing.T) {
	extra := map[string]any{"deep": []any{1, "x"}}
	msg, err := msgpack.Marshal([]any{"read", map[string]any{"new": extra, "pin": nil, "files": []any{map[string]any{"path": "p", "new": extra}}}, extra})
	require.NoError(t, err)
	kind, body, err := abi.SplitEnvelope[abi.Kind](msg)
	require.NoError(t, err)
	assert.Equal(t, abi.StepRead, kind)

	var read abi.Read
	require.NoError(t, abi.Unmarshal(body, &read))
	assert.Equal(t, abi.Read{Files: []abi.FileRange{{Path: "p"}}}, read)
	assert.NoError(t, abi.Unmarshal(body, &abi.PlanRequest{}))

	var filter abi.Expression
	require.NoError(t, abi.Unmarshal([]byte("\x94\xa1j\xa1t\xa1s\x01"), &filter))
	assert.Equal(t, abi.Expression{JSON: "j", Text: "t", SQL: "s"}, filter)
}
