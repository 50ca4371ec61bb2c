package planner_test

import (
	"math"
	"math/big"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pt "github.com/iceplan/iceplan/planner/internal/plannertest"
)

// uuid returns one whose halves start with the given bytes.
func uuid(high, low byte) []byte { return []byte{0: high, 8: low, 15: 0} }

func bounds(lower, upper []byte) pt.Stat { return pt.Stat{ID: 1, Lower: lower, Upper: upper} }

func TestSoundMetricsPrune(t *testing.T) {
	assertKept(t, flat("x long",
		with("1-5", longs(1, 1, 5)), with("5", longs(1, 5, 5)), with("6-9", longs(1, 6, 9)),
		with("nulls", pt.Stat{ID: 1, Values: 10, Nulls: 10}),
		pt.Entry{Path: "no rows", With: pt.Object{"record_count": 0}},
	), kept{
		`true`:                  {"1-5", "5", "6-9", "nulls", "no rows"},
		`x < 5`:                 {"1-5"},
		`x <= 5`:                {"1-5", "5"},
		`x > 5`:                 {"6-9"},
		`x >= 5`:                {"1-5", "5", "6-9"},
		`NOT x >= 5`:            {"1-5"},
		`x = 6`:                 {"6-9"},
		`x != 5`:                {"1-5", "6-9", "nulls"},
		`x IN (0, 2, 10)`:       {"1-5"},
		`x NOT IN (5, 6)`:       {"1-5", "6-9", "nulls"},
		`x IS NULL`:             {"nulls"},
		`x IS NOT NULL`:         {"1-5", "5", "6-9"},
		`x < 2 OR x > 8`:        {"1-5", "6-9"},
		`truncate(3, x) = 0`:    {"1-5"},
		`x > 5 AND x IS NULL`:   {},
		`bucket(2, x) IN (0,1)`: {"1-5", "5", "6-9"},
	})
}

// Each file would be pruned by some filter, if its statistics were believed.
func TestDoubtfulMetricsKeepTheFile(t *testing.T) {
	counts := func(values, nulls, nans any) pt.Stat { return pt.Stat{ID: 1, Values: values, Nulls: nulls, NaNs: nans} }
	five, nine, nan := pt.Double(5), pt.Double(9), pt.Double(math.NaN())
	entries := []pt.Entry{
		with("no statistics"),
		with("another column's", pt.Stat{ID: 2, Values: 10, Nulls: 10}),
		with("inverted", bounds(nine, five)),
		with("short lower", bounds(five[:3], five)),
		with("long upper", bounds(five, append(five[:8:8], 0))),
		with("empty", bounds([]byte{}, []byte{})),
		with("NaN bounds", bounds(nan, nan)),
		with("NaN lower", bounds(nan, five)),
		with("NaN upper", bounds(five, nan)),
		with("NaN bounds, no NaNs", pt.Stat{ID: 1, NaNs: 0, Lower: nan, Upper: nan}),
		with("bounds twice", bounds(five, five), bounds(nine, nine)),
		with("counts twice", counts(10, 0, 0), counts(10, 10, 10)),
		with("zero counts", counts(0, 0, 0)),
		with("fewer values than rows", counts(4, 4, 0)),
		with("more values than rows", counts(20, 0, 20)),
		with("negative counts", counts(-1, -1, -1)),
		with("negative nulls", counts(10, -1, 0)),
		with("negative NaNs", counts(10, 0, -1)),
		with("more nulls than rows", counts(nil, 11, 0)),
		with("all null and all NaN", counts(10, 10, 10)),
		with("overflowing counts", counts(10, math.MaxInt64, math.MaxInt64)),
		{Path: "unknown row count", Stats: []pt.Stat{bounds(five, five)}, With: pt.Object{"record_count": -1}},
		{Path: "no rows, yet values", Stats: []pt.Stat{counts(10, nil, nil)}, With: pt.Object{"record_count": 0}},
		{Path: "empty maps", With: pt.Object{"value_counts": []any{}, "null_value_counts": []any{}, "lower_bounds": []any{}}},
	}
	var all []string
	for _, e := range entries {
		all = append(all, e.Path)
	}
	want := kept{}
	for _, test := range []string{`< 1`, `<= 1`, `> 10`, `>= 10`, `= 7`, `!= 5`, `IN (1, 7)`, `NOT IN (5, 9)`, `IS NULL`, `IS NOT NULL`, `IS NAN`, `IS NOT NAN`} {
		want["x "+test] = all
	}
	assertKept(t, flat("x double", entries...), want)
}

