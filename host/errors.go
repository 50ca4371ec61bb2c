package host

import (
	"context"
	"errors"
	"io/fs"

	"github.com/iceplan/iceplan/abi"
)

// Error is in the chain of every error from this package. Its Code is one of
// the kinds below, and its Details may hold "path", "limit" and "position".
type Error = abi.Error

// The kinds of error, for [errors.Is]. A [Storage] or a [Catalog] wraps them to
// say what kind of failure it met.
const (
	// ErrInvalidArgument is an unknown snapshot, ref, column or option, or calls that do not combine.
	ErrInvalidArgument = abi.CodeInvalidArgument
	// ErrInvalidFilter is a filter that does not parse, or does not fit the schema.
	ErrInvalidFilter = abi.CodeInvalidFilter
	// ErrNotFound is a missing file, folder or table.
	ErrNotFound = abi.CodeNotFound
	// ErrAlreadyExists is a file to create that exists.
	ErrAlreadyExists = abi.CodeAlreadyExists
	// ErrCorrupt is a metadata file that is damaged, or contradicts another.
	ErrCorrupt = abi.CodeCorrupt
	// ErrUnsupported is valid Iceberg, or a store, that iceplan cannot handle.
	ErrUnsupported = abi.CodeUnsupported
	// ErrDenied is a path that the [Policy] does not allow.
	ErrDenied = abi.CodeDenied
	// ErrUnauthorized is a store or a catalog that refuses the credentials.
	ErrUnauthorized = abi.CodeUnauthorized
	// ErrStorage is any other failure of a store or a catalog.
	ErrStorage = abi.CodeStorage
	// ErrLimit is a limit of the [Policy] that was passed.
	ErrLimit = abi.CodeLimit
	// ErrOutOfMemory is work that does not fit in [Policy.Memory].
	ErrOutOfMemory = abi.CodeOutOfMemory
	// ErrCanceled also matches [context.Canceled].
	ErrCanceled = abi.CodeCanceled
	// ErrTimeout also matches [context.DeadlineExceeded].
	ErrTimeout = abi.CodeTimeout
	// ErrConflict says that other commits kept winning. The table is unchanged.
	ErrConflict = abi.CodeConflict
	// ErrCommitUnknown says that a commit may have been applied. Nothing was deleted.
	ErrCommitUnknown = abi.CodeCommitUnknown
	// ErrInternal is a fault in iceplan.
	ErrInternal = abi.CodeInternal
)

// causedError is an [Error] that also matches what brought it about.
type causedError struct {
	err   *Error
	cause error
}

func (e causedError) Error() string   { return e.err.Message }
func (e causedError) Unwrap() []error { return []error{e.err, e.cause} }

// limitError is a refusal by a limit of the [Policy], under its key.
func limitError(key, format string, args ...any) *Error {
	return abi.Errorf(ErrLimit, format, args...).With(abi.DetailLimit, key)
}

// contextError says why ctx, which has ended, did so.
func contextError(ctx context.Context) error {
	cause := context.Cause(ctx)
	if own, ok := errors.AsType[stopCause](cause); ok {
		return own.error
	}
	err := abi.Errorf(ErrCanceled, "canceled")
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = abi.Errorf(ErrTimeout, "the deadline passed")
	}
	return causedError{err, errors.Join(ctx.Err(), cause)}
}

// stopCause is a context's cause when the [Policy] ended the call.
type stopCause struct{ error }

// kindOf returns the kind of a store's or a catalog's error.
func kindOf(err error) abi.Code {
	if code, ok := errors.AsType[abi.Code](err); ok {
		return code
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return ErrNotFound
	case errors.Is(err, fs.ErrExist):
		return ErrAlreadyExists
	default:
		return ErrStorage
	}
}

// failure describes what a store or a catalog could not do to its subject.
func failure(ctx context.Context, verb, subject string, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return contextError(ctx)
	}
	described := abi.Errorf(kindOf(err), "cannot %s %s: %v", verb, subject, err)
	return causedError{described.With(abi.DetailPath, subject), err}
}
