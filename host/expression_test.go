package host_test

import (
	"encoding/json"
	"math"
	"math/big"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/host"
)

func TestBuildersMeanWhatTheTextMeans(t *testing.T) {
	scan := openLocal(t, samplePath).NewScan()
	resolve := func(filter host.Expression) host.Expression {
		resolved, err := scan.Filter(filter).Resolve(t.Context())
		require.NoError(t, err, filter)
		return resolved.Filter
	}
	paris := time.Date(2024, 1, 15, 11, 30, 0, 123_000, time.FixedZone("", 3600))
	for text, built := range map[string]host.Expression{
		"id = 9223372036854775807":                              host.Equal("id", uint64(math.MaxInt64)),
		"id != -1":                                              host.NotEqual("id", int8(-1)),
		"latency_ms < 0.25":                                     host.LessThan("latency_ms", float32(0.25)),
		"amount <= 12.50":                                       host.LessThanOrEqual("amount", json.Number("12.50")),
		"amount > 12.50":                                        host.GreaterThan("amount", "12.50"),
		"ts >= '2024-01-15T10:30:00.000123+00:00'":              host.GreaterThanOrEqual("ts", paris),
		"ts >= '2024-01-15'":                                    host.GreaterThanOrEqual("ts", time.Date(2024, 1, 15, 0, 0, 0, 0, time.UTC)),
		"region IN ('eu', 'it''s')":                             host.In("region", "eu", "it's"),
		"user_id NOT IN (1, 2)":                                 host.NotIn("user_id", []int32{1, 2}...),
		"name LIKE 'ab%'":                                       host.StartsWith("name", "ab"),
		"name NOT LIKE 'ab%'":                                   host.NotStartsWith("name", "ab"),
		"name IS NULL OR device IS NOT NULL":                    host.Or(host.IsNull("name"), host.NotNull("device")),
		"latency_ms IS NAN":                                     host.IsNaN("latency_ms"),
		"latency_ms IS NOT NAN":                                 host.NotNaN("latency_ms"),
		"year(ts) = '2024' AND month(ts) = '2024-01'":           host.And(host.Equal(host.Year("ts"), 54), host.Equal(host.Month("ts"), 648)),
		"day(ts) = '2024-01-15' AND hour(ts) > '1970-01-01 01'": host.And(host.Equal(host.Day("ts"), "2024-01-15"), host.GreaterThan(host.Hour("ts"), 1)),
		"bucket(16, id) = 3":                                    host.Equal(host.Bucket("id", 16), 3),
		"truncate(2, name) = 'ab'":                              host.Equal(host.Truncate("name", 2), "ab"),
		"id > 1 AND NOT (id = 5) AND region = 'eu'":             host.And(host.Where("id > 1"), host.Not(host.Equal("id", 5)), host.FilterJSON([]byte(`{"type":"eq","term":"region","value":"eu"}`))),
		"true":  host.And(),
		"false": host.Or(),
	} {
		want := resolve(host.Where(text))
		assert.Equal(t, want, resolve(built), text)
		assert.Equal(t, want.String(), resolve(want).String(), "a filter from a plan can be used again")
	}
}

func TestLiterals(t *testing.T) {
	type region string
	encoded, err := json.Marshal(host.In[string, any]("c", []byte{0xca, 0xfe}, math.Inf(-1), true, region("eu"), big.NewInt(7)))
	require.NoError(t, err)
	assert.JSONEq(t, `{"type":"in","term":"c","values":[{"type":"literal","data-type":"binary","value":"CAFE"},"-Infinity",true,"eu","7"]}`, string(encoded))

	for _, value := range []any{"\xff", (*big.Int)(nil), json.Number("1,2"), []int{1}} {
		_, err := host.Equal("c", value).MarshalJSON()
		assert.ErrorIs(t, err, host.ErrInvalidFilter, "%#v", value)
	}
}

func TestLongFiltersAreOrdinary(t *testing.T) {
	spec := memTable(1, 4)
	scan := open(t, newTenant(t, host.Policy{}, spec.Store()), spec.Location).NewScan()

	// Of all these values, only 2 is a partition and only 102 is an id.
	values := []int{2}
	for len(values) < 100_000 {
		values = append(values, -len(values))
	}
	assert.Equal(t, []string{spec.DataPath(2)}, planPaths(t, scan.Filter(host.In("part", values...))))

	chain := host.AlwaysFalse()
	for _, v := range values[:10_000] {
		chain = host.Or(chain, host.Equal("id", 51*v))
	}
	assert.Equal(t, []string{spec.DataPath(1)}, planPaths(t, scan.Filter(chain)))
}
