package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/host/internal/hosttest"
)

func TestVerifysExitStatus(t *testing.T) {
	table := smallTable(t)
	assert.Contains(t, strings.Join(succeed(t, "verify", table), "\n"), "Found no damage.")

	status, stdout, _ := iceplan(t.Context(), "verify", table, "--data-files", "--format=csv")
	assert.Equal(t, exitDamaged, status)
	assert.Equal(t, 8, strings.Count(stdout, "damage,content-file,"+filepath.Join(table, "data")))

	// The metadata folder is all that was named, so the data may not be looked at.
	status, stdout, _ = iceplan(t.Context(), "verify", filepath.Join(table, "metadata"), "--data-files")
	assert.Equal(t, exitDone, status)
	assert.Regexp(t, `(?s)^not-checked \(content-file\).*8 files could not be looked for.*--allow`, stdout)

	status, _, stderr := iceplan(t.Context(), "verify", table, "--max-block-size=16")
	assert.Equal(t, exitFailed, status)
	assert.Contains(t, stderr, "not known to be whole")

	manifest := filepath.Join(table, "metadata", "m-1.avro")
	require.NoError(t, os.Remove(manifest))
	status, stdout, _ = iceplan(t.Context(), "verify", table)
	assert.Equal(t, exitDamaged, status)
	assert.Contains(t, stdout, "damage (missing): "+manifest+"\n")

	require.NoError(t, os.WriteFile(filepath.Join(table, "metadata", "v1.metadata.json"), []byte("{"), 0o644))
	status, _, stderr = iceplan(t.Context(), "verify", table)
	assert.Equal(t, exitDamaged, status)
	assert.Contains(t, stderr, "v1.metadata.json")
}

func TestHealthOfEveryTable(t *testing.T) {
	root := t.TempDir()
	for name, manifests := range map[string]int{"broken": 1, "busy": 12, "quiet": 1} {
		require.NoError(t, os.CopyFS(filepath.Join(root, name), os.DirFS(hosttest.Table{Location: "s3://b/t", Manifests: manifests, Files: 4}.Download(t))))
	}
	require.NoError(t, os.Remove(filepath.Join(root, "broken", "metadata", "m-0.avro")))
	// The column name has no statistics in any of them.
	args := []string{"health", "--all", root, "--filter", "check != 'missing-statistics'"}

	status, stdout, stderr := iceplan(t.Context(), append(args, "--format=jsonl")...)
	assert.Equal(t, exitFailed, status)
	assert.Contains(t, stderr, "1 of 3 tables failed")
	var lines []string
	for line := range strings.Lines(stdout) {
		table := decode[struct{ Name, Outcome, Severity string }](t, line)
		lines = append(lines, strings.TrimSpace(filepath.Base(table.Name)+" "+table.Outcome+" "+table.Severity))
	}
	assert.Equal(t, []string{"broken failed", "busy checked medium", "quiet checked ok"}, lines)

	_, stdout, _ = iceplan(t.Context(), args...)
	assert.Regexp(t, `(?s)broken +failed\n.*busy +medium +overlapping-manifests \(12\).*\n3 tables; failed: 1; medium: 1; ok: 1 `, stdout)
	assert.NotContains(t, stdout, "quiet")

	_, stdout, _ = iceplan(t.Context(), "health", "--all", root, "--filter", "severity = 'high'")
	assert.Contains(t, stdout, "3 tables; failed: 1; no finding matches: 2 ")

	_, stdout, _ = iceplan(t.Context(), append(args, "--format=csv")...)
	assert.Contains(t, stdout, "busy,checked,small-files,medium,48,48,")
	assert.Regexp(t, `broken,failed,,,,,,,.*m-0\.avro`, stdout)
}

func TestTheRemedyOfHealthRunsAndWorks(t *testing.T) {
	table := hosttest.Copy(t, sample)
	args := []string{"health", table, "--ref", "audit", "--filter", "rewrite IS NOT NULL"}
	_, remedy, found := strings.Cut(strings.Join(succeed(t, args...), "\n"), "Run: iceplan ")
	require.True(t, found)
	remedy, _, _ = strings.Cut(remedy, "\n")
	succeed(t, append(strings.Fields(remedy), "--record-opened-path")...)
	assert.Equal(t, []string{"[]"}, succeed(t, append(args, "--format=json")...))
}

// The figures are from the summaries that Java wrote.
func TestDiffAsATable(t *testing.T) {
	text := strings.Join(succeed(t, "diff", sample, "--from", "audit"), "\n")
	assert.Regexp(t, `^From  snapshot 1770830706211503759 at .*\nTo    snapshot 6727951679239393124 at `, text)
	assert.Regexp(t, `\n1770830706211503759 .* append \(undone\) +-30 +-211,266,839 `, text)
	assert.Regexp(t, `\nchanges of data +-30 +-211,266,839 `, text)
	assert.Contains(t, text, "\nts_day=2024-01-22/region=eu ")

	lines := succeed(t, "diff", sample, "--to", "3910998901111972209", "--files")
	assert.Regexp(t, `^removed +data .*\.parquet$`, lines[1])
	assert.Equal(t, "2 files", lines[3])
	assert.Equal(t, []string{"kind,added_records", "total,202811629"},
		succeed(t, "diff", sample, "--format=csv", "--select=kind,added_records", "--filter", "kind = 'total'"))
}
