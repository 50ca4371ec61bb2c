package host

import (
	"context"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host/internal/fetch"
	"github.com/iceplan/iceplan/host/internal/sandbox"
)

// opReadRange names a call that takes no instance.
const opReadRange abi.Operation = "read"

// ReadRange reads a file as the table's own calls would: only within
// [Policy.Readable], and with the credentials that its catalog vends. It serves a
// planner that runs elsewhere, and follows [Storage.ReadRange].
func (t *Table) ReadRange(ctx context.Context, path string, offset, length int64) (data []byte, size int64, err error) {
	if offset < 0 || length < 0 {
		return nil, 0, abi.Errorf(ErrInvalidArgument, "cannot read %s: the offset or the length is negative", path)
	}
	err = t.call(ctx, opReadRange, t.state.Load(), func(ctx context.Context, c *call) error {
		results, err := fetch.Batch(ctx, c.files.readRange, []abi.FileRange{{Path: path, Offset: offset, Length: length}}, c.policy.Memory)
		if err != nil {
			return sandbox.OutOfMemory(c.policy.Memory)
		}
		data, size = results[0].Data, results[0].Size
		return results[0].Err
	})
	return data, size, err
}
