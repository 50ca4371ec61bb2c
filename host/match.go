package host

import (
	"context"
	"fmt"
	"reflect"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host/internal/jsonout"
)

// MatchRows says which rows pass a filter, such as a task's residual, by SQL's
// rules. It is for a reader that has no query engine. A row holds the filter's
// columns by the scan's names for them. A value is nil, a map[string]any for a
// struct, or whatever [Equal] takes. Of a list or a map, only whether it is nil counts.
func (s Scan[S, T]) MatchRows(ctx context.Context, filter Expression, rows []map[string]any) ([]bool, error) {
	encoded, err := filter.encode()
	if err != nil {
		return nil, err
	}
	text := []byte{'['}
	for i, row := range rows {
		if i > 0 {
			text = append(text, ',')
		}
		if text, err = appendRowValue(text, row); err != nil {
			return nil, abi.Errorf(ErrInvalidArgument, "row %d: %v", i, err)
		}
	}
	_, result, err := s.plan(ctx, abi.PlanRequest{Output: abi.OutputMatches, RowFilter: encoded, Rows: string(text) + "]"}, nil)
	return result.Matches, err
}

func appendRowValue(dst []byte, value any) (_ []byte, err error) {
	v := reflect.ValueOf(value)
	isCollection := v.Kind() == reflect.Slice || v.Kind() == reflect.Map
	if value == nil || isCollection && v.IsNil() {
		return append(dst, "null"...), nil
	}
	switch value := value.(type) {
	case []byte:
		return jsonout.Hex(dst, value), nil
	case map[string]any:
		dst = append(dst, '{')
		for name, member := range value {
			if dst, err = appendRowValue(jsonout.Key(dst, name), member); err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
		}
		return append(dst, '}'), nil
	}
	if isCollection {
		return append(dst, "[]"...), nil
	}
	return appendLiteral(dst, value)
}
