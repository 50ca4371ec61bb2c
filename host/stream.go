package host

import (
	"context"
	"errors"
	"iter"
)

// errLeftEarly ends a call whose caller has left the loop.
var errLeftEarly = errors.New("the caller left the stream")

// stream turns a call that yields results into a sequence that ends with its
// error, if any. Each range over the sequence makes the call anew.
func stream[T any](produce func(yield func(T) bool) error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		left := false
		err := produce(func(item T) bool {
			left = !yield(item, nil)
			return !left
		})
		if err != nil && !left {
			var none T
			yield(none, err)
		}
	}
}

// deliver hands a batch to the caller. Each item counts as weigh(item) results.
func deliver[T any](ctx context.Context, c *call, items []T, weigh func(T) int, yield func(T) bool) error {
	for _, item := range items {
		c.meter.results.add(weigh(item))
		if err := ctx.Err(); err != nil {
			return err
		}
		if !yield(item) {
			return errLeftEarly
		}
	}
	return nil
}

func one[T any](T) int { return 1 }

// Collect gathers a stream. It returns nothing if the stream ends in an error,
// since a part of a plan must not be taken for the whole.
func Collect[T any](results iter.Seq2[T, error]) ([]T, error) {
	var items []T
	for item, err := range results {
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}
