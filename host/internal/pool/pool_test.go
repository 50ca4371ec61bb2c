package pool

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type item struct{ closed bool }

func (i *item) Close() { i.closed = true }

func acquire(t *testing.T, tenant *Tenant[*item], want Want) *Lease[*item] {
	lease, err := tenant.Acquire(t.Context(), want)
	require.NoError(t, err)
	if lease.Item == nil {
		lease.Item = &item{}
	}
	return lease
}

func TestItemsAreReusedOnlyWithinATenantAndClass(t *testing.T) {
	p := New[*item](1, nil)
	a, b := p.NewTenant(1), p.NewTenant(1)
	use := func(tenant *Tenant[*item], class int64) *item {
		lease := acquire(t, tenant, Want{Class: class})
		defer lease.Release(true)
		return lease.Item
	}

	first := use(a, 1)
	assert.Same(t, first, use(a, 1))

	second := use(b, 1)
	assert.NotSame(t, first, second)
	assert.True(t, first.closed, "an idle item makes room for another tenant's")
	assert.NotSame(t, second, use(b, 2))
}

func TestAffinityPicksAmongIdleItems(t *testing.T) {
	tenant := New[*item](3, nil).NewTenant(3)
	leases := map[string]*Lease[*item]{}
	for _, table := range []string{"x", "y", "z"} {
		leases[table] = acquire(t, tenant, Want{Affinity: table})
	}
	for _, lease := range leases {
		lease.Release(true)
	}
	for _, table := range []string{"y", "x", "z"} {
		assert.Same(t, leases[table].Item, acquire(t, tenant, Want{Affinity: table}).Item)
	}
}

func TestWaitingTenantsTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := New[*item](1, nil)
		tenants := map[byte]*Tenant[*item]{'a': p.NewTenant(1), 'b': p.NewTenant(1), 'c': p.NewTenant(1)}
		held := acquire(t, tenants['a'], Want{})

		var served []string
		for _, name := range []string{"a1", "a2", "a3", "a4", "b1", "b2", "c1"} {
			go func() {
				lease := acquire(t, tenants[name[0]], Want{})
				served = append(served, name)
				lease.Release(true)
			}()
			synctest.Wait()
		}
		held.Release(true)
		synctest.Wait()
		assert.Equal(t, []string{"a1", "b1", "c1", "a2", "b2", "a3", "a4"}, served)
	})
}

func TestATenantAtItsShareHoldsUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := New[*item](3, nil)
		greedy, other := p.NewTenant(1), p.NewTenant(3)
		held := acquire(t, greedy, Want{})
		admitted := false
		go func() {
			acquire(t, greedy, Want{})
			admitted = true
		}()
		synctest.Wait()
		assert.False(t, admitted)
		assert.True(t, greedy.Contended())
		assert.False(t, other.Contended(), "nothing that it releases would help")

		acquire(t, other, Want{})
		held.Release(true)
		synctest.Wait()
		assert.True(t, admitted)
	})
}

func TestAWaiterThatGivesUpLeavesNoTrace(t *testing.T) {
	tenant := New[*item](1, nil).NewTenant(1)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()

	held := acquire(t, tenant, Want{})
	_, err := tenant.Acquire(ctx, Want{})
	require.ErrorIs(t, err, context.Canceled)
	assert.False(t, tenant.Contended())
	held.Release(true)

	// With a place free, the grant races the cancellation. Neither may lose it.
	for range 100 {
		if lease, err := tenant.Acquire(ctx, Want{}); err == nil {
			lease.Release(true)
		}
	}
	assert.Zero(t, tenant.pool.leased)
}

func TestSpareLeasesLeaveRoomForNewCalls(t *testing.T) {
	for capacity, want := range map[int]int{1: 0, 2: 0, 3: 1, 8: 5} {
		tenant := New[*item](capacity, nil).NewTenant(capacity)
		acquire(t, tenant, Want{})
		spares := 0
		for tenant.TrySpare(Want{}) != nil {
			spares++
		}
		assert.Equal(t, want, spares, "capacity %d", capacity)
	}
}

func TestCloseWaitsForLeasesBeforeDraining(t *testing.T) {
	drained := 0
	p := New[*item](2, func() { drained++ })
	tenant := p.NewTenant(2)
	idle, busy := acquire(t, tenant, Want{}), acquire(t, tenant, Want{})
	idle.Release(true)

	p.Close()
	assert.True(t, idle.Item.closed)
	assert.False(t, busy.Item.closed)
	assert.Zero(t, drained)
	_, err := tenant.Acquire(t.Context(), Want{})
	require.ErrorIs(t, err, ErrClosed)

	busy.Release(true)
	p.Close()
	assert.True(t, busy.Item.closed)
	assert.Equal(t, 1, drained)
}