func TestCountsThatBoundsContradict(t *testing.T) {
	assertKept(t, flat("x double",
		with("all null", pt.Stat{ID: 1, Values: 10, Nulls: 10, Lower: pt.Double(1), Upper: pt.Double(9)}),
		with("all NaN", pt.Stat{ID: 1, Values: 10, NaNs: 10, Lower: pt.Double(1), Upper: pt.Double(9)}),
		pt.Entry{Path: "no rows", Stats: []pt.Stat{bounds(pt.Double(1), nil)}, With: pt.Object{"record_count": 0}},
		pt.Entry{Path: "no rows, upper", Stats: []pt.Stat{bounds(nil, pt.Double(9))}, With: pt.Object{"record_count": 0}},
	), kept{`x = 5 AND x IS NOT NULL AND x IS NOT NAN`: {"all null", "all NaN", "no rows", "no rows, upper"}})
}

func TestBoundsThatAreNoValueOfTheType(t *testing.T) {
	const nanosAtTen = 10 * 3600e9
	tooPrecise := []byte{0x0a, 0x00} // 10, little-endian.
	for column, c := range map[string]struct {
		bound  []byte
		filter string
	}{
		"x int":          {pt.Long(7), `x = 5`},
		"x float":        {pt.Double(7), `x = 5`},
		"x boolean":      {[]byte{0, 0}, `x = true`},
		"x timestamptz":  {pt.Int(7), `x = '2024-01-01'`},
		"x time":         {pt.Long(nanosAtTen), `x = '10:00'`},
		"x uuid":         {[]byte("10000000-0000-0000-0000-000000000000"), `x = '10000000-0000-0000-0000-000000000000'`},
		"x fixed[1]":     {[]byte("AB"), `x = X'AB'`},
		"x decimal(3,0)": {tooPrecise, `x = 10`},
	} {
		assertKept(t, flat(column, with(column, bounds(c.bound, c.bound))), kept{c.filter: {column}})
	}
}

func TestBoundsAtTheEndsOfThePrecisionPrune(t *testing.T) {
	greatest, _ := new(big.Int).SetString(strings.Repeat("9", 38), 10)
	assertKept(t, flat("x decimal(38,0)", with("f", bounds([]byte{1}, greatest.Bytes()))), kept{`x < 1`: {}})
	assertKept(t, flat("x decimal(2,0)", with("f", bounds([]byte{256 - 99}, []byte{99}))), kept{`x < -99`: {}})
}

func TestStatisticsOfAnotherAvroTypeAreIgnored(t *testing.T) {
	table := flat("x long", pt.Entry{Path: "f", With: pt.Object{"lower_bounds": "text", "null_value_counts": 0}})
	table.Snapshots[0].Manifests[0].Format.Types = map[string]string{"lower_bounds": `?"string"`, "null_value_counts": `"int"`}
	assertKept(t, table, kept{`x < 0`: {"f"}, `x IS NULL`: {"f"}})
}

func TestNaNLiesOutsideTheBounds(t *testing.T) {
	three := func(nans any) pt.Stat {
		return pt.Stat{ID: 1, Values: 10, Nulls: 0, NaNs: nans, Lower: pt.Float(3), Upper: pt.Float(3)}
	}
	assertKept(t, flat("x float",
		with("none", three(0)), with("some", three(1)), with("uncounted", three(nil)), with("only", pt.Stat{ID: 1, Values: 10, Nulls: 0, NaNs: 10}),
	), kept{
		`x != 3`:          {"some", "uncounted", "only"},
		`x NOT IN (3, 4)`: {"some", "uncounted", "only"},
		`x > 5`:           {"some", "only"},
		`NOT x < 5`:       {"some", "only"},
		`x < 5`:           {"none", "some", "uncounted"},
		`x IS NAN`:        {"some", "uncounted", "only"},
		`x IS NOT NAN`:    {"none", "some", "uncounted"},
	})
}

