package host

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host/internal/sandbox"
)

// Verifier checks what one rewrite writes, and can stop its commit. Package
// readback has one. Its methods are never called at the same time.
type Verifier interface {
	// Read is given each new file while the rewrite goes on writing. A staged
	// file is given once, and keeps its base name when it is moved. An error
	// refuses the commit.
	Read(path string, content io.Reader) error

	// Approve is called before each attempt to commit, with the commit's Result
	// set. Files are where the new files are by then, without those that were
	// deleted. An error refuses the commit.
	Approve(commit Commit, files []string) error
}

// verifierBacklog is how many parts of a file, of about 1 MiB each, the guest
// may write ahead of a [Verifier].
const verifierBacklog = 8

// verification shows the steps of a rewrite to a [Verifier].
type verification struct {
	verifier Verifier
	files    map[string]bool
	// branch is the one that the caller asked for, or nil for main.
	branch *string

	// parts feeds the file at path to the verifier, and is nil between files.
	parts chan []byte
	path  string
	// verdict gives the outcome of the latest Read, and is nil once it has.
	verdict chan error
	// failure is the first Read that failed.
	failure error
}

// serveVerified is [rewriter.serve] under the eye of the verifier, if there is one.
func (r *rewriter) serveVerified(ctx, grace context.Context, w *worker, step sandbox.Step) (any, error) {
	v := r.verification
	serve := func() (any, error) { return r.serve(ctx, grace, w, step) }
	if v == nil {
		return serve()
	}
	switch step.Kind {
	case abi.StepWrite:
		return answer(ctx, step, func(_ context.Context, part abi.Write) (any, error) {
			v.feed(part)
			return serve()
		})
	case abi.StepMove:
		return answer(ctx, step, func(_ context.Context, move abi.Move) (any, error) {
			delete(v.files, move.From)
			v.files[move.To] = true
			return serve()
		})
	case abi.StepDelete:
		return answer(ctx, step, func(_ context.Context, request abi.Delete) (any, error) {
			for _, path := range request.Paths {
				delete(v.files, path)
			}
			return serve()
		})
	case abi.StepCommit:
		return answer(ctx, step, func(_ context.Context, commit Commit) (any, error) {
			if err := v.approve(commit); err != nil {
				return commitAnswer(refused(abi.Errorf(ErrInternal, "the new files failed verification: %v", err))), nil
			}
			return r.commit(ctx, grace, commit) // It may hold the whole metadata file, so it is decoded only once.
		})
	default:
		return serve()
	}
}

func (v *verification) feed(part abi.Write) {
	if part.Replace {
		return // The version hint follows the commit.
	}
	if v.parts == nil || v.path != part.Path {
		v.begin(part.Path)
	}
	v.parts <- part.Data
	if !part.More {
		v.endFile()
	}
}

func (v *verification) begin(path string) {
	v.wait()
	parts, verdict := make(chan []byte, verifierBacklog), make(chan error, 1)
	v.path, v.parts, v.verdict, v.files[path] = path, parts, verdict, true
	go func() {
		verdict <- v.read(path, &partReader{parts: parts})
		for range parts { // The guest must not wait for a reader that has stopped.
		}
	}()
}

// read turns a panic into an error, since the caller cannot recover on this goroutine.
func (v *verification) read(path string, content io.Reader) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = abi.Errorf(ErrInternal, "%s: the verifier panicked: %v", path, cause)
		}
	}()
	return v.verifier.Read(path, content)
}

func (v *verification) endFile() {
	if v.parts != nil {
		close(v.parts)
		v.parts = nil
	}
}

// wait returns once the verifier is idle.
func (v *verification) wait() {
	v.endFile()
	if v.verdict == nil {
		return
	}
	if err := <-v.verdict; v.failure == nil {
		v.failure = err
	}
	v.verdict = nil
}

func (v *verification) approve(commit Commit) error {
	v.wait()
	switch {
	case v.failure != nil:
		return v.failure
	case commit.Result == nil:
		return abi.Errorf(ErrInternal, "the module sent no result with its commit, so it is older than this host")
	}
	asked := "main"
	if v.branch != nil {
		asked = *v.branch
	}
	if reported := cmp.Or(commit.Result.Branch, "main"); reported != asked {
		return abi.Errorf(ErrInternal, "the module commits to the branch %q, and not to %q", reported, asked)
	}
	return v.verifier.Approve(commit, slices.Sorted(maps.Keys(v.files)))
}

// partReader reads the parts of a file as they are written.
type partReader struct {
	parts <-chan []byte
	rest  []byte
}

func (r *partReader) Read(p []byte) (int, error) {
	for len(r.rest) == 0 {
		part, ok := <-r.parts
		if !ok {
			return 0, io.EOF
		}
		r.rest = part
	}
	n := copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}
