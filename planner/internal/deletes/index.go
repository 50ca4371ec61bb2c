package deletes

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/iceplan/iceplan/planner/internal/fault"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/pruning"
)

// Index finds delete files by what they apply to. Files are known by their
// place in Files, and each list ascends by sequence number.
type Index struct {
	Files []File

	global     []int64
	partitions map[string]*Partition
	vectors    map[string]int64
	byPath     map[string][]int64
	work       func(cost int)
}

// Partition holds the deletes that apply across one partition.
type Partition struct {
	key                string
	equality, position []int64
}

// NewIndex indexes files. work is told the cost of each step.
func NewIndex(files []File, work func(cost int)) (*Index, error) {
	x := &Index{Files: files, work: work, partitions: map[string]*Partition{}, vectors: map[string]int64{}, byPath: map[string][]int64{}}
	order := make([]int64, len(files))
	for i := range order {
		order[i] = int64(i)
	}
	slices.SortFunc(order, func(a, b int64) int {
		work(20)
		return cmp.Or(cmp.Compare(files[a].sequence, files[b].sequence), cmp.Compare(a, b))
	})
	for _, i := range order {
		work(500)
		switch f := &files[i]; f.Kind {
		case GlobalEquality:
			x.global = append(x.global, i)
		case FilePosition:
			x.byPath[f.target] = append(x.byPath[f.target], i)
		case DeletionVector:
			if other, twice := x.vectors[f.target]; twice {
				return nil, fault.Corrupt("%s has two deletion vectors, in %s and in %s", f.target, files[other].Path, f.Path)
			}
			x.vectors[f.target] = i
		default:
			p := x.Partition(f.partition)
			if x.partitions[f.partition] = p; f.Kind == PartitionEquality {
				p.equality = append(p.equality, i)
			} else {
				p.position = append(p.position, i)
			}
		}
	}
	return x, nil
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
	if len(x.Files) == 0 {
		return dst, nil
	}
	path, sequence := e.Path(), e.DataSequenceNumber()
	if !sequence.Set {
		return nil, fault.Corrupt("%s has no data sequence number, so its deletes cannot be found", path)
	}
	// An equality delete spares the rows of its own commit. A position delete does not.
	dst = x.appendEquality(dst, x.since(x.global, sequence.N+1), metrics)
	dst = x.appendEquality(dst, x.since(p.equality, sequence.N+1), metrics)
	if i, ok := x.vectors[string(path)]; ok {
		if vector := &x.Files[i]; vector.sequence < sequence.N {
			return nil, fault.Corrupt("the deletion vector in %s is older than its data file, %s", vector.Path, path)
		}
		return append(dst, i), x.checkPartition(i, p) // A vector holds all earlier position deletes.
	}
	for _, i := range x.since(p.position, sequence.N) {
		if x.work(20); strings.HasPrefix(string(path), x.Files[i].target) {
			dst = append(dst, i)
		}
	}
	for _, i := range x.since(x.byPath[string(path)], sequence.N) {
		if err := x.checkPartition(i, p); err != nil {
			return nil, err
		}
		dst = append(dst, i)
	}
	return dst, nil
}

// since returns those of a list whose sequence number is at least the given one.
func (x *Index) since(list []int64, sequence int64) []int64 {
	if len(list) == 0 {
		return nil
	}
	return list[sort.Search(len(list), func(i int) bool { return x.Files[list[i]].sequence >= sequence }):]
}

func (x *Index) appendEquality(dst, candidates []int64, metrics *pruning.Metrics) []int64 {
candidates:
	for _, i := range candidates {
		x.work(100)
		columns := x.Files[i].columns
		for j := range columns {
			if !columns[j].mightMeet(metrics) {
				continue candidates
			}
		}
		dst = append(dst, i)
	}
	return dst
}

// checkPartition refuses a delete that pruning by partition could have lost.
func (x *Index) checkPartition(i int64, p *Partition) error {
	if f := &x.Files[i]; f.partition != p.key {
		return fault.Corrupt("the delete file %s is for %s, but is recorded in another partition", f.Path, f.target)
	}
	return nil
}
