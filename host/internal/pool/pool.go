// Package pool shares a bounded number of instances among tenants. An instance
// serves one tenant for its whole life, and waiting tenants take turns.
package pool

import (
	"context"
	"errors"
	"slices"
	"sync"
)

// ErrClosed is returned once the pool or the tenant is closed.
var ErrClosed = errors.New("closed")

// Item is what the pool keeps.
type Item interface {
	comparable
	Close()
}

// Pool bounds the items that are leased or idle. It is safe for concurrent use.
type Pool[T Item] struct {
	capacity int
	drained  func()

	mu     sync.Mutex
	leased int
	idle   []Lease[T]   // Oldest first.
	turns  []*Tenant[T] // Those with waiters, next first.
	closed bool
}

// Tenant is one user of a pool.
type Tenant[T Item] struct {
	pool    *Pool[T]
	share   int
	leased  int
	waiters []chan error
	closed  bool
}

// Want describes the item that a caller would like.
type Want struct {
	// Class must match for an idle item to be reused.
	Class int64
	// Affinity prefers the idle item that was last leased with the same one.
	Affinity string
}

// Lease is the right to run one item, until it is released.
type Lease[T Item] struct {
	// Item is the zero value when no idle one fitted: the holder makes one.
	Item   T
	tenant *Tenant[T]
	want   Want
}

// New returns a pool of capacity items. It calls drained once it is closed
// and the last item is gone.
func New[T Item](capacity int, drained func()) *Pool[T] {
	return &Pool[T]{capacity: capacity, drained: drained}
}

// NewTenant returns a tenant that may hold up to share leases at once.
func (p *Pool[T]) NewTenant(share int) *Tenant[T] {
	return &Tenant[T]{pool: p, share: min(share, p.capacity)}
}

// Acquire waits for a lease.
func (t *Tenant[T]) Acquire(ctx context.Context, want Want) (*Lease[T], error) {
	p, granted := t.pool, make(chan error, 1)
	p.mu.Lock()
	if len(t.waiters) == 0 {
		p.turns = append(p.turns, t)
	}
	t.waiters = append(t.waiters, granted)
	p.dispatch()
	p.mu.Unlock()

	select {
	case err := <-granted:
		if err != nil {
			return nil, err
		}
		return t.lease(want), nil
	case <-ctx.Done():
		if !t.withdraw(granted) && <-granted == nil {
			(&Lease[T]{tenant: t}).Release(false)
		}
		return nil, ctx.Err()
	}
}

// withdraw takes a waiter out of the queue, unless it has been answered.
func (t *Tenant[T]) withdraw(waiter chan error) bool {
	p := t.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.Index(t.waiters, waiter)
	if i < 0 {
		return false
	}
	if t.waiters = slices.Delete(t.waiters, i, i+1); len(t.waiters) == 0 {
		p.turns = slices.DeleteFunc(p.turns, func(other *Tenant[T]) bool { return other == t })
	}
	return true
}

// TrySpare returns a lease for optional work, or nil. It never waits, and it
// leaves a quarter of the pool, and one of the tenant's share, for new callers.
func (t *Tenant[T]) TrySpare(want Want) *Lease[T] {
	p := t.pool
	p.mu.Lock()
	ok := !p.closed && !t.closed && p.leased < p.capacity-max(1, p.capacity/4) && t.leased < t.share-1
	if ok {
		p.leased++
		t.leased++
	}
	p.mu.Unlock()
	if !ok {
		return nil
	}
	return t.lease(want)
}

// Contended reports whether releasing one of the tenant's leases would let a
// waiting caller in.
func (t *Tenant[T]) Contended() bool {
	p := t.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.ContainsFunc(p.turns, func(other *Tenant[T]) bool { return other == t || other.leased < other.share })
}

// dispatch answers every waiter that it can, one tenant after another.
func (p *Pool[T]) dispatch() {
	for i := 0; i < len(p.turns); {
		t := p.turns[i]
		switch {
		case p.closed || t.closed:
			t.waiters[0] <- ErrClosed
		case p.leased < p.capacity && t.leased < t.share:
			p.leased++
			t.leased++
			t.waiters[0] <- nil
		default:
			i++
			continue
		}
		p.turns = slices.Delete(p.turns, i, i+1)
		if t.waiters = t.waiters[1:]; len(t.waiters) > 0 {
			p.turns = append(p.turns, t)
		}
	}
}

// lease fills a place that is already counted: with an idle item of the
// tenant, or else by making room for a new one.
func (t *Tenant[T]) lease(want Want) *Lease[T] {
	p, lease := t.pool, &Lease[T]{tenant: t, want: want}
	var evicted []Lease[T]
	p.mu.Lock()
	best := -1
	for i, idle := range p.idle {
		if idle.tenant == t && idle.want.Class == want.Class && (best < 0 || p.idle[best].want != want || idle.want == want) {
			best = i
		}
	}
	if best >= 0 {
		lease.Item = p.idle[best].Item
		p.idle = slices.Delete(p.idle, best, best+1)
	} else if len(p.idle) > 0 && p.leased+len(p.idle) > p.capacity {
		evicted = append(evicted, p.idle[0])
		p.idle = slices.Delete(p.idle, 0, 1)
	}
	p.mu.Unlock()
	closeAll(evicted)
	return lease
}

// Release ends the lease. The item is closed, unless reuse is set.
func (l *Lease[T]) Release(reuse bool) {
	t, p := l.tenant, l.tenant.pool
	var none T
	p.mu.Lock()
	if l.Item != none {
		if reuse && !p.closed && !t.closed {
			p.idle = append(p.idle, *l)
		} else {
			// The place stays taken until the item's memory is really free.
			p.mu.Unlock()
			l.Item.Close()
			p.mu.Lock()
		}
	}
	p.leased--
	t.leased--
	p.dispatch()
	drained := p.closed && p.leased == 0
	p.mu.Unlock()
	if drained {
		p.drained()
	}
}

// Close refuses the tenant new leases, and closes its idle items.
func (t *Tenant[T]) Close() {
	p := t.pool
	var own, others []Lease[T]
	p.mu.Lock()
	t.closed = true
	for _, idle := range p.idle {
		if idle.tenant == t {
			own = append(own, idle)
		} else {
			others = append(others, idle)
		}
	}
	p.idle = others
	p.dispatch()
	p.mu.Unlock()
	closeAll(own)
}

// Close refuses new leases, and closes the idle items. Leases run to their end.
func (p *Pool[T]) Close() {
	p.mu.Lock()
	drained := !p.closed && p.leased == 0
	p.closed = true
	closeAll(p.idle)
	p.idle = nil
	p.dispatch()
	p.mu.Unlock()
	if drained {
		p.drained()
	}
}

func closeAll[T Item](leases []Lease[T]) {
	for _, l := range leases {
		l.Item.Close()
	}
}
