package inspect

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/partition"
	"github.com/iceplan/iceplan/planner/internal/transforms"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// partitionFields returns the fields of all specs whose source still exists,
// by id, and named as in the newest spec.
func (in *inspection) partitionFields() []partition.Field {
	byID := map[int]partition.Field{}
	for _, spec := range in.specs {
		for _, f := range spec.Fields {
			if older, ok := byID[f.ID]; ok && f.Transform.Kind == transforms.Void {
				f.Type, f.Transform = older.Type, older.Transform // Version 1 drops a field by making it void.
			}
			if in.CurrentSchema.ByID(f.SourceID) != nil {
				byID[f.ID] = f
			}
		}
	}
	return slices.SortedFunc(maps.Values(byID), func(a, b partition.Field) int { return a.ID - b.ID })
}

// partitionColumn returns the partition struct, or nothing if it would be empty.
func partitionColumn[R any](in *inspection, id int, tuple func(R) partition.Tuple) []column[R] {
	var parts []column[R]
	for _, f := range in.partitionFields() {
		parts = append(parts, partitionField(f, in.readable && f.Transform.IsOrdinal(), tuple))
	}
	if parts == nil {
		return nil
	}
	return []column[R]{structColumn(id, "partition", parts).required()}
}

// partitionField is null in a spec that lacks the field.
func partitionField[R any](f partition.Field, asText bool, tuple func(R) partition.Tuple) column[R] {
	c := column[R]{Field: types.Field{ID: f.ID, Name: f.Name, Type: f.Type}, partition: &f}
	if asText {
		c.Type = types.Of(types.String)
	}
	c.cell = func(dst []byte, r R) []byte {
		t := tuple(r)
		if asText {
			t = t.Readable()
		}
		return t.AppendValue(dst, t.Spec.Position(f.ID))
	}
	c.value = func(r R) types.Value {
		t := tuple(r)
		switch position := t.Spec.Position(f.ID); {
		case position < 0 || t.Values[position].IsNull():
			return types.Value{}
		case f.Type.Kind == types.Unknown: // Each file has its own type, so only their texts compare.
			return types.Bytes(t.Types[position].Format(t.Values[position]))
		default:
			return t.Values[position]
		}
	}
	return c
}

// partitionTotals is a row of the partitions table.
type partitionTotals struct {
	tuple partition.Tuple
	// records and files are indexed by [manifests.Content].
	records, files         [3]int64
	dataBytes              int64
	updatedMs, updatedByID manifests.Long
}

func (p *partitionTotals) add(e entry, addedMs *int64) {
	p.records[e.Content] += e.RecordCount()
	p.files[e.Content]++
	if e.Content == manifests.Data {
		p.dataBytes += e.FileSize()
	}
	if addedMs != nil && (!p.updatedMs.Set || *addedMs > p.updatedMs.N) {
		p.tuple, p.updatedMs, p.updatedByID = e.tuple, manifests.Some(*addedMs), manifests.Some(e.SnapshotID())
	}
}

// partitions merges those that differ only in their spec or in fields of dropped columns, as Java does, unless bySpec is set.
func partitions(bySpec bool) func(*inspection) error {
	return func(in *inspection) error { return partitionsTable(in, bySpec) }
}

func partitionsTable(in *inspection, bySpec bool) error {
	type row = *partitionTotals
	columns := partitionColumn(in, 1, func(p row) partition.Tuple { return p.tuple })
	if columns != nil || bySpec {
		columns = append(columns, number(4, "spec_id", types.Int, func(p row) int64 { return int64(p.tuple.Spec.ID) }))
	}
	counts := func(id int, prefix string, content manifests.Content) []column[row] {
		return []column[row]{
			number(id, prefix+"record_count", types.Long, func(p row) int64 { return p.records[content] }),
			number(id+1, prefix+"file_count", types.Int, func(p row) int64 { return p.files[content] }),
		}
	}
	columns = slices.Concat(columns,
		counts(2, "", manifests.Data),
		[]column[row]{number(11, "total_data_file_size_in_bytes", types.Long, func(p row) int64 { return p.dataBytes })},
		counts(5, "position_delete_", manifests.PositionDeletes),
		counts(7, "equality_delete_", manifests.EqualityDeletes),
		[]column[row]{
			timestamp(9, "last_updated_at", func(p row) manifests.Long { return p.updatedMs }),
			optionalNumber(10, "last_updated_snapshot_id", types.Long, func(p row) manifests.Long { return p.updatedByID }),
		})
	if bySpec {
		labels := labelsColumn(func(p row) partition.Tuple { return p.tuple })
		labels.onRequest = false
		columns = append(columns, labels)
	}
	return stream(in, columns, func(visit func(row) error) error {
		rows, err := in.sumPartitions(in.partitionFields(), bySpec)
		if err != nil {
			return err
		}
		return rowsOf(rows)(visit)
	})
}

// sumPartitions returns the partitions in the order of their values.
func (in *inspection) sumPartitions(fields []partition.Field, bySpec bool) ([]*partitionTotals, error) {
	byKey, addedAt := map[string]*partitionTotals{}, in.AddedAt()
	var key []byte
	err := in.eachEntry(entryFilter{data: true, deletes: true})(func(e entry) error {
		key = key[:0]
		var inSpec uint32
		for _, f := range fields {
			position := e.Spec.Position(f.ID)
			key = e.tuple.AppendKey(key, position)
			if position >= 0 {
				inSpec++
			}
		}
		// As in Java, this count tells a null value from a field that the spec lacks.
		key = binary.BigEndian.AppendUint32(key, inSpec)
		if bySpec {
			key = append(key, e.tuple.Key()...)
		}
		p := byKey[string(key)]
		if p == nil {
			p = &partitionTotals{tuple: e.tuple}
			byKey[string(key)] = p
		}
		p.add(e, addedAt(e.SnapshotID()))
		return nil
	})
	rows := make([]*partitionTotals, 0, len(byKey))
	for _, key := range in.Host.SortedKeys(maps.Keys(byKey)) {
		rows = append(rows, byKey[key])
	}
	return rows, err
}
