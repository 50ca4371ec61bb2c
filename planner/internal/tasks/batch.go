package tasks

import (
	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/steps"
)

// Batch gathers tasks or groups, with the residuals that are new in them.
type Batch struct {
	// Send takes each full batch.
	Send  func(*Batch) error
	items steps.Items

	sent int // Residuals in earlier batches.
	new  []abi.Expression
	size int
}

// AddResidual returns the index by which tasks refer to a residual.
func (b *Batch) AddResidual(e abi.Expression) int {
	b.new, b.size = append(b.new, e), b.size+len(e.JSON)+len(e.Text)+len(e.SQL)
	return b.sent + len(b.new) - 1
}

// Add encodes a task with appendTask, and sends the batch if it is full.
func (b *Batch) Add(t *Task, appendTask func([]byte, *Task) []byte) error {
	return b.added(appendTask(b.items.Data, t))
}

func (b *Batch) added(data []byte) error {
	b.items.Data = data
	b.items.Count++
	if len(data)+b.size < steps.BatchSize {
		return nil
	}
	return b.Flush()
}

// Flush sends what is left.
func (b *Batch) Flush() error {
	if b.items.Count == 0 {
		return nil
	}
	err := b.Send(b)
	b.sent, b.new, b.size = b.sent+len(b.new), b.new[:0], 0
	b.items.Reset()
	return err
}

// Restart empties the batch, and numbers residuals from 0 again.
func (b *Batch) Restart() {
	b.sent, b.new, b.size = 0, b.new[:0], 0
	b.items.Reset()
}

// AppendTo implements [abi.Appender].
func (b *Batch) AppendTo(dst []byte) []byte {
	dst = abi.AppendInt(abi.AppendArray(dst, abi.BatchLen), int64(b.sent))
	dst = abi.AppendList(dst, b.new, func(dst []byte, e abi.Expression) []byte { return e.AppendTo(dst) })
	return b.items.AppendTo(dst)
}
