package abi

// RewriteRequest starts [OpRewrite], whose result is a [RewriteResult].
type RewriteRequest struct {
	Source             Source            `json:"source"`
	Limits             Limits            `json:"limits"`
	SpecID             *int              `json:"spec-id,omitempty"`
	AllSpecs           bool              `json:"all-specs,omitempty"`
	Condition          string            `json:"condition,omitempty"`
	Choose             bool              `json:"choose,omitempty"`
	SortBy             []string          `json:"sort-by,omitempty"`
	StagingLocation    string            `json:"staging-location,omitempty"`
	SnapshotProperties map[string]string `json:"snapshot-properties,omitempty"`
	TargetSize         int64             `json:"target-size,omitempty"`
	DryRun             bool              `json:"dry-run,omitempty"`
	Filter             string            `json:"filter,omitempty"`
	Recount            bool              `json:"recount,omitempty"`
	RecordOpenedPath   bool              `json:"record-opened-path,omitempty"`
	PreviewResult      bool              `json:"preview-result,omitempty"`
	Branch             *string           `json:"branch,omitempty"`
	MinManifests       int               `json:"min-manifests,omitempty"`
}

// RewriteResult says what a rewrite did, or what a dry run would do.
type RewriteResult struct {
	RewrittenManifests []Manifest `json:"rewritten-manifests"`
	AddedManifests     []Manifest `json:"added-manifests"`
	KeptManifests      []Manifest `json:"kept-manifests"`
	// Snapshot is nil when nothing was committed.
	Snapshot         *Snapshot `json:"snapshot,omitempty"`
	MetadataLocation string    `json:"metadata-location"`
	// OtherSpecManifests were left alone because of their partition spec.
	OtherSpecManifests int `json:"other-spec-manifests"`
	// Entries is the number of manifest entries rewritten.
	Entries int64 `json:"entries"`
	// Attempts is the number of commits tried.
	Attempts int            `json:"attempts"`
	Before   ManifestTotals `json:"before"`
	After    ManifestTotals `json:"after"`
	// Mended names what was put right beside the layout: [MendedCounts], [MendedSummaries] and [MendedPaths].
	Mended []string `json:"mended,omitempty"`
	// Branch is the branch that was rewritten.
	Branch string `json:"branch,omitempty"`
}

// What a rewrite can mend.
const (
	MendedCounts    = "counts"
	MendedSummaries = "summaries"
	MendedPaths     = "paths"
)

// Compare is the body of [StepCompare], which a [Comparison] answers.
type Compare struct {
	// Recorded is the folder in which the table says that its metadata is.
	Recorded string `json:"recorded"`
}

// Comparison says what the recorded folder is to the one that was opened.
type Comparison struct {
	Relation Relation `json:"relation"`
}

// Relation is how two folders are related.
type Relation string

// The relations.
const (
	// RelationSame is one folder under two names.
	RelationSame Relation = "same"
	// RelationOther is another local folder, which holds table metadata too.
	RelationOther Relation = "other"
	// RelationUnseen is all else.
	RelationUnseen Relation = "unseen"
)

// ManifestTotals sums a snapshot's manifests.
type ManifestTotals struct {
	Manifests int   `json:"manifests"`
	Bytes     int64 `json:"bytes"`
	// Opened is how many of them the request's filter opens, if it has one.
	Opened *int `json:"opened,omitempty"`
}

// Now answers [StepNow].
type Now struct {
	TimeMs int64 `json:"time-ms"`
	// Random holds 16 fresh bytes from a secure source.
	Random []byte `json:"random"`
}

// Sleep is the body of [StepSleep].
type Sleep struct {
	Ms int64 `json:"ms"`
}

// Spill is the body of [StepSpill]: bytes to append to a scratch file.
type Spill struct {
	Run  int
	Data []byte
}

// AppendTo implements [Appender].
func (m Spill) AppendTo(dst []byte) []byte {
	dst = AppendInt(appendKey(AppendMap(dst, 2), "run"), int64(m.Run))
	return AppendBytes(appendKey(dst, "data"), m.Data)
}

// ParseFrom implements [Parser].
func (m *Spill) ParseFrom(r *Reader) {
	for key := range r.Keys() {
		switch string(key) {
		case "run":
			m.Run = int(r.Int())
		case "data":
			m.Data = r.Bytes()
		default:
			r.Skip()
		}
	}
}

// Unspill is the body of [StepUnspill], which an [Unspilled] answers.
type Unspill struct {
	Run    int   `json:"run"`
	Offset int64 `json:"offset"`
	Length int64 `json:"length"`
}

// Unspilled holds bytes of a scratch file.
type Unspilled struct {
	Data []byte
}

// AppendTo implements [Appender].
func (m Unspilled) AppendTo(dst []byte) []byte {
	return AppendBytes(appendKey(AppendMap(dst, 1), "data"), m.Data)
}

// ParseFrom implements [Parser].
func (m *Unspilled) ParseFrom(r *Reader) {
	for key := range r.Keys() {
		if string(key) == "data" {
			m.Data = r.Bytes()
		} else {
			r.Skip()
		}
	}
}

// Write is the body of [StepWrite].
type Write struct {
	Path string `json:"path"`
	Data []byte `json:"data"`
	// More says that the next write continues this file.
	More bool `json:"more,omitempty"`
	// Size, if not 0, is the length that the whole file will have.
	Size int64 `json:"size,omitempty"`
	// Replace allows the file to exist. It is only for the version hint.
	Replace bool `json:"replace,omitempty"`
}

// Move is the body of [StepMove].
type Move struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Delete is the body of [StepDelete].
type Delete struct {
	Paths []string `json:"paths"`
	// Expired marks metadata files that fell off the metadata log.
	Expired bool `json:"expired,omitempty"`
}

// Loaded answers [StepLoad].
type Loaded struct {
	MetadataLocation string `json:"metadata-location"`
}

// Commit is the body of [StepCommit]. Which fields are set depends on the
// table's [CommitStyle].
type Commit struct {
	BaseLocation     string `json:"base-location"`
	MetadataLocation string `json:"metadata-location,omitempty"`
	Metadata         []byte `json:"metadata,omitempty"`
	Request          string `json:"request,omitempty"`
	// Result is what the rewrite will report if this commit is applied, but for
	// its metadata location and attempts. It is sent with PreviewResult.
	Result *RewriteResult `json:"result,omitempty"`
}

// Outcome is what is known about a commit.
type Outcome string

// The three outcomes. Only a refused commit is certain not to be applied.
const (
	OutcomeCommitted Outcome = "committed"
	OutcomeRefused   Outcome = "refused"
	OutcomeUnknown   Outcome = "unknown"
)

// CommitResult answers [StepCommit].
type CommitResult struct {
	Outcome Outcome `json:"outcome"`
	// Conflict says that a refused commit lost to another, and may be retried.
	Conflict bool   `json:"conflict,omitempty"`
	Error    *Error `json:"error,omitempty"`
	// MetadataLocation is the file that a REST catalog wrote.
	MetadataLocation string `json:"metadata-location,omitempty"`
}
