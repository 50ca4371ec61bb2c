package host

import (
	"encoding/json"

	"github.com/iceplan/iceplan/host/internal/jsonout"
)

// MarshalJSON returns the REST catalog's content file, which has no sequence
// numbers. NaN and infinite partition values are strings.
func (f ContentFile) MarshalJSON() ([]byte, error) { return appendFile(make([]byte, 0, 512), &f), nil }

func appendFile(dst []byte, f *ContentFile) []byte {
	if f == nil {
		return append(dst, "null"...)
	}
	dst = jsonout.Int(append(dst, `{"spec-id":`...), f.SpecID)
	dst = jsonout.String(append(dst, `,"content":`...), f.Content.String())
	dst = jsonout.String(append(dst, `,"file-path":`...), f.Path)
	dst = jsonout.String(append(dst, `,"file-format":`...), f.Format)
	dst = jsonout.Array(append(dst, `,"partition":`...), f.Partition, jsonout.Value)
	dst = jsonout.Int(append(dst, `,"file-size-in-bytes":`...), f.FileSizeInBytes)
	dst = jsonout.Int(append(dst, `,"record-count":`...), f.RecordCount)
	if s := f.Stats; s != nil {
		dst = appendFieldMap(dst, "column-sizes", s.ColumnSizes, jsonout.Int)
		dst = appendFieldMap(dst, "value-counts", s.ValueCounts, jsonout.Int)
		dst = appendFieldMap(dst, "null-value-counts", s.NullValueCounts, jsonout.Int)
		dst = appendFieldMap(dst, "nan-value-counts", s.NaNValueCounts, jsonout.Int)
		dst = appendFieldMap(dst, "lower-bounds", s.LowerBounds, jsonout.Hex)
		dst = appendFieldMap(dst, "upper-bounds", s.UpperBounds, jsonout.Hex)
	}
	if f.KeyMetadata != nil {
		dst = jsonout.Hex(jsonout.Key(dst, "key-metadata"), f.KeyMetadata)
	}
	if f.SplitOffsets != nil {
		dst = jsonout.Array(jsonout.Key(dst, "split-offsets"), f.SplitOffsets, jsonout.Int)
	}
	if f.EqualityFieldIDs != nil {
		dst = jsonout.Array(jsonout.Key(dst, "equality-ids"), f.EqualityFieldIDs, jsonout.Int)
	}
	dst = appendOptional(dst, "sort-order-id", f.SortOrderID)
	dst = appendOptional(dst, "first-row-id", f.FirstRowID)
	if f.ReferencedDataFile != "" {
		dst = jsonout.String(jsonout.Key(dst, "referenced-data-file"), f.ReferencedDataFile)
	}
	dst = appendOptional(dst, "content-offset", f.ContentOffset)
	dst = appendOptional(dst, "content-size-in-bytes", f.ContentSizeInBytes)
	return append(dst, '}')
}

func appendOptional(dst []byte, key string, v *int64) []byte {
	if v == nil {
		return dst
	}
	return jsonout.Int(jsonout.Key(dst, key), *v)
}

func appendFieldMap[V any](dst []byte, key string, m FieldMap[V], appendValue func([]byte, V) []byte) []byte {
	if m.Keys == nil {
		return dst
	}
	dst = jsonout.Array(append(jsonout.Key(dst, key), `{"keys":`...), m.Keys, jsonout.Int)
	return append(jsonout.Array(append(dst, `,"values":`...), m.Values, appendValue), '}')
}

// closeTask appends the members that every task ends with.
func (t ContentScanTask) closeTask(dst []byte) ([]byte, error) {
	dst = jsonout.Int(append(dst, `,"start":`...), t.Start)
	dst = jsonout.Int(append(dst, `,"length":`...), t.Length)
	dst, err := t.Residual.appendJSON(append(dst, `,"residual-filter":`...))
	if sql := t.Residual.SQL(); sql != "" {
		dst = jsonout.String(append(dst, `,"residual-sql":`...), sql)
	}
	return append(dst, '}'), err
}

func (t FileScanTask) openTask() []byte {
	dst := appendFile(append(make([]byte, 0, 512), `{"data-file":`...), t.File)
	return jsonout.Array(append(dst, `,"delete-files":`...), t.Deletes, appendFile)
}

// MarshalJSON returns data-file, delete-files, start, length and residual-filter.
func (t FileScanTask) MarshalJSON() ([]byte, error) { return t.closeTask(t.openTask()) }

// MarshalJSON returns delete-file, start, length and residual-filter.
func (t PositionDeletesScanTask) MarshalJSON() ([]byte, error) {
	return t.closeTask(appendFile([]byte(`{"delete-file":`), t.File))
}

// MarshalJSON adds operation, change-ordinal and commit-snapshot-id to the form of a [FileScanTask],
// and added-delete-files if there are any.
func (t ChangelogScanTask) MarshalJSON() ([]byte, error) {
	dst := t.openTask()
	if len(t.AddedDeletes) > 0 {
		dst = jsonout.Array(jsonout.Key(dst, "added-delete-files"), t.AddedDeletes, appendFile)
	}
	dst = jsonout.String(append(dst, `,"operation":`...), string(t.Operation))
	dst = jsonout.Int(append(dst, `,"change-ordinal":`...), t.ChangeOrdinal)
	return t.closeTask(jsonout.Int(append(dst, `,"commit-snapshot-id":`...), t.CommitSnapshotID))
}

// MarshalJSON returns grouping-key, size-bytes, estimated-rows-count, files-count and tasks.
func (g TaskGroup[T]) MarshalJSON() ([]byte, error) {
	tasks, err := json.Marshal(g.Tasks)
	if err != nil {
		return nil, err
	}
	dst := jsonout.Array([]byte(`{"grouping-key":`), g.GroupingKey, jsonout.Value)
	dst = jsonout.Int(append(dst, `,"size-bytes":`...), g.SizeBytes)
	dst = jsonout.Int(append(dst, `,"estimated-rows-count":`...), g.EstimatedRowsCount)
	dst = jsonout.Int(append(dst, `,"files-count":`...), g.FilesCount)
	return append(append(append(dst, `,"tasks":`...), tasks...), '}'), nil
}
