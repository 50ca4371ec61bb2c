package planner_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/abi"
	pt "github.com/iceplan/iceplan/planner/internal/plannertest"
)

// The targets below replace one part of this table, and plan all of it. Its
// first manifest holds data, its second every kind of delete, and its third
// makes a second shard.
func fuzzTable() pt.Table {
	uuid := bytes.Repeat([]byte{0x40}, 16)
	partition := func(name string) []any { return []any{name, 19000, 1.5, []byte{1, 0}, uuid} }
	summaries := []pt.Summary{
		{Lower: []byte("ab"), Upper: []byte("cd")}, {Null: true, Lower: pt.Int(19000), Upper: pt.Int(19000)},
		{NaN: false, Lower: pt.Double(1.5), Upper: pt.Double(1.5)}, {Lower: []byte{1, 0}, Upper: []byte{1, 0}}, {Lower: uuid, Upper: uuid},
	}
	stats := []pt.Stat{
		{ID: 1, Values: 10, Nulls: 0, Lower: pt.Long(1), Upper: pt.Long(9)}, {ID: 2, Lower: []byte("ab"), Upper: []byte("abé")},
		{ID: 4, Values: 10, Nulls: 1, NaNs: 2}, {ID: 5, Lower: []byte{1, 0}, Upper: []byte{1, 9}}, {ID: 6, Lower: uuid, Upper: uuid},
	}
	data := pt.Manifest{Summaries: summaries, Entries: []pt.Entry{
		{Path: "a", Partition: partition("ab"), Stats: stats, With: pt.Object{"split_offsets": []int{4, 500}}},
		{Path: "b", Partition: partition("cd"), Status: pt.Existing, With: pt.Object{"sequence_number": 1, "snapshot_id": 1}},
	}}
	deletes := pt.Manifest{Summaries: summaries, Entries: []pt.Entry{
		{Path: "eq", Content: pt.EqualityDeletes, Partition: partition("ab"), Stats: stats[:1], With: pt.Object{"equality_ids": []int{1, 4}}},
		{Path: "pos", Content: pt.PositionDeletes, Partition: partition("ab")},
		vector("dv", "b", partition("cd")...),
	}}
	list := pt.Object{"type": "list", "element-id": 8, "element": "int", "element-required": true}
	return pt.Table{
		Version: 3,
		Schemas: []pt.Schema{append(
			pt.Columns("id long", "s string", "ts timestamptz", "x double", "dec decimal(9,2)", "u uuid"), pt.Column{ID: 7, Name: "tags", Type: list},
		)},
		Specs: []pt.Spec{{
			{Source: 2, Name: "s2", Transform: "truncate[2]"}, {Source: 3, Name: "day", Transform: "day"},
			identity(4, "x"), identity(5, "dec"), identity(6, "u"),
		}},
		Snapshots:  []pt.Snapshot{{Manifests: []pt.Manifest{data}}, {Operation: "delete", Manifests: []pt.Manifest{deletes, pt.Of(in("c", partition("ab")...))}}},
		Properties: map[string]string{"read.split.target-size": "100000"},
	}
}

var fuzzFilters = []string{
	`id > 5 AND s LIKE 'a%' OR x IS NAN OR dec IN (2.56, 3) AND u != '40404040-4040-4040-4040-404040404040'`,
	`ts < '2022-01-01' OR x > 2 OR s IS NULL OR truncate(10, id) = 20 OR dec < 1 OR u > '50404040-4040-4040-4040-404040404040'`,
}

// fuzzHost has limits that keep each input quick.
func fuzzHost(files pt.Files) *pt.Host {
	return &pt.Host{Files: files, MaxSteps: 100, Limits: abi.Limits{MetadataSize: 1 << 20, BlockSize: 1 << 20}}
}

// requireNoFault accepts any error but one that blames iceplan itself.
func requireNoFault(t *testing.T, err error) {
	t.Helper()
	require.NotErrorIs(t, err, abi.CodeInternal)
}

