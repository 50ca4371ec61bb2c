package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/host/internal/hosttest"
	"github.com/iceplan/iceplan/host/internal/jsonout"
)

const sample = "../../../testdata/tables/sample"

func iceplan(ctx context.Context, args ...string) (status int, stdout, stderr string) {
	var out, errs bytes.Buffer
	status = run(ctx, args, &out, &errs)
	return status, out.String(), errs.String()
}

// succeed returns the lines that a command prints.
func succeed(t *testing.T, args ...string) []string {
	t.Helper()
	status, stdout, stderr := iceplan(t.Context(), args...)
	require.Equal(t, exitDone, status, stderr)
	assert.Empty(t, stderr)
	return strings.Split(strings.TrimSuffix(stdout, "\n"), "\n")
}

func decode[T any](t *testing.T, lines ...string) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(strings.Join(lines, "\n")), &value))
	return value
}

// smallTable has 8 files of 100 ids each, in 2 manifests.
func smallTable(t *testing.T) string {
	return hosttest.Table{Location: "s3://b/t", Manifests: 2, Files: 4}.Download(t)
}

func TestPlanAsATable(t *testing.T) {
	lines := succeed(t, "plan", smallTable(t), "--filter", "PART = 1", "--ignore-case", "--select", "name, id", "--stats")
	assert.Equal(t, []string{
		"  SIZE  RECORDS  DELETES  PARTITION  FILE",
		"1000 B      100        0  part=1     s3://b/t/data/1.parquet",
		"    id: lower 0x6400000000000000, upper 0xC700000000000000",
		"1000 B      100        0  part=1     s3://b/t/data/5.parquet",
		"    id: lower 0xF401000000000000, upper 0x5702000000000000",
		"Columns: id, part, name",
	}, lines[:6])
	assert.Regexp(t, `^2 files, 2.0 KiB, 200 records; pruned 0 of 2 data manifests, and 6 files in the rest \(.*s\)$`, lines[6])
}

func TestPlanAsJSON(t *testing.T) {
	table, filterFile := smallTable(t), filepath.Join(t.TempDir(), "filter.json")
	require.NoError(t, os.WriteFile(filterFile, []byte(`{"type":"eq","term":"part","value":3}`+"\n"), 0o644))
	lines := succeed(t, "plan", table, "--format", "jsonl", "--filter", "@"+filterFile)
	require.Len(t, lines, 2)
	assert.JSONEq(t, `{"data-file":{"spec-id":0,"content":"data","file-path":"s3://b/t/data/3.parquet","file-format":"parquet",
		"partition":[3],"file-size-in-bytes":1000,"record-count":100},"delete-files":[],"start":0,"length":1000,"residual-filter":true}`, lines[0])

	type document struct {
		Tasks  []any
		Groups []struct{ Tasks []any }
		Report struct{ Metrics map[string]int64 }
	}
	grouped := decode[document](t, succeed(t, "plan", table, "--format", "json", "--group-by", "part")...)
	require.Len(t, grouped.Groups, hosttest.Partitions)
	assert.Len(t, grouped.Groups[0].Tasks, 2)
	assert.EqualValues(t, 8, grouped.Report.Metrics["result-data-files"])
	assert.Equal(t, []any{}, decode[document](t, succeed(t, "plan", table, "--format", "json", "--filter", "id < 0")...).Tasks)
}

func TestChoosingWhatToPlan(t *testing.T) {
	// From the totals that Java recorded in the sample's snapshots.
	for args, files := range map[string]int{
		"--ref week-1":       214,
		"--as-of 2024-01-10": 30,
		"--position-deletes": 6,
		"--from-snapshot week-1 --inclusive --to-snapshot week-1": 30,
	} {
		assert.Len(t, succeed(t, append([]string{"plan", sample, "--format=jsonl"}, strings.Fields(args)...)...), files, args)
	}
	status, appended, warning := iceplan(t.Context(), "plan", sample, "--format=jsonl", "--from-snapshot", "week-1", "--ref", "audit")
	assert.Equal(t, exitDone, status)
	assert.Equal(t, 8*30+12, strings.Count(appended, "\n"))
	assert.Contains(t, warning, "warning: the scan passes over commits that overwrote or deleted rows")

	changes := succeed(t, "plan", smallTable(t), "--changelog", "--to-snapshot", "7000000000000000001")
	assert.Regexp(t, `^insert +0 +7000000000000000001 `, changes[1])
}

