package host

import (
	"context"
	"log/slog"
	"time"

	"github.com/iceplan/iceplan/abi"
)

// Observer watches calls. Its functions run on the caller's goroutine, and any
// of them may be nil.
type Observer struct {
	// Progress is told how far long work has come.
	Progress func(Progress)
	// Warning is told of something odd that did not stop the work. The message
	// may quote the table.
	Warning func(message string)
	// Usage is told what a call used, once it has ended in any way.
	Usage func(Usage)
}

// Progress is a phase of work, such as "reading manifests". Total is 0 when unknown.
type Progress = abi.Progress

type observerKey struct{}

// WithObserver returns a context whose calls report to observer, in place of
// any earlier one.
func WithObserver(ctx context.Context, observer Observer) context.Context {
	return context.WithValue(ctx, observerKey{}, observer)
}

func observerOf(ctx context.Context) Observer {
	observer, _ := ctx.Value(observerKey{}).(Observer)
	return observer
}

// Usage is what one call used, for metering.
type Usage struct {
	Tenant string
	// Operation is open, describe, plan, inspect or rewrite, or read for [Table.ReadRange].
	Operation string
	// Duration is the whole call, and Waited the part spent waiting for an instance.
	Duration, Waited time.Duration
	// Instances is how many took part, and Memory the sum of their sizes.
	Instances, Memory int64
	// FilesRead counts reads from the start of a file, those made ahead included.
	FilesRead int64
	// BytesRead counts what storage returned, names in listings included.
	BytesRead int64
	// BytesInflated counts the Avro blocks that the host inflated for the guest.
	BytesInflated int64
	// BytesSpilled counts what a rewrite put in [Options.TempDir].
	BytesSpilled int64
	// BytesWritten counts what a rewrite gave to storage.
	BytesWritten int64
	// Results counts the tasks, rows, skips, snapshots or manifests delivered.
	Results int64
}

// LogValue implements [slog.LogValuer].
func (u Usage) LogValue() slog.Value {
	return slog.GroupValue(
		slog.Duration("duration", u.Duration), slog.Duration("waited", u.Waited),
		slog.Int64("instances", u.Instances), slog.Int64("memory", u.Memory),
		slog.Int64("files_read", u.FilesRead), slog.Int64("bytes_read", u.BytesRead),
		slog.Int64("bytes_inflated", u.BytesInflated), slog.Int64("bytes_spilled", u.BytesSpilled),
		slog.Int64("bytes_written", u.BytesWritten), slog.Int64("results", u.Results),
	)
}
