package planner_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/abi"
	pt "github.com/iceplan/iceplan/planner/internal/plannertest"
)

// writingHost serves the steps of a rewrite, on a table without a catalog.
type writingHost struct {
	pt.Host
	t *testing.T
	// beforeCommit, if set, runs once, as a rival's commit would.
	beforeCommit func()
	spills       map[int][]byte
	written      []string
	sleeps       []int64
	moments      int
}

func newWritingHost(t *testing.T, files pt.Files) *writingHost {
	h := &writingHost{t: t, Host: pt.Host{Files: maps.Clone(files), Declines: []abi.Kind{abi.StepDeflate}}}
	h.Other = h.answer
	return h
}

const testNowMs = 10 * 24 * 3600 * 1000

func bodyOf[T any](t *testing.T, step pt.Step) (body T) {
	require.NoError(t, abi.Unmarshal(step.Body, &body))
	return body
}

func (h *writingHost) answer(step pt.Step) (answer any, served bool) {
	switch step.Kind {
	case abi.StepNow:
		h.moments++
		random := sha256.Sum256(fmt.Append(nil, h.moments))
		return abi.Now{TimeMs: testNowMs, Random: random[:16]}, true
	case abi.StepSleep:
		h.sleeps = append(h.sleeps, bodyOf[abi.Sleep](h.t, step).Ms)
	case abi.StepSpill:
		s := bodyOf[abi.Spill](h.t, step)
		h.spills[s.Run] = append(h.spills[s.Run], s.Data...)
	case abi.StepUnspill:
		u := bodyOf[abi.Unspill](h.t, step)
		return abi.Unspilled{Data: h.spills[u.Run][u.Offset:][:u.Length]}, true
	case abi.StepWrite:
		w := bodyOf[abi.Write](h.t, step)
		require.True(h.t, w.Replace || h.Files[w.Path] == nil, w.Path)
		h.Files[w.Path], h.written = w.Data, append(h.written, w.Path)
	case abi.StepMove:
		m := bodyOf[abi.Move](h.t, step)
		h.Files[m.To] = h.Files[m.From]
		delete(h.Files, m.From)
	case abi.StepDelete:
		for _, path := range bodyOf[abi.Delete](h.t, step).Paths {
			delete(h.Files, path)
		}
	case abi.StepCommit:
		return h.commit(bodyOf[abi.Commit](h.t, step)), true
	default:
		return nil, false
	}
	return nil, true
}

func (h *writingHost) commit(c abi.Commit) abi.CommitResult {
	if rival := h.beforeCommit; rival != nil {
		h.beforeCommit = nil
		rival()
	}
	if h.Files[c.MetadataLocation] != nil {
		return abi.CommitResult{Outcome: abi.OutcomeRefused, Conflict: true}
	}
	h.Files[c.MetadataLocation] = bytes.Clone(c.Metadata)
	return abi.CommitResult{Outcome: abi.OutcomeCommitted}
}

func (h *writingHost) tryRewrite(request abi.RewriteRequest) (abi.RewriteResult, error) {
	h.spills = map[int][]byte{}
	if request.Source.Location == "" {
		request.Source.Location = pt.Location
	}
	outputs, err := h.Run(abi.OpRewrite, request)
	if err != nil {
		return abi.RewriteResult{}, err
	}
	return bodyOf[abi.RewriteResult](h.t, outputs[len(outputs)-1]), nil
}

func (h *writingHost) rewrite(request abi.RewriteRequest) abi.RewriteResult {
	h.t.Helper()
	result, err := h.tryRewrite(request)
	require.NoError(h.t, err)
	return result
}

// tasks returns every task, with its statistics and deletes, in no layout's order.
func (h *writingHost) tasks() (tasks []string) {
	h.t.Helper()
	plan, err := h.Plan(abi.PlanRequest{Refinements: []abi.Refinement{{Op: abi.RefineIncludeColumnStats}}})
	require.NoError(h.t, err)
	for _, task := range plan.Tasks {
		tasks = append(tasks, fmt.Sprint(task.File, slices.Sorted(slices.Values(task.Deletes))))
	}
	return slices.Sorted(slices.Values(tasks))
}
