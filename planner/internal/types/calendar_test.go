package types_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/planner/internal/types"
)

func TestTimestampsAgreeWithPackageTime(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for range 2000 {
		nanos := int64(r.Uint64()) >> r.IntN(64)
		at := time.Unix(0, nanos).UTC()
		require.Equal(t, at.Format("2006-01-02T15:04:05.999999999-07:00"), types.Of(types.TimestampTzNs).Format(types.Integer(nanos)))

		offset := (r.IntN(49) - 24) * 1800
		got, ok := types.ParseInstant(at.In(time.FixedZone("", offset)).Format(time.RFC3339Nano))
		require.True(t, ok)
		require.Equal(t, types.Instant{Seconds: at.Unix(), Nanos: int64(at.Nanosecond()), Shifted: offset != 0}, got)
	}
}

// The texts are those of java.time.
func TestTheEndsOfTheCalendar(t *testing.T) {
	for _, c := range []struct {
		kind types.Kind
		n    int64
		want string
	}{
		{types.Date, -719528, "0000-01-01"},
		{types.Date, -719529, "-0001-12-31"},
		{types.Date, 2932897, "+10000-01-01"},
		{types.Date, math.MaxInt32, "+5881580-07-11"},
		{types.Timestamp, math.MaxInt64, "+294247-01-10T04:00:54.775807"},
		{types.Timestamp, math.MinInt64, "-290308-12-21T19:59:05.224192"},
		{types.TimestampNs, math.MinInt64, "1677-09-21T00:12:43.145224192"},
		{types.Time, 86400e6 - 1, "23:59:59.999999"},
	} {
		assert.Equal(t, c.want, types.Of(c.kind).Format(types.Integer(c.n)))
	}
}

func TestParseInstant(t *testing.T) {
	want := time.Date(2024, 2, 9, 8, 5, 0, 0, time.UTC).Unix()
	for _, text := range []string{
		"2024-02-09T08:05:00", "2024-02-09 08:05", " 2024-2-9  8:05:00.000 ", "2024-02-09t08:05z", "2024-02-09 08:05:00 UTC",
		"2024-02-09 09:05+01", "2024-02-09 13:35 +0530", "2024-02-08T23:05:00-09:00",
	} {
		got, ok := types.ParseInstant(text)
		assert.True(t, ok, text)
		assert.Equal(t, want, got.Seconds, text)
	}
	for _, text := range []string{
		"", "02/09/2024", "09-02-2024", "24-02-09", "20240209", "2024-02-30", "2024-00-09", "2024-02-09T", "2024-02-09 24:00",
		"2024-02-09 08:05:60", "2024-02-09 08:05 PM", "2024-02-09 08:05 CET", "2024-02-09 08:05:00.0123456789",
	} {
		_, ok := types.ParseInstant(text)
		assert.False(t, ok, text)
	}
}
