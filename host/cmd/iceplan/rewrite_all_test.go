package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/host"
	"github.com/iceplan/iceplan/host/internal/hosttest"
)

// writeTable puts a table with that many manifests at a path.
func writeTable(t *testing.T, path string, manifests int) {
	for name, data := range (hosttest.Table{Location: path, Manifests: manifests, Files: 4}).Build() {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
		require.NoError(t, os.WriteFile(name, data, 0o644))
	}
}

// outcomes returns "name: outcome" for each line of JSON.
func outcomes(t *testing.T, stdout, root string) (found []string) {
	for line := range strings.Lines(stdout) {
		r := decode[struct{ Name, Outcome string }](t, line)
		found = append(found, strings.TrimPrefix(r.Name, root+"/")+": "+r.Outcome)
	}
	return found
}

func TestListAFolder(t *testing.T) {
	root, outside := hosttest.TempDir(t), hosttest.TempDir(t)
	for _, path := range []string{"loose", "db/a", "db/a/data/inner", "db/eu/b", "metadata/c", "data/d", ".trash/e", "dropped", "dropped/data/f"} {
		writeTable(t, root+"/"+path, 1)
	}
	require.NoError(t, os.Remove(root+"/dropped/metadata/v1.metadata.json"))
	require.NoError(t, os.Remove(root+"/dropped/metadata/version-hint.text"))
	writeTable(t, outside+"/g", 1)
	require.NoError(t, os.Symlink(outside, root+"/away"))
	require.NoError(t, os.Symlink(root, root+"/db/loop"))
	t.Chdir(root)
	t.Setenv("ICEPLAN_CATALOG", "sqlite:///missing.db")

	status, stdout, stderr := iceplan(t.Context(), "list", "./", "--format", "csv")
	assert.Equal(t, exitDone, status)
	assert.Equal(t, []string{"type,name", "table,./data/d", "table,./db/a", "table,./db/eu/b", "table,./loose", "table,./metadata/c"}, strings.Fields(stdout))
	assert.Equal(t, "iceplan: warning: ./away is a link, and was not followed\niceplan: warning: ./db/loop is a link, and was not followed\n", stderr)
	assert.JSONEq(t, `{"name":"db/a","type":"table"}`, succeed(t, "list", "db/a", "--format", "jsonl")[0])

	for place, message := range map[string]string{"./absent": "no such folder", "http://127.0.0.1:1/w": "cannot list folders"} {
		status, _, stderr = iceplan(t.Context(), "list", place)
		assert.Equal(t, exitFailed, status)
		assert.Contains(t, stderr, message)
	}
}

func TestRewriteAllGoesOnAfterAFailure(t *testing.T) {
	root, outside := hosttest.TempDir(t), hosttest.TempDir(t)
	for path, manifests := range map[string]int{"a/cut": 2, "a/owned": 2, "b/eu/many": 3, "b/tidy": 1, "c": 2} {
		writeTable(t, root+"/"+path, manifests)
	}
	require.NoError(t, os.Truncate(root+"/a/cut/metadata/m-1.avro", 100))
	require.NoError(t, os.Rename(root+"/a/owned/metadata/v1.metadata.json", root+"/a/owned/metadata/00001-a.metadata.json"))
	writeTable(t, outside, 2)
	require.NoError(t, os.Mkdir(root+"/linked", 0o755))
	require.NoError(t, os.Symlink(outside+"/metadata", root+"/linked/metadata"))
	failing, elsewhere := hosttest.Contents(t, root+"/a"), hosttest.Contents(t, outside)

	_, stdout, _ := iceplan(t.Context(), "rewrite", "--all", root+"/b", "--dry-run", "--format", "jsonl")
	assert.Equal(t, []string{"b/eu/many: dry run", "b/tidy: nothing to do"}, outcomes(t, stdout, root))

	status, stdout, stderr := iceplan(t.Context(), "rewrite", "--all", root, "--format", "jsonl")
	assert.Equal(t, exitFailed, status)
	assert.Equal(t, []string{
		"a/cut: failed", "a/owned: failed", "b/eu/many: committed", "b/tidy: nothing to do", "c: committed", "linked: failed",
	}, outcomes(t, stdout, root))
	assert.Contains(t, stdout, `"error-kind":"corrupt"`)
	assert.Regexp(t, `a/owned: .*a catalog manages the table`, stderr)
	assert.True(t, strings.HasSuffix(stderr, "iceplan: 3 of 6 tables failed\n"), stderr)
	assert.Equal(t, failing, hosttest.Contents(t, root+"/a"))
	assert.Equal(t, elsewhere, hosttest.Contents(t, outside))

	_, stdout, _ = iceplan(t.Context(), "rewrite", "--all", root, "--format", "json")
	assert.Len(t, decode[[]any](t, stdout), 6, "the document is whole although tables failed")
	assert.Regexp(t, `^2 tables; nothing to do: 2 \(`, succeed(t, "rewrite", "--all", root+"/b")[3])
	assert.Equal(t, []string{"c: nothing to do"}, outcomes(t, succeed(t, "rewrite", root+"/c", "--format", "jsonl")[0], root))
}

