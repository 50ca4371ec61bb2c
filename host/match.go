package host

import (
	"context"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host/internal/jsonout"
)

// MatchRows says which rows pass a filter, such as a task's residual, by SQL's
// rules. It is for a reader that has no query engine. A row holds the filter's
// columns by the scan's names for them. Its values are as in [Row.Values].
func (s Scan[S, T]) MatchRows(ctx context.Context, filter Expression, rows []map[string]any) ([]bool, error) {
	encoded, err := filter.encode()
	if err != nil {
		return nil, err
	}
	text := []byte{'['}
	for i, row := range rows {
		if err := jsonout.Check(row); err != nil {
			return nil, abi.Errorf(ErrInvalidArgument, "row %d: %v", i, err)
		}
		if i > 0 {
			text = append(text, ',')
		}
		text = jsonout.Value(text, row)
	}
	_, result, err := s.plan(ctx, abi.PlanRequest{Output: abi.OutputMatches, RowFilter: encoded, Rows: string(text) + "]"}, nil)
	return result.Matches, err
}
