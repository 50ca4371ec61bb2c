package rest

import (
	"context"
	"time"
)

const (
	// As in Java, renewal is early by a tenth of the lifetime, up to this.
	longestMargin = 5 * time.Minute
	// shortestUse spares the server when its clock and ours disagree, or renewal fails.
	shortestUse = 5 * time.Second
)

// renewable is a credential that is fetched again shortly before it expires,
// once for all concurrent callers.
type renewable[T any] struct {
	now func() time.Time
	// fetch returns the zero time for a value that does not expire.
	fetch func(context.Context) (value T, expires time.Time, err error)

	// turn is a lock that a caller can give up waiting for.
	turn             chan struct{}
	held             bool
	value            T
	renewAt, expires time.Time
}

func newRenewable[T any](now func() time.Time, fetch func(context.Context) (T, time.Time, error)) *renewable[T] {
	return &renewable[T]{now: now, fetch: fetch, turn: make(chan struct{}, 1)}
}

func (r *renewable[T]) set(value T, expires time.Time) {
	lifetime := expires.Sub(r.now())
	r.held, r.value, r.expires = true, value, expires
	r.renewAt = r.now().Add(max(shortestUse, lifetime-min(lifetime/10, longestMargin)))
}

// get returns the value, renewed if it is due or if revoked, which may be nil, says so.
func (r *renewable[T]) get(ctx context.Context, revoked func(T) bool) (none T, err error) {
	select {
	case r.turn <- struct{}{}:
		defer func() { <-r.turn }()
	case <-ctx.Done():
		return none, ctx.Err()
	}
	r.held = r.held && (revoked == nil || !revoked(r.value))
	if r.held && (r.expires.IsZero() || r.now().Before(r.renewAt)) {
		return r.value, nil
	}
	switch value, expires, err := r.fetch(ctx); {
	case err == nil:
		r.set(value, expires)
	case r.held && r.now().Before(r.expires):
		r.renewAt = r.now().Add(shortestUse)
	default:
		return none, err
	}
	return r.value, nil
}
