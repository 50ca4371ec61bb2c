package inspect

import (
	"slices"
	"strings"

	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/partition"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// entry is a row of the files and entries tables.
type entry struct {
	*manifests.Entry
	tuple partition.Tuple
	// row counts the entries from 1, since they all share one Entry.
	row int64
}

// entryFilter says which entries a table shows.
type entryFilter struct{ data, deletes, removed bool }

func (in *inspection) eachEntry(show entryFilter) source[entry] {
	return func(visit func(entry) error) error {
		var files []*manifests.File
		seen := map[string]bool{}
		err := in.eachListed(func(m listed) error {
			shown := m.Deletes && show.deletes || !m.Deletes && show.data
			if shown && !seen[m.Path] && !in.skipper.skips(m.File, in.specs.ByID(m.SpecID)) {
				files, seen[m.Path] = append(files, m.File), true
			}
			return nil
		})
		if err != nil {
			return err
		}
		tuples := manifests.PerPartition[partition.Tuple]{Build: func(t partition.Tuple) partition.Tuple { return t }}
		done, row := 0, int64(0)
		return in.Reader.Entries(files, in.specs, manifests.Visitor{
			Entry: func(e *manifests.Entry) error {
				tuple, err := tuples.For(e)
				if err != nil || e.Status == manifests.Deleted && !show.removed {
					return err
				}
				row++
				return visit(entry{e, tuple, row})
			},
			Done: func(*manifests.File) {
				done++
				in.Host.Progress("reading manifests", done, len(files))
			},
		})
	}
}

func files(data, deletes bool) func(*inspection) error {
	return func(in *inspection) error {
		columns := append(append(in.fileColumns(), in.readableMetrics()), in.extraFileColumns()...)
		return stream(in, columns, in.eachEntry(entryFilter{data: data, deletes: deletes}))
	}
}

func entries(in *inspection) error {
	return stream(in, []column[entry]{
		number(0, "status", types.Int, func(e entry) int64 { return int64(e.Status) }),
		number(1, "snapshot_id", types.Long, entry.SnapshotID),
		optionalNumber(3, "sequence_number", types.Long, entry.DataSequenceNumber),
		optionalNumber(4, "file_sequence_number", types.Long, entry.FileSequenceNumber),
		structColumn(2, "data_file", in.fileColumns()).required(),
		in.readableMetrics(),
	}, in.eachEntry(entryFilter{data: true, deletes: true, removed: true}))
}

func (in *inspection) fileColumns() []column[entry] {
	binary := types.Of(types.Binary)
	appendHex := func(dst, b []byte) []byte { return binary.AppendMsgpack(dst, manifests.Bound(types.Binary, b)) }
	metric := func(id int, name string, m manifests.Metric, keyID int, value types.Kind) column[entry] {
		c := nestedColumn(id, name, mapOf(keyID, types.Int, value), func(dst []byte, e entry) []byte {
			return e.AppendMetric(dst, m, manifests.Columns{All: true}, appendHex)
		})
		c.member = in.statistics(m).members(keyID + 1)
		return c
	}
	return slices.Concat([]column[entry]{
		number(134, "content", types.Int, func(e entry) int64 { return int64(e.Content) }),
		text(100, "file_path", func(e entry) string { return string(e.Path()) }).required(),
		text(101, "file_format", func(e entry) string { return strings.ToUpper(e.Format()) }).required(),
		number(141, "spec_id", types.Int, func(e entry) int64 { return int64(e.Spec.ID) }),
	}, partitionColumn(in, 102, func(e entry) partition.Tuple { return e.tuple }), []column[entry]{
		number(103, "record_count", types.Long, entry.RecordCount),
		number(104, "file_size_in_bytes", types.Long, entry.FileSize),
		metric(108, "column_sizes", manifests.ColumnSizes, 117, types.Long),
		metric(109, "value_counts", manifests.ValueCounts, 119, types.Long),
		metric(110, "null_value_counts", manifests.NullCounts, 121, types.Long),
		metric(137, "nan_value_counts", manifests.NaNCounts, 138, types.Long),
		metric(125, "lower_bounds", manifests.LowerBounds, 126, types.Binary),
		metric(128, "upper_bounds", manifests.UpperBounds, 129, types.Binary),
		valueColumn(131, "key_metadata", binary, func(e entry) types.Value { return manifests.Bound(types.Binary, e.KeyMetadata()) }),
		nestedColumn(132, "split_offsets", listOf(133, types.Of(types.Long)), func(dst []byte, e entry) []byte {
			return manifests.AppendLongs(dst, e.SplitOffsets(nil))
		}),
		nestedColumn(135, "equality_ids", listOf(136, types.Of(types.Int)), func(dst []byte, e entry) []byte {
			return manifests.AppendLongs(dst, e.EqualityIDs())
		}),
		optionalNumber(140, "sort_order_id", types.Int, entry.SortOrderID),
		optionalNumber(142, "first_row_id", types.Long, func(e entry) manifests.Long { return e.FirstRowID }),
		valueColumn(143, "referenced_data_file", types.Of(types.String), func(e entry) types.Value {
			if path := e.ReferencedDataFile(); path != nil {
				return types.Bytes(string(path))
			}
			return types.Value{}
		}),
		optionalNumber(144, "content_offset", types.Long, entry.ContentOffset),
		optionalNumber(145, "content_size_in_bytes", types.Long, entry.ContentSize),
	})
}
