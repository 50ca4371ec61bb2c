package host

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host/internal/jsonout"
	"github.com/iceplan/iceplan/host/internal/sandbox"
)

// Inspection reads rows: a metadata table, or the result of [Table.Health],
// [Table.Verify] or [Table.Diff]. Like a scan, it is immutable.
type Inspection struct {
	table   *Table
	state   *tableState
	op      abi.Operation
	request abi.InspectRequest
	// err is a filter that could not be encoded.
	err error
}

// Inspect returns a reader of a metadata table: snapshots, history, refs,
// metadata_log_entries, manifests, files, data_files, delete_files, entries,
// partitions, or an all_ form such as all_manifests. The columns are Java's.
func (t *Table) Inspect(metadataTable string) Inspection {
	return t.newInspection(abi.OpInspect, abi.InspectRequest{Table: metadataTable})
}

func (t *Table) newInspection(op abi.Operation, request abi.InspectRequest) Inspection {
	state := t.state.Load()
	request.Source, request.Limits = state.Source, t.policy.limits()
	return Inspection{table: t, state: state, op: op, request: request}
}

func (i Inspection) refine(r abi.Refinement) Inspection {
	i.request.Refinements = append(slices.Clip(i.request.Refinements), r)
	return i
}

// UseSnapshot is as [SnapshotScan.UseSnapshot].
func (i Inspection) UseSnapshot(id int64) Inspection {
	return i.refine(abi.Refinement{Op: abi.RefineUseSnapshot, ID: id})
}

// UseRef is as [SnapshotScan.UseRef].
func (i Inspection) UseRef(name string) Inspection {
	return i.refine(abi.Refinement{Op: abi.RefineUseRef, Name: name})
}

// AsOfTime is as [SnapshotScan.AsOfTime].
func (i Inspection) AsOfTime(t time.Time) Inspection {
	return i.refine(abi.Refinement{Op: abi.RefineAsOfTime, ID: t.UnixMilli()})
}

// AsOf is as [SnapshotScan.AsOf].
func (i Inspection) AsOf(text string) Inspection {
	return i.refine(abi.Refinement{Op: abi.RefineAsOfTime, Value: text})
}

// Filter keeps the rows that match, by SQL's rules for nulls. It names the
// metadata table's columns, such as partition.region. Several filters must all match.
func (i Inspection) Filter(filter Expression) Inspection {
	value, err := filter.encode()
	if i.err == nil {
		i.err = err
	}
	return i.refine(abi.Refinement{Op: abi.RefineFilter, Value: value})
}

// SortBy orders the rows by some columns, each of which may end in ":desc".
// Nulls come last. With a limit, only the rows up to it are held in memory.
func (i Inspection) SortBy(columns ...string) Inspection {
	return i.refine(abi.Refinement{Op: abi.RefineSortBy, Names: slices.Clone(columns)})
}

// ReadablePartitions gives a partition's years, months and hours as people
// write them, such as "2024-02" for 649.
func (i Inspection) ReadablePartitions() Inspection {
	return i.refine(abi.Refinement{Op: abi.RefineReadablePartitions})
}

// Select keeps some columns. A dotted name, such as "summary.added-records",
// gives a nested value a column of its own under that name.
func (i Inspection) Select(columns ...string) Inspection {
	return i.refine(abi.Refinement{Op: abi.RefineSelect, Names: slices.Clone(columns)})
}

// Offset skips the first n rows.
func (i Inspection) Offset(n int64) Inspection {
	i.request.Offset = n
	return i
}

// Limit stops after n rows.
func (i Inspection) Limit(n int64) Inspection {
	i.request.Limit = &n
	return i
}

// Columns returns the columns without reading any row.
func (i Inspection) Columns(ctx context.Context) ([]Field, error) {
	return i.Limit(0).run(ctx, func(Row) bool { return true })
}

// Rows streams the rows.
func (i Inspection) Rows(ctx context.Context) iter.Seq2[Row, error] {
	return stream(func(yield func(Row) bool) error {
		_, err := i.run(ctx, yield)
		return err
	})
}

func (i Inspection) run(ctx context.Context, yield func(Row) bool) ([]Field, error) {
	if i.err != nil {
		return nil, i.err
	}
	var rows rowDecoder
	err := i.table.call(ctx, i.op, i.state, func(ctx context.Context, c *call) error {
		return c.run(ctx, i.request, nil, func(step sandbox.Step) error { return rows.take(ctx, c, step, yield) })
	})
	return rows.columns, err
}

// rowDecoder reads the output of any operation that returns rows.
type rowDecoder struct{ columns []Field }

func (d *rowDecoder) take(ctx context.Context, c *call, step sandbox.Step, yield func(Row) bool) error {
	switch step.Kind {
	case abi.StepColumns:
		return abi.Unmarshal(step.Body, &d.columns)
	case abi.StepRows:
		r := abi.NewReader(step.Body)
		rows := abi.ReadList(r, d.row)
		if r.Err() != nil {
			return r.Err()
		}
		return deliver(ctx, c, rows, one, yield)
	default:
		return sandbox.ErrDeclined
	}
}

func (d *rowDecoder) row(r *abi.Reader) Row {
	row := Row{Columns: d.columns, Values: abi.ReadList(r, (*abi.Reader).Value)}
	if len(row.Values) != len(d.columns) {
		r.Fail("a row does not match the columns")
	}
	return row
}

// Row is a row of a metadata table.
type Row struct {
	Columns []Field
	// Values has one for each column. A primitive is as in
	// [ContentFile.Partition], a list is a []any, a struct is a map[string]any,
	// and a map is a map[string]any or a map[int64]any.
	Values []any
}

// Get returns the value of a column, or nil if there is no such column.
func (r Row) Get(column string) any {
	if i := slices.IndexFunc(r.Columns, func(f Field) bool { return f.Name == column }); i >= 0 {
		return r.Values[i]
	}
	return nil
}

// MarshalJSON returns an object with the columns in order.
func (r Row) MarshalJSON() ([]byte, error) {
	dst := []byte{'{'}
	for i, column := range r.Columns {
		dst = appendCell(jsonout.Key(dst, column.Name), column, r.Values[i])
	}
	return append(dst, '}'), nil
}

// appendCell keeps a struct's fields in the order of its type.
func appendCell(dst []byte, field Field, value any) []byte {
	if members, ok := value.(map[string]any); ok && field.Type == "struct" {
		dst = append(dst, '{')
		for _, f := range field.Fields {
			dst = appendCell(jsonout.Key(dst, f.Name), f, members[f.Name])
		}
		return append(dst, '}')
	}
	if items, ok := value.([]any); ok && len(field.Fields) == 1 {
		return jsonout.Array(dst, items, func(dst []byte, item any) []byte { return appendCell(dst, field.Fields[0], item) })
	}
	return jsonout.Value(dst, value)
}
