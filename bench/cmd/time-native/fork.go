package main

import (
	"bytes"
	"errors"

	"github.com/iceplan/iceplan/abi"
)

// forker runs an operation's shards on a goroutine for each worker. After a
// failure they run on, which is harmless as the process then exits.
type forker struct {
	workers []*driver
	// output takes every other step, and the shards' steps in order.
	output handler
	// pending has the outcome of each shard that is not joined yet.
	pending []chan outcome
	// joining is what is left of the shard being joined.
	joining outcome
}

type outcome struct {
	steps []step
	err   error
}

type step struct {
	kind abi.Kind
	body []byte
}

func (f *forker) handle(kind abi.Kind, body []byte) (any, error) {
	switch kind {
	case abi.StepFork:
		return answer(bytes.Clone(body), f.fork)
	case abi.StepJoin:
		return f.join()
	default:
		return f.output(kind, body)
	}
}

func (f *forker) fork(fork abi.Fork) (any, error) {
	todo := make(chan int, len(fork.Shards))
	outcomes := make([]chan outcome, len(fork.Shards))
	for i := range outcomes {
		outcomes[i] = make(chan outcome, 1)
		todo <- i
	}
	close(todo)
	for _, worker := range f.workers {
		go func() {
			request := abi.ShardRequest{Context: fork.Context}
			for i := range todo {
				request.Work = fork.Shards[i].Work
				outcomes[i] <- runShard(worker, request)
				request.Context = nil // The worker has it now.
			}
		}()
	}
	f.pending = outcomes
	return nil, nil
}

func runShard(worker *driver, request abi.ShardRequest) (o outcome) {
	o.err = worker.run(abi.OpRunShard, request, nil, func(kind abi.Kind, body []byte) (any, error) {
		o.steps = append(o.steps, step{kind, bytes.Clone(body)})
		return nil, nil
	})
	return o
}

func (f *forker) join() (any, error) {
	for {
		switch {
		case f.joining.err != nil:
			return nil, f.joining.err
		case len(f.joining.steps) > 0:
			next := f.joining.steps[0]
			f.joining.steps = f.joining.steps[1:]
			if next.kind == abi.StepPartial {
				return abi.Raw(next.body), nil
			}
			if _, err := f.output(next.kind, next.body); err != nil && !errors.Is(err, errDeclined) {
				return nil, err
			}
		case len(f.pending) > 0:
			cores.Leave()
			f.joining, f.pending = <-f.pending[0], f.pending[1:]
			cores.Enter()
		default:
			return nil, errors.New("the planner joined after its last shard")
		}
	}
}
