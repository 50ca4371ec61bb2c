package planner_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/iceplan/iceplan/host"
	pt "github.com/iceplan/iceplan/planner/internal/plannertest"
)

// attached gives the delete files of each data file, in order.
type attached map[string][]string

func deletesOf(t *testing.T, scan host.TableScan) attached {
	t.Helper()
	found := attached{}
	for _, task := range plan(t, scan) {
		found[task.File.Path] = []string{}
		for _, file := range task.Deletes {
			found[task.File.Path] = append(found[task.File.Path], file.Path)
		}
	}
	return found
}

// withStats returns the entry with statistics.
func withStats(e pt.Entry, stats ...pt.Stat) pt.Entry {
	e.Stats = stats
	return e
}

func TestDeletesAtTheSequenceBoundary(t *testing.T) {
	for name, c := range map[string]struct {
		spec      pt.Spec
		partition []any
	}{"global": {}, "partitioned": {pt.Spec{identity(1, "p")}, []any{1}}} {
		commit := func(n string) pt.Snapshot {
			return pt.Snapshot{Manifests: []pt.Manifest{
				pt.Of(in("data"+n, c.partition...)), pt.Of(position("pos"+n, c.partition...), equality("eq"+n, c.partition...)),
			}}
		}
		table := pt.Table{Schemas: []pt.Schema{pt.Columns("id int")}, Specs: []pt.Spec{c.spec}, Snapshots: []pt.Snapshot{commit("1"), commit("2"), commit("3")}}
		assert.Equal(t, attached{
			"data1": {"eq2", "eq3", "pos1", "pos2", "pos3"},
			"data2": {"eq3", "pos2", "pos3"},
			"data3": {"pos3"},
		}, deletesOf(t, open(t, table).NewScan()), name)
	}
}

func TestDeletesGoByDataSequenceNumber(t *testing.T) {
	compacted := pt.Entry{Path: "compacted", With: pt.Object{"sequence_number": 1}}
	removed := equality("removed")
	removed.Status = pt.Deleted
	table := flat("id int")
	table.Snapshots = commits(pt.Of(in("first")), pt.Of(equality("eq"), removed), pt.Of(compacted, in("later")))
	assert.Equal(t, attached{"first": {"eq"}, "compacted": {"eq"}, "later": {}}, deletesOf(t, open(t, table).NewScan()))
}

func TestDeletesStayInTheirSpecAndPartition(t *testing.T) {
	inSpec := func(spec int, entries ...pt.Entry) pt.Manifest { return pt.Manifest{Spec: spec, Entries: entries} }
	table := pt.Table{
		Schemas: []pt.Schema{pt.Columns("a int", "b int")},
		Specs: []pt.Spec{
			{identity(1, "a")}, {{ID: 1001, Source: 2, Name: "b", Transform: "identity"}}, {}, {{Source: 1, Name: "a", Transform: "void"}},
		},
		Snapshots: commits(
			inSpec(0, in("a=1", 1), in("a=2", 2), in("a=0", 0), in("a=null", nil)), inSpec(1, in("b=1", 1)), inSpec(2, in("flat")),
			inSpec(0, equality("eq a=1", 1), position("pos a=1", 1), equality("eq a=null", nil)),
			inSpec(2, equality("global"), position("pos flat")),
			inSpec(3, equality("void", nil)),
		),
	}
	assert.Equal(t, attached{
		"a=1":    {"global", "void", "eq a=1", "pos a=1"},
		"a=2":    {"global", "void"},
		"a=0":    {"global", "void"},
		"a=null": {"global", "void", "eq a=null"},
		"b=1":    {"global", "void"},
		"flat":   {"global", "void", "pos flat"},
	}, deletesOf(t, open(t, table).NewScan()))
}

func TestPartitionsAreEqualByValue(t *testing.T) {
	deletes := pt.Of(position("for NaN", math.NaN()), position("for 0", 0.0), position("for 1.5", 1.5))
	deletes.Format.Types = map[string]string{"p0": `"double"`}
	table := partitioned("x float", "identity", pt.Of(in("NaN", math.NaN()), in("-0", math.Copysign(0, -1)), in("1.5", 1.5)), deletes)
	table.Schemas = append(table.Schemas, pt.Columns("x double"))
	assert.Equal(t, attached{"NaN": {"for NaN"}, "-0": {}, "1.5": {"for 1.5"}}, deletesOf(t, open(t, table).NewScan()))
}

func TestOnlyEqualityColumnsPruneAnEqualityDelete(t *testing.T) {
	table := pt.Table{Schemas: []pt.Schema{pt.Columns("id long", "year long")}, Snapshots: commits(
		pt.Of(with("data", longs(1, 1, 9), longs(2, 2021, 2021))),
		pt.Of(withStats(equality("upsert"), longs(1, 1, 1), longs(2, 2022, 2022))),
	)}
	opened := open(t, table)
	assert.Equal(t, attached{"data": {"upsert"}}, deletesOf(t, where(opened, `year = 2021`)))
	assert.Equal(t, attached{"data": {}}, deletesOf(t, where(opened, `id = 5`)))
	assert.Equal(t, attached{"data": {"upsert"}}, deletesOf(t, where(opened, `id = 5`).IgnoreResiduals()))
}

