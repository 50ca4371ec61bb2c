package main

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestErrorsShowNoSecretOfAURL(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	const query = "?Credential=hush-id/hush-scope&Signature=hush-hush"
	signed, withPassword := server.URL+"/t"+query, strings.Replace(server.URL, "://", "://me:hush@", 1)+"/t"
	table := smallTable(t)

	for _, args := range [][]string{
		{"plan", signed},
		{"plan", server.URL + "/t/metadata/v1.metadata.json" + query},
		{"plan", signed + ".json"},
		{"plan", table, signed},
		{"plan", table, "--map-path", withPassword},
		{"plan", table, "--map-path", "s3://b/t=" + withPassword},
		{"plan", table, "--map-path=s3://b/t=" + signed},
		{"rewrite", table, "--staging-location", signed},
		{"rewrite", table, "--staging-location=" + withPassword},
	} {
		status, stdout, stderr := iceplan(t.Context(), args...)
		assert.NotEqual(t, exitDone, status, args)
		assert.Contains(t, stderr, server.Listener.Addr().String()+"/t", "the place is still named")
		assert.NotContains(t, stdout+stderr, "hush")
	}
}

func TestWarningsShowNoSecretOfAURL(t *testing.T) {
	var stderr strings.Builder
	status := newStatusLine(&stderr, findSecrets([]string{"rewrite", "s3://id:a:b/c@bucket/t=https://h/t?sig=1"}))
	status.warn("s3://id:a:b/c@bucket/t/a and https://h/t?sig=1/b were left behind")
	assert.Equal(t, "iceplan: warning: s3://id:[redacted]@bucket/t/a and https://h/t?[redacted]/b were left behind\n", stderr.String())
}
