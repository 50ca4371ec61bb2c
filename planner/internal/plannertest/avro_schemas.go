package plannertest

import (
	"fmt"
	"slices"
	"strings"
)

// avroField is a row of the spec's tables. A type that starts with ? is optional.
type avroField struct {
	id    int
	name  string
	kind  string
	since int // The first format version that has it.
}

func (f Format) record(name string, version int, fields ...avroField) string {
	var written []string
	for _, field := range fields {
		if field.since > version || slices.Contains(f.Omit, field.name) {
			continue
		}
		if kind, ok := f.Types[field.name]; ok {
			field.kind = kind
		}
		if kind, optional := strings.CutPrefix(field.kind, "?"); optional && f.Contrary {
			field.kind = `[` + kind + `,"null"]`
		} else if optional {
			field.kind = `["null",` + kind + `]`
		}
		written = append(written, fmt.Sprintf(`{"name":%q,"type":%s,"field-id":%d}`, field.name, field.kind, field.id))
	}
	if f.Contrary {
		slices.Reverse(written)
	}
	return fmt.Sprintf(`{"type":"record","name":%q,"fields":[%s]}`, name, strings.Join(written, ","))
}

func arrayOf(items string) string { return `?{"type":"array","items":` + items + `}` }

func mapOf(keyID int, values string) string {
	pair := Format{}.record(fmt.Sprintf("k%d_v%d", keyID, keyID+1), 1, avroField{keyID, "key", `"int"`, 1}, avroField{keyID + 1, "value", values, 1})
	return `?{"type":"array","logicalType":"map","items":` + pair + `}`
}

func (b *builder) listSchema(f Format) string {
	version := f.version(b.Version)
	summary := f.record("r508", version, []avroField{
		{509, "contains_null", `"boolean"`, 1}, {518, "contains_nan", `?"boolean"`, 1},
		{510, "lower_bound", `?"bytes"`, 1}, {511, "upper_bound", `?"bytes"`, 1},
	}...)
	return f.record("manifest_file", version, []avroField{
		{500, "manifest_path", `"string"`, 1}, {501, "manifest_length", `"long"`, 1}, {502, "partition_spec_id", `"int"`, 1},
		{517, "content", `"int"`, 2}, {515, "sequence_number", `"long"`, 2}, {516, "min_sequence_number", `"long"`, 2},
		{503, "added_snapshot_id", `"long"`, 1},
		{504, "added_files_count", `?"int"`, 1}, {505, "existing_files_count", `?"int"`, 1}, {506, "deleted_files_count", `?"int"`, 1},
		{512, "added_rows_count", `?"long"`, 1}, {513, "existing_rows_count", `?"long"`, 1}, {514, "deleted_rows_count", `?"long"`, 1},
		{507, "partitions", arrayOf(summary), 1}, {519, "key_metadata", `?"bytes"`, 1}, {520, "first_row_id", `?"long"`, 3},
	}...)
}

func (b *builder) entrySchema(f Format, spec Spec) string {
	version := f.version(b.Version)
	var tuple []avroField
	for i, field := range spec {
		tuple = append(tuple, avroField{field.ID, fmt.Sprint("p", i), "?" + b.partitionType(field), 1})
	}
	file := f.record("r2", version, []avroField{
		{134, "content", `"int"`, 2}, {100, "file_path", `"string"`, 1}, {101, "file_format", `"string"`, 1},
		{102, "partition", f.record("r102", version, tuple...), 1},
		{103, "record_count", `"long"`, 1}, {104, "file_size_in_bytes", `"long"`, 1}, {105, "block_size_in_bytes", `"long"`, 1},
		{109, "value_counts", mapOf(119, `"long"`), 1}, {110, "null_value_counts", mapOf(121, `"long"`), 1},
		{137, "nan_value_counts", mapOf(138, `"long"`), 1},
		{125, "lower_bounds", mapOf(126, `"bytes"`), 1}, {128, "upper_bounds", mapOf(129, `"bytes"`), 1},
		{131, "key_metadata", `?"bytes"`, 1}, {132, "split_offsets", arrayOf(`"long"`), 1},
		{135, "equality_ids", arrayOf(`"int"`), 2}, {140, "sort_order_id", `?"int"`, 1}, {142, "first_row_id", `?"long"`, 3},
		{143, "referenced_data_file", `?"string"`, 2}, {144, "content_offset", `?"long"`, 3}, {145, "content_size_in_bytes", `?"long"`, 3},
	}...)
	return f.record("manifest_entry", version, []avroField{
		{0, "status", `"int"`, 1}, {1, "snapshot_id", `?"long"`, 1},
		{3, "sequence_number", `?"long"`, 2}, {4, "file_sequence_number", `?"long"`, 2}, {2, "data_file", file, 1},
	}...)
}

// partitionType goes by the oldest schema that has the source, so that a
// promoted column leaves its partition values as they were.
func (b *builder) partitionType(f Field) string {
	source := "int"
	for _, schema := range slices.Backward(b.Schemas) {
		if i := slices.IndexFunc(schema, func(c Column) bool { return c.ID == f.Source }); i >= 0 {
			source = schema[i].Type.(string)
		}
	}
	switch transform, _, _ := strings.Cut(f.Transform, "["); transform {
	case "year", "month", "hour", "bucket":
		source = "int"
	case "day":
		source = "date"
	}
	logical := func(base, name string) string { return fmt.Sprintf(`{"type":%q,"logicalType":%q}`, base, name) }
	switch {
	case source == "date":
		return logical("int", "date")
	case source == "time":
		return logical("long", "time-micros")
	case strings.HasSuffix(source, "_ns"):
		return logical("long", "timestamp-nanos")
	case strings.HasPrefix(source, "timestamp"):
		return logical("long", "timestamp-micros")
	case source == "uuid":
		return fmt.Sprintf(`{"type":"fixed","name":"uuid_%d","size":16,"logicalType":"uuid"}`, f.ID)
	case source == "binary" || strings.ContainsAny(source, "(["):
		return `"bytes"`
	}
	return `"` + source + `"`
}
