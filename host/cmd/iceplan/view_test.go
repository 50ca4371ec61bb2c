package main

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/hamba/avro/v2/ocf"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/guest/module"
	"github.com/iceplan/iceplan/host/cmd/iceplan/internal/viewer"
)

// startViewing runs the command until the test ends. It returns the address that
// it prints, and those that it would have given to a browser.
func startViewing(t *testing.T, args ...string) (address string, opened <-chan string) {
	urls, realOpener := make(chan string, 1), openBrowser
	openBrowser = func(url string) error {
		urls <- url
		return nil
	}
	ctx, stop := context.WithCancel(t.Context())
	printed, stdout := io.Pipe()
	var stderr bytes.Buffer
	status := make(chan int, 1)
	go func() {
		defer stdout.Close()
		status <- run(ctx, append([]string{"view"}, args...), stdout, &stderr)
	}()
	t.Cleanup(func() {
		stop()
		assert.Equal(t, exitDone, <-status)
		assert.Empty(t, stderr.String(), "no request is logged")
		assert.Empty(t, urls, "a browser was opened unasked")
		openBrowser = realOpener
	})
	address, err := bufio.NewReader(printed).ReadString('\n')
	require.NoError(t, err)
	return strings.TrimSpace(address), urls
}

type viewReply struct {
	status int
	header http.Header
	body   string
}

func fetchView(t *testing.T, method, address, hostHeader string) viewReply {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, address, nil)
	require.NoError(t, err)
	request.Host = hostHeader
	response, err := http.DefaultTransport.RoundTrip(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return viewReply{response.StatusCode, response.Header, string(body)}
}

func getView(t *testing.T, address string) viewReply {
	t.Helper()
	return fetchView(t, http.MethodGet, address, "")
}

func readViewed(t *testing.T, address, table, path string, offset, length int) viewReply {
	t.Helper()
	query := url.Values{"table": {table}, "path": {path}, "offset": {strconv.Itoa(offset)}, "length": {strconv.Itoa(length)}}
	return getView(t, address+"api/file?"+query.Encode())
}

// copyOfSample makes a table in a folder.
func copyOfSample(t *testing.T, folder, name string) string {
	table := filepath.Join(folder, name)
	require.NoError(t, os.CopyFS(table, os.DirFS(sample)))
	return table
}

func TestViewNeedsItsTokenAndItsHost(t *testing.T) {
	address, opened := startViewing(t, sample)
	require.Regexp(t, `^http://127\.0\.0\.1:\d+/[A-Z2-7]{26}/$`, address)
	origin, token := filepath.Split(strings.TrimSuffix(address, "/"))

	for _, path := range []string{"", "page.js", "iceplan.wasm", "api/session", "api/tables"} {
		assert.Equal(t, http.StatusOK, getView(t, address+path).status, path)
		assert.Equal(t, http.StatusOK, fetchView(t, http.MethodGet, address+path, "localhost:8000").status, path)
		for _, refused := range []viewReply{
			getView(t, origin+path),
			getView(t, origin+token[1:]+"/"+path),
			fetchView(t, http.MethodGet, address+path, "example.test"),
			fetchView(t, http.MethodGet, address+path, "127.0.0.1.example.test"),
		} {
			assert.Equal(t, http.StatusForbidden, refused.status, path)
			assert.NotContains(t, refused.body, token)
		}
		for _, method := range []string{http.MethodPost, http.MethodPut, http.MethodDelete, http.MethodOptions} {
			assert.Equal(t, http.StatusMethodNotAllowed, fetchView(t, method, address+path, "").status)
		}
	}
	page := getView(t, address)
	assert.Equal(t, "no-referrer", page.header.Get("Referrer-Policy"))
	assert.Regexp(t, `^default-src 'none';.* connect-src 'self';.* frame-ancestors 'none'`, page.header.Get("Content-Security-Policy"))
	assert.Empty(t, page.header.Get("Access-Control-Allow-Origin"))
	assert.True(t, getView(t, address+"iceplan.wasm").body == string(module.Wasm))

	oneTime := <-opened
	assert.NotContains(t, oneTime, token)
	assert.Equal(t, "/"+token+"/", getView(t, oneTime).header.Get("Location"))
	assert.Equal(t, http.StatusForbidden, getView(t, oneTime).status)
}

