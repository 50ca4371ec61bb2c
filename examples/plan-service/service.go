package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/iceplan/iceplan/host"
)

// pacing says how plans are handed out.
type pacing struct {
	// wait is how long a request waits for its plan, before the client is told to poll.
	wait time.Duration
	// pageSize is the most tasks in one reply.
	pageSize int
	// idle is how long a plan that nobody asks about is kept.
	idle time.Duration
}

var defaultPacing = pacing{wait: 5 * time.Second, pageSize: 1000, idle: 5 * time.Minute}

const maxRequestSize = 8 << 20

// service finds each request's tenant. Nothing else is shared between tenants.
type service struct {
	// tenants are keyed by their token's hash, so a look-up's time says nothing of a token.
	tenants map[[sha256.Size]byte]*tenant
}

type tenant struct {
	warehouse string
	sandbox   *host.Tenant
	plans     *plans
	pacing    pacing
}

func newService(rt *host.Runtime, configs []tenantConfig, pacing pacing) *service {
	s := &service{tenants: map[[sha256.Size]byte]*tenant{}}
	for _, c := range configs {
		s.tenants[sha256.Sum256([]byte(c.token))] = &tenant{
			warehouse: c.Warehouse,
			sandbox:   rt.NewTenant(c.options()),
			plans:     newPlans(cmp.Or(c.MaxPlans, 64), cmp.Or(c.MaxHeldMiB, 256)<<20, pacing.idle),
			pacing:    pacing,
		}
	}
	return s
}

func (s *service) close() {
	for _, t := range s.tenants {
		t.plans.close()
		t.sandbox.Close()
	}
}

// endpoint returns the JSON value of a reply, or nil for no content.
type endpoint func(*tenant, *http.Request) (any, error)

const tablePath = "/v1/{prefix}/namespaces/{namespace}/tables/{table}"

func (s *service) handler() http.Handler {
	mux := http.NewServeMux()
	var offered []string
	for _, route := range []struct {
		pattern string
		serve   endpoint
	}{
		{"GET " + tablePath, (*tenant).loadTable},
		{"POST " + tablePath + "/plan", (*tenant).submitPlan},
		{"GET " + tablePath + "/plan/{plan-id}", (*tenant).fetchPlan},
		{"DELETE " + tablePath + "/plan/{plan-id}", (*tenant).cancelPlan},
		{"POST " + tablePath + "/tasks", (*tenant).fetchTasks},
	} {
		offered = append(offered, route.pattern)
		// The token picks the tenant, so there is no prefix.
		mux.Handle(strings.NewReplacer("/{prefix}", "", "{plan-id}", "{id}").Replace(route.pattern), s.serve(route.serve))
	}
	mux.Handle("GET /v1/config", s.serve(func(*tenant, *http.Request) (any, error) {
		return map[string]any{"defaults": struct{}{}, "overrides": struct{}{}, "endpoints": offered}, nil
	}))
	return mux
}

func (s *service) serve(serve endpoint) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		token, bearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
		t := s.tenants[sha256.Sum256([]byte(token))]
		if !bearer || t == nil {
			w.Header().Set("WWW-Authenticate", "Bearer")
			replyError(w, errorf(http.StatusUnauthorized, "NotAuthorizedException", "the bearer token is missing or unknown"))
			return
		}
		r.Body = http.MaxBytesReader(w, r.Body, maxRequestSize)
		switch body, err := serve(t, r.WithContext(metered(r.Context()))); {
		case err != nil:
			replyError(w, err)
		case body == nil:
			w.WriteHeader(http.StatusNoContent)
		default:
			reply(w, http.StatusOK, body)
		}
	}
}

// metered logs what each call into the sandbox used, and for which tenant.
func metered(ctx context.Context) context.Context {
	return host.WithObserver(ctx, host.Observer{Usage: func(u host.Usage) { slog.Info("call", "usage", u) }})
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	if err := json.NewEncoder(w).Encode(body); err != nil {
		slog.Warn("a reply was cut short", "error", err)
	}
}

func replyError(w http.ResponseWriter, err error) {
	e := toRESTError(err)
	reply(w, e.Code, map[string]any{"error": e})
}

func decodeBody(r *http.Request, into any) error {
	data, err := io.ReadAll(r.Body)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return errorf(http.StatusRequestEntityTooLarge, "BadRequestException", "the request passes the limit of %d bytes", maxRequestSize)
	}
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		return badRequest("the request's body: %v", err)
	}
	return nil
}
