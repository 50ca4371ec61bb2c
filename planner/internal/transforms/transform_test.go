package transforms_test

import (
	"math"
	"math/big"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/iceplan/iceplan/planner/internal/transforms"
	"github.com/iceplan/iceplan/planner/internal/types"
)

func unscaled(n int64) types.Value {
	v, _ := types.Unscaled(big.NewInt(n))
	return v
}

// The vectors are those of the spec's appendix B.
func TestHash(t *testing.T) {
	at := time.Date(2017, 11, 16, 22, 31, 8, 0, time.UTC)
	uuid, _ := types.ParseUUID("f79c3e09-677c-4bbd-a479-3f349cb785e7")
	for _, c := range []struct {
		kind  types.Kind
		value types.Value
		want  int32
	}{
		{types.Int, types.Integer(34), 2017239379},
		{types.Long, types.Integer(34), 2017239379},
		{types.Decimal, unscaled(1420), -500754589},
		{types.Date, types.Integer(at.Unix() / 86400), -653330422},
		{types.Time, types.Integer(at.UnixMicro() % 86400e6), -662762989},
		{types.Timestamp, types.Integer(at.UnixMicro()), -2047944441},
		{types.TimestampTz, types.Integer(at.UnixMicro() + 1), -1207196810},
		{types.TimestampNs, types.Integer(at.UnixNano()), -2047944441},
		{types.TimestampTzNs, types.Integer(at.UnixNano() + 1001), -1207196810},
		{types.String, types.Bytes("iceberg"), 1210000089},
		{types.String, types.Bytes("34"), -427558391},
		{types.UUID, uuid, 1488055340},
		{types.Fixed, types.Bytes("\x00\x01\x02\x03"), -188683207},
		{types.Binary, types.Bytes("\x00\x01\x02\x03"), -188683207},
	} {
		assert.Equal(t, c.want, transforms.Hash(c.kind, c.value), types.Of(c.kind).String())
	}
}

func TestApply(t *testing.T) {
	n := types.Integer
	for _, c := range []struct {
		transform   string
		kind        types.Kind
		value, want types.Value
	}{
		{"bucket[100]", types.String, types.Bytes("34"), n((-427558391 & math.MaxInt32) % 100)},
		{"truncate[10]", types.Int, n(1), n(0)},
		{"truncate[10]", types.Long, n(-1), n(-10)},
		{"truncate[50]", types.Decimal, unscaled(1065), unscaled(1050)},
		{"truncate[50]", types.Decimal, unscaled(-1), unscaled(-50)},
		{"truncate[3]", types.String, types.Bytes("iceberg"), types.Bytes("ice")},
		{"truncate[2]", types.String, types.Bytes("😀é😀"), types.Bytes("😀é")},
		{"truncate[2]", types.Binary, types.Bytes("😀"), types.Bytes("\xf0\x9f")},
		{"YEAR", types.Date, n(365), n(1)},
		{"month", types.Date, n(59), n(2)},
		{"hour", types.TimestampNs, n(3600e9), n(1)},
		{"year", types.Timestamp, n(-1), n(-1)},
		{"month", types.Timestamp, n(-1), n(-1)},
		{"day", types.Timestamp, n(-1), n(-1)},
		{"hour", types.Timestamp, n(-1), n(-1)},
		{"void", types.Int, n(1), types.Value{}},
		{"bucket[2]", types.Int, types.Value{}, types.Value{}},
	} {
		assert.Equal(t, c.want, transforms.Parse(c.transform).Apply(c.kind, c.value), "%s of %v", c.transform, c.value)
	}
}

func TestOddNamesAreUnknownTransforms(t *testing.T) {
	for _, name := range []string{"zorder", "bucket", "bucket[0]", "bucket[-1]", "bucket[2147483648]", "truncate[2", "day[1]", ""} {
		transform := transforms.Parse(name)
		assert.Equal(t, name, transform.String())
		assert.False(t, transform.Accepts(types.Date) || transform.Accepts(types.Int), name)
	}
}