func TestViewServesOnlyManifestsUnderTheAllowList(t *testing.T) {
	root := t.TempDir()
	folder := filepath.Join(root, "warehouse")
	table, sibling, outside := copyOfSample(t, folder, "a"), copyOfSample(t, folder, "b"), copyOfSample(t, root, "outside")
	const manifest = "/metadata/0af4bf31-4925-4b21-8910-31404beab7cc-m0.avro"

	var avroData bytes.Buffer
	encoder, err := ocf.NewEncoder(`{"type":"record","name":"manifest_entry","fields":[
		{"name":"status","type":"string"},{"name":"data_file","type":"string"}]}`, &avroData)
	require.NoError(t, err)
	require.NoError(t, encoder.Encode(map[string]any{"status": "private", "data_file": "private"}))
	require.NoError(t, encoder.Close())
	others := map[string]string{
		"/data/x.parquet": "PAR1 private", "/data/x.avro": avroData.String(), "/notes.txt": "private",
		"/metadata/x-m0.avro": avroData.String(), "/metadata/x.metadata.json": `{"key": "private"}`,
	}
	require.NoError(t, os.Mkdir(table+"/data", 0o755))
	for name, content := range others {
		require.NoError(t, os.WriteFile(table+name, []byte(content), 0o644))
	}
	require.NoError(t, os.Symlink(outside+manifest, table+"/metadata/out.avro"))
	require.NoError(t, os.Symlink(outside, table+"/out"))
	require.NoError(t, os.Symlink(table+"/data/x.avro", table+"/metadata/in.avro"))
	address, _ := startViewing(t, folder, "--no-browser")

	want, err := os.ReadFile(table + manifest)
	require.NoError(t, err)
	assert.Equal(t, string(want[100:150]), readViewed(t, address, table, table+manifest, 100, 50).body)
	assert.Equal(t, string(want), readViewed(t, address, table, "file:"+table+manifest, 0, 1<<30).body)
	assert.Equal(t, string(want[200:]), readViewed(t, address, table, table+manifest, 200, 1<<30).body)
	assert.Equal(t, http.StatusBadRequest, readViewed(t, address, table, table+manifest, -1, 5).status)

	others["/metadata/in.avro"] = avroData.String()
	for name, content := range others {
		size := readViewed(t, address, table, table+name, 0, 0)
		assert.Equal(t, strconv.Itoa(len(content)), size.header.Get("File-Size"), name)
		assert.Empty(t, size.body)
		for _, offset := range []int{0, 1} {
			refused := readViewed(t, address, table, table+name, offset, 1000)
			assert.Equal(t, http.StatusUnprocessableEntity, refused.status, name)
			assert.NotContains(t, refused.body, "private")
		}
	}
	for _, path := range []string{
		outside + manifest, sibling + manifest, table + "/../../outside" + manifest, "file://" + table + "/../b" + manifest,
		table + "/metadata/out.avro", table + "/out" + manifest, root + "/missing",
	} {
		for _, length := range []int{0, 1000} {
			assert.Equal(t, http.StatusForbidden, readViewed(t, address, table, path, 0, length).status, path)
		}
	}
	for _, name := range []string{outside, root, folder, table + "/../../outside", table + "/out", ""} {
		assert.Equal(t, http.StatusForbidden, getView(t, address+"api/table?table="+url.QueryEscape(name)).status, name)
		assert.Equal(t, http.StatusForbidden, readViewed(t, address, name, outside+manifest, 0, 1000).status, name)
	}
	assert.Equal(t, http.StatusNotFound, getView(t, address+"%2e%2e/site.go").status)

	type listing struct{ Names []string }
	assert.Equal(t, []string{table, sibling}, decode[listing](t, getView(t, address+"api/tables").body).Names)
	later := copyOfSample(t, folder, "c")
	assert.Equal(t, []string{table, sibling, later}, decode[listing](t, getView(t, address+"api/tables").body).Names)
	assert.Equal(t, http.StatusOK, readViewed(t, address, later, later+manifest, 0, 10).status)
}

func TestViewKeepsSecretsFromThePage(t *testing.T) {
	catalog := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/v1/config", r.URL.Query().Has("parent"):
			_, _ = io.WriteString(w, `{}`)
		case r.URL.Path == "/v1/namespaces":
			_, _ = io.WriteString(w, `{"namespaces":[["db"]]}`)
		case r.URL.Path == "/v1/namespaces/db/tables":
			_, _ = io.WriteString(w, `{"identifiers":[{"namespace":["db"],"name":"t"}]}`)
		default:
			http.Error(w, `{"error":{"message":"no entry for hush-token or hush-key"}}`, http.StatusForbidden)
		}
	}))
	defer catalog.Close()
	address, _ := startViewing(t, "--no-browser", "--catalog", catalog.URL, "--property", "token=hush-token",
		"--property", "s3.region=eu-west-1", "--property", "s3.secret-access-key=hush-key", "--property", "unheard-of=hush",
		"--property", "oauth2-server-uri="+catalog.URL+"?key=hush", "--allow", "more")

	more, err := filepath.Abs("more")
	require.NoError(t, err)
	told := getView(t, address+"api/session").body
	session := decode[viewer.Session](t, told)
	assert.Equal(t, [][2]string{{"catalog", catalog.URL}, {"property", "s3.region=eu-west-1"}, {"allow", more}}, session.Flags)
	assert.Len(t, session.Withheld, 4)
	failure := getView(t, address+"api/table?table=db.t").body
	assert.Contains(t, failure, "no entry for")
	assert.NotContains(t, told+failure, "hush")
}

func TestViewOffersOnlyCatalogURIsWithoutSecrets(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("c.db", nil, 0o644))
	file, err := filepath.Abs("c.db")
	require.NoError(t, err)
	for uri, want := range map[string]string{
		"prod":                               "prod",
		"sqlite:///c.db":                     "sqlite:///" + file,
		"postgres://me@db/x?sslmode=disable": "postgres://me@db/x?sslmode=disable",
		"postgres://me:hush@db/x":            "",
		"postgres://me:hu/sh@db/x":           "",
		"jdbc:postgresql://db/x?password=a":  "",
		"https://hush@catalog.test":          "",
	} {
		var words commandWords
		if words.addCatalog(uri); want == "" {
			assert.Equal(t, viewer.Session{Withheld: []string{"--catalog"}}, words.Session, uri)
		} else {
			assert.Equal(t, viewer.Session{Flags: [][2]string{{"catalog", want}}}, words.Session, uri)
		}
	}
}

func TestViewRefusesToStart(t *testing.T) {
	empty := t.TempDir()
	for message, args := range map[string][]string{
		"no Iceberg table was found": {empty},
		"no password or query":       {"http://127.0.0.1:1/t?signature=hush"},
		"--timeout would stop":       {sample, "--timeout", "1m"},
	} {
		status, stdout, stderr := iceplan(t.Context(), append([]string{"view", "--no-browser"}, args...)...)
		assert.Equal(t, exitFailed, status)
		assert.Empty(t, stdout)
		assert.Contains(t, stderr, message)
	}
}
