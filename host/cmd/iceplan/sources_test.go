package main

import (
	"database/sql"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// sqliteCatalog returns a catalog file that lists db.events.
func sqliteCatalog(t *testing.T) string {
	file := filepath.Join(t.TempDir(), "100% a catalog.db")
	db, err := sql.Open("sqlite", file)
	require.NoError(t, err)
	defer db.Close()
	_, err = db.Exec(`CREATE TABLE iceberg_namespace_properties (catalog_name, namespace);
		CREATE TABLE iceberg_tables AS SELECT 'main' catalog_name, 'db' table_namespace, 'events' table_name, 'unread' metadata_location`)
	require.NoError(t, err)
	return file
}

func TestList(t *testing.T) {
	file := sqliteCatalog(t)
	t.Chdir(filepath.Dir(file))
	for _, uri := range []string{"sqlite:///" + file, "sqlite://" + file, "sqlite:///" + filepath.Base(file), "jdbc:sqlite:" + file} {
		assert.Equal(t, []string{"TYPE       NAME", "namespace  db", "table      db.events"}, succeed(t, "list", "--catalog", uri), uri)
	}
	t.Setenv("ICEPLAN_CATALOG", "sqlite:///"+file)
	assert.JSONEq(t, `[{"name": "db.events", "type": "table"}]`, strings.Join(succeed(t, "list", "db", "--format", "json"), ""))
}

func TestPathsBypassTheCatalog(t *testing.T) {
	t.Setenv("ICEPLAN_CATALOG", "sqlite:///missing.db")
	assert.Len(t, succeed(t, "plan", smallTable(t), "--format", "jsonl"), 8)
}

func TestTableOverHTTP(t *testing.T) {
	server := httptest.NewServer(http.FileServer(http.Dir(sample)))
	defer server.Close()
	assert.Equal(t, succeed(t, "plan", sample, "--format", "jsonl"), succeed(t, "plan", server.URL, "--format", "jsonl"))
}

func TestAPortIsNotAPassword(t *testing.T) {
	for _, table := range []string{"http://localhost:9000/t@v1", "http://[::1]:9000/t@v1", "s3://bucket/at=10:00/t@v1"} {
		assert.NotRegexp(t, urlPassword, table)
	}
}

func TestPropertiesReachTheCatalog(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "Bearer a=b", r.Header.Get("Authorization"))
		assert.Equal(t, "variable", r.Header.Get("X-Team"))
		if r.URL.Path == "/v1/config" {
			assert.Equal(t, "warehouse=lake", r.URL.RawQuery)
		}
		fmt.Fprint(w, "{}")
	}))
	defer server.Close()
	t.Setenv("ICEPLAN_PROPERTY_HEADER__X_TEAM", "variable")
	t.Setenv("ICEPLAN_PROPERTY_TOKEN", "loses to the flag")
	assert.Equal(t, []string{"[]"}, succeed(t, "list", "--catalog", server.URL, "--catalog-name", "lake", "--property", "token=a=b", "--format", "json"))
}

func TestBadSourcesShowNoSecret(t *testing.T) {
	for message, args := range map[string][]string{
		"--catalog must be set":      {"list"},
		"sqlite:///FILE or":          {"list", "--catalog", "mysql://me:hush@127.0.0.1/db"},
		"there is no file":           {"list", "--catalog", "sqlite:///missing.db"},
		"not a valid PostgreSQL URI": {"list", "--catalog", "postgres://me:hush@127.0.0.1:port/db"},
		"without a user":             {"list", "--catalog", "http://me:hush@127.0.0.1"},
		"KEY=VALUE":                  {"list", "--property", "hush"},
		"must not hold a password":   {"plan", "http://me:hush@127.0.0.1/t"},
		"URL must not hold":          {"plan", "http://me:hush/hush@127.0.0.1/t"},
		"named namespace.table":      {"plan", "events", "--catalog", "sqlite:///" + sqliteCatalog(t)},
	} {
		status, stdout, stderr := iceplan(t.Context(), args...)
		assert.NotEqual(t, exitDone, status)
		assert.Contains(t, stderr, message)
		assert.NotContains(t, stdout+stderr, "hush")
	}
}