func TestExplain(t *testing.T) {
	text := strings.Join(succeed(t, "explain", smallTable(t), "--filter", "part = 1 AND id < 400", "--limit", "1"), "\n")
	assert.Regexp(t, `in the snapshot +2 +8 +7.8 KiB\n.*\nafter partition values +2 +2 .*\nafter column statistics +1 +1 +1000 B`, text)
	assert.Contains(t, text, "file s3://b/t/data/0.parquet (1000 B)\n      part = 1: ")
	assert.Contains(t, text, "6 more skipped")
}

func TestInspect(t *testing.T) {
	table := smallTable(t)
	assert.Equal(t, []string{
		"ID  COLUMN  TYPE    NULLS     DOC",
		" 1  id      long    required",
		" 2  part    int     required",
		" 3  name    string  optional",
	}, succeed(t, "inspect", table, "schema"))
	assert.Equal(t, []string{
		"file_path                partition.part",
		"s3://b/t/data/6.parquet               2",
		"1 row",
	}, succeed(t, "inspect", table, "files", "--select", "file_path,partition", "--offset", "6", "--limit", "1"))

	rows := decode[[]struct {
		ID int64 `json:"snapshot_id"`
	}](t, succeed(t, "inspect", table, "snapshots", "--format", "json")...)
	assert.EqualValues(t, hosttest.SnapshotID, rows[0].ID, "64-bit ids are exact")
	assert.Contains(t, succeed(t, "inspect", table), "Partitioned by    part = identity(part)")
}

func TestARemedyIsNamedAsItsFlag(t *testing.T) {
	table := smallTable(t)
	_, _, stderr := iceplan(t.Context(), "rewrite", table, "--dry-run")
	assert.Contains(t, stderr, "use --record-opened-path")
	lines := succeed(t, "rewrite", table, "--record-opened-path", "--recount")
	assert.Contains(t, lines[3], "Rewrote 2 manifests into 1 and mended the table's counts")
	succeed(t, "explain", table, "--filter", "id = 1", "--option", "iceplan.check-totals=true")
}

func TestRewrite(t *testing.T) {
	table := hosttest.Table{Manifests: 2, Files: 4}.Write(t).Location
	before := hosttest.Contents(t, table)
	lines := succeed(t, "rewrite", table, "--dry-run", "--filter", "part = 1")
	assert.Regexp(t, `^before +2 .* 2$`, lines[1])
	assert.Equal(t, "Dry run: would rewrite 2 manifests into 1. Nothing was written.", lines[3])
	assert.Equal(t, before, hosttest.Contents(t, table))

	result := decode[struct {
		Snapshot struct{ Summary map[string]string }
	}](t, succeed(t, "rewrite", table, "--format", "json", "--sort-by", "part", "--if", "length < 8MiB",
		"--target-size", "1MiB", "--staging-location", t.TempDir(), "--snapshot-property", "note=a;b=c")...)
	assert.Equal(t, "a;b=c", result.Snapshot.Summary["note"])
	assert.Contains(t, succeed(t, "rewrite", table, "--all-specs")[3], "Nothing to rewrite")
}

func TestRewriteIsVerifiedByDefault(t *testing.T) {
	// Only a rewrite with a verifier asks the module for a preview.
	settings := func(c rewriteCommand) string { return fmt.Sprintf("%+v", c.build(nil)) }
	assert.Contains(t, settings(rewriteCommand{}), "PreviewResult:true")
	assert.Contains(t, settings(rewriteCommand{NoVerify: true}), "PreviewResult:false")
	assert.Contains(t, succeed(t, "rewrite", smallTable(t), "--no-verify", "--record-opened-path")[3], "Rewrote 2 manifests into 1")
}

