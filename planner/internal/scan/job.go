package scan

import (
	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/aggregates"
	"github.com/iceplan/iceplan/planner/internal/deletes"
	"github.com/iceplan/iceplan/planner/internal/expressions"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/partition"
	"github.com/iceplan/iceplan/planner/internal/pruning"
	"github.com/iceplan/iceplan/planner/internal/steps"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// job is all that the shards of a scan share. Its encoding is a fork's context.
type job struct {
	settings
	schema  *types.Schema
	specs   partition.Specs
	filter  *expressions.Expr
	deletes deletes.List
	// sqlFilter is the filter under SQL's rules for nulls. It is set where rows are counted, and for SQL residuals.
	sqlFilter  *expressions.Expr
	aggregates []aggregates.Aggregate
}

// settings are the parts of a job that are plain data.
type settings struct {
	// MetadataLocation is blamed for a fault that lies in no one manifest.
	MetadataLocation string `json:"metadata-location"`

	Kind            abi.ScanKind         `json:"kind"`
	Output          abi.Output           `json:"output"`
	Filters         []string             `json:"filters"`
	CaseSensitive   bool                 `json:"case-sensitive"`
	IgnoreResiduals bool                 `json:"ignore-residuals"`
	SQL             bool                 `json:"sql"`
	Readable        bool                 `json:"readable"`
	OpaqueTerms     bool                 `json:"opaque-terms"`
	Clock           expressions.Clock    `json:"clock"`
	Stats           manifests.Columns    `json:"stats"`
	Strictness      manifests.Strictness `json:"strictness"`
	// IndexScope is set if the manifest index is used, and IndexColumns are the field ids that it needs.
	IndexScope   string `json:"index-scope"`
	IndexColumns []int  `json:"index-columns"`
	// GroupBy holds the ids of the partition fields in the grouping key.
	GroupBy   []int `json:"group-by"`
	SkipLimit int64 `json:"skip-limit"`
	// Limited is set for a plan that stops once it has enough rows.
	Limited bool `json:"limited"`
	// Aggregates is their text. ByPartition groups them by whole partitions, and not by GroupBy.
	Aggregates  string `json:"aggregates"`
	ByPartition bool   `json:"by-partition"`
	// Reached, if set, holds values that the mins and maxes have reached in other manifests.
	Reached []byte `json:"reached"`
	// Changes are the snapshots that an incremental scan counts, oldest first.
	Incremental bool    `json:"incremental"`
	Changes     []int64 `json:"changes"`
	// Timeline is set with RowDeletes, for a changelog that follows delete files.
	RowDeletes bool     `json:"row-deletes"`
	Timeline   timeline `json:"timeline"`
}

// shown returns a tuple as the host gets it.
func (s *settings) shown(t partition.Tuple) partition.Tuple {
	if s.Readable {
		return t.Readable()
	}
	return t
}

type jobHeader struct {
	Settings settings            `json:"settings"`
	Schema   abi.Schema          `json:"schema"`
	Specs    []abi.PartitionSpec `json:"specs"`
	// DeleteFiles counts the list that follows the header.
	DeleteFiles int    `json:"delete-files"`
	DeleteLives []byte `json:"delete-lives"`
}

func (j *job) encode() ([]byte, error) {
	header := jobHeader{Settings: j.settings, Schema: j.schema.ToABI(), DeleteFiles: j.deletes.Count, DeleteLives: j.deletes.Lives}
	for _, spec := range j.specs {
		header.Specs = append(header.Specs, spec.ToABI())
	}
	encoded, err := abi.Append(nil, header)
	return append(encoded, j.deletes.Data...), err
}

func decodeJob(host *steps.Host, context []byte) (j *job, err error) {
	var header jobHeader
	encoded := abi.NewReader(context).Raw()
	if err := abi.Unmarshal(encoded, &header); err != nil {
		return nil, err
	}
	j = &job{settings: header.Settings, deletes: deletes.List{Count: header.DeleteFiles, Data: context[len(encoded):], Lives: header.DeleteLives}}
	for _, s := range header.Specs {
		spec, err := partition.SpecFromABI(s)
		if err != nil {
			return nil, err
		}
		j.specs = append(j.specs, spec)
	}
	if j.schema, err = types.SchemaFromABI(header.Schema); err != nil {
		return nil, err
	}
	options := j.filterOptions()
	options.Quiet = true
	return j, j.bind(host, options)
}

// bind reads the job's filters and aggregates.
func (j *job) bind(host *steps.Host, options expressions.Options) (err error) {
	aggregating := j.Output == abi.OutputAggregates
	options.SQL = aggregating || j.SQL
	if j.filter, err = expressions.Bind(host, j.schema, options, j.Filters...); err != nil {
		return err
	}
	if j.SQL {
		if err := expressions.CheckSQL(j.filter); err != nil {
			return err
		}
	}
	switch {
	case aggregating:
		j.sqlFilter = expressions.SQL(j.filter)
		j.aggregates, err = aggregates.Parse(j.Aggregates, j.schema, j.CaseSensitive, host.Work)
	case j.SQL:
		j.sqlFilter = expressions.SQL(j.filter)
	case j.Limited:
		// Tasks and residuals stay those of the whole plan, so only the count follows SQL.
		options.SQL, options.Quiet = true, true
		if j.sqlFilter, err = expressions.Bind(host, j.schema, options, j.Filters...); err == nil {
			j.sqlFilter = expressions.SQL(j.sqlFilter)
		}
	}
	return err
}

// newPruner returns the test of what the job must read.
func (j *job) newPruner(host *steps.Host) *pruning.Pruner {
	switch {
	case j.Output != abi.OutputAggregates && !j.SQL:
		return pruning.New(j.filter, host.Work)
	case len(j.Reached) == 0:
		return pruning.NewStrict(j.sqlFilter, host.Work).Pruner()
	}
	return pruning.NewStrict(j.sqlFilter, host.Work).Pruner(aggregates.Passing(j.aggregates, j.Reached))
}

// opaqueTermsOption is off by default, since such a term is a stranger's text that could reach a query engine.
const opaqueTermsOption = "iceplan.opaque-terms"

// filterOptions make every instance read the filters alike, and at the same time of day.
func (j *job) filterOptions() expressions.Options {
	return expressions.Options{
		CaseSensitive: j.CaseSensitive, Specs: j.specs, Clock: &j.Clock, OpaqueTerms: j.OpaqueTerms,
		OpaqueRemedy: "to leave it to the reader, as text in each residual, set the scan option " + opaqueTermsOption + "=true",
	}
}

// ShardRunner runs shards for other instances, and keeps their last context.
type ShardRunner struct {
	worker *worker
}

// Run runs one shard.
func (s *ShardRunner) Run(host *steps.Host, reader *manifests.Reader, request abi.ShardRequest) error {
	host.HoldWarnings()
	if len(request.Context) > 0 {
		s.worker = nil
		j, err := decodeJob(host, request.Context)
		if err != nil {
			return err
		}
		emit := func(partial []byte) error { return host.Emit(abi.StepPartial, abi.Bin(partial)) }
		s.worker = newWorker(host, reader, j, emit)
		if j.Limited {
			s.worker.limit = &rowLimit{forked: true}
		}
	}
	if s.worker == nil {
		return abi.Errorf(abi.CodeInvalidArgument, "run_shard needs a context, since this instance holds none")
	}
	var files []*manifests.File
	r := abi.NewReader(request.Work)
	for r.More() {
		files = append(files, &manifests.File{})
		files[len(files)-1].ParseFrom(r)
	}
	if r.Err() != nil {
		return r.Err()
	}
	return s.worker.run(files)
}
