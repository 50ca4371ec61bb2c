package inspect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/diff"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/metadata"
	"github.com/iceplan/iceplan/planner/internal/partition"
	"github.com/iceplan/iceplan/planner/internal/tables"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// Diff runs the diff operation.
func Diff(table *tables.Table, request abi.InspectRequest) error {
	in, err := newInspection(table, request, "a diff has two ends, so no one snapshot can be chosen")
	if err != nil {
		return err
	}
	d, err := diff.Between(table, request.From, request.To)
	if err != nil {
		return err
	}
	if request.Files {
		return stream(in, changedFileColumns(in), changedFiles(d))
	}
	return stream(in, differenceColumns(in), func(visit func(*difference) error) error {
		rows, err := differences(d)
		if err != nil {
			return err
		}
		return rowsOf(rows)(visit)
	})
}

// difference is a row of a diff: an end, a commit, a change of schema or spec, or totals.
type difference struct {
	kind string
	diff.Evolution
	snapshot   *metadata.Snapshot
	snapshotID *int64
	totals     *diff.Totals
}

func differences(d *diff.Diff) ([]*difference, error) {
	commits, err := d.Commits()
	if err != nil {
		return nil, err
	}
	specs, err := d.SpecChanges()
	if err != nil {
		return nil, err
	}
	totals, err := d.Totals(commits)
	if err != nil {
		return nil, err
	}
	rows := []*difference{
		{kind: "from", snapshot: d.From.Snapshot, snapshotID: d.From.Expired},
		{kind: "to", snapshot: d.To.Snapshot},
	}
	for _, c := range commits {
		row := &difference{kind: "commit", Evolution: diff.Evolution{Change: "added"}, snapshot: c.Snapshot, totals: c.Totals()}
		if c.Undone {
			row.Change = "undone"
		}
		rows = append(rows, row)
	}
	for _, e := range diff.SchemaChanges(d.From.Schema, d.To.Schema, d.Host.Work) {
		rows = append(rows, &difference{kind: "schema", Evolution: e})
	}
	for _, e := range specs {
		rows = append(rows, &difference{kind: "spec", Evolution: e})
	}
	rows = append(rows, &difference{kind: "total", totals: totals[0]})
	for _, t := range totals[1:] {
		d.Host.Work(2000)
		rows = append(rows, &difference{kind: "partition", Evolution: diff.Evolution{Name: t.Partition.String(), SpecID: &t.Partition.Spec.ID}, totals: t})
	}
	return rows, nil
}

func differenceColumns(in *inspection) []column[*difference] {
	type row = *difference
	hasTotals := func(r row) bool { return r.totals != nil }
	isPartition := func(r row) bool { return r.kind == "partition" }
	partitionStruct := partitionColumn(in, 8, func(r row) partition.Tuple { return r.totals.Partition.Tuple })
	for i, c := range partitionStruct {
		partitionStruct[i] = c.onlyIf(isPartition)
	}
	net := movementColumns(10, func(r row) *diff.Movement { return &r.totals.Net })
	for i, c := range net {
		net[i] = c.onlyIf(hasTotals)
	}
	return slices.Concat([]column[row]{
		text(1, "kind", func(r row) string { return r.kind }).required(),
		text(2, "change", func(r row) string { return r.Change }),
		text(3, "name", func(r row) string { return r.Name }),
		text(4, "detail", func(r row) string { return r.Detail }),
		optionalNumber(5, "snapshot_id", types.Long, func(r row) manifests.Long {
			if r.snapshot != nil {
				return manifests.Some(r.snapshot.ID)
			}
			return optional(r.snapshotID)
		}),
		timestamp(6, "committed_at", func(r row) manifests.Long {
			return manifests.Long{N: cmp.Or(r.snapshot, &metadata.Snapshot{}).TimestampMs, Set: r.snapshot != nil}
		}),
		text(7, "operation", func(r row) string { return cmp.Or(r.snapshot, &metadata.Snapshot{}).Operation }),
		optionalNumber(9, "spec_id", types.Int, func(r row) manifests.Long { return optional(r.SpecID) }),
		labelsColumn(func(r row) partition.Tuple { return r.totals.Partition.Tuple }).onlyIf(isPartition),
	}, partitionStruct, net, []column[row]{
		structColumn(20, "data_change", movementColumns(21, func(r row) *diff.Movement { return &r.totals.Data })).onlyIf(hasTotals),
		structColumn(40, "compaction", movementColumns(41, func(r row) *diff.Movement { return &r.totals.Compaction })).onlyIf(hasTotals),
	})
}

// movementColumns returns ten columns, with ids from the given one.
func movementColumns(id int, movement func(*difference) *diff.Movement) (columns []column[*difference]) {
	for _, measure := range []struct {
		name string
		of   func(*diff.Amount) int64
	}{
		{"data_files", func(a *diff.Amount) int64 { return a.DataFiles }},
		{"records", func(a *diff.Amount) int64 { return a.Rows }},
		{"delete_files", func(a *diff.Amount) int64 { return a.DeleteFiles }},
		{"deletes", func(a *diff.Amount) int64 { return a.Deletes }},
		{"size_in_bytes", func(a *diff.Amount) int64 { return a.Bytes }},
	} {
		columns = append(columns,
			number(id+len(columns), "added_"+measure.name, types.Long, func(r *difference) int64 { return measure.of(&movement(r).Added) }),
			number(id+len(columns)+1, "removed_"+measure.name, types.Long, func(r *difference) int64 { return measure.of(&movement(r).Removed) }))
	}
	return columns
}

// changedFiles visits the files that are live at only one end, or more often at one than at the other.
func changedFiles(d *diff.Diff) source[*diff.File] {
	return func(visit func(*diff.File) error) error {
		commits, err := d.Commits()
		if err != nil {
			return err
		}
		return d.Files(commits, func(f diff.File) error {
			for range max(f.Net, -f.Net) {
				if err := visit(&f); err != nil {
					return err
				}
			}
			return nil
		})
	}
}

func changedFileColumns(in *inspection) []column[*diff.File] {
	type row = *diff.File
	return slices.Concat([]column[row]{
		text(1, "change", func(f row) string {
			if f.Net < 0 {
				return "removed"
			}
			return "added"
		}).required(),
		valueColumn(2, "compaction", types.Of(types.Boolean), func(f row) types.Value { return types.Bool(f.Data() == 0) }).required(),
		number(134, "content", types.Int, func(f row) int64 { return int64(f.Content) }),
		text(100, "file_path", func(f row) string { return string(f.Path()) }).required(),
		text(101, "file_format", func(f row) string { return strings.ToUpper(f.Format()) }).required(),
		number(141, "spec_id", types.Int, func(f row) int64 { return int64(f.Spec.ID) }),
	}, partitionColumn(in, 102, func(f row) partition.Tuple { return f.Partition.Tuple }), []column[row]{
		number(103, "record_count", types.Long, row.RecordCount),
		number(104, "file_size_in_bytes", types.Long, row.FileSize),
		text(143, "referenced_data_file", func(f row) string { return string(f.ReferencedDataFile()) }),
		optionalNumber(144, "content_offset", types.Long, row.ContentOffset),
		optionalNumber(145, "content_size_in_bytes", types.Long, row.ContentSize),
		labelsColumn(func(f row) partition.Tuple { return f.Partition.Tuple }),
	})
}
