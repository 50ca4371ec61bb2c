package deletes

import (
	"bytes"
	"cmp"
	"slices"
	"sort"

	"github.com/iceplan/iceplan/planner/internal/fault"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/pruning"
)

// Index finds delete files by what they apply to. Files are known by their
// place in the list, and each set of them ascends by sequence number.
type Index struct {
	files      []file
	lives      []manifests.Life
	global     equalitySet
	partitions map[string]*Partition
	byPath     pathMap[dataFile]
	work       func(cost int)
	candidates []int
}

// Partition holds the deletes that apply across one partition.
type Partition struct {
	key      string
	equality equalitySet
	position []int64
}

// dataFile holds the deletes that name one data file.
type dataFile struct {
	hasVector bool
	vector    int64
	position  []int64
}

// NewIndex indexes a list, which it aliases. work is told the cost of each step.
func NewIndex(list List, work func(cost int)) (*Index, error) {
	files, err := list.files(work)
	if err != nil {
		return nil, err
	}
	x := &Index{files: files, work: work, partitions: map[string]*Partition{}, byPath: newPathMap[dataFile](len(files), work)}
	if x.lives, err = list.lives(work); err != nil {
		return nil, err
	}
	for i := range files {
		work(500)
		if err := x.add(int64(i)); err != nil {
			return nil, err
		}
	}
	x.sort(x.global.members)
	for _, p := range x.partitions {
		x.sort(p.equality.members)
		x.sort(p.position)
	}
	for d := range x.byPath.values() {
		x.sort(d.position)
	}
	return x, nil
}

func (x *Index) add(i int64) error {
	switch f := &x.files[i]; f.kind {
	case GlobalEquality:
		x.global.members = append(x.global.members, i)
	case FilePosition:
		d := x.byPath.put(f.target)
		d.position = append(d.position, i)
	case DeletionVector:
		d := x.byPath.put(f.target)
		switch {
		case x.lives != nil: // Each snapshot may have another, and [Index.At] picks it.
			d.position = append(d.position, i)
		case d.hasVector:
			return twoVectors(&x.files[d.vector], f)
		default:
			d.hasVector, d.vector = true, i
		}
	default:
		p := x.partitions[string(f.partition)]
		if p == nil {
			p = &Partition{key: string(f.partition)}
			x.partitions[p.key] = p
		}
		if f.kind == PartitionEquality {
			p.equality.members = append(p.equality.members, i)
		} else {
			p.position = append(p.position, i)
		}
	}
	return nil
}

func (x *Index) sort(set []int64) {
	if len(set) > 1 {
		slices.SortFunc(set, func(a, b int64) int {
			x.work(20)
			return cmp.Or(cmp.Compare(x.files[a].sequence, x.files[b].sequence), cmp.Compare(a, b))
		})
	}
}

// Empty reports whether there are no delete files.
func (x *Index) Empty() bool { return len(x.files) == 0 }

// Size returns the bytes that a reader of a delete file must fetch.
func (x *Index) Size(i int64) int64 { return x.files[i].size }

// Removed counts the rows that the deletes from [Index.Match] take from their data file.
// Only a deletion vector's record count is such a number. Position deletes may repeat a
// row or name other files, and one equality delete may remove any number of rows.
func (x *Index) Removed(matches []int64) (removed pruning.Count) {
	for _, i := range matches {
		switch f := &x.files[i]; {
		case f.kind == GlobalEquality || f.kind == PartitionEquality || f.records <= 0:
			removed.Most = pruning.Unbounded
		case f.kind == DeletionVector:
			removed = removed.Plus(pruning.Exactly(f.records))
		default:
			removed = removed.Plus(pruning.Count{Most: f.records})
		}
	}
	return removed
}

// Partition returns the deletes of the partition with a tuple's key.
func (x *Index) Partition(key string) *Partition {
	if p, ok := x.partitions[key]; ok {
		return p
	}
	return &Partition{key: key}
}

// Match appends the deletes that apply to a data file in p. metrics must show
// the same entry.
func (x *Index) Match(dst []int64, e *manifests.Entry, p *Partition, metrics *pruning.Metrics) ([]int64, error) {
	path, sequence := e.Path(), e.DataSequenceNumber()
	if !sequence.Set {
		return nil, fault.Corrupt("%s has no data sequence number, so its deletes cannot be found", path)
	}
	dst = x.appendEqualityDeletes(dst, &x.global, sequence.N, metrics)
	dst = x.appendEqualityDeletes(dst, &p.equality, sequence.N, metrics)
	own := x.byPath.get(path)
	if own != nil && own.hasVector {
		if vector := &x.files[own.vector]; vector.sequence < sequence.N {
			return nil, fault.Corrupt("the deletion vector in %s is older than its data file, %s", vector.path, path)
		}
		return append(dst, own.vector), x.checkPartition(own.vector, p) // A vector holds all earlier position deletes.
	}
	for _, i := range x.since(p.position, sequence.N) {
		x.work(20)
		if bytes.HasPrefix(path, x.files[i].target) {
			dst = append(dst, i)
		}
	}
	if own == nil {
		return dst, nil
	}
	for _, i := range x.since(own.position, sequence.N) {
		if err := x.checkPartition(i, p); err != nil {
			return nil, err
		}
		dst = append(dst, i)
	}
	return dst, nil
}

// since returns those of a set whose sequence number is at least the given one.
func (x *Index) since(set []int64, sequence int64) []int64 {
	start := sort.Search(len(set), func(i int) bool { return x.files[set[i]].sequence >= sequence })
	return set[start:]
}

// checkPartition refuses a delete that pruning by partition could have lost.
func (x *Index) checkPartition(i int64, p *Partition) error {
	if f := &x.files[i]; string(f.partition) != p.key {
		return fault.Corrupt("the delete file %s is for %s, but is recorded in another partition", f.path, f.target)
	}
	return nil
}
