package rest

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/host"
	"github.com/iceplan/iceplan/host/catalog"
)

func TestConfigurationAndLoad(t *testing.T) {
	s := newServer(t)
	s.on(getConfig, ok(`{
		"defaults": {"header.A": "default", "header.B": "default", "header.C": "default"},
		"overrides": {"header.C": "override", "prefix": "ware/house%7C1"}}`))
	const route = "GET /v1/ware/house%7C1/namespaces/a%20b%1Fc.d/tables/1%2B1%2F%25"
	s.on(route, answer(http.StatusServiceUnavailable, ""), ok(`{"metadata-location": "s3://b/1.json", "metadata": {"id": 9007199254740993}}`))
	c := s.open(t, with("warehouse", "s3://b/w", "token", "t", "header.B", "client", "header.C", "client"))

	table, err := c.LoadTable(t.Context(), `a b."c.d".1+1/%`)
	require.NoError(t, err)
	assert.Equal(t, host.CatalogTable{
		MetadataLocation: "s3://b/1.json", Metadata: []byte(`{"id": 9007199254740993}`), CommitStyle: host.CommitUpdates,
	}, table)
	assert.Equal(t, "warehouse=s3%3A%2F%2Fb%2Fw", s.requests(getConfig)[0].query)
	for name, want := range map[string]string{
		"A": "default", "B": "client", "C": "override", "Authorization": "Bearer t", "X-Iceberg-Access-Delegation": "",
	} {
		assert.Equal(t, want, s.requests(route)[0].Get(name), name)
	}
}

func TestLoadFailures(t *testing.T) {
	for name, c := range map[string]struct {
		reply   http.HandlerFunc
		kind    error
		message string
	}{
		"missing":  {answer(404, `{}`), host.ErrNotFound, "the catalog has no such table"},
		"echo":     {answer(403, `{"error": {"message": "no hush-hush\nat Foo.java"}}`), host.ErrUnauthorized, "the credentials were refused: 403 Forbidden (no [redacted])"},
		"web page": {ok(`<html>`), host.ErrStorage, "the reply is not the JSON of an Iceberg REST catalog"},
		"redirect": {http.RedirectHandler("/v1/config", http.StatusTemporaryRedirect).ServeHTTP, host.ErrStorage, "the server answered 307 Temporary Redirect"},
		"planned":  {ok(`{"config": {"scan-planning-mode": "server"}}`), host.ErrUnsupported, "the catalog lets only its own server plan this table"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newServer(t)
			s.on(getTable, c.reply)
			_, err := s.open(t, with("token", "hush-hush")).LoadTable(t.Context(), "db.t")
			assert.ErrorIs(t, err, c.kind)
			assert.EqualError(t, err, c.message)
		})
	}
}

func TestOpenFailures(t *testing.T) {
	s := newServer(t)
	_, err := Open(t.Context(), "http://me:hush-hush@"+s.Listener.Addr().String(), Options{})
	require.ErrorIs(t, err, host.ErrInvalidArgument)
	assert.NotContains(t, err.Error(), "hush")

	_, err = Open(t.Context(), s.URL+"/elsewhere", Options{})
	assert.ErrorIs(t, err, host.ErrNotFound)

	s.on(postTokens, answer(400, `{"error": "invalid_client", "error_description": "not hush-hush"}`))
	_, err = Open(t.Context(), s.URL, with("credential", "me:hush-hush"))
	assert.ErrorIs(t, err, host.ErrUnauthorized)
	assert.EqualError(t, err, "cannot open the catalog "+s.URL+": cannot log in: the credentials were refused: invalid_client")
}

