package scan

import (
	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/deletes"
	"github.com/iceplan/iceplan/planner/internal/expressions"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/partition"
	"github.com/iceplan/iceplan/planner/internal/steps"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// job is all that the shards of a scan share. Its encoding is a fork's context.
type job struct {
	settings
	schema  *types.Schema
	specs   partition.Specs
	filter  *expressions.Expr
	deletes *deletes.Index
}

// settings are the parts of a job that are plain data.
type settings struct {
	Kind            abi.ScanKind      `json:"kind"`
	Output          abi.Output        `json:"output"`
	Filters         []string          `json:"filters"`
	CaseSensitive   bool              `json:"case-sensitive"`
	IgnoreResiduals bool              `json:"ignore-residuals"`
	Stats           manifests.Columns `json:"stats"`
	// GroupBy holds the ids of the partition fields in the grouping key.
	GroupBy   []int `json:"group-by"`
	SkipLimit int64 `json:"skip-limit"`
	// Changes are the snapshots that an incremental scan counts, oldest first.
	Incremental bool    `json:"incremental"`
	Changes     []int64 `json:"changes"`
}

type jobHeader struct {
	Settings settings            `json:"settings"`
	Schema   abi.Schema          `json:"schema"`
	Specs    []abi.PartitionSpec `json:"specs"`
}

func (j *job) encode() ([]byte, error) {
	header := jobHeader{Settings: j.settings, Schema: j.schema.ToABI()}
	for _, spec := range j.specs {
		header.Specs = append(header.Specs, spec.ToABI())
	}
	encoded, err := abi.Append(nil, header)
	return abi.AppendList(encoded, j.deletes.Files, deletes.Append), err
}

func decodeJob(host *steps.Host, context []byte) (j *job, err error) {
	r := abi.NewReader(context)
	var header jobHeader
	if err := abi.Unmarshal(r.Raw(), &header); err != nil {
		return nil, err
	}
	j = &job{settings: header.Settings}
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
	if j.filter, err = Bind(host, j.schema, j.CaseSensitive, j.Filters...); err != nil {
		return nil, err
	}
	files := abi.ReadList(r, func(r *abi.Reader) deletes.File {
		host.Work(1000)
		return deletes.Read(r)
	})
	if r.Err() != nil {
		return nil, r.Err()
	}
	j.deletes, err = deletes.NewIndex(files, host.Work)
	return j, err
}

// ShardRunner runs shards for other instances, and keeps their last context.
type ShardRunner struct {
	worker *worker
}

// Run runs one shard.
func (s *ShardRunner) Run(host *steps.Host, reader *manifests.Reader, request abi.ShardRequest) error {
	if len(request.Context) > 0 {
		s.worker = nil
		j, err := decodeJob(host, request.Context)
		if err != nil {
			return err
		}
		s.worker = newWorker(host, reader, j, func(partial []byte) error { return host.Emit(abi.StepPartial, abi.Bin(partial)) })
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
