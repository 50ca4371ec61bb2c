package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host"
)

// tablesAtOnce keeps a store busy, while the instances still fit in memory together.
const tablesAtOnce = 4

// tableWork is what is done with each table. It is called for several at once, so it must not print.
type tableWork[T any] func(context.Context, *host.Table) (T, error)

// tableResult is what came of one table: a value, or an error.
type tableResult[T any] struct {
	name     string
	value    T
	err      error
	warnings []string
}

// everyTable works on a few tables at once, and gives the results in the order
// of their names. It prints each table's warnings and failure, and counts the
// failures for [tableSet.verdict]. Once ctx ends it starts no more, gives the
// results of those under way, and ends with the context's error.
func everyTable[T any](ctx context.Context, s *session, set *tableSet, work tableWork[T]) iter.Seq2[tableResult[T], error] {
	type finished struct {
		index  int
		result tableResult[T]
	}
	return func(yield func(tableResult[T], error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		done := make(chan finished)
		started, running, given := 0, 0, 0
		defer func() {
			// A rewrite that is under way must get to remove its files.
			for cancel(); running > 0; running-- {
				<-done
			}
			s.status.clear()
		}()

		atOnce := min(tablesAtOnce, cmp.Or(int(s.flags.Workers), tablesAtOnce))
		waiting := map[int]tableResult[T]{}
		for {
			for ; running < atOnce && started < len(set.names) && ctx.Err() == nil; started, running = started+1, running+1 {
				go func(index int) { done <- finished{index, workOn(ctx, set, set.names[index], work)} }(started)
			}
			if running == 0 {
				break
			}
			s.status.progress(host.Progress{Phase: "tables", Done: int64(started - running), Total: int64(len(set.names))})
			f := <-done
			waiting[f.index], running = f.result, running-1
			for result, ok := waiting[given]; ok; result, ok = waiting[given] {
				delete(waiting, given)
				given++
				s.reportOn(set, result.name, result.warnings, result.err)
				if !yield(result, nil) {
					return
				}
			}
		}
		if err := ctx.Err(); err != nil && (started < len(set.names) || set.failed > 0) {
			if errors.Is(err, context.DeadlineExceeded) {
				err = abi.Errorf(host.ErrTimeout, "%v", err)
			}
			yield(tableResult[T]{}, err)
		}
	}
}

func workOn[T any](ctx context.Context, set *tableSet, name string, work tableWork[T]) tableResult[T] {
	result := tableResult[T]{name: name}
	ctx = host.WithObserver(ctx, host.Observer{
		Warning: func(message string) { result.warnings = append(result.warnings, message) }, Usage: paceCollector,
	})
	table, err := set.open(ctx, name)
	if err == nil {
		result.value, err = work(ctx, table)
	}
	result.err = err
	return result
}

func (s *session) reportOn(set *tableSet, name string, warnings []string, err error) {
	for _, warning := range warnings {
		s.status.warn(name + ": " + warning)
	}
	if err != nil {
		set.failed++
		s.status.clear()
		fmt.Fprintf(s.status.stderr, "iceplan: %s: %s\n", safe(s.status.secrets.redact(name)), safeLines(s.describe(err)))
	}
}

// describe words a table's failure as the program words its own, without secrets.
func (s *session) describe(err error) string {
	return s.status.secrets.redact(describeError(err, s.flags))
}
