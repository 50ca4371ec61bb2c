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
	// least and most bound what one file may take of the budget.
	least, most int64
	cancel      context.CancelFunc
	running     sync.WaitGroup

	mu sync.Mutex
	// files holds nil for a file that is not started, and loses it once read.
	files map[string]*prefix
}

// prefix is the first bytes of a file. It holds that much of the budget.
type prefix struct {
	ready chan struct{}
	Result
}

// StartAhead begins to read files in order, holding at most budget bytes. A
// file's Length is a guess at its size: one that is large enough saves a request.
func StartAhead(ctx context.Context, source Source, files []abi.FileRange, budget int64) *Ahead {
	ctx, cancel := context.WithCancel(ctx)
	budget = max(budget, 1)
	a := &Ahead{
		source: source, cancel: cancel, budget: semaphore.NewWeighted(budget),
		least: max(budget/Concurrency, min(budget, 64<<10)), most: budget / 2,
		files: make(map[string]*prefix, len(files)),
	}
	for _, file := range files {
		a.files[file.Path] = nil
	}
	a.running.Go(func() { a.walk(ctx, files) })
	return a
}

func (a *Ahead) walk(ctx context.Context, files []abi.FileRange) {
	inFlight := semaphore.NewWeighted(Concurrency)
	for _, file := range files {
		path, head := file.Path, max(a.least, min(file.Length, a.most))
		if inFlight.Acquire(ctx, 1) != nil || a.budget.Acquire(ctx, head) != nil {
			return
		}
		p := a.claim(path)
		if p == nil {
			a.budget.Release(head)
			inFlight.Release(1)
			continue
		}
		a.running.Go(func() {
			defer inFlight.Release(1)
			defer close(p.ready)
			p.Result = a.load(ctx, path, head)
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

// load reads as much of a file as is held of the budget, and the rest if the
// budget has room right now.
func (a *Ahead) load(ctx context.Context, path string, held int64) Result {
	var r Result
	r.Data, r.Size, r.Err = a.source(ctx, abi.FileRange{Path: path, Length: held})
	if r.Err == nil && r.Size > held && r.Size <= a.most && a.budget.TryAcquire(r.Size-held) {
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
