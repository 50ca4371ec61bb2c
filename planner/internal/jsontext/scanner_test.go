package jsontext_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/jsontext"
)

// decode builds what encoding/json would, with numbers left as text.
func decode(v jsontext.Value) any {
	switch text, isText := v.Str(); {
	case isText:
		return text
	case v.IsObject():
		members, o := map[string]any{}, v.Object()
		for _, m := range o.Members {
			members[m.Key] = decode(o.Get(m.Key))
		}
		return members
	case v.IsArray():
		items := []any{}
		for _, item := range v.Elements() {
			items = append(items, decode(item))
		}
		return items
	case v.IsNumber():
		return json.Number(v)
	case v.Absent():
		return nil
	}
	return v == "true"
}

func checkAgainstLibrary(t *testing.T, text string) {
	v, err := jsontext.Parse(text, 10_000)
	require.Equal(t, json.Valid([]byte(text)), err == nil, "%q: %v", text, err)
	if err != nil || !utf8.ValidString(text) { // The library replaces bytes that must be kept.
		return
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var want any
	require.NoError(t, decoder.Decode(&want))
	require.Equal(t, want, decode(v), "%q", text)
}

func TestAgreesWithLibraryOnEveryEditOfOneByte(t *testing.T) {
	const document = `{"a":[0,-1.5e+10,true,null,{},[]], "k\u00e9":"é 12345678\"\\\/\b\n\ud83d\ude00\ud83d-\ude00","a":{"b":false,"c":"d","":""}}`
	for i := range len(document) {
		checkAgainstLibrary(t, document[:i])
		checkAgainstLibrary(t, document[:i]+document[i+1:])
		for _, c := range []byte("\x00\x1f\t \"\\,:[]{}0-+.eu_\x7f\x80\xa2\xdc") {
			checkAgainstLibrary(t, document[:i]+string([]byte{c})+document[i:])
			checkAgainstLibrary(t, document[:i]+string([]byte{c})+document[i+1:])
		}
	}
}

func TestStringsComeBackByteForByte(t *testing.T) {
	for c := range 256 {
		for padding := range 9 { // Strings are scanned eight bytes at a time.
			want := strings.Repeat("x", padding) + string([]byte{byte(c)}) + "12345678"
			v, err := jsontext.Parse(string(jsontext.String(want)), 1)
			require.NoError(t, err)
			require.Equal(t, want, v.Text())
		}
	}
}

func TestErrorsSayWhere(t *testing.T) {
	_, err := jsontext.Parse("{\n  \"a\": 1,\n  oops", 10)
	assert.EqualError(t, err, `broken JSON at line 3, column 3: expected a string, but found "oops"`)

	_, err = jsontext.Parse("[[[1]]]", 3)
	assert.NoError(t, err)
	_, err = jsontext.Parse("[[[[1]]]]", 3)
	assert.ErrorIs(t, err, abi.CodeLimit)
}

func TestObjectKeepsItsFirstFailure(t *testing.T) {
	o := jsontext.Value(`{"id":5184430069070270604,"null":null}`).Object()
	assert.Equal(t, int64(5184430069070270604), o.Long("id"))
	assert.Nil(t, jsontext.Optional(o, "null", (*jsontext.Object).Long))
	require.NoError(t, o.Err())
	o.Int("id")
	o.Str("missing")
	assert.ErrorContains(t, o.Err(), `"id" must be a 32-bit integer`)
}

func TestEditsKeepUnknownKeysInPlace(t *testing.T) {
	original := jsontext.Value(`{"z":1.50,"a":2,"m":{"x": [ ]}}`).Object()
	edited := original.Clone().Set("a", jsontext.Int(3)).Set("new", jsontext.Array(jsontext.String("s"), "null"))
	assert.EqualValues(t, `{"z":1.50,"a":3,"m":{"x": [ ]},"new":["s",null]}`, edited.Value())
	assert.EqualValues(t, "2", original.Get("a"))
}