func TestAClosedNamespaceDoesNotHideTheOthers(t *testing.T) {
	table := hosttest.Table{Manifests: 2, Files: 4}.Write(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply, ok := map[string]string{
			"/v1/config":                 `{}`,
			"/v1/namespaces":             `{"namespaces":[["closed"],["db"]]}`,
			"/v1/namespaces/db/tables":   `{"identifiers":[{"namespace":["db"],"name":"t"}]}`,
			"/v1/namespaces/db/tables/t": fmt.Sprintf(`{"metadata-location":%q,"metadata":%s}`, table.MetadataPath(), table.Build()[table.MetadataPath()]),
		}[r.URL.Path]
		if !ok {
			w.WriteHeader(http.StatusForbidden)
		}
		fmt.Fprint(w, reply)
	}))
	defer server.Close()
	status, stdout, stderr := iceplan(t.Context(), "rewrite", "--all", "--catalog", server.URL, "--dry-run", "--format", "jsonl")
	assert.Equal(t, exitFailed, status)
	assert.Equal(t, []string{"db.t: dry run"}, outcomes(t, stdout, ""))
	assert.Equal(t, 1, strings.Count(stderr, "cannot look for tables in closed"), stderr)
}

func TestAnInterruptionStartsNoMoreTablesAndWaitsForTheRest(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	s := newSession(&globalFlags{}, &sourceFlags{}, secrets{}, &strings.Builder{}, &strings.Builder{})
	set := &tableSet{names: strings.Split("abcdefghij", ""), open: func(context.Context, string) (*host.Table, error) { return nil, nil }}
	var started atomic.Int32
	work := func(ctx context.Context, _ *host.Table) (string, error) {
		if started.Add(1) == tablesAtOnce {
			interrupt()
		}
		<-ctx.Done()
		return "seen through", nil
	}
	var seen []string
	for result, err := range everyTable(ctx, s, set, work) {
		seen = append(seen, fmt.Sprint(result.name, " ", result.value, " ", err))
	}
	assert.Equal(t, []string{
		"a seen through <nil>", "b seen through <nil>", "c seen through <nil>", "d seen through <nil>", "  context canceled",
	}, seen)
}

func TestRewriteABranchWithEnoughManifests(t *testing.T) {
	table := hosttest.Table{Manifests: 2, Files: 4, Branch: "side"}.Write(t).Location
	assert.Contains(t, succeed(t, "rewrite", table, "--branch", "side", "--min-manifests", "3")[3], "fewer than 3")
	assert.Contains(t, succeed(t, "rewrite", table, "--branch", "side", "--min-manifests", "2")[3], "to the branch side")
	assert.Contains(t, succeed(t, "rewrite", table, "--dry-run")[3], "would rewrite 2 manifests", "main is as it was")
	status, _, _ := iceplan(t.Context(), "rewrite", table, "--branch", "")
	assert.Equal(t, exitFailed, status, "an unset variable in a script must not stand for main")
}

// Java gave these tables true summaries, of every transform on every type.
func TestARecountLeavesSoundSummariesAlone(t *testing.T) {
	root := hosttest.Copy(t, filepath.Dir(sample))
	_, stdout, stderr := iceplan(t.Context(), "rewrite", "--all", root, "--recount", "--if", "length < 0", "--dry-run", "--format", "jsonl")
	assert.Contains(t, outcomes(t, stdout, root), "types: nothing to do", stderr)
	assert.NotContains(t, stdout, `"summaries"`)
}