// checkPlans requires that a filter only ever removes files from the plan, and
// that an explanation counts the files that the plan has.
func checkPlans(t *testing.T, h *pt.Host) {
	request := abi.PlanRequest{Source: abi.Source{MetadataLocation: pt.MetadataPath, Key: "one"}, ShardSize: 1}
	request.Refinements = []abi.Refinement{{Op: abi.RefineIncludeColumnStats}}
	whole, err := h.Plan(request)
	requireNoFault(t, err)
	checkUpkeep(t, h, errors.Is(err, abi.CodeCorrupt))
	if err != nil {
		return
	}
	for _, filter := range fuzzFilters {
		request.Refinements, request.Output = pt.Where(filter), abi.OutputFiles
		filtered, err := h.Plan(request)
		requireNoFault(t, err)
		if err != nil {
			continue
		}
		require.Subset(t, whole.Paths(), filtered.Paths())
		request.Output = abi.OutputExplanation
		explained, err := h.Plan(request)
		requireNoFault(t, err)
		if err == nil {
			require.EqualValues(t, len(filtered.Tasks), *explained.Explanation.Stages[3].Files)
		}
	}
	request.Refinements, request.Output = []abi.Refinement{{Op: abi.RefineGroupByPartition}}, abi.OutputGroups
	_, err = h.Plan(request)
	requireNoFault(t, err)
}

// checkUpkeep requires that verify finds damage wherever a plan does.
func checkUpkeep(t *testing.T, h *pt.Host, planFoundDamage bool) {
	request := abi.InspectRequest{Source: abi.Source{MetadataLocation: pt.MetadataPath, Key: "one"}, Limits: h.Limits}
	for _, op := range []abi.Operation{abi.OpHealth, abi.OpDiff} {
		_, err := h.Run(op, request)
		requireNoFault(t, err)
	}
	request.Refinements = pt.Where("severity IN ('damage', 'not-checked')")
	steps, err := h.Run(abi.OpVerify, request)
	requireNoFault(t, err)
	if err == nil && planFoundDamage {
		require.NotEmpty(t, encodedRows(t, steps))
	}
}

// avroParts is an uncompressed file of one block, taken apart so that mutations
// reach the records and do not just break the framing.
type avroParts struct {
	header  []byte
	count   uint8
	records []byte
}

func splitAvro(file []byte) avroParts {
	parts := bytes.SplitAfter(file, []byte(pt.SyncMarker))
	count, n := binary.Varint(parts[1])
	size, m := binary.Varint(parts[1][n:])
	return avroParts{parts[0], uint8(count), parts[1][n+m:][:size]}
}

func (p avroParts) join() []byte {
	framing := binary.AppendVarint(binary.AppendVarint(nil, int64(p.count)), int64(len(p.records)))
	return slices.Concat(p.header, framing, p.records, []byte(pt.SyncMarker))
}

func fuzzRecords(f *testing.F, paths ...string) {
	files := fuzzTable().Build()
	for i, path := range paths {
		parts := splitAvro(files[path])
		f.Add(uint8(i), parts.count, parts.records)
	}
	h := fuzzHost(nil) // Its instances stay warm, since parsing schemas costs more than the rest.
	f.Fuzz(func(t *testing.T, which, count uint8, records []byte) {
		path := paths[int(which)%len(paths)]
		h.Files, h.Warnings = files.With(path, avroParts{splitAvro(files[path]).header, count, records}.join()), nil
		checkPlans(t, h)
	})
}

func FuzzManifestList(f *testing.F) { fuzzRecords(f, pt.ListPath(2)) }

func FuzzManifest(f *testing.F) { fuzzRecords(f, pt.ManifestPath(1), pt.ManifestPath(2)) }