func TestEqualityDeletesByStatistics(t *testing.T) {
	stat := func(nulls, nans any, lower, upper float64) pt.Stat {
		return pt.Stat{ID: 1, Values: 10, Nulls: nulls, NaNs: nans, Lower: pt.Double(lower), Upper: pt.Double(upper)}
	}
	onlyNulls := pt.Stat{ID: 1, Values: 10, Nulls: 10}
	table := flat("x double")
	table.Snapshots = commits(
		pt.Of(with("1-5", stat(0, 0, 1, 5)), with("1-5, null", stat(1, 0, 1, 5))),
		pt.Of(with("1-5, NaN", stat(0, 1, 1, 5)), with("null", onlyNulls), with("unknown")),
		pt.Of(
			withStats(equality("5-9"), stat(0, 0, 5, 9)), withStats(equality("6-9"), stat(0, 0, 6, 9)),
			withStats(equality("6-9, null"), stat(nil, 0, 6, 9)), withStats(equality("6-9, NaN"), stat(0, 1, 6, 9)),
			withStats(equality("inverted"), stat(0, 0, 9, 6)), withStats(equality("null"), onlyNulls),
		),
	)
	assert.Equal(t, attached{
		"1-5":       {"5-9", "inverted"},
		"1-5, null": {"5-9", "6-9, null", "inverted", "null"},
		"1-5, NaN":  {"5-9", "6-9, NaN", "inverted"},
		"null":      {"6-9, null", "null"},
		"unknown":   {"5-9", "6-9", "6-9, null", "6-9, NaN", "inverted", "null"},
	}, deletesOf(t, open(t, table).NewScan()))
}

func TestEqualityColumnThatWasDropped(t *testing.T) {
	both := pt.Columns("a long", "b long")
	onBoth := withStats(equality("eq"), longs(2, 1, 1))
	onBoth.With["equality_ids"] = []int{1, 2}
	table := pt.Table{Schemas: []pt.Schema{both, both[:1]}, Snapshots: commits(
		pt.Of(with("b=1", longs(2, 1, 1))), pt.Of(with("b=2", longs(2, 2, 2))), pt.Of(onBoth),
	)}
	assert.Equal(t, attached{"b=1": {"eq"}, "b=2": {}}, deletesOf(t, where(open(t, table), `a = 1`)))
}

func TestDeletesThatNameTheirFile(t *testing.T) {
	const a, b, c = "s3://b/data/0000a", "s3://b/data/0000b", "s3://b/data/0000c"
	bounded := func(path, lower, upper string) pt.Entry {
		return withStats(position(path), pt.Stat{ID: 2147483546, Lower: []byte(lower), Upper: []byte(upper)})
	}
	named := position("named")
	named.With = pt.Object{"referenced_data_file": b}
	table := flat("id int")
	table.Version, table.Snapshots = 3, commits(
		pt.Of(in(a), in(b)), pt.Of(in(c)),
		pt.Of(bounded("equal", a, a), named, bounded("range", b, c), bounded("cut", a[:16], a[:16]), bounded("for c", c, c)),
		pt.Of(vector("dv", c)),
	)
	assert.Equal(t, attached{a: {"range", "cut", "equal"}, b: {"range", "cut", "named"}, c: {"dv"}}, deletesOf(t, open(t, table).NewScan()))
}

func TestDeletesThatCannotBeRightFailTheScan(t *testing.T) {
	set := func(e pt.Entry, field string, value any) pt.Entry {
		e.With = pt.Object{field: value}
		return e
	}
	older, existing := vector("dv", "data", 1), position("pos", 1)
	older.With["sequence_number"], existing.Status = 1, pt.Existing
	for _, c := range []struct {
		deletes []pt.Entry
		want    string
	}{
		{[]pt.Entry{vector("dv", "data", 2)}, "another partition"},
		{[]pt.Entry{set(position("pos", 2), "referenced_data_file", "data")}, "another partition"},
		{[]pt.Entry{older}, "older than its data file"},
		{[]pt.Entry{vector("dv", "data", 1), vector("second", "data", 1)}, "two deletion vectors"},
		{[]pt.Entry{set(position("dv", 1), "file_format", "PUFFIN")}, "does not name its data file"},
		{[]pt.Entry{set(equality("eq", 1), "equality_ids", nil)}, "no equality_ids"},
		{[]pt.Entry{set(equality("eq", 1), "equality_ids", []int{9})}, "field 9"},
		{[]pt.Entry{existing}, "no data sequence number"},
		{[]pt.Entry{position("pos", 1), in("stray", 1)}, "in a manifest of deletes"},
	} {
		table := partitioned("id int", "identity")
		table.Version, table.Snapshots = 3, commits(pt.Of(in("first", 3)), pt.Of(in("data", 1)), pt.Of(c.deletes...))
		_, err := tryPlan(t, table.Build(), pt.Location)
		assertRefused(t, err, host.ErrCorrupt, c.want)
	}
}
