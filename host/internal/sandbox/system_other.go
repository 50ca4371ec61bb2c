//go:build !unix

package sandbox

import "io/fs"

func newRegion(limit int) region { return &heapRegion{limit: limit} }

// isPrivate relies on the folder's inherited access list, as there are no mode bits.
func isPrivate(fs.FileInfo) bool { return true }
