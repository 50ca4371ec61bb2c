package abi

import "cmp"

// Limits bound what one operation may use. Zero means the default.
type Limits struct {
	// Memory is the cap that the host puts on an instance, in bytes.
	Memory int64 `json:"memory,omitempty"`
	// MetadataSize bounds table metadata JSON, after gunzip.
	MetadataSize int64 `json:"metadata-size,omitempty"`
	// BlockSize bounds one inflated Avro block, or one Avro header.
	BlockSize int64 `json:"block-size,omitempty"`
	// Nesting bounds the depth of JSON, types and filters.
	Nesting int `json:"nesting,omitempty"`
}

// WithDefaults fills in the limits that are zero.
func (l Limits) WithDefaults() Limits {
	return Limits{
		Memory:       cmp.Or(l.Memory, 512<<20),
		MetadataSize: cmp.Or(l.MetadataSize, 256<<20),
		BlockSize:    cmp.Or(l.BlockSize, 128<<20),
		Nesting:      cmp.Or(l.Nesting, 200),
	}
}

// CommitStyle is how a table's catalog takes a commit.
type CommitStyle string

// The commit styles.
const (
	// CommitFilesystem creates the next vN.metadata.json exclusively.
	CommitFilesystem CommitStyle = ""
	// CommitPointer swaps a pointer to a metadata file that the guest wrote.
	CommitPointer CommitStyle = "pointer"
	// CommitUpdates sends requirements and updates to a REST catalog.
	CommitUpdates CommitStyle = "updates"
)

// Source says where a table is.
type Source struct {
	Location         string        `json:"location,omitempty"`
	MetadataLocation string        `json:"metadata-location,omitempty"`
	Name             string        `json:"name,omitempty"`
	CommitStyle      CommitStyle   `json:"commit-style,omitempty"`
	PathMap          []PathMapping `json:"path-map,omitempty"`
	Key              string        `json:"key,omitempty"`
}

// PathMapping replaces a prefix of recorded metadata paths before they are read.
type PathMapping struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// OpenRequest starts [OpOpen], whose result is a [Table].
type OpenRequest struct {
	Source Source `json:"source"`
	Limits Limits `json:"limits"`
}

// DescribeRequest starts [OpDescribe].
type DescribeRequest struct {
	Source Source `json:"source"`
	Limits Limits `json:"limits"`
	// What is [StepSnapshots], [StepHistory] or [StepManifests].
	What       Kind   `json:"what"`
	SnapshotID *int64 `json:"snapshot-id,omitempty"`
}

// InspectRequest starts an operation that returns rows: [OpInspect], [OpHealth], [OpVerify] or [OpDiff].
type InspectRequest struct {
	Source      Source       `json:"source"`
	Limits      Limits       `json:"limits"`
	Table       string       `json:"table"`
	Refinements []Refinement `json:"refinements,omitempty"`
	Offset      int64        `json:"offset,omitempty"`
	Limit       *int64       `json:"limit,omitempty"`

	// Worst is for [OpHealth].
	Worst int `json:"worst,omitempty"`
	// DataFiles and AllSnapshots are for [OpVerify].
	DataFiles    bool `json:"data-files,omitempty"`
	AllSnapshots bool `json:"all-snapshots,omitempty"`
	// From, To and Files are for [OpDiff].
	From  string `json:"from,omitempty"`
	To    string `json:"to,omitempty"`
	Files bool   `json:"files,omitempty"`
}

// Table is the part of table metadata that stays small.
type Table struct {
	Source             Source            `json:"source"`
	FormatVersion      int               `json:"format-version"`
	UUID               string            `json:"table-uuid"`
	Location           string            `json:"location"`
	LastUpdatedMs      int64             `json:"last-updated-ms"`
	LastSequenceNumber int64             `json:"last-sequence-number"`
	Properties         map[string]string `json:"properties"`
	Schemas            []Schema          `json:"schemas"`
	CurrentSchemaID    int               `json:"current-schema-id"`
	Specs              []PartitionSpec   `json:"partition-specs"`
	DefaultSpecID      int               `json:"default-spec-id"`
	CurrentSnapshot    *Snapshot         `json:"current-snapshot,omitempty"`
	Refs               []Ref             `json:"refs"`
}

// Schema is a table schema or a projection of one.
type Schema struct {
	ID                 int     `json:"schema-id"`
	IdentifierFieldIDs []int   `json:"identifier-field-ids,omitempty"`
	Fields             []Field `json:"fields"`
}

