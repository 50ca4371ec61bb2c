package steps

import (
	"errors"
	"io"
	"slices"
)

// ErrTooLong is what [Host.Drain] returns for a stream that passes its limit.
var ErrTooLong = errors.New("too long")

// Drain appends all that a decompressor gives, up to limit bytes, and ticks on
// the way.
func (h *Host) Drain(dst []byte, r io.Reader, limit int64) ([]byte, error) {
	const piece, costPerByte = 32 << 10, 20
	for {
		if cap(dst)-len(dst) < piece {
			// Double, but never far past the limit.
			dst = slices.Grow(dst, min(len(dst), int(limit)-len(dst))+piece)
		}
		n, err := r.Read(dst[len(dst) : len(dst)+piece])
		dst = dst[:len(dst)+n]
		switch {
		case int64(len(dst)) > limit:
			return nil, ErrTooLong
		case err == io.EOF:
			return dst, nil
		case err != nil:
			return nil, err
		}
		h.Work(n * costPerByte)
		if err := h.Interrupted(); err != nil {
			return nil, err
		}
	}
}
