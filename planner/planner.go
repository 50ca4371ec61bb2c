// Package planner holds all of iceplan's Iceberg logic, behind the ABI of
// docs/abi.md. It is plain Go with no I/O, clock, randomness or concurrency, so
// it is tested and fuzzed natively. Programs reach it through the wasm module,
// by way of package host: this package's Go API is not a promise.
package planner

import (
	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/inspect"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/rewrite"
	"github.com/iceplan/iceplan/planner/internal/scan"
	"github.com/iceplan/iceplan/planner/internal/steps"
	"github.com/iceplan/iceplan/planner/internal/tables"
)

// Planner runs one operation at a time. A step that it returns is valid until
// its next call.
type Planner struct {
	host     steps.Host
	reader   *manifests.Reader
	onLimits func(abi.Limits)
	// OnMetadata, if set, is told the size of each table's metadata, which stays in memory as text.
	OnMetadata func(bytes int)

	// table and shards are kept between operations, to save parsing them again.
	table  *tables.Table
	shards scan.ShardRunner
}

// New returns a planner. It calls onLimits as each operation starts.
func New(onLimits func(abi.Limits)) *Planner {
	p := &Planner{onLimits: onLimits}
	p.reader = manifests.NewReader(&p.host)
	return p
}

// Input returns the buffer into which the next request or answer must be written.
func (p *Planner) Input(size int) []byte { return p.host.Input(size) }

// Start begins an operation with the request in the input buffer, and returns
// its first step. It abandons any operation that is under way.
func (p *Planner) Start(op abi.Operation) []byte {
	return p.host.Start(func(request []byte) (any, error) { return p.run(op, request) })
}

// Resume takes the answer in the input buffer, and returns the next step.
func (p *Planner) Resume() []byte { return p.host.Resume() }

func (p *Planner) run(op abi.Operation, message []byte) (any, error) {
	switch op {
	case abi.OpOpen:
		return onTable(p, message, func(t *tables.Table, _ abi.OpenRequest) (any, error) {
			table, err := t.Encode(t.Source)
			return table, t.Blame(err)
		})
	case abi.OpDescribe:
		return onTable(p, message, withoutResult(inspect.Describe))
	case abi.OpPlan:
		return onTable(p, message, func(t *tables.Table, r abi.PlanRequest) (any, error) { return scan.Plan(t, r) })
	case abi.OpInspect:
		return onTable(p, message, withoutResult(inspect.Inspect))
	case abi.OpHealth:
		return onTable(p, message, withoutResult(inspect.Health))
	case abi.OpVerify:
		return onTable(p, message, withoutResult(inspect.Verify))
	case abi.OpDiff:
		return onTable(p, message, withoutResult(inspect.Diff))
	case abi.OpRewrite:
		return onTable(p, message, func(t *tables.Table, r abi.RewriteRequest) (any, error) { return rewrite.Rewrite(t, r) })
	case abi.OpRunShard:
		var request abi.ShardRequest
		if err := decode(message, &request); err != nil {
			return nil, err
		}
		if err := p.setLimits(request.Limits); err != nil {
			return nil, err
		}
		return nil, p.shards.Run(&p.host, p.reader, request)
	}
	return nil, abi.Errorf(abi.CodeInvalidArgument, "unknown operation %q", op)
}

// withoutResult adapts an operation whose output is all in its steps.
func withoutResult[R any](op func(*tables.Table, R) error) func(*tables.Table, R) (any, error) {
	return func(t *tables.Table, request R) (any, error) { return nil, op(t, request) }
}

// onTable decodes a request, loads the table that it names, and runs op.
func onTable[R any](p *Planner, message []byte, op func(*tables.Table, R) (any, error)) (any, error) {
	var common abi.OpenRequest // Every such request has these keys.
	var request R
	err := decode(message, &common)
	if err == nil {
		err = decode(message, &request)
	}
	if err == nil {
		err = p.setLimits(common.Limits)
	}
	if err != nil {
		return nil, err
	}
	p.shards = scan.ShardRunner{}
	if s := common.Source; p.table == nil || s.Key == "" || s.Key != p.table.Source.Key || s.MetadataLocation != p.table.Source.MetadataLocation {
		p.table = nil // Its memory may be needed for the next.
		if p.table, err = tables.Open(&p.host, p.reader, s); err != nil {
			return nil, err
		}
		if p.OnMetadata != nil {
			p.OnMetadata(p.table.TextSize())
		}
	}
	result, err := op(p.table, request)
	return result, p.table.ExplainDenial(err)
}

func decode(message []byte, request any) error {
	if err := abi.Unmarshal(message, request); err != nil {
		return abi.Errorf(abi.CodeInvalidArgument, "bad request: %v", err)
	}
	return nil
}

func (p *Planner) setLimits(limits abi.Limits) error {
	const largestBlock = 1 << 30 // Positions in a block are held in 32 bits.
	l := limits.WithDefaults()
	if min(l.Memory, l.MetadataSize, l.BlockSize, int64(l.Nesting)) < 0 || l.BlockSize > largestBlock {
		return abi.Errorf(abi.CodeInvalidArgument, "limits cannot be negative, and block-size can be at most 1 GiB")
	}
	p.host.Limits = l
	p.onLimits(l)
	return nil
}
