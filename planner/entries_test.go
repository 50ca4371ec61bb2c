package planner_test

import pt "github.com/iceplan/iceplan/planner/internal/plannertest"

// Shorthands for the parts of a table.

func identity(source int, name string) pt.Field {
	return pt.Field{Source: source, Name: name, Transform: "identity"}
}

// in returns a file without statistics in a partition.
func in(path string, partition ...any) pt.Entry { return pt.Entry{Path: path, Partition: partition} }

func with(path string, stats ...pt.Stat) pt.Entry { return pt.Entry{Path: path, Stats: stats} }

// longs returns the statistics of a long column that has no nulls.
func longs(id int, lower, upper int64) pt.Stat {
	return pt.Stat{ID: id, Values: 10, Nulls: 0, Lower: pt.Long(lower), Upper: pt.Long(upper)}
}

func ints(lower, upper int32) pt.Summary {
	return pt.Summary{Lower: pt.Int(lower), Upper: pt.Int(upper)}
}

// flat returns an unpartitioned table of one column.
func flat(column string, entries ...pt.Entry) pt.Table {
	return pt.Table{Schemas: []pt.Schema{pt.Columns(column)}, Snapshots: pt.Append(pt.Of(entries...))}
}

// partitioned returns a table of one column, and one partition field named p.
func partitioned(column, transform string, manifests ...pt.Manifest) pt.Table {
	return pt.Table{
		Schemas: []pt.Schema{pt.Columns(column)}, Specs: []pt.Spec{{{Source: 1, Name: "p", Transform: transform}}},
		Snapshots: pt.Append(manifests...),
	}
}

// commits returns a snapshot for each manifest.
func commits(manifests ...pt.Manifest) (snapshots []pt.Snapshot) {
	for _, m := range manifests {
		snapshots = append(snapshots, pt.Append(m)...)
	}
	return snapshots
}

func position(path string, partition ...any) pt.Entry {
	return pt.Entry{Path: path, Content: pt.PositionDeletes, Partition: partition}
}

// equality returns a delete file that compares field 1.
func equality(path string, partition ...any) pt.Entry {
	return pt.Entry{Path: path, Content: pt.EqualityDeletes, Partition: partition, With: pt.Object{"equality_ids": []int{1}}}
}

func vector(path, dataFile string, partition ...any) pt.Entry {
	return pt.Entry{Path: path, Content: pt.PositionDeletes, Partition: partition, With: pt.Object{
		"file_format": "PUFFIN", "referenced_data_file": dataFile, "content_offset": 4, "content_size_in_bytes": 40,
	}}
}
