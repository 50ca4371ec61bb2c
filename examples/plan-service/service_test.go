package main

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestConfigAndLoad(t *testing.T) {
	tenant := newTenant(t, "a", "sample", "legacy")
	require.NoError(t, os.CopyFS(filepath.Join(tenant.Warehouse, "db/nested/legacy"), os.DirFS(filepath.Join(fixtures, "legacy"))))
	c := soleClient(t, patient, tenant)
	require.Contains(t, c.call(http.MethodGet, "/v1/config", "").Endpoints, "DELETE /v1/{prefix}/namespaces/{namespace}/tables/{table}/plan/{plan-id}")
	for path, fixture := range map[string]string{events: "sample", "/v1/namespaces/db%1Fnested/tables/legacy": "legacy"} {
		a := c.call(http.MethodGet, path, "")
		require.Equal(t, openFixture(t, fixture).UUID(), a.Metadata.UUID, a.Error.Message)
		require.Equal(t, "server", a.Config["scan-planning-mode"])
	}
}

func TestSpacesAndPlusSignsInNames(t *testing.T) {
	tenant := newTenant(t, "a", "sample")
	for folder, fixture := range map[string]string{"my db/a b": "legacy", "my db/a+b": "deletes"} {
		require.NoError(t, os.CopyFS(filepath.Join(tenant.Warehouse, folder), os.DirFS(filepath.Join(fixtures, fixture))))
	}
	c := soleClient(t, patient, tenant)
	for path, fixture := range map[string]string{
		"my+db/tables/a+b": "legacy", "my%20db/tables/a%20b": "legacy", "my+db/tables/a%2Bb": "deletes",
	} {
		a := c.call(http.MethodGet, "/v1/namespaces/"+path, "")
		require.Equal(t, openFixture(t, fixture).UUID(), a.Metadata.UUID, path)
	}
}

func TestEveryEndpointNeedsAToken(t *testing.T) {
	uri := startService(t, patient, newTenant(t, "a", "sample"))
	for _, token := range []string{"", "b"} {
		for _, call := range [][2]string{
			{"GET", "/v1/config"}, {"GET", events}, {"POST", events + "/plan"},
			{"GET", events + "/plan/1"}, {"DELETE", events + "/plan/1"}, {"POST", events + "/tasks"},
		} {
			requireError(t, client{t, uri, token}.call(call[0], call[1], `{}`), 401, "NotAuthorizedException", "token")
		}
	}
}

func TestTenantsAreApart(t *testing.T) {
	owner, other := newTenant(t, "owner", "sample"), newTenant(t, "other", "deletes")
	uri := startService(t, patient, owner, other)
	a, b := client{t, uri, "owner"}, client{t, uri, "other"}

	plan := a.call(http.MethodPost, events+"/plan", `{}`)
	requireError(t, b.call(http.MethodGet, events, ""), 404, "NoSuchTableException", "db.sample")
	requireError(t, b.call(http.MethodGet, events+"/plan/"+plan.PlanID, ""), 404, "NoSuchPlanIdException", plan.PlanID)
	requireError(t, b.call(http.MethodDelete, events+"/plan/"+plan.PlanID, ""), 404, "NoSuchPlanIdException", plan.PlanID)
	requireError(t, b.page(events, plan.PlanTasks[0]), 404, "NoSuchPlanTaskException", plan.PlanID)
	require.NotEmpty(t, a.page(events, plan.PlanTasks[0]).Tasks)

	neighbour := filepath.Base(owner.Warehouse)
	for _, namespace := range []string{"..%1F" + neighbour + "%1Fdb", "..%2F" + neighbour + "%2Fdb"} {
		requireError(t, b.call(http.MethodGet, "/v1/namespaces/"+namespace+"/tables/sample", ""), 400, "BadRequestException", "cannot name")
	}
	require.NoError(t, os.Symlink(filepath.Join(owner.Warehouse, "db/sample"), filepath.Join(other.Warehouse, "db/sample")))
	requireError(t, b.call(http.MethodGet, events, ""), 403, "ForbiddenException", "outside the warehouse")
	requireError(t, b.call(http.MethodPost, events+"/plan", `{}`), 403, "ForbiddenException", "outside the warehouse")
}

func TestLimitsAreEachTenantsOwn(t *testing.T) {
	small, large := newTenant(t, "small", "sample"), newTenant(t, "large", "sample")
	small.MaxTasks, small.MaxPlans = 10, 1
	uri := startService(t, patient, small, large)
	a, b := client{t, uri, "small"}, client{t, uri, "large"}

	requireError(t, a.call(http.MethodPost, events+"/plan", `{}`), 422, "UnprocessableEntityException", "10")
	open := a.call(http.MethodPost, events+"/plan", `{"filter":false}`)
	require.Equal(t, "completed", open.Status, "a failed plan frees its place")
	requireError(t, a.call(http.MethodPost, events+"/plan", `{"filter":false}`), 429, "TooManyRequestsException", "max-plans")
	require.Greater(t, len(b.plan(events, `{}`)), 10)

	a.call(http.MethodDelete, events+"/plan/"+open.PlanID, "")
	require.Empty(t, a.plan(events, `{"filter":false}`))
}
