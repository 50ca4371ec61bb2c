package host

import "context"

// Storage reads the files of one or more URL schemes. Local paths and file:
// URLs are built in; [Options.Storage] adds others.
//
// Paths are whole URLs, exactly as the user or the table wrote them, and have
// passed the [Policy]. Methods are called concurrently, and must return soon
// after their context ends. Errors need not name the path. They should wrap
// [ErrNotFound] or [io/fs.ErrNotExist] only when a file is known to be missing,
// and [ErrUnauthorized] when credentials are refused.
//
// That is enough to plan a table opened by its metadata file or version hint.
// A store may also be a [Lister], and to rewrite, a [Creator] and a [Deleter].
type Storage interface {
	// ReadRange returns length bytes from offset, fewer only at the end of the
	// file, and the size of the whole file. A length of 0 asks for the size alone.
	// The length may be far beyond the file's. The caller does not modify data.
	ReadRange(ctx context.Context, path string, offset, length int64) (data []byte, size int64, err error)
}

// Lister is a [Storage] that can list, which finds tables without a version hint.
type Lister interface {
	// List returns the base names of the files directly in a folder.
	List(ctx context.Context, folder string) ([]string, error)
}

// Creator is a [Storage] that can add files. Filesystem commits rest on it.
type Creator interface {
	// Create makes a file exclusively, atomically and durably: of several racing
	// calls one wins, and no reader sees a part of data. If the file exists, the
	// error wraps [ErrAlreadyExists] or [io/fs.ErrExist]. A store that cannot
	// promise all this must write nothing and return [ErrUnsupported].
	Create(ctx context.Context, path string, data []byte) error
}

// Replacer is a [Storage] that can overwrite. It is used for the version hint alone.
type Replacer interface {
	// Replace creates a file, or swaps its content atomically.
	Replace(ctx context.Context, path string, data []byte) error
}

// Mover is a [Storage] that can move a staged file by itself. Without it, or
// between schemes, the file is read, created and deleted.
type Mover interface {
	// Move renames a file, and fails like [Creator.Create] if to exists. After
	// [ErrUnsupported], the file is copied instead.
	Move(ctx context.Context, from, to string) error
}

// Deleter is a [Storage] that can remove files.
type Deleter interface {
	// Delete removes a file. A missing one may be reported as [ErrNotFound].
	Delete(ctx context.Context, path string) error
}

// RedirectError is how [Storage.ReadRange] says that a file is elsewhere. A
// store must not follow a redirect itself: the host checks the new location
// against the [Policy], and asks again.
type RedirectError struct {
	// Location is an absolute URL.
	Location string
}

func (e *RedirectError) Error() string { return "redirected" }
