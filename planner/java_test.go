package planner_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/abi"
	pt "github.com/iceplan/iceplan/planner/internal/plannertest"
)

// These are habits of Java that the spec does not mention.

func planOf(t *testing.T, table pt.Table, request abi.PlanRequest) pt.Plan {
	t.Helper()
	plan, err := (&pt.Host{Files: table.Build()}).Plan(request)
	require.NoError(t, err)
	return plan
}

func TestFixedPartitionValuesWithAndWithoutALength(t *testing.T) {
	const fixed = `{"type":"fixed","name":"fixed_2","size":2}`
	valid := pt.Format{Types: map[string]string{"p0": "?" + fixed}}
	prefixed := pt.Format{Declare: func(schema string) string {
		return strings.Replace(schema, `"p0","type":["null","bytes"]`, `"p0","type":["null",`+fixed+`]`, 1)
	}}
	// A first byte of 4 looks like the length, and a last one of 0x80 or more
	// like the start of the record count, so these parse both ways.
	for _, value := range []string{"ab", "\x04\x80", "a\x80"} {
		for name, format := range map[string]pt.Format{"valid": valid, "prefixed": prefixed} {
			manifest := pt.Manifest{
				Format: format, Summaries: []pt.Summary{{Null: true, Lower: []byte(value), Upper: []byte(value)}},
				Entries: []pt.Entry{
					{Path: "null", Partition: []any{nil}},
					{Path: "value", Partition: []any{[]byte(value)}, With: pt.Object{"record_count": 1000}},
				},
			}
			table := pt.Table{
				Schemas: []pt.Schema{pt.Columns("f fixed[2]")}, Specs: []pt.Spec{{{Source: 1, Name: "f", Transform: "identity"}}},
				Snapshots: pt.Append(manifest),
			}
			plan := planOf(t, table, abi.PlanRequest{Refinements: pt.Where(fmt.Sprintf("f = '%x'", value))})
			assert.Equal(t, []string{"value"}, plan.Paths(), "%s %x", name, value)
		}
	}
}

func TestTaskOfADeletionVectorHasItsLength(t *testing.T) {
	deletes := pt.Entry{Path: "dv", Content: pt.PositionDeletes, With: pt.Object{
		"file_format": "PUFFIN", "referenced_data_file": "data", "content_offset": 4, "content_size_in_bytes": 40,
	}}
	table := pt.Table{Version: 3, Schemas: []pt.Schema{pt.Columns("id int")}, Snapshots: pt.Append(pt.Of(deletes))}
	assert.EqualValues(t, 40, planOf(t, table, abi.PlanRequest{Scan: abi.ScanPositionDeletes}).Tasks[0].Length)
	assert.EqualValues(t, 40, planOf(t, table, abi.PlanRequest{Scan: abi.ScanPositionDeletes, Output: abi.OutputGroups}).Groups[0][0].Length)
}

func TestNotStartsWithPrunesOnATruncation(t *testing.T) {
	file := func(path, lower, upper string) pt.Entry {
		return pt.Entry{Path: path, Stats: []pt.Stat{{ID: 1, Values: 10, Nulls: 0, Lower: []byte(lower), Upper: []byte(upper)}}}
	}
	table := pt.Table{Schemas: []pt.Schema{pt.Columns("s string")}, Snapshots: pt.Append(pt.Of(file("within", "abc", "abz"), file("beyond", "abc", "b")))}
	for filter, want := range map[string][]string{
		"truncate(2, s) NOT STARTS WITH 'ab'": {"beyond"},
		"truncate(1, s) NOT STARTS WITH 'ab'": {"within", "beyond"},
	} {
		assert.Equal(t, want, planOf(t, table, abi.PlanRequest{Refinements: pt.Where(filter)}).Paths(), filter)
	}
}
