package steps

import "github.com/iceplan/iceplan/abi"

// BatchSize is the size at which a batch of output is sent.
const BatchSize = 128 << 10

// Items is a msgpack array under construction.
type Items struct {
	// Data holds the encoded items. Whoever appends one adds to Count.
	Data  []byte
	Count int
}

// AppendTo implements [abi.Appender].
func (a *Items) AppendTo(dst []byte) []byte {
	return append(abi.AppendArray(dst, a.Count), a.Data...)
}

// Reset empties the array and keeps its buffer.
func (a *Items) Reset() { a.Data, a.Count = a.Data[:0], 0 }

// Batch sends items in steps of bounded size whose body is an array.
type Batch struct {
	host  *Host
	kind  abi.Kind
	items Items
}

// NewBatch returns a batch that is sent in steps of the given kind.
func (h *Host) NewBatch(kind abi.Kind) *Batch { return &Batch{host: h, kind: kind} }

// Add encodes an item, and sends the batch if it is full.
func (b *Batch) Add(item any) (err error) {
	before := len(b.items.Data)
	if b.items.Data, err = abi.Append(b.items.Data, item); err != nil {
		return err
	}
	b.items.Count++
	if len(b.items.Data) < BatchSize {
		b.host.Work(16 * (len(b.items.Data) - before))
		return nil
	}
	return b.Flush()
}

// Flush sends what is left.
func (b *Batch) Flush() error {
	if b.items.Count == 0 {
		return nil
	}
	defer b.items.Reset()
	return b.host.Emit(b.kind, &b.items)
}
