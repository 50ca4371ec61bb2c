package host

import (
	"slices"
	"strconv"
)

// ScanTask is a [FileScanTask], a [PositionDeletesScanTask] or a [ChangelogScanTask].
type ScanTask interface {
	// Content returns the part of a file that the task reads.
	Content() ContentScanTask
	// FilesCount returns how many files the task opens.
	FilesCount() int
	// MarshalJSON returns the form that `iceplan plan --format jsonl` prints.
	MarshalJSON() ([]byte, error)
}

// ContentScanTask is a range of a file, which every kind of task has. Tasks
// share what they point to, so it must not be modified.
type ContentScanTask struct {
	File          *ContentFile
	Start, Length int64
	// Residual is the part of the filter that the reader must still apply.
	Residual Expression
	// SizeBytes is Length, plus the bytes of the task's deletes.
	SizeBytes          int64
	EstimatedRowsCount int64
}

// Content implements [ScanTask].
func (t ContentScanTask) Content() ContentScanTask { return t }

// FilesCount implements [ScanTask].
func (t ContentScanTask) FilesCount() int { return 1 }

// FileScanTask reads a data file.
type FileScanTask struct {
	ContentScanTask
	// Deletes are the delete files and the deletion vector that apply to it.
	Deletes []*ContentFile
}

// FilesCount implements [ScanTask].
func (t FileScanTask) FilesCount() int { return 1 + len(t.Deletes) }

// PositionDeletesScanTask reads a position delete file or a deletion vector.
type PositionDeletesScanTask struct{ ContentScanTask }

// ChangelogScanTask reads a data file whose rows a snapshot added or removed.
// The rows that its Deletes take are no part of the change.
type ChangelogScanTask struct {
	FileScanTask
	Operation ChangelogOperation
	// ChangeOrdinal numbers the snapshots of the range, from 0 for the oldest.
	ChangeOrdinal    int
	CommitSnapshotID int64
	// AddedDeletes, if there are any, limit the change to the rows that they take,
	// and the file stays. They need [IncrementalChangelogScan.RowDeletes].
	AddedDeletes []*ContentFile
}

// FilesCount implements [ScanTask].
func (t ChangelogScanTask) FilesCount() int { return 1 + len(t.Deletes) + len(t.AddedDeletes) }

// ChangelogOperation is what happened to the rows of a [ChangelogScanTask].
type ChangelogOperation string

// The changelog operations.
const (
	ChangeInsert ChangelogOperation = "insert"
	ChangeDelete ChangelogOperation = "delete"
)

// TaskGroup is a unit of work for one reader.
type TaskGroup[T any] struct {
	// GroupingKey holds the partition values that the tasks share, after
	// [Scan.GroupByPartition]. They are as in [ContentFile.Partition].
	GroupingKey        []any
	Tasks              []T
	SizeBytes          int64
	EstimatedRowsCount int64
	FilesCount         int
}

// CombinedScanTask is a group of a [TableScan].
type CombinedScanTask = TaskGroup[FileScanTask]

// FileContent is what a [ContentFile] holds.
type FileContent int

// The kinds of content, with the numbers of the Iceberg specification.
const (
	ContentData FileContent = iota
	ContentPositionDeletes
	ContentEqualityDeletes
)

// String returns the name that the REST catalog uses.
func (c FileContent) String() string {
	switch c {
	case ContentData:
		return "data"
	case ContentPositionDeletes:
		return "position-deletes"
	case ContentEqualityDeletes:
		return "equality-deletes"
	default:
		return "content-" + strconv.Itoa(int(c))
	}
}

// ContentFile is a data file or a delete file. A nil field is not recorded.
// It marshals to the REST catalog's JSON.
type ContentFile struct {
	Content FileContent
	// Path is as recorded, byte for byte.
	Path string
	// Format is parquet, orc, avro or puffin.
	Format string
	SpecID int
	// Partition holds the values in spec order, in Iceberg's JSON single-value
	// form: nil, bool, int64, float64 or string.
	Partition       []any
	RecordCount     int64
	FileSizeInBytes int64

	DataSequenceNumber *int64
	FileSequenceNumber *int64
	FirstRowID         *int64
	SortOrderID        *int64
	SplitOffsets       []int64
	EqualityFieldIDs   []int
	KeyMetadata        []byte

	// ReferencedDataFile is the one file that all deletes are for, or empty.
	ReferencedDataFile string
	// ContentOffset and ContentSizeInBytes place a deletion vector in its file.
	ContentOffset      *int64
	ContentSizeInBytes *int64

	// Stats is set for a data file only after [Scan.IncludeColumnStats].
	Stats *ColumnStats
}

// ColumnStats are a file's statistics. Bounds are in Iceberg's binary single-value form.
type ColumnStats struct {
	ColumnSizes, ValueCounts, NullValueCounts, NaNValueCounts FieldMap[int64]
	LowerBounds, UpperBounds                                  FieldMap[[]byte]
}

// FieldMap holds a value for some field ids, as two slices of the same length,
// which cost far less than a map for each file. Both are nil if it is not recorded.
type FieldMap[V any] struct {
	Keys   []int
	Values []V
}

// Get returns the value for a field id.
func (m FieldMap[V]) Get(fieldID int) (value V, ok bool) {
	if i := slices.Index(m.Keys, fieldID); i >= 0 {
		return m.Values[i], true
	}
	return value, false
}
