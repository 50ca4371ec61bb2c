package planner_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/abi"
	pt "github.com/iceplan/iceplan/planner/internal/plannertest"
)

// Top-level comparisons on longs take a shortcut. The OR of a filter with
// itself means the same, and does not.
func TestTheShortcutForRangesAgreesWithTheRules(t *testing.T) {
	bounds := [][]byte{nil, pt.Long(-1), pt.Long(2), pt.Long(3), pt.Long(5), pt.Int(9), []byte("bad")}
	var entries []pt.Entry
	for i, lower := range bounds {
		for j, upper := range bounds {
			for _, rows := range []int64{-1, 10} {
				entries = append(entries, pt.Entry{
					Path: fmt.Sprint(i, j, rows), Stats: []pt.Stat{{ID: 1, Lower: lower, Upper: upper}}, With: pt.Object{"record_count": rows},
				})
			}
		}
	}
	h := pt.Host{Files: pt.Table{Schemas: []pt.Schema{pt.Columns("x long")}, Snapshots: pt.Append(pt.Of(entries...))}.Build()}
	paths := func(filter string) []string {
		plan, err := h.Plan(abi.PlanRequest{Refinements: pt.Where(filter)})
		require.NoError(t, err)
		return plan.Paths()
	}
	operators := []string{"<", "<=", "=", "!=", ">=", ">"}
	for _, first := range operators {
		for _, second := range operators {
			filter := fmt.Sprintf("x %s 2 AND x %s 3", first, second)
			assert.Equal(t, paths("("+filter+") OR ("+filter+")"), paths(filter), filter)
		}
	}
	assert.NotContains(t, paths("x > 2"), "1 2 10")
}
