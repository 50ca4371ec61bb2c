package inspect

import (
	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/tables"
	"github.com/iceplan/iceplan/planner/internal/types"
	"github.com/iceplan/iceplan/planner/internal/verify"
)

// Verify runs the verify operation.
func Verify(table *tables.Table, request abi.InspectRequest) error {
	in, err := newInspection(table, request, "")
	if err != nil {
		return err
	}
	type row = *verify.Problem
	columns := []column[row]{
		text(1, "severity", func(p row) string { return string(p.Severity) }).required(),
		text(2, "kind", func(p row) string { return p.Kind }).required(),
		text(3, "path", func(p row) string { return p.Path }),
		text(4, "message", func(p row) string { return p.Message }).required(),
		optionalNumber(5, "snapshot_id", types.Long, func(p row) manifests.Long { return optional(p.SnapshotID) }),
		valueColumn(6, "recount_mends", types.Of(types.Boolean), func(p row) types.Value { return types.Bool(p.RecountMends) }).required(),
	}
	options := verify.Options{DataFiles: request.DataFiles, AllSnapshots: request.AllSnapshots}
	return stream(in, columns, func(visit func(row) error) error { return verify.Run(table, in.selector, options, visit) })
}
