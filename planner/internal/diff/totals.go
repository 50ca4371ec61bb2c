package diff

import (
	"maps"

	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/metadata"
	"github.com/iceplan/iceplan/planner/internal/tables"
)

// Amount measures some data and delete files. Bytes are those of both.
type Amount struct {
	DataFiles, Rows, DeleteFiles, Deletes, Bytes int64
}

// Movement is what came and what went.
type Movement struct {
	Added, Removed Amount
}

// Totals sum the changes of a partition's files, or of all, in the three ways of a [Change].
type Totals struct {
	// Partition is nil in the totals of all.
	Partition             *Partition
	Net, Data, Compaction Movement
}

// Totals returns the totals of all files, and then those of each partition that changed, in order.
func (d *Diff) Totals(commits []Commit) ([]*Totals, error) {
	all, byKey := &Totals{}, map[string]*Totals{}
	err := d.Files(commits, func(f File) error {
		all.add(f)
		if f.Spec.Unpartitioned() {
			return nil
		}
		if byKey[f.Partition.Key] == nil {
			byKey[f.Partition.Key] = &Totals{Partition: f.Partition}
		}
		byKey[f.Partition.Key].add(f)
		return nil
	})
	totals := []*Totals{all}
	for _, key := range d.Host.SortedKeys(maps.Keys(byKey)) {
		totals = append(totals, byKey[key])
	}
	return totals, err
}

func (t *Totals) add(f File) {
	t.Net.add(f.Entry, f.Net)
	t.Data.add(f.Entry, f.Data())
	t.Compaction.add(f.Entry, f.Compaction)
}

func (m *Movement) add(e *manifests.Entry, change int32) {
	a, times := &m.Added, int64(change)
	if change < 0 {
		a, times = &m.Removed, -times
	}
	files, records := &a.DataFiles, &a.Rows
	if e.Content != manifests.Data {
		files, records = &a.DeleteFiles, &a.Deletes
	}
	*files += times
	*records += times * max(e.RecordCount(), 0)
	a.Bytes += times * e.ContentBytes()
}

// Totals returns what a commit's summary says that it did, or the reverse if it is undone.
func (c Commit) Totals() *Totals {
	n := func(key string) int64 { return tables.Total(c.Snapshot, key).N }
	m := Movement{
		Added: Amount{
			DataFiles: n("added-data-files"), Rows: n("added-records"), Bytes: n("added-files-size"),
			DeleteFiles: n("added-delete-files"), Deletes: n("added-position-deletes") + n("added-equality-deletes"),
		},
		Removed: Amount{
			DataFiles: n("deleted-data-files"), Rows: n("deleted-records"), Bytes: n("removed-files-size"),
			DeleteFiles: n("removed-delete-files"), Deletes: n("removed-position-deletes") + n("removed-equality-deletes"),
		},
	}
	if c.Undone {
		m.Added, m.Removed = m.Removed, m.Added
	}
	if c.Operation == metadata.Replace {
		return &Totals{Net: m, Compaction: m}
	}
	return &Totals{Net: m, Data: m}
}
