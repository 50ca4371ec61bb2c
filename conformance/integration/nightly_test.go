//go:build integration

package integration

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// outcomes returns the outcome of each table in the output of rewrite --all.
func outcomes(t *testing.T, stdout string) map[string]string {
	t.Helper()
	found := map[string]string{}
	for line := range strings.Lines(stdout) {
		var table struct{ Name, Outcome string }
		require.NoError(t, json.Unmarshal([]byte(line), &table))
		found[table.Name] = table.Outcome
	}
	return found
}

func TestEveryTableUnderAPrefix(t *testing.T) {
	t.Parallel()
	s := viaS3(s3Endpoint)
	free, before := filesystemTable(t, "nightly.free")
	ownedBefore := viaPostgres(postgresURI).pyiceberg(t, "create", "filesystem.nightly.owned")
	prefix := strings.TrimSuffix(free, "/free")
	owned := prefix + "/owned"

	assert.Equal(t, "type,name\ntable,"+free+"\ntable,"+owned+"\n", s.succeed(t, "list", prefix+"/", "--format", "csv"))
	assert.Contains(t, s.succeed(t, "list", "s3://warehouse"), free)
	assert.Equal(t, 1, s.iceplan(t, "list", prefix+"-misspelt").status)

	r := s.iceplan(t, "rewrite", "--all", prefix, "--format", "jsonl")
	assert.Equal(t, 1, r.status)
	assert.Equal(t, map[string]string{free: "committed", owned: "failed"}, outcomes(t, r.stdout))
	assert.Contains(t, r.stderr, "a catalog manages the table")
	assertRewritten(t, before, s.pyiceberg(t, "read", free+"/metadata/v2.metadata.json"))
	assert.Equal(t, ownedBefore, viaPostgres(postgresURI).pyiceberg(t, "read", "filesystem.nightly.owned"))
}

func TestEveryTableOfANamespace(t *testing.T) {
	for name, s := range map[string]setup{"rest": viaREST(restURI), "postgres": viaPostgres(postgresURI)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s.pyiceberg(t, "create-empty", "nightly.empty")
			before := s.pyiceberg(t, "create", "nightly.eu.events")
			stdout := s.succeed(t, "rewrite", "--all", "nightly", "--format", "jsonl")
			assert.Equal(t, map[string]string{"nightly.empty": "nothing to do", "nightly.eu.events": "committed"}, outcomes(t, stdout))
			assertRewritten(t, before, s.pyiceberg(t, "read", "nightly.eu.events"))
		})
	}
}
