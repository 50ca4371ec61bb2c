package fetch

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/iceplan/iceplan/abi"
)

// Ahead reads files before the guest asks for them. The guest never waits for
// its budget: a file that has not been started is read on demand.
type Ahead struct {
	source Source
	budget *semaphore.Weighted
	// head is the size of a first request, which learns the file's size.
	head, largest int64
	cancel        context.CancelFunc
	running       sync.WaitGroup

	mu sync.Mutex
	// files holds nil for a file that is not started, and loses it once read.
	files map[string]*prefix
}

// prefix is the first bytes of a file. It holds that much of the budget.
type prefix struct {
	ready chan struct{}
	Result
}

// StartAhead begins to read paths in order, holding at most budget bytes.
func StartAhead(ctx context.Context, source Source, paths []string, budget int64) *Ahead {
	ctx, cancel := context.WithCancel(ctx)
	budget = max(budget, 1)
	a := &Ahead{
		source: source, cancel: cancel, budget: semaphore.NewWeighted(budget),
		head: max(budget/Concurrency, min(budget, 64<<10)), largest: budget / 2,
		files: make(map[string]*prefix, len(paths)),
	}
	for _, path := range paths {
		a.files[path] = nil
	}
	a.running.Go(func() { a.walk(ctx, paths) })
	return a
}

func (a *Ahead) walk(ctx context.Context, paths []string) {
	inFlight := semaphore.NewWeighted(Concurrency)
	for _, path := range paths {
		if inFlight.Acquire(ctx, 1) != nil || a.budget.Acquire(ctx, a.head) != nil {
			return
		}
		p := a.claim(path)
		if p == nil {
			a.budget.Release(a.head)
			inFlight.Release(1)
			continue
		}
		a.running.Go(func() {
			defer inFlight.Release(1)
			defer close(p.ready)
			p.Result = a.load(ctx, path)
		})
	}
}

// claim returns nil if the guest got to the file first.
func (a *Ahead) claim(path string) *prefix {
	a.mu.Lock()
	defer a.mu.Unlock()
	if p, wanted := a.files[path]; !wanted || p != nil {
		return nil
	}
	a.files[path] = &prefix{ready: make(chan struct{})}
	return a.files[path]
}

// load reads a file's head, and its rest if the budget has room right now.
func (a *Ahead) load(ctx context.Context, path string) Result {
	var r Result
	held := a.head
	r.Data, r.Size, r.Err = a.source(ctx, abi.FileRange{Path: path, Length: a.head})
	if r.Err == nil && r.Size > held && r.Size <= a.largest && a.budget.TryAcquire(r.Size-held) {
		held = r.Size
		r = complete(ctx, a.source, abi.FileRange{Path: path, Length: r.Size}, r.Data, r.Size)
	}
	a.budget.Release(held - int64(len(r.Data)))
	return r
}

// Read is a [Source] that uses what was read ahead.
func (a *Ahead) Read(ctx context.Context, r abi.FileRange) ([]byte, int64, error) {
	a.mu.Lock()
	p := a.files[r.Path]
	if p == nil {
		delete(a.files, r.Path)
	}
	a.mu.Unlock()
	if p == nil {
		return a.source(ctx, r)
	}
	select {
	case <-p.ready:
	case <-ctx.Done():
		return nil, 0, ctx.Err()
	}
	if r.Length >= int64(len(p.Data))-r.Offset {
		a.forget(r.Path, p)
	}
	if p.Err != nil {
		return nil, 0, p.Err
	}
	result := complete(ctx, a.source, r, Slice(p.Data, r), p.Size)
	return result.Data, result.Size, result.Err
}

func (a *Ahead) forget(path string, p *prefix) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.files[path] == p {
		delete(a.files, path)
		a.budget.Release(int64(len(p.Data)))
	}
}

// Stop cancels the requests in flight, and waits for them.
func (a *Ahead) Stop() {
	a.cancel()
	a.running.Wait()
}
