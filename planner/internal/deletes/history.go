package deletes

import (
	"slices"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/fault"
	"github.com/iceplan/iceplan/planner/internal/manifests"
)

// A changelog lists the delete files of many snapshots together, each with the
// snapshots that it is live in. [Index.Match] then gives all that ever apply to a
// data file, and the methods here pick from those.

// Lives follows delete files from manifest to manifest, in step with a [Lister].
type Lives struct {
	lives  []manifests.Life
	latest map[identity]int
}

// identity tells delete files apart. Vectors share a path, and a file that is
// committed again applies to other data.
type identity struct {
	path, partition, referenced string
	offset, sequence            manifests.Long
}

// Add records that an entry is live for a while, and reports whether it has to be
// listed. Entries must come in the order in which their manifests were first listed.
func (l *Lives) Add(e *manifests.Entry, partition string, life manifests.Life) (isNew bool) {
	id := identity{string(e.Path()), partition, string(e.ReferencedDataFile()), e.ContentOffset(), e.DataSequenceNumber()}
	if i, seen := l.latest[id]; seen && life.First <= l.lives[i].Last+1 {
		l.lives[i] = manifests.Life{First: min(l.lives[i].First, life.First), Last: max(l.lives[i].Last, life.Last)}
		return false
	}
	if l.latest == nil {
		l.latest = map[identity]int{}
	}
	l.latest[id], l.lives = len(l.lives), append(l.lives, life)
	return true
}

// Turns returns the snapshots at which a delete file comes or goes.
func (l *Lives) Turns() map[int]bool {
	turns := map[int]bool{}
	for _, life := range l.lives {
		turns[life.First], turns[life.Last+1] = true, true
	}
	return turns
}

// Encode returns the lives for [List.Lives].
func (l *Lives) Encode() (encoded []byte) {
	for _, life := range l.lives {
		encoded = life.AppendTo(encoded)
	}
	return encoded
}

// lives undoes [Lives.Encode].
func (l List) lives(work func(cost int)) ([]manifests.Life, error) {
	if len(l.Lives) == 0 {
		return nil, nil
	}
	r := abi.NewReader(l.Lives)
	lives := make([]manifests.Life, l.Count)
	for i := range lives {
		work(50)
		lives[i] = manifests.ReadLife(r)
	}
	return lives, r.Err()
}

// Turns appends the snapshots, in order, at which one of the matches comes or goes.
func (x *Index) Turns(dst []int, matches []int64) []int {
	for _, i := range matches {
		x.work(200)
		dst = append(dst, x.lives[i].First, x.lives[i].Last+1)
	}
	slices.Sort(dst)
	return slices.Compact(dst)
}

// At appends those of the matches that a scan of one snapshot gives.
func (x *Index) At(dst, matches []int64, snapshot int) ([]int64, error) {
	x.work(40 * len(matches))
	var vector *file
	for _, i := range matches {
		if f := &x.files[i]; f.kind == DeletionVector && x.lives[i].Has(snapshot) {
			if vector != nil {
				return nil, twoVectors(vector, f)
			}
			vector = f
		}
	}
	for _, i := range matches {
		f := &x.files[i]
		inVector := vector != nil && (f.kind == FilePosition || f.kind == PartitionPosition)
		if x.lives[i].Has(snapshot) && !inVector {
			dst = append(dst, i)
		}
	}
	return dst, nil
}

func twoVectors(a, b *file) error {
	return fault.Corrupt("%s has two deletion vectors, in %s and in %s", b.target, a.path, b.path)
}

// Added appends the deletes of a data file after a commit that it did not have before.
// Both lists are from [Index.At]. restores is set if a delete went and nothing took its
// place, so that rows may have come back.
func (x *Index) Added(dst, before, after []int64) (added []int64, restores bool) {
	var successor *file
	added = x.appendMissing(dst, after, before)
	for _, i := range added[len(dst):] {
		if f := &x.files[i]; f.kind == DeletionVector || f.kind == FilePosition {
			successor = f
		}
	}
	for _, i := range x.appendMissing(nil, before, after) {
		if successor == nil || !successor.replaces(&x.files[i]) {
			return added, true
		}
	}
	return added, false
}

// appendMissing appends the members of these that others lacks.
func (x *Index) appendMissing(dst, these, others []int64) []int64 {
	x.work(200 * (len(these) + len(others)))
	sorted := slices.Sorted(slices.Values(others))
	for _, i := range these {
		if _, found := slices.BinarySearch(sorted, i); !found {
			dst = append(dst, i)
		}
	}
	return dst
}

// replaces reports whether f holds all of an older delete's positions in its data file.
// The spec demands that of a vector, and Java merges one data file's position deletes alike.
func (f *file) replaces(older *file) bool {
	switch older.kind {
	case DeletionVector, FilePosition:
		return f.records >= older.records
	case PartitionPosition:
		return f.kind == DeletionVector
	}
	return false
}