func TestWrongUsageIsStatus2(t *testing.T) {
	for _, args := range []string{
		"", "plan", "frobnicate t", "plan t --format xml", "plan t --snapshot abc", "plan t --snapshot 1 --ref main",
		"plan t --changelog --as-of 2024-01-01", "plan t --inclusive", "plan t --row-deletes", "plan t --memory lots", "plan t --workers=-1",
		"plan t --map-path nowhere", "explain t", "inspect t schema --limit 1", "rewrite t --spec-id 0 --all-specs",
		"rewrite t --filter id=1", "rewrite t --format csv", "explain t --filter id=1 --format csv", "inspect t --format csv",
		"plan t --stats --format csv", "inspect t --sort a", "inspect t specs --ref main", "completion ksh",
	} {
		status, stdout, stderr := iceplan(t.Context(), strings.Fields(args)...)
		assert.Equal(t, exitUsage, status, args)
		assert.Empty(t, stdout, args)
		assert.Contains(t, stderr, "--help", args)
	}
	assert.Contains(t, strings.Join(succeed(t, "plan", "--help"), "\n"), "--filter")
	assert.Regexp(t, `^iceplan \S+$`, succeed(t, "--version")[0])
}

func TestFailureIsStatus1AndOneMessage(t *testing.T) {
	damaged := smallTable(t)
	require.NoError(t, os.Truncate(damaged+"/metadata/m-1.avro", 100))
	linked := smallTable(t)
	require.NoError(t, os.Remove(linked+"/metadata/m-1.avro"))
	require.NoError(t, os.Symlink(damaged+"/metadata/m-1.avro", linked+"/metadata/m-1.avro"))
	for mention, args := range map[string][]string{
		"m-1.avro":            {"plan", damaged, "--format", "json"},
		"no-such-table":       {"plan", filepath.Join(t.TempDir(), "no-such-table")},
		"--memory":            {"plan", sample, "--memory", "1MiB"},
		"--timeout":           {"plan", sample, "--timeout", "1ns"},
		"--max-metadata-size": {"plan", sample, "--max-metadata-size", "1KiB"},
		"--max-block-size":    {"plan", sample, "--max-block-size", "4KiB", "--format", "json"},
		"--max-nesting":       {"plan", sample, "--max-nesting", "2"},
		"--allow":             {"plan", linked},
	} {
		status, stdout, stderr := iceplan(t.Context(), args...)
		assert.Equal(t, exitFailed, status, mention)
		assert.Regexp(t, `^iceplan: .*`+mention+`.*\n$`, stderr)
		assert.NotContains(t, stderr, "Policy.", "a field of the Go library means nothing here")
		assert.False(t, json.Valid([]byte(stdout)), "a part of a plan must not parse")
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	status, _, stderr := iceplan(ctx, "plan", sample)
	assert.Equal(t, exitFailed, status)
	assert.Equal(t, "iceplan: interrupted\n", stderr)
}

func TestATableCannotControlTheTerminal(t *testing.T) {
	const attack = "\x1b]0;x\a\u009b2J\r\u202e"
	table := hosttest.Table{Location: "s3://b/" + attack, Manifests: 1, Files: 2, Properties: map[string]string{attack: attack}}.Download(t)
	for _, args := range [][]string{
		{"plan"}, {"plan", "--format=json"}, {"explain", "--filter=id=0"}, {"inspect"}, {"inspect", "properties", "--format=json"},
		{"inspect", "files"}, {"plan", "--ref", attack},
	} {
		_, stdout, stderr := iceplan(t.Context(), append([]string{args[0], table}, args[1:]...)...)
		text := strings.ReplaceAll(stdout+stderr, "\n", "")
		assert.Contains(t, text, "]0;x", args)
		assert.False(t, strings.ContainsFunc(text, jsonout.Unsafe), "%q printed %q", args, text)
	}
}
