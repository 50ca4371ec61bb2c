// Package merge joins the outputs of shards that run at the same time into one
// stream, in shard order and in bounded memory.
package merge

import (
	"context"
	"io"
	"sync"
)

// Queue holds what shards have produced and the consumer has not taken.
// Shards must be started in order, so that the one awaited is always running.
type Queue[T any] struct {
	budget int64

	mu      sync.Mutex
	changed *sync.Cond
	shards  []shard[T]
	head    int
	held    int64
	err     error
}

type shard[T any] struct {
	items []item[T]
	ended bool
	err   error
}

type item[T any] struct {
	value T
	size  int64
}

// New returns a queue for n shards that holds about budget bytes. When ctx
// ends, which it must, every call returns its error.
func New[T any](ctx context.Context, n int, budget int64) *Queue[T] {
	q := &Queue[T]{budget: budget, shards: make([]shard[T], n)}
	q.changed = sync.NewCond(&q.mu)
	context.AfterFunc(ctx, func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.err = ctx.Err()
		q.changed.Broadcast()
	})
	return q
}

// Push adds a value to a shard's output. It waits while the queue is full,
// unless the consumer is waiting for just this value.
func (q *Queue[T]) Push(index int, value T, size int64) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	s := &q.shards[index]
	for q.err == nil && q.held+size > q.budget && (index != q.head || len(s.items) > 0) {
		q.changed.Wait()
	}
	if q.err != nil {
		return q.err
	}
	s.items = append(s.items, item[T]{value, size})
	q.held += size
	q.changed.Broadcast()
	return nil
}

// End marks the end of a shard's output, and how it ended.
func (q *Queue[T]) End(index int, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.shards[index].ended, q.shards[index].err = true, err
	q.changed.Broadcast()
}

// Next waits for the next value. It returns a shard's error on reaching the
// point where that shard failed, and [io.EOF] after the last shard.
func (q *Queue[T]) Next() (value T, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.err == nil {
		if q.head == len(q.shards) {
			return value, io.EOF
		}
		switch s := &q.shards[q.head]; {
		case len(s.items) > 0:
			next := s.items[0]
			s.items[0], s.items = item[T]{}, s.items[1:]
			q.held -= next.size
			q.changed.Broadcast()
			return next.value, nil
		case s.err != nil:
			return value, s.err
		case s.ended:
			q.head++
			q.changed.Broadcast()
		default:
			q.changed.Wait()
		}
	}
	return value, q.err
}
