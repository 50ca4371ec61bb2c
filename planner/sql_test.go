package planner_test

import (
	"encoding/json"
	"flag"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host"
	pt "github.com/iceplan/iceplan/planner/internal/plannertest"
)

// spark is the dialect that SQL residuals follow.
var spark = dialect{zerosEqual: true, nullIsNotNaN: true}

// TestSQLResidualsLeaveSQLsRows requires that a reader which applies only the residuals gets just the rows of a WHERE clause.
func TestSQLResidualsLeaveSQLsRows(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		require.NoError(t, seed.Set("1"))
	}
	var pruned, simplified int
	rapid.Check(t, func(t *rapid.T) {
		w := drawWorld(t)
		w.loseNaNCounts(t)
		files := w.table.Build()
		hosts := []*pt.Host{{Files: files, Declines: []abi.Kind{abi.StepFork}}, {Files: files}, {Files: files, Index: map[string][]byte{}}}
		for i := range 12 {
			filter := w.drawFilter(t, i%3)
			refinements := append(pt.Where(string(valid(json.Marshal(filter)))), abi.Refinement{Op: abi.RefineIncludeSQL})
			if _, err := hosts[0].Plan(abi.PlanRequest{Refinements: refinements, Output: abi.OutputScan}); err != nil {
				require.ErrorContains(t, err, "has no form in SQL")
				continue
			}
			residuals := map[string]any{}
			for _, task := range planOnAll(t, hosts, abi.PlanRequest{Refinements: refinements}).Tasks {
				residuals[task.Path] = decodeJSON([]byte(task.Residual.JSON))
				if task.Residual.SQL == "TRUE" {
					simplified++
				}
			}
			pruned += len(w.rows) - len(residuals)
			for path, rows := range w.rows {
				residual, kept := residuals[path]
				for _, row := range rows {
					require.Equal(t, w.returns(spark, filter, row, false), kept && w.returns(spark, residual, row, false),
						"%v and its residual %v differ on %#v", filter, residual, row)
				}
			}
		}
	})
	require.Greater(t, min(pruned, simplified), 100)
}

func TestMatchRowsOnEveryPredicate(t *testing.T) {
	for _, k := range kinds {
		w := &world{columns: []kind{k}}
		scan := open(t, pt.Table{Version: 3, Schemas: []pt.Schema{pt.Columns("c0 " + k.name)}}).NewScan()
		rows, values := []map[string]any{{"c0": nil}}, []any{nil}
		for _, sample := range k.samples {
			v, written := k.parse(sample), any(sample)
			if k.isReal() || k.name == "int" || k.name == "long" {
				written = v
			}
			rows, values = append(rows, map[string]any{"c0": written}), append(values, v)
		}
		for _, predicate := range k.predicates() {
			for _, filter := range []pt.Object{predicate, {"type": "not", "child": predicate}} {
				matches, err := scan.MatchRows(t.Context(), host.FilterJSON(valid(json.Marshal(filter))), rows)
				require.NoError(t, err)
				for i, v := range values {
					require.Equal(t, w.returns(spark, filter, []any{v}, false), matches[i], "%v on %#v", filter, v)
				}
			}
		}
	}
}

func withStructAndList() pt.Table {
	inner := pt.Object{"type": "struct", "fields": []pt.Column{{ID: 5, Name: `x"y`, Type: "int"}}}
	list := pt.Object{"type": "list", "element-id": 6, "element": "int", "element-required": true}
	return pt.Table{
		Schemas:   []pt.Schema{append(pt.Columns("id long", "s string"), pt.Column{ID: 3, Name: "a.b", Type: inner}, pt.Column{ID: 4, Name: "tags", Type: list})},
		Snapshots: pt.Append(pt.Of(in("file"))),
	}
}

func TestSQLQuotesNamesAndValues(t *testing.T) {
	scan := open(t, withStructAndList()).NewScan().IncludeSQL()
	for sql, filter := range map[string]host.Expression{
		`"a.b"."x""y" IS NULL`:            host.IsNull(`a.b.x"y`),
		`"s" = '''; DROP TABLE t; --'`:    host.Equal("s", "'; DROP TABLE t; --"),
		`"s" LIKE '5!%!_!!%' ESCAPE '!'`:  host.StartsWith("s", "5%_!"),
		`("id" >= 5 AND "s" <> 'a')`:      host.Where("NOT (id < 5 OR s = 'a')"),
		`"id" IS NOT NULL`:                host.Where("id != 0.5"),
		`("id" IN (1, 2) OR "s" IS NULL)`: host.Where("id IN (2, 1) OR s IS NULL"),
	} {
		resolved, err := scan.Filter(filter).Resolve(t.Context())
		require.NoError(t, err)
		assert.Equal(t, sql, resolved.Filter.SQL())
		groups, err := host.Collect(scan.Filter(filter).PlanTasks(t.Context()))
		require.NoError(t, err)
		assert.Equal(t, sql, groups[0].Tasks[0].Residual.SQL())
	}
}

func TestWhatSQLRefuses(t *testing.T) {
	scan := open(t, withStructAndList()).NewScan().IncludeSQL()
	for filter, kind := range map[string]error{
		"bucket(4, id) = 1": host.ErrUnsupported, "tags.element = 1": host.ErrUnsupported, "id % 2 = 0": host.ErrInvalidFilter,
	} {
		_, err := scan.Filter(host.Where(filter)).Resolve(t.Context())
		assert.ErrorIs(t, err, kind, filter)
	}
	allowed := scan.Option("iceplan.opaque-terms", "true").Filter(host.Where("id > 1 AND NOT id % 2 = 0"))
	assert.Equal(t, `("id" > 1 AND (NOT (id % 2 = 0)))`, plan(t, allowed)[0].Residual.SQL())
}

func TestMatchRowsRefusesWhatItCannotJudge(t *testing.T) {
	scan := open(t, withStructAndList()).NewScan()
	type row = map[string]any
	matches, err := scan.MatchRows(t.Context(), host.And(host.Where("s ILIKE '%B_'"), host.IsNull(`a.b.x"y`)), []row{
		{"s": "abc", "a.b": nil}, {"s": "abc", "a.b": row{`x"y`: 1}}, {"s": "ab", "a.b": nil, "tags": []int{1}},
	})
	require.NoError(t, err)
	assert.Equal(t, []bool{true, false, false}, matches)

	for message, r := range map[string]row{
		"row 1: it lacks the column id": {"ID": int64(1)}, `id is of type long, which cannot hold "1.5"`: {"id": 1.5}, "id: a chan int cannot be a value": {"id": make(chan int)},
	} {
		_, err := scan.MatchRows(t.Context(), host.Where("id > 0"), []row{{"id": nil}, r})
		assertRefused(t, err, host.ErrInvalidArgument, message)
	}
	_, err = scan.MatchRows(t.Context(), host.Where("id % 2 = 0"), nil)
	assert.ErrorIs(t, err, host.ErrInvalidFilter)
}