// Field is a column, or a part of a nested one.
type Field struct {
	ID       int    `json:"id"`
	Name     string `json:"name"`
	Required bool   `json:"required"`
	// Type is a primitive's name, or struct, list or map.
	Type string `json:"type"`
	Doc  string `json:"doc,omitempty"`
	// InitialDefault and WriteDefault are JSON text, or empty.
	InitialDefault string `json:"initial-default,omitempty"`
	WriteDefault   string `json:"write-default,omitempty"`
	// Fields are a struct's fields, a list's element, or a map's key and value.
	Fields []Field `json:"fields,omitempty"`
}

// PartitionSpec says how rows map to partitions.
type PartitionSpec struct {
	ID     int              `json:"spec-id"`
	Fields []PartitionField `json:"fields"`
}

// PartitionField is one transform of a source column.
type PartitionField struct {
	FieldID   int    `json:"field-id"`
	SourceID  int    `json:"source-id"`
	Name      string `json:"name"`
	Transform string `json:"transform"`
	// Type is the type of the partition value.
	Type string `json:"type"`
}

// Snapshot is the state of a table after one commit.
type Snapshot struct {
	ID             int64  `json:"snapshot-id"`
	ParentID       *int64 `json:"parent-snapshot-id,omitempty"`
	SequenceNumber int64  `json:"sequence-number"`
	TimestampMs    int64  `json:"timestamp-ms"`
	// Operation is append, replace, overwrite or delete, or empty without a summary.
	Operation    string            `json:"operation"`
	Summary      map[string]string `json:"summary"`
	ManifestList string            `json:"manifest-list"`
	SchemaID     *int              `json:"schema-id,omitempty"`
	FirstRowID   *int64            `json:"first-row-id,omitempty"`
	AddedRows    *int64            `json:"added-rows,omitempty"`
}

// Ref is a branch or a tag.
type Ref struct {
	Name string `json:"name"`
	// Type is branch or tag.
	Type               string `json:"type"`
	SnapshotID         int64  `json:"snapshot-id"`
	MinSnapshotsToKeep *int64 `json:"min-snapshots-to-keep,omitempty"`
	MaxSnapshotAgeMs   *int64 `json:"max-snapshot-age-ms,omitempty"`
	MaxRefAgeMs        *int64 `json:"max-ref-age-ms,omitempty"`
}

// HistoryEntry records when a snapshot became current.
type HistoryEntry struct {
	TimestampMs int64 `json:"timestamp-ms"`
	SnapshotID  int64 `json:"snapshot-id"`
}

// Manifest is an entry of a manifest list. A nil count is unknown.
type Manifest struct {
	Path   string `json:"path"`
	Length int64  `json:"length"`
	SpecID int    `json:"spec-id"`
	// Content is data or deletes.
	Content           string `json:"content"`
	SequenceNumber    int64  `json:"sequence-number"`
	MinSequenceNumber int64  `json:"min-sequence-number"`
	AddedSnapshotID   int64  `json:"added-snapshot-id"`
	// AddedTimestampMs is that snapshot's time, or nil once it has expired.
	AddedTimestampMs   *int64         `json:"added-timestamp-ms,omitempty"`
	AddedFilesCount    *int64         `json:"added-files-count,omitempty"`
	ExistingFilesCount *int64         `json:"existing-files-count,omitempty"`
	DeletedFilesCount  *int64         `json:"deleted-files-count,omitempty"`
	AddedRowsCount     *int64         `json:"added-rows-count,omitempty"`
	ExistingRowsCount  *int64         `json:"existing-rows-count,omitempty"`
	DeletedRowsCount   *int64         `json:"deleted-rows-count,omitempty"`
	FirstRowID         *int64         `json:"first-row-id,omitempty"`
	Partitions         []FieldSummary `json:"partitions"`
}

// FieldSummary is the range of one partition field in a manifest. Bounds are
// nil, bool, int64, float64 or string, in Iceberg's JSON single-value form.
type FieldSummary struct {
	ContainsNull bool  `json:"contains-null"`
	ContainsNaN  *bool `json:"contains-nan,omitempty"`
	LowerBound   any   `json:"lower-bound"`
	UpperBound   any   `json:"upper-bound"`
	// LowerText and UpperText are the bounds of a year, a month or an hour as people write them.
	LowerText *string `json:"lower-text,omitempty"`
	UpperText *string `json:"upper-text,omitempty"`
}
