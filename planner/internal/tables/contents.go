package tables

import "github.com/iceplan/iceplan/planner/internal/manifests"

// TotalKeys are the totals of a snapshot's summary.
var TotalKeys = []string{TotalRecords, TotalFilesSize, TotalDataFiles, TotalDeleteFiles, TotalPositionDeletes, TotalEqualityDeletes}

// The totals that do not count files.
const (
	TotalRecords         = "total-records"
	TotalFilesSize       = "total-files-size"
	TotalPositionDeletes = "total-position-deletes"
	TotalEqualityDeletes = "total-equality-deletes"
)

// Contents sums some files as a snapshot's summary does.
type Contents struct {
	// Files and Rows are indexed by [manifests.Content].
	Files, Rows [3]int64
	Bytes       int64
}

// Add counts an entry's file.
func (c *Contents) Add(e *manifests.Entry) {
	c.Files[e.Content]++
	c.Rows[e.Content] += e.RecordCount()
	c.Bytes += e.ContentBytes()
}

// Merge counts other's files too.
func (c *Contents) Merge(other Contents) {
	for content := range c.Files {
		c.Files[content] += other.Files[content]
		c.Rows[content] += other.Rows[content]
	}
	c.Bytes += other.Bytes
}

// DeleteFiles returns the number of delete files of both kinds.
func (c *Contents) DeleteFiles() int64 {
	return c.Files[manifests.PositionDeletes] + c.Files[manifests.EqualityDeletes]
}

// Totals returns a value for each of [TotalKeys].
func (c *Contents) Totals() map[string]int64 {
	return map[string]int64{
		TotalDataFiles: c.Files[manifests.Data], TotalDeleteFiles: c.DeleteFiles(), TotalFilesSize: c.Bytes,
		TotalRecords:         c.Rows[manifests.Data],
		TotalPositionDeletes: c.Rows[manifests.PositionDeletes], TotalEqualityDeletes: c.Rows[manifests.EqualityDeletes],
	}
}
