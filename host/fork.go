package host

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host/internal/merge"
	"github.com/iceplan/iceplan/host/internal/pool"
	"github.com/iceplan/iceplan/host/internal/sandbox"
)

// fork runs the shards of a call on borrowed instances.
type fork struct {
	abi.Fork
	call    *call
	steps   *merge.Queue[sandbox.Step]
	next    atomic.Int64
	failed  atomic.Bool
	cancel  context.CancelFunc
	workers sync.WaitGroup
}

// startFork reads the shards' files ahead, and runs the shards if instances are
// free right now. Waiting for one while holding one could deadlock the pool.
func (c *call) startFork(ctx context.Context, request abi.Fork) (any, error) {
	c.endFork()
	c.files.readAhead(ctx, request.Shards)

	var workers []*worker
	for c.policy.Workers > 1 && len(workers) < min(c.policy.Workers, len(request.Shards)) {
		lease := c.tenant.leases.TrySpare(pool.Want{Class: c.policy.Memory})
		if lease == nil {
			break
		}
		workers = append(workers, c.newWorker(lease))
	}
	if len(workers) == 0 {
		return nil, sandbox.ErrDeclined
	}

	forkCtx, cancel := context.WithCancel(ctx)
	f := &fork{Fork: request, call: c, cancel: cancel}
	f.steps = merge.New[sandbox.Step](forkCtx, len(request.Shards), c.policy.BufferSize/2)
	for i, w := range workers {
		f.workers.Go(func() {
			defer w.release(ctx)
			f.work(forkCtx, w, i > 0)
		})
	}
	c.fork = f
	return nil, nil
}

// work runs shards in order until none is left. An optional worker leaves as
// soon as another call is waiting for an instance.
func (f *fork) work(ctx context.Context, w *worker, optional bool) {
	request := abi.ShardRequest{Limits: f.call.policy.limits(), Context: f.Context}
	for !f.failed.Load() && (!optional || !f.call.tenant.leases.Contended()) {
		index := int(f.next.Add(1) - 1)
		if index >= len(f.Shards) {
			return
		}
		request.Work = f.Shards[index].Work
		err := w.run(ctx, abi.OpRunShard, request, nil, func(step sandbox.Step) (any, error) {
			return f.serve(ctx, w, index, step)
		})
		if err != nil {
			f.failed.Store(true) // Earlier shards still finish, so the error is always the first in order.
		}
		f.steps.End(index, err)
		request.Context = nil // The instance has it now.
	}
}

func (f *fork) serve(ctx context.Context, w *worker, index int, step sandbox.Step) (any, error) {
	switch step.Kind {
	case abi.StepTasks, abi.StepSkips, abi.StepWarning, abi.StepPartial:
		f.call.cores().Leave()
		defer f.call.cores().Enter()
		step.Body = bytes.Clone(step.Body)
		return nil, sandbox.Abandon(f.steps.Push(index, step, int64(len(step.Body))))
	default:
		return w.serve(ctx, step)
	}
}

// join passes on the shards' output up to the next partial, which it returns.
func (c *call) join(ctx context.Context, emit output) (any, error) {
	if c.fork == nil {
		return nil, abi.Errorf(ErrInternal, "the module joined without a fork")
	}
	for {
		c.cores().Leave()
		step, err := c.fork.steps.Next()
		c.cores().Enter()
		switch {
		case err != nil && ctx.Err() != nil:
			return nil, contextError(ctx)
		case errors.Is(err, io.EOF):
			return nil, abi.Errorf(ErrInternal, "the module joined after its last shard")
		case err != nil:
			return nil, err
		case step.Kind == abi.StepPartial:
			return abi.Raw(step.Body), nil
		}
		if err := c.notify(ctx, step, emit); err != nil && !errors.Is(err, sandbox.ErrDeclined) {
			return nil, err
		}
	}
}

// endFork stops the workers and the reading ahead, and waits for them.
func (c *call) endFork() {
	if c.fork != nil {
		c.fork.cancel()
		c.fork.workers.Wait()
		c.fork = nil
	}
	c.files.stopReadingAhead()
}
