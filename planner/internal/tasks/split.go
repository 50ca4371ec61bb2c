package tasks

import "iter"

// splits cuts a file at its offsets whatever the target size, or without
// usable offsets into pieces of that size.
func (t *Task) splits(targetSize int64) iter.Seq[split] {
	return func(yield func(split) bool) {
		switch {
		case !t.Splittable:
			yield(split{t, 0, t.Length})
		case len(t.Offsets) > 0 && strictlyAscending(t.Offsets):
			for i, start := range t.Offsets {
				end := t.FileSize
				if i+1 < len(t.Offsets) {
					end = t.Offsets[i+1]
				}
				if !yield(split{t, start, end - start}) {
					return
				}
			}
		default:
			for left := t.FileSize; left > 0; left -= targetSize {
				if !yield(split{t, t.FileSize - left, min(left, targetSize)}) {
					return
				}
			}
		}
	}
}

func strictlyAscending(offsets []int64) bool {
	for i := 1; i < len(offsets); i++ {
		if offsets[i] <= offsets[i-1] {
			return false
		}
	}
	return true
}

// merge joins, in place, neighbours that are consecutive parts of one file.
func merge(splits []split) []split {
	merged := splits[:0]
	for _, s := range splits {
		if n := len(merged) - 1; n >= 0 && merged[n].task == s.task && merged[n].start+merged[n].length == s.start {
			merged[n].length += s.length
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}