func FuzzMetadata(f *testing.F) {
	files := fuzzTable().Build()
	f.Add(files[pt.MetadataPath])
	f.Add([]byte(`{"format-version":1,"location":"` + pt.Location + `","last-updated-ms":1,"schema":{"fields":[
{"id":1,"name":"id","required":true,"type":"int"},{"id":2,"name":"m","required":false,"type":
{"type":"map","key-id":3,"key":"fixed[2]","value-id":4,"value-required":false,"value":{"type":"struct","fields":[]}}}]},
"partition-spec":[{"name":"s2","transform":"void","source-ids":[2]}],"current-snapshot-id":1,
"snapshots":[{"snapshot-id":1,"timestamp-ms":1,"manifests":["` + pt.ManifestPath(1) + `"]}]}`))
	f.Fuzz(func(t *testing.T, metadata []byte) {
		h, source := fuzzHost(files.With(pt.MetadataPath, metadata)), abi.Source{MetadataLocation: pt.MetadataPath, Key: "one"}
		if _, err := h.Run(abi.OpOpen, abi.OpenRequest{Source: source, Limits: h.Limits}); err != nil {
			requireNoFault(t, err)
			return
		}
		for _, what := range []abi.Kind{abi.StepSnapshots, abi.StepHistory, abi.StepManifests} {
			_, err := h.Run(abi.OpDescribe, abi.DescribeRequest{Source: source, Limits: h.Limits, What: what})
			requireNoFault(t, err)
		}
		for _, request := range []abi.PlanRequest{
			{Scan: abi.ScanIncrementalAppend},
			{Refinements: []abi.Refinement{{Op: abi.RefineAsOfTime, ID: 1500}, {Op: abi.RefineSelect, Names: []string{"id"}}}},
		} {
			request.Source = source
			_, err := h.Plan(request)
			requireNoFault(t, err)
		}
		checkPlans(t, h)
	})
}

// FuzzRequest sends any bytes to the operations that plan.
func FuzzRequest(f *testing.F) {
	files := fuzzTable().Build()
	operations := []abi.Operation{abi.OpPlan, abi.OpOpen, abi.OpDescribe, abi.OpRunShard}
	source := abi.Source{Location: pt.Location, PathMap: []abi.PathMapping{{From: "s3://a", To: "s3://b"}}}
	projection := abi.Schema{Fields: []abi.Field{{ID: 7, Name: "tags", Type: "list", Fields: []abi.Field{{ID: 8, Name: "element", Type: "int"}}}}}
	add := func(op abi.Operation, request any) {
		message, err := abi.Append(nil, request)
		require.NoError(f, err)
		f.Add(uint8(slices.Index(operations, op)), message)
	}
	add(abi.OpOpen, abi.OpenRequest{Source: source, Limits: abi.Limits{Nesting: 9, MetadataSize: 5000}})
	add(abi.OpDescribe, abi.DescribeRequest{Source: source, What: abi.StepManifests, SnapshotID: new(int64(1))})
	for _, request := range []abi.PlanRequest{
		{Output: abi.OutputExplanation, SkipLimit: new(int64(1)), ShardSize: 1, Refinements: pt.Where("id > 50")},
		{Output: abi.OutputGroups, Refinements: []abi.Refinement{
			{Op: abi.RefineOption, Name: "read.split.target-size", Value: "300"}, {Op: abi.RefineGroupByPartition, Names: []string{"day"}},
			{Op: abi.RefineProject, Schema: &projection}, {Op: abi.RefineAsOfTime, Value: "1970-01-01 00:00:01"},
		}},
		{Scan: abi.ScanIncrementalChangelog, Refinements: []abi.Refinement{{Op: abi.RefineToSnapshot, ID: 1}, {Op: abi.RefineUseBranch, Name: "main"}}},
		{Refinements: []abi.Refinement{{Op: abi.RefineAppendsBetween, ID: 1, ToID: 2}, {Op: abi.RefineSelect, Names: []string{"tags.element"}}}},
		{Scan: abi.ScanPositionDeletes, Limits: abi.Limits{BlockSize: 9000}},
	} {
		request.Source = source
		add(abi.OpPlan, request)
	}
	for _, output := range []abi.Output{abi.OutputGroups, abi.OutputExplanation} {
		h := fuzzHost(files)
		_, err := h.Plan(abi.PlanRequest{Output: output, ShardSize: 1, Refinements: pt.Where(`s < 'c' OR x > 2`)})
		require.NoError(f, err)
		add(abi.OpRunShard, abi.ShardRequest{Context: h.Forked.Context, Work: h.Forked.Shards[0].Work})
	}
	f.Fuzz(func(t *testing.T, op uint8, request []byte) {
		operation := operations[int(op)%len(operations)]
		_, err := fuzzHost(files).Run(operation, abi.Raw(request))
		if refusal, ok := errors.AsType[*abi.Error](err); ok {
			require.NotEmpty(t, refusal.Message)
		}
		if operation != abi.OpRunShard { // Only iceplan writes a shard, so a bad one is its fault.
			requireNoFault(t, err)
		}
	})
}