func TestBoundsAfterPromotion(t *testing.T) {
	for _, c := range []struct {
		from, to, inside, outside string
		lower, upper              []byte
	}{
		{"x int", "x long", `x = -3`, `x > 5`, pt.Int(-5), pt.Int(5)},
		{"x float", "x double", `x = -1.5`, `x < -1.5`, pt.Float(-1.5), pt.Float(2)},
		{"x date", "x timestamp", `x = '1970-01-03'`, `x < '1970-01-02'`, pt.Int(1), pt.Int(2)},
		{"x date", "x timestamp_ns", `x = '1970-01-03'`, `x > '1970-01-03'`, pt.Int(1), pt.Int(2)},
		{"x decimal(3,2)", "x decimal(30,2)", `x = 1.27`, `x > 1.27`, []byte{1}, []byte{127}},
	} {
		table := flat(c.from, with("f", bounds(c.lower, c.upper)))
		table.Version, table.Schemas = 3, append(table.Schemas, pt.Columns(c.to))
		assertKept(t, table, kept{c.inside: {"f"}, c.outside: {}})
	}
}

func TestUUIDBoundsInEitherOrder(t *testing.T) {
	assertKept(t, flat("u uuid",
		with("unsigned", bounds(uuid(0x10, 0), uuid(0x90, 0))),
		with("signed", bounds(uuid(0x90, 0), uuid(0x50, 0))),
		with("signed low half", bounds(uuid(0x10, 0x80), uuid(0x20, 0x10))),
	), kept{
		`u = '40000000-0000-0000-0000-000000000000'`: {"unsigned", "signed"},
		`u = 'a0000000-0000-0000-0000-000000000000'`: {"signed"},
		`u = '10000000-0000-0000-1000-000000000000'`: {"unsigned", "signed", "signed low half"},
		`u = '20000000-0000-0000-9000-000000000000'`: {"unsigned", "signed", "signed low half"},
	})
}

func TestNegativeDecimalBounds(t *testing.T) {
	short, padded := []byte{0xf0, 0xc9, 0xa7}, []byte{0xff, 0xff, 0xf0, 0xc9, 0xa7}
	assertKept(t, flat("x decimal(7,2)", with("short", bounds(short, []byte{0xff})), with("padded", bounds(padded, []byte{0, 0, 0, 0}))), kept{
		`x <= -9969.53`: {"short", "padded"},
		`x < -9969.53`:  {},
		`x > -0.01`:     {"padded"},
	})
}

func TestStringBoundsAreBytes(t *testing.T) {
	start := strings.Repeat("A", 15)
	cut := []byte(start + "€")[:16]
	table := flat("s string", with("astral", bounds([]byte("\ufffd"), []byte("😀"))), with("cut", bounds(cut, cut)))
	assertKept(t, table, kept{
		`s = '😀'`:                  {"astral"},
		`s > '😀'`:                  {},
		`s = '` + start + `€uro'`:  {"cut"},
		`s > '` + start + `€'`:     {"astral", "cut"},
		`s LIKE '` + start + `€%'`: {"cut"},
		`s LIKE 'B%'`:              {},
	})
	tasks := plan(t, open(t, table).NewScan().IncludeColumnStats())
	require.Len(t, tasks, 2)
	assert.Equal(t, [][]byte{cut}, tasks[1].File.Stats.UpperBounds.Values)
}

func TestCountsInsideAList(t *testing.T) {
	table := flat("", with("nulls", pt.Stat{ID: 2, Values: 25, Nulls: 25}), with("ten nulls", pt.Stat{ID: 2, Values: 25, Nulls: 10}))
	table.Schemas[0] = pt.Schema{{ID: 1, Name: "tags", Type: pt.Object{"type": "list", "element-id": 2, "element": "int", "element-required": false}}}
	assertKept(t, table, kept{`tags.element IS NOT NULL`: {"ten nulls"}})
}

// The planner remembers the statistics of only a few columns at a time.
func TestColumnsDoNotShareStatistics(t *testing.T) {
	table := flat("", with("f", longs(1, 1, 1), longs(17, 17, 17), longs(70_001, 70, 70)))
	table.Schemas[0] = pt.Schema{{ID: 1, Name: "a", Type: "long"}, {ID: 17, Name: "b", Type: "long"}, {ID: 70_001, Name: "c", Type: "long"}}
	assertKept(t, table, kept{`a = 1 AND b = 17 AND c = 70 AND a < 2`: {"f"}, `a = 1 AND b = 1`: {}, `c = 17`: {}})
}
