package merge

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOutputIsInShardOrderAndBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const shards, each, budget = 20, 10, 15
		q := New[int](t.Context(), shards, budget)
		var next, pushed atomic.Int64
		for range 4 {
			go func() {
				for shard := int(next.Add(1) - 1); shard < shards; shard = int(next.Add(1) - 1) {
					for i := range each {
						assert.NoError(t, q.Push(shard, shard*each+i, 1))
						pushed.Add(1)
					}
					q.End(shard, nil)
				}
			}()
		}
		for want := range shards * each {
			synctest.Wait()
			require.LessOrEqual(t, int(pushed.Load())-want, budget+1)
			got, err := q.Next()
			require.NoError(t, err)
			require.Equal(t, want, got)
		}
		_, err := q.Next()
		assert.Equal(t, io.EOF, err)
	})
}

func TestAFailureAppearsWhereItHappened(t *testing.T) {
	q, failure := New[string](t.Context(), 3, 100), errors.New("damaged")
	require.NoError(t, q.Push(2, "never seen", 1))
	q.End(2, errors.New("later"))
	require.NoError(t, q.Push(1, "before the damage", 1))
	q.End(1, failure)
	q.End(0, nil)

	got, err := q.Next()
	require.NoError(t, err)
	assert.Equal(t, "before the damage", got)
	_, err = q.Next()
	assert.Equal(t, failure, err)
}

func TestCancelingWakesBothSides(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		q, errs := New[int](ctx, 2, 1), make(chan error)
		go func() { errs <- q.Push(1, 0, 2) }()
		go func() {
			_, err := q.Next()
			errs <- err
		}()
		synctest.Wait()
		cancel()
		assert.Equal(t, context.Canceled, <-errs)
		assert.Equal(t, context.Canceled, <-errs)
	})
}
