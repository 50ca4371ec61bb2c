package abi

// ScanKind is the kind of scan to plan.
type ScanKind string

// The kinds of scan.
const (
	ScanTable                ScanKind = "table"
	ScanBatch                ScanKind = "batch"
	ScanIncrementalAppend    ScanKind = "incremental-append"
	ScanIncrementalChangelog ScanKind = "incremental-changelog"
	ScanPositionDeletes      ScanKind = "position-deletes"
)

// Output is what a plan produces.
type Output string

// The outputs of a plan.
const (
	OutputScan        Output = "scan"
	OutputFiles       Output = "files"
	OutputGroups      Output = "groups"
	OutputExplanation Output = "explanation"
	OutputAggregates  Output = "aggregates"
	OutputMatches     Output = "matches"
)

// PlanRequest starts [OpPlan], whose result is a [PlanResult].
type PlanRequest struct {
	Source      Source       `json:"source"`
	Limits      Limits       `json:"limits"`
	Scan        ScanKind     `json:"scan"`
	Refinements []Refinement `json:"refinements,omitempty"`
	Output      Output       `json:"output"`
	SkipLimit   *int64       `json:"skip-limit,omitempty"`
	ShardSize   int64        `json:"shard-size,omitempty"`
	// Aggregates are those of [OutputAggregates], such as "count(*), max(ts)".
	Aggregates string `json:"aggregates,omitempty"`
	// RowFilter and Rows, a JSON array, are those of [OutputMatches].
	RowFilter string `json:"row-filter,omitempty"`
	Rows      string `json:"rows,omitempty"`
	// Index says that the host serves [StepRecall] and [StepRemember].
	Index bool `json:"index,omitempty"`
}

// RefinementOp names a method of a scan builder.
type RefinementOp string

// The builder methods. docs/abi.md gives their arguments.
const (
	RefineFilter                RefinementOp = "filter"
	RefineSelect                RefinementOp = "select"
	RefineProject               RefinementOp = "project"
	RefineCaseSensitive         RefinementOp = "case-sensitive"
	RefineIncludeColumnStats    RefinementOp = "include-column-stats"
	RefineIncludeSQL            RefinementOp = "include-sql"
	RefineIgnoreResiduals       RefinementOp = "ignore-residuals"
	RefineOption                RefinementOp = "option"
	RefineGroupByPartition      RefinementOp = "group-by-partition"
	RefineMinRowsRequested      RefinementOp = "min-rows-requested"
	RefineUseSnapshot           RefinementOp = "use-snapshot"
	RefineUseRef                RefinementOp = "use-ref"
	RefineAsOfTime              RefinementOp = "as-of-time"
	RefineAppendsBetween        RefinementOp = "appends-between"
	RefineAppendsAfter          RefinementOp = "appends-after"
	RefineFromSnapshotInclusive RefinementOp = "from-snapshot-inclusive"
	RefineFromSnapshotExclusive RefinementOp = "from-snapshot-exclusive"
	RefineToSnapshot            RefinementOp = "to-snapshot"
	RefineUseBranch             RefinementOp = "use-branch"
	RefineRowDeletes            RefinementOp = "row-deletes"
	RefineReadablePartitions    RefinementOp = "readable-partitions"
	RefineSortBy                RefinementOp = "sort-by"
)

// Refinement is one call on a scan builder. Hosts only record calls, and the
// guest replays them, so that every host follows the same rules.
type Refinement struct {
	Op     RefinementOp `json:"op"`
	ID     int64        `json:"id,omitempty"`
	ToID   int64        `json:"to-id,omitempty"`
	Name   string       `json:"name,omitempty"`
	Names  []string     `json:"names,omitempty"`
	Value  string       `json:"value,omitempty"`
	Flag   bool         `json:"flag,omitempty"`
	Schema *Schema      `json:"schema,omitempty"`
}

// Expression is a filter in each of its forms.
type Expression struct {
	JSON string
	Text string
	// SQL is set after [RefineIncludeSQL].
	SQL string
}

// Scan is the body of [StepScan]: what the refinements resolved to.
type Scan struct {
	Snapshot          *Snapshot  `json:"snapshot,omitempty"`
	Schema            Schema     `json:"schema"`
	Filter            Expression `json:"filter"`
	CaseSensitive     bool       `json:"case-sensitive"`
	SplitSize         int64      `json:"split-size"`
	SplitLookback     int64      `json:"split-lookback"`
	SplitOpenFileCost int64      `json:"split-open-file-cost"`
}

