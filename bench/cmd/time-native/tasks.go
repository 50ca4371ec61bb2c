package main

import (
	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host/bench/internal/timer"
)

// taskCounter reads the paths in a plan's batches, and skips the rest.
type taskCounter struct {
	plan    timer.Plan
	deletes []string
}

func (c *taskCounter) handle(kind abi.Kind, body []byte) (any, error) {
	r := abi.NewReader(body)
	switch kind {
	case abi.StepDeleteFiles:
		c.deletes = append(c.deletes, abi.ReadList(r, filePath)...)
	case abi.StepTasks:
		r.Array()
		skip(r, 2) // The residuals.
		for range r.Array() {
			c.task(r)
		}
	default:
		return nil, errDeclined
	}
	return nil, r.Err()
}

func (c *taskCounter) task(r *abi.Reader) {
	n := r.Array()
	task := c.plan.AddTask(filePath(r))
	skip(r, 3) // Start, length and residual.
	for range r.Array() {
		task.AddDelete(c.deletes[r.Int()])
	}
	skip(r, n-5)
}

func filePath(r *abi.Reader) string {
	n := r.Array()
	r.Skip() // The content.
	path := r.Str()
	skip(r, n-2)
	return path
}

func skip(r *abi.Reader, n int) {
	for range n {
		r.Skip()
	}
}
