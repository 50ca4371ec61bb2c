package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/host"
)

const (
	fixtures = "../../testdata/tables"
	events   = "/v1/namespaces/db/tables/sample"
)

var sharedRuntime *host.Runtime

func TestMain(m *testing.M) {
	var err error
	if sharedRuntime, err = host.New(context.Background(), host.Options{}); err != nil {
		log.Fatal(err)
	}
	defer sharedRuntime.Close()
	slog.SetDefault(slog.New(slog.DiscardHandler))
	m.Run()
}

// patient has small pages, and never tells a client to poll.
var patient = pacing{wait: time.Hour, pageSize: 50, idle: time.Hour}

// newTenant has its name for a token, and copies of some fixtures in the namespace db.
func newTenant(t *testing.T, name string, tables ...string) tenantConfig {
	warehouse := t.TempDir()
	for _, table := range tables {
		require.NoError(t, os.CopyFS(filepath.Join(warehouse, "db", table), os.DirFS(filepath.Join(fixtures, table))))
	}
	return tenantConfig{Name: name, Warehouse: warehouse, token: name}
}

func startService(t *testing.T, pacing pacing, tenants ...tenantConfig) (uri string) {
	s := newService(sharedRuntime, tenants, pacing)
	t.Cleanup(s.close)
	server := httptest.NewServer(s.handler())
	t.Cleanup(server.Close)
	return server.URL
}

type client struct {
	t          *testing.T
	uri, token string
}

func soleClient(t *testing.T, pacing pacing, tenant tenantConfig) client {
	return client{t, startService(t, pacing, tenant), tenant.token}
}

type wireFile struct {
	Path        string          `json:"file-path"`
	Offset      *int64          `json:"content-offset"`
	ValueCounts json.RawMessage `json:"value-counts"`
}

// answer has the keys of every reply.
type answer struct {
	code      int
	Status    string     `json:"status"`
	PlanID    string     `json:"plan-id"`
	Error     restError  `json:"error"`
	PlanTasks []string   `json:"plan-tasks"`
	Deletes   []wireFile `json:"delete-files"`
	Tasks     []struct {
		File     wireFile        `json:"data-file"`
		Deletes  []int           `json:"delete-file-references"`
		Residual json.RawMessage `json:"residual-filter"`
	} `json:"file-scan-tasks"`
	Endpoints []string          `json:"endpoints"`
	Config    map[string]string `json:"config"`
	Metadata  struct {
		UUID string `json:"table-uuid"`
	} `json:"metadata"`
}

func (c client) call(method, path, body string) answer {
	c.t.Helper()
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.uri+path, strings.NewReader(body))
	require.NoError(c.t, err)
	request.Header.Set("Authorization", "Bearer "+c.token)
	response, err := http.DefaultClient.Do(request)
	require.NoError(c.t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	require.NoError(c.t, err)
	a := answer{code: response.StatusCode}
	if a.code != http.StatusNoContent {
		require.NoError(c.t, json.Unmarshal(data, &a), "%s", data)
	}
	return a
}

func (c client) page(table, planTask string) answer {
	return c.call(http.MethodPost, table+"/tasks", fmt.Sprintf(`{"plan-task":%q}`, planTask))
}

// plan follows the protocol to its end, and returns a line for each task.
func (c client) plan(table, body string) (lines []string) {
	c.t.Helper()
	first := c.call(http.MethodPost, table+"/plan", body)
	id := first.PlanID
	for first.Status == "submitted" {
		first = c.call(http.MethodGet, table+"/plan/"+id, "")
	}
	require.Equal(c.t, "completed", first.Status, first.Error.Message)
	pages := []answer{first}
	for _, planTask := range first.PlanTasks {
		pages = append(pages, c.page(table, planTask))
	}
	for _, page := range pages {
		require.Equal(c.t, http.StatusOK, page.code)
		for _, task := range page.Tasks {
			line := task.File.Path + " " + string(task.Residual)
			for _, i := range task.Deletes {
				line += deleteText(page.Deletes[i].Path, page.Deletes[i].Offset)
			}
			lines = append(lines, line)
		}
	}
	require.Equal(c.t, http.StatusNoContent, c.call(http.MethodDelete, table+"/plan/"+id, "").code)
	return lines
}

// direct returns the same lines as client.plan, from the library.
func direct(t *testing.T, tasks taskStream) (lines []string) {
	for task, err := range tasks {
		require.NoError(t, err)
		residual, err := json.Marshal(task.Residual)
		require.NoError(t, err)
		line := task.File.Path + " " + string(residual)
		for _, file := range task.Deletes {
			line += deleteText(file.Path, file.ContentOffset)
		}
		lines = append(lines, line)
	}
	require.NotEmpty(t, lines)
	return lines
}

func deleteText(path string, offset *int64) string {
	if offset == nil {
		return " -" + path
	}
	return fmt.Sprintf(" -%s@%d", path, *offset)
}

func openFixture(t *testing.T, name string) *host.Table {
	table, err := sharedRuntime.OpenTable(t.Context(), filepath.Join(fixtures, name))
	require.NoError(t, err)
	return table
}

func requireError(t *testing.T, a answer, code int, kind, text string) {
	t.Helper()
	require.Equal(t, code, a.code, a.Error.Message)
	require.Equal(t, restError{code, kind, a.Error.Message}, a.Error)
	require.Contains(t, a.Error.Message, text)
	require.Empty(t, a.Tasks)
}