// The lengths of the positional arrays in [StepTasks], [StepGroups] and
// [StepDeleteFiles]. A later module may send longer ones.
const (
	BatchLen  = 3
	TaskLen   = 8
	ChangeLen = 3
	GroupLen  = 5
	FileLen   = 18
	StatsLen  = 6
)

// PlanResult ends a plan.
type PlanResult struct {
	Report      *Report      `json:"report,omitempty"`
	Explanation *Explanation `json:"explanation,omitempty"`
	Matches     []bool       `json:"matches,omitempty"`
}

// Report describes a finished plan, with the metric names of Java's ScanReport.
type Report struct {
	TableName           string   `json:"table-name"`
	SnapshotID          *int64   `json:"snapshot-id,omitempty"`
	Filter              string   `json:"filter"`
	SchemaID            int      `json:"schema-id"`
	ProjectedFieldIDs   []int    `json:"projected-field-ids"`
	ProjectedFieldNames []string `json:"projected-field-names"`
	Metrics             Metrics  `json:"metrics"`
}

// Metrics are the counters of a [Report].
type Metrics struct {
	TotalDataManifests         int64 `json:"total-data-manifests"`
	TotalDeleteManifests       int64 `json:"total-delete-manifests"`
	ScannedDataManifests       int64 `json:"scanned-data-manifests"`
	ScannedDeleteManifests     int64 `json:"scanned-delete-manifests"`
	SkippedDataManifests       int64 `json:"skipped-data-manifests"`
	SkippedDeleteManifests     int64 `json:"skipped-delete-manifests"`
	SkippedDataFiles           int64 `json:"skipped-data-files"`
	SkippedDeleteFiles         int64 `json:"skipped-delete-files"`
	ResultDataFiles            int64 `json:"result-data-files"`
	ResultDeleteFiles          int64 `json:"result-delete-files"`
	TotalFileSizeInBytes       int64 `json:"total-file-size-in-bytes"`
	TotalDeleteFileSizeInBytes int64 `json:"total-delete-file-size-in-bytes"`
	IndexedDeleteFiles         int64 `json:"indexed-delete-files"`
	EqualityDeleteFiles        int64 `json:"equality-delete-files"`
	PositionalDeleteFiles      int64 `json:"positional-delete-files"`
	DVs                        int64 `json:"dvs"`
}

// The stages of an [Explanation], in order.
const (
	StageSnapshot   = "snapshot"
	StageManifests  = "manifests"
	StagePartitions = "partitions"
	StageMetrics    = "metrics"
)

// Explanation is the funnel of a filter, and why it was not narrower.
type Explanation struct {
	Stages       []Stage `json:"stages"`
	Notes        []Note  `json:"notes"`
	SkipsOmitted int64   `json:"skips-omitted"`
}

// Stage counts the data that is left after one round of pruning. A nil count
// is not recorded in the table's metadata.
type Stage struct {
	Name      string `json:"name"`
	Manifests int64  `json:"manifests"`
	Files     *int64 `json:"files,omitempty"`
	Bytes     *int64 `json:"bytes,omitempty"`
}

// Note says why a predicate pruned less than one might hope.
type Note struct {
	// Kind is no-statistics, not-partitioned, transform, overlapping-manifests,
	// long-list, truncated-bounds or opaque. An opaque note has no column.
	Kind    string `json:"kind"`
	Column  string `json:"column"`
	Message string `json:"message"`
}

// Skip is a manifest or a file that a scan ruled out.
type Skip struct {
	// Kind is manifest or file.
	Kind string `json:"kind"`
	// Content is data or deletes.
	Content string   `json:"content"`
	Path    string   `json:"path"`
	Size    int64    `json:"size"`
	Stage   string   `json:"stage"`
	Reasons []Reason `json:"reasons"`
}

// Reason is a predicate, and the statistic that shows that no row meets it.
type Reason struct {
	Predicate string `json:"predicate"`
	Evidence  string `json:"evidence"`
}

// AppendTo implements [Appender].
func (m *Skip) AppendTo(dst []byte) []byte {
	dst = AppendString(appendKey(AppendMap(dst, 6), "kind"), m.Kind)
	dst = AppendString(appendKey(dst, "content"), m.Content)
	dst = AppendString(appendKey(dst, "path"), m.Path)
	dst = AppendInt(appendKey(dst, "size"), m.Size)
	dst = AppendString(appendKey(dst, "stage"), m.Stage)
	return AppendList(appendKey(dst, "reasons"), m.Reasons, func(dst []byte, r Reason) []byte {
		dst = AppendString(appendKey(AppendMap(dst, 2), "predicate"), r.Predicate)
		return AppendString(appendKey(dst, "evidence"), r.Evidence)
	})
}
