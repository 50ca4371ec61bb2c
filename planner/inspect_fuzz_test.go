package planner_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/abi"
	pt "github.com/iceplan/iceplan/planner/internal/plannertest"
)

// FuzzInspect requires that a request only ever picks among the table's rows,
// and that a page of sorted rows is that part of the whole order.
func FuzzInspect(f *testing.F) {
	tables := []string{"files", "snapshots", "partitions", "all_entries", "all_manifests", "history", "refs", "metadata_log_entries", "delete_files",
		"partitions_by_spec", "schema_changes"}
	f.Add(uint8(0), `partition.s2 = 'ab' OR NOT readable_metrics.id.upper_bound IN (9, 10)`, "partition:desc,file_path", "file_path,partition.*", int64(1), int64(2), true)
	f.Add(uint8(0), `file_path LIKE '%_q' AND lower_bounds[1] IS NOT NULL`, "value_counts[1] DESC", "readable_metrics.dec,*", int64(0), int64(1), false)
	f.Add(uint8(1), `summary.total-data-files > 1 AND committed_at < '2024-01-01'`, "summary['a.b']", "summary.operation", int64(0), int64(9), false)
	f.Add(uint8(2), `partition.day >= '2022-01-01' AND partition.x != 0 OR partition.dec < 1`, "file_count:asc", "", int64(0), int64(1), true)
	f.Add(uint8(3), `{"type":"not-null","term":"data_file.partition.u"}`, "status,sequence_number:desc", "data_file.*", int64(2), int64(1<<63-1), false)
	f.Add(uint8(4), `bucket(4, length) = 1 OR partition_summaries IS NULL`, "path", "", int64(-1), int64(0), false)
	h := fuzzHost(fuzzTable().Build())
	h.MaxSteps = 0
	f.Fuzz(func(t *testing.T, table uint8, filter, sortBy, selected string, offset, limit int64, readable bool) {
		request := abi.InspectRequest{Source: abi.Source{MetadataLocation: pt.MetadataPath, Key: "one"}, Limits: h.Limits, Table: tables[int(table)%len(tables)]}
		refined := func(r abi.Refinement, wanted bool) ([]string, error) {
			if wanted {
				request.Refinements = append(request.Refinements, r)
			}
			h.Warnings = nil
			steps, err := h.Run(abi.OpInspect, request)
			requireNoFault(t, err)
			if err != nil {
				request.Refinements = request.Refinements[:max(0, len(request.Refinements)-1)]
			}
			return encodedRows(t, steps), err
		}
		_, _ = refined(abi.Refinement{Op: abi.RefineSelect, Names: strings.Split(selected, ",")}, selected != "")
		all, err := refined(abi.Refinement{Op: abi.RefineReadablePartitions}, readable)
		require.NoError(t, err)
		kept, err := refined(abi.Refinement{Op: abi.RefineFilter, Value: filter}, true)
		if err != nil {
			kept = all
		}
		require.Subset(t, all, kept)
		sorted, err := refined(abi.Refinement{Op: abi.RefineSortBy, Names: strings.Split(sortBy, ",")}, true)
		if err != nil {
			sorted = kept
		}
		require.ElementsMatch(t, kept, sorted)

		request.Offset, request.Limit = offset, &limit
		page, err := refined(abi.Refinement{}, false)
		if offset < 0 || limit < 0 {
			require.ErrorIs(t, err, abi.CodeInvalidArgument)
			return
		}
		require.NoError(t, err)
		rest := sorted[min(offset, int64(len(sorted))):]
		require.Equal(t, rest[:min(limit, int64(len(rest)))], page)
	})
}

func encodedRows(t *testing.T, steps []pt.Step) []string {
	rows := []string{}
	for _, step := range steps {
		if step.Kind == abi.StepRows {
			r := abi.NewReader(step.Body)
			rows = append(rows, abi.ReadList(r, func(r *abi.Reader) string { return string(r.Raw()) })...)
			require.NoError(t, r.Err())
		}
	}
	return rows
}
