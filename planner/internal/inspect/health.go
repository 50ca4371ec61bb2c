package inspect

import (
	"cmp"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/fault"
	"github.com/iceplan/iceplan/planner/internal/health"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/tables"
	"github.com/iceplan/iceplan/planner/internal/types"
)

const defaultWorst = 5

// Health runs the health operation.
func Health(table *tables.Table, request abi.InspectRequest) error {
	in, err := newInspection(table, request, "")
	if err != nil {
		return err
	}
	if request.Worst < 0 {
		return fault.Argument("the number of the worst to name cannot be negative")
	}
	type row = *health.Finding
	columns := []column[row]{
		text(1, "check", func(f row) string { return f.Check }).required(),
		text(2, "severity", func(f row) string { return f.Severity.String() }).required(),
		number(3, "count", types.Long, func(f row) int64 { return f.Count }),
		number(4, "total", types.Long, func(f row) int64 { return f.Total }),
		text(5, "evidence", func(f row) string { return f.Evidence }).required(),
		worstColumn(),
		text(10, "remedy", func(f row) string { return f.Remedy }),
		rewriteColumn(),
	}
	return stream(in, columns, func(visit func(row) error) error {
		findings, err := health.Check(table, in.selector, cmp.Or(request.Worst, defaultWorst))
		if err != nil {
			return err
		}
		return rowsOf(findings)(visit)
	})
}

func worstColumn() column[*health.Finding] {
	culprit := structColumn(7, "element", []column[*health.Culprit]{
		text(8, "name", func(c *health.Culprit) string { return c.Name }),
		number(9, "count", types.Long, func(c *health.Culprit) int64 { return c.Count }),
	})
	return nestedColumn(6, "worst", listOf(culprit.ID, culprit.Type), func(dst []byte, f *health.Finding) []byte {
		return abi.AppendList(dst, f.Worst, func(dst []byte, c health.Culprit) []byte { return culprit.cell(dst, &c) })
	}).required()
}

func rewriteColumn() column[*health.Finding] {
	type row = *health.Finding
	settings := func(f row) *health.Rewrite { return cmp.Or(f.Rewrite, &health.Rewrite{}) }
	return structColumn(11, "rewrite", []column[row]{
		optionalNumber(12, "spec_id", types.Int, func(f row) manifests.Long { return optional(settings(f).SpecID) }),
		nestedColumn(13, "sort_by", listOf(14, types.Of(types.String)), func(dst []byte, f row) []byte {
			return abi.AppendList(dst, settings(f).SortBy, abi.AppendString[string])
		}),
	}).onlyIf(func(f row) bool { return f.Rewrite != nil })
}
