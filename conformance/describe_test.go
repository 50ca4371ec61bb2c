package conformance

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/iceplan/iceplan/host"
)

// object is a JSON object of a case, or one to compare with it.
type object = map[string]any

// partial is an object of which a case may leave out keys.
type partial object

func describeAll[T any](items []T, describe func(T) any) []any {
	described := make([]any, len(items))
	for i, item := range items {
		described[i] = describe(item)
	}
	return described
}

func describeGroup[T host.ScanTask](g host.TaskGroup[T]) any {
	return object{
		"key": g.GroupingKey, "size": g.SizeBytes, "rows": g.EstimatedRowsCount, "files": int64(g.FilesCount),
		"tasks": describeAll(g.Tasks, describeTask),
	}
}

func describeTask[T host.ScanTask](task T) any {
	content := task.Content()
	described := partial{
		"file": describeFile(content.File), "start": content.Start, "length": content.Length,
		"size": content.SizeBytes, "rows": content.EstimatedRowsCount, "residual": asJSON(content.Residual),
	}
	var deletes []*host.ContentFile
	switch task := any(task).(type) {
	case host.FileScanTask:
		deletes = task.Deletes
	case host.ChangelogScanTask:
		deletes = task.Deletes
		described["added-deletes"] = describeDeletes(task.AddedDeletes)
		described["change"] = object{
			"operation": string(task.Operation), "ordinal": int64(task.ChangeOrdinal),
			"snapshot-id": strconv.FormatInt(task.CommitSnapshotID, 10),
		}
	}
	described["deletes"] = describeDeletes(deletes)
	return described
}

func describeDeletes(files []*host.ContentFile) any {
	byPath := func(a, b *host.ContentFile) int { return cmp.Compare(a.Path, b.Path) }
	return describeAll(slices.SortedFunc(slices.Values(files), byPath), describeFile)
}

func describeFile(f *host.ContentFile) any {
	stats := cmp.Or(f.Stats, &host.ColumnStats{})
	count := func(n int64) any { return n }
	bound := func(b []byte) any { return fmt.Sprintf("%X", b) }
	return partial{
		"path": f.Path, "content": int64(f.Content), "format": f.Format, "spec-id": int64(f.SpecID),
		"partition": f.Partition, "record-count": f.RecordCount, "size": f.FileSizeInBytes,
		"data-sequence-number": optional(f.DataSequenceNumber), "file-sequence-number": optional(f.FileSequenceNumber),
		"first-row-id": optional(f.FirstRowID), "sort-order-id": optional(f.SortOrderID),
		"split-offsets": asJSON(f.SplitOffsets), "equality-ids": asJSON(f.EqualityFieldIDs),
		"referenced-data-file": optionalText(f.ReferencedDataFile),
		"content-offset":       optional(f.ContentOffset), "content-size": optional(f.ContentSizeInBytes),
		"stats": object{
			"column-sizes": describeMap(stats.ColumnSizes, count), "value-counts": describeMap(stats.ValueCounts, count),
			"null-counts": describeMap(stats.NullValueCounts, count), "nan-counts": describeMap(stats.NaNValueCounts, count),
			"lower-bounds": describeMap(stats.LowerBounds, bound), "upper-bounds": describeMap(stats.UpperBounds, bound),
		},
	}
}

func describeMap[V any](m host.FieldMap[V], describe func(V) any) object {
	described := object{}
	for i, id := range m.Keys {
		described[strconv.Itoa(id)] = describe(m.Values[i])
	}
	return described
}

func describeFieldIDs(schema host.Schema) any { return asJSON(fieldIDs(schema)) }

func fieldIDs(schema host.Schema) []int {
	ids := []int{}
	for queue := slices.Clone(schema.Fields); len(queue) > 0; queue = append(queue[1:], queue[0].Fields...) {
		ids = append(ids, queue[0].ID)
	}
	slices.Sort(ids)
	return ids
}

func optional(n *int64) any {
	if n == nil {
		return nil
	}
	return *n
}

func optionalText(s string) any {
	if s == "" {
		return nil
	}
	return s
}

// asJSON returns the tree that v marshals to, or the error in its place.
func asJSON(v any) (tree any) {
	data, err := json.Marshal(v)
	if err == nil {
		err = decode(data, &tree)
	}
	if err != nil {
		return err
	}
	return tree
}
