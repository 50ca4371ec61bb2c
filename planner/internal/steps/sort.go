package steps

import (
	"iter"
	"slices"
	"strings"
)

// SortedKeys sorts strings, and ticks on the way.
func (h *Host) SortedKeys(keys iter.Seq[string]) []string {
	return slices.SortedFunc(keys, func(a, b string) int {
		h.Work(50)
		return strings.Compare(a, b)
	})
}
