package planner_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/abi"
	pt "github.com/iceplan/iceplan/planner/internal/plannertest"
)

// recountOnly selects no manifest, so that all of them are kept.
var recountOnly = abi.RewriteRequest{Recount: true, Condition: "length < 0"}

// overDoubles returns a table of one manifest, with a file in each partition. Its totals are true.
func overDoubles(t *testing.T, content int, edit func(*pt.Manifest), partitions ...any) *writingHost {
	var m pt.Manifest
	for i, p := range partitions {
		m.Entries = append(m.Entries, pt.Entry{Path: fmt.Sprint(i), Content: content, Partition: []any{p}})
	}
	edit(&m)
	table := pt.Table{Schemas: []pt.Schema{pt.Columns("p double")}, Specs: []pt.Spec{{{Source: 1, Name: "p", Transform: "identity"}}}}
	table.Snapshots = pt.Append(m)
	return newWritingHost(t, table.Build())
}

func TestRecountRebuildsSummariesThatDoNotCoverTheirEntries(t *testing.T) {
	between := func(lower, upper float64) pt.Summary {
		return pt.Summary{Null: true, NaN: true, Lower: pt.Double(lower), Upper: pt.Double(upper)}
	}
	for name, c := range map[string]struct {
		listed []pt.Summary
		wrong  bool
	}{
		"exact":            {[]pt.Summary{between(1, 3)}, false},
		"wide":             {[]pt.Summary{between(0, 9)}, false},
		"absent":           {nil, false},
		"silent about NaN": {[]pt.Summary{{Null: true, Lower: pt.Double(1), Upper: pt.Double(3)}}, false},
		"starts late":      {[]pt.Summary{between(2, 3)}, true},
		"ends early":       {[]pt.Summary{between(1, 2)}, true},
		"denies the null":  {[]pt.Summary{{NaN: true, Lower: pt.Double(1), Upper: pt.Double(3)}}, true},
		"denies the NaN":   {[]pt.Summary{{Null: true, NaN: false, Lower: pt.Double(1), Upper: pt.Double(3)}}, true},
		"has no bounds":    {[]pt.Summary{{Null: true, NaN: true}}, true},
		"malformed":        {[]pt.Summary{{Null: true, NaN: true, Lower: []byte{1}, Upper: pt.Double(3)}}, true},
		"one too many":     {[]pt.Summary{between(1, 3), between(1, 3)}, true},
	} {
		for _, content := range []int{0, pt.PositionDeletes} {
			t.Run(fmt.Sprint(name, content), func(t *testing.T) {
				h := overDoubles(t, content, func(m *pt.Manifest) { m.Summaries = c.listed }, 1.0, nil, math.NaN(), 3.0)
				assert.Nil(t, h.rewrite(abi.RewriteRequest{}).Snapshot, "only a recount looks")
				result := h.rewrite(recountOnly)
				require.Equal(t, c.wrong, slices.Contains(result.Mended, abi.MendedSummaries))

				again := h.rewrite(recountOnly)
				assert.Nil(t, again.Snapshot)
				if c.wrong {
					want := abi.FieldSummary{ContainsNull: true, ContainsNaN: new(true), LowerBound: 1.0, UpperBound: 3.0}
					assert.Equal(t, []abi.FieldSummary{want}, again.KeptManifests[0].Partitions)
				}
			})
		}
	}
}

func TestRecountBringsBackAFileThatASummaryHid(t *testing.T) {
	h := overDoubles(t, 0, func(m *pt.Manifest) {
		m.Summaries, m.Entries[2].Status = []pt.Summary{{Lower: pt.Double(1), Upper: pt.Double(1)}}, pt.Deleted
	}, 1.0, 2.0, 3.0)
	planned := func() []string {
		plan, err := h.Plan(abi.PlanRequest{Refinements: []abi.Refinement{{Op: abi.RefineFilter, Value: "p = 2"}}})
		require.NoError(t, err)
		return plan.Paths()
	}
	require.Empty(t, planned())
	result := h.rewrite(abi.RewriteRequest{Recount: true, MinManifests: 5})
	assert.Equal(t, []string{"1"}, planned())
	assert.EqualValues(t, 3, result.KeptManifests[0].Partitions[0].UpperBound, "a changelog needs the deleted entry")
}

func TestRecountCorrectsEachFigureOfAKeptManifest(t *testing.T) {
	for field, wrong := range map[string][]int{
		"min_sequence_number": {0, 7}, "manifest_length": {10, 1 << 20}, "added_files_count": {1, 3}, "added_rows_count": {5, 50},
		"existing_files_count": {1}, "deleted_files_count": {1}, "deleted_rows_count": {1},
	} {
		for _, value := range wrong {
			for _, content := range []int{0, pt.PositionDeletes} {
				t.Run(fmt.Sprint(field, value, content), func(t *testing.T) {
					h := overDoubles(t, content, func(m *pt.Manifest) { m.Edit = func(listed pt.Object) { listed[field] = value } }, 1.0, 2.0)
					require.NotNil(t, h.rewrite(recountOnly).Snapshot)
					again := h.rewrite(recountOnly)
					assert.Nil(t, again.Snapshot)
					m := again.KeptManifests[0]
					assert.Equal(t, []int64{1, int64(len(h.Files[m.Path])), 2, 20, 0, 0, 0}, []int64{
						m.MinSequenceNumber, m.Length, *m.AddedFilesCount, *m.AddedRowsCount, *m.ExistingFilesCount, *m.DeletedFilesCount, *m.DeletedRowsCount,
					})
				})
			}
		}
	}
}
