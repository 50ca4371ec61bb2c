package main

import (
	"context"
	"crypto/rand"
	"net/http"
	"sync"
	"time"
)

// plans holds one tenant's plans, within a number and a size.
type plans struct {
	maxPlans int
	maxBytes int64
	idle     time.Duration

	mu   sync.Mutex
	byID map[string]*plan
	held int64
}

// plan is running until done is closed. Only then may pages and err be read,
// because damage can come to light after some pages.
type plan struct {
	id, folder string
	done       chan struct{}
	pages      []page
	err        error

	cancel context.CancelFunc
	expiry *time.Timer
	// held is its share of plans.held, under the same lock.
	held int64
}

func newPlans(maxPlans int, maxBytes int64, idle time.Duration) *plans {
	return &plans{maxPlans: maxPlans, maxBytes: maxBytes, idle: idle, byID: map[string]*plan{}}
}

// start runs work in the background. The plan outlives ctx, until it is released or expires.
func (ps *plans) start(ctx context.Context, folder string, work func(ctx context.Context, keep func(page) error) error) (*plan, error) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if len(ps.byID) >= ps.maxPlans {
		return nil, errorf(http.StatusTooManyRequests, "TooManyRequestsException",
			"the tenant has its max-plans of %d open: cancel one, or let it expire", ps.maxPlans)
	}
	p := &plan{id: rand.Text(), folder: folder, done: make(chan struct{})}
	ctx, p.cancel = context.WithCancel(context.WithoutCancel(ctx))
	p.expiry = time.AfterFunc(ps.idle, func() { ps.release(p) })
	ps.byID[p.id] = p
	go func() {
		defer close(p.done)
		if p.err = work(ctx, func(next page) error { return ps.keep(p, next) }); p.err != nil {
			ps.mu.Lock()
			defer ps.mu.Unlock()
			ps.held, p.held, p.pages = ps.held-p.held, 0, nil
		}
	}()
	return p, nil
}

func (ps *plans) keep(p *plan, next page) error {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	switch {
	case ps.byID[p.id] == nil:
		return noSuchPlan(p.id)
	case ps.held+next.size() > ps.maxBytes:
		return unplannable("the tenant's open plans would pass its max-held-mib of %d", ps.maxBytes>>20)
	}
	ps.held += next.size()
	p.held += next.size()
	p.pages = append(p.pages, next)
	return nil
}

// find returns a plan of the table in folder, and puts off its expiry.
func (ps *plans) find(folder, id string) (*plan, error) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	p := ps.byID[id]
	if p == nil || p.folder != folder {
		return nil, noSuchPlan(id)
	}
	p.expiry.Reset(ps.idle)
	return p, nil
}

// release stops a plan and forgets it. It may be called again.
func (ps *plans) release(p *plan) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.forget(p)
}

func (ps *plans) close() {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	for _, p := range ps.byID {
		ps.forget(p)
	}
}

func (ps *plans) forget(p *plan) {
	p.cancel()
	p.expiry.Stop()
	ps.held, p.held = ps.held-p.held, 0
	delete(ps.byID, p.id)
}

// await reports whether the plan ended within a time.
func (p *plan) await(ctx context.Context, wait time.Duration) bool {
	select {
	case <-p.done:
	case <-ctx.Done():
	case <-time.After(wait):
	}
	return p.ended()
}

func (p *plan) ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

func noSuchPlan(id string) error {
	return errorf(http.StatusNotFound, "NoSuchPlanIdException", "plan %q is unknown, canceled or expired", id)
}