func TestLoginAndRenewal(t *testing.T) {
	s := newServer(t)
	token := func(name string) http.HandlerFunc { return ok(`{"access_token": "` + name + `", "expires_in": 1000}`) }
	s.on(postTokens, token("first"), answer(401, ""), token("second"), token("third"))
	s.on(getTable, ok(`{}`))
	c := s.open(t, with("credential", "me:a:b", "audience", "lake"))
	assert.Equal(t, "audience=lake&client_id=me&client_secret=a%3Ab&grant_type=client_credentials&scope=catalog", s.requests(postTokens)[0].body)

	tokenAt := func(seconds int64) string {
		s.seconds.Store(seconds)
		_, err := c.LoadTable(t.Context(), "db.t")
		require.NoError(t, err)
		requests := s.requests(getTable)
		return requests[len(requests)-1].Get("Authorization")
	}
	assert.Equal(t, "Bearer first", tokenAt(899))
	assert.Len(t, s.requests(postTokens), 1)
	assert.Equal(t, "Bearer first", tokenAt(900), "renewal fails, but the token is still good")
	assert.Equal(t, "Bearer second", tokenAt(950))

	s.on(getTable, answer(419, ""), ok(`{}`))
	assert.Equal(t, "Bearer third", tokenAt(951), "the server has revoked the second")
}

func TestWalk(t *testing.T) {
	s := newServer(t)
	s.on(getConfig, ok(`{"overrides": {"rest-page-size": "1", "namespace-separator": "%2E"}}`))
	s.on("GET /v1/namespaces",
		ok(`{"namespaces": [["b"]], "next-page-token": "p 2"}`), ok(`{"namespaces": [["a"]], "next-page-token": null}`),
		ok(`{"namespaces": [["a", "x"]]}`),   // Of a.
		answer(400, ""),                      // Of a.x, as if nesting were not supported.
		ok(`{"namespaces": [["a"], ["b"]]}`)) // Of b, as if the parent were ignored.
	s.on("GET /v1/namespaces/a/tables", ok(`{"identifiers": []}`))
	s.on("GET /v1/namespaces/a.x/tables", ok(`{"identifiers": [{"namespace": ["a", "x"], "name": "v1.2"}]}`))
	s.on("GET /v1/namespaces/b/tables", ok(`{}`))
	c := s.open(t, Options{})

	var entries []catalog.Entry
	for entry, err := range catalog.Walk(t.Context(), c, "") {
		require.NoError(t, err)
		entries = append(entries, entry)
	}
	assert.Equal(t, []catalog.Entry{{Name: "a"}, {Name: "a.x"}, {Name: `a.x."v1.2"`, IsTable: true}, {Name: "b"}}, entries)
	requests := s.requests("GET /v1/namespaces")
	assert.Equal(t, "pageSize=1&pageToken=", requests[0].query)
	assert.Equal(t, "pageSize=1&pageToken=p%202", requests[1].query)
	assert.Equal(t, "pageSize=1&pageToken=&parent=a.x", requests[3].query)

	_, err := c.ListTables(t.Context(), "missing")
	assert.ErrorIs(t, err, host.ErrNotFound)
	s.on("GET /v1/namespaces", ok(`{"next-page-token": "again"}`))
	_, err = c.ListNamespaces(t.Context(), "")
	assert.ErrorContains(t, err, "circle")
}

func TestOnlyTheFirstPageCanSayThatNamespacesDoNotNest(t *testing.T) {
	for _, status := range []int{http.StatusBadRequest, http.StatusNotAcceptable} {
		s := newServer(t)
		s.on("GET /v1/namespaces", answer(status, ""), ok(`{"namespaces": [], "next-page-token": "2"}`), answer(status, ""))
		c := s.open(t, Options{})

		names, err := c.ListNamespaces(t.Context(), "a")
		require.NoError(t, err)
		assert.Empty(t, names)
		_, err = c.ListNamespaces(t.Context(), "a")
		assert.ErrorIs(t, err, host.ErrStorage)
	}
}

func TestTheCatalogsPlanningModeHoldsUnlessATableHasItsOwn(t *testing.T) {
	for _, layer := range []string{"defaults", "overrides"} {
		s := newServer(t)
		s.on(getConfig, ok(`{"`+layer+`": {"scan-planning-mode": "server"}}`))
		s.on(getTable, ok(`{}`), ok(`{"config": {"scan-planning-mode": "client"}}`))
		c := s.open(t, Options{})

		_, err := c.LoadTable(t.Context(), "db.t")
		assert.ErrorIs(t, err, host.ErrUnsupported)
		_, err = c.LoadTable(t.Context(), "db.t")
		assert.NoError(t, err)
	}
}
