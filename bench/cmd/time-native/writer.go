package main

import (
	"crypto/rand"
	"errors"
	"os"
	"time"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host/internal/spill"
)

// writer serves a rewrite of a table that nobody else is using. It syncs as the
// host does, but its commit is not atomic.
type writer struct {
	open   *os.File
	spills spill.Store
}

func (w *writer) handle(kind abi.Kind, body []byte) (any, error) {
	switch kind {
	case abi.StepNow:
		now := abi.Now{TimeMs: time.Now().UnixMilli(), Random: make([]byte, 16)}
		_, err := rand.Read(now.Random)
		return now, err
	case abi.StepSpill:
		return answer(body, func(s abi.Spill) (any, error) { return nil, w.spills.Append(s.Run, s.Data) })
	case abi.StepUnspill:
		return answer(body, func(u abi.Unspill) (any, error) {
			data, err := w.spills.Read(u.Run, u.Offset, u.Length)
			return abi.Unspilled{Data: data}, err
		})
	case abi.StepWrite:
		return answer(body, func(request abi.Write) (any, error) { return nil, w.write(request) })
	case abi.StepCommit:
		return answer(body, func(commit abi.Commit) (any, error) {
			err := w.write(abi.Write{Path: commit.MetadataLocation, Data: commit.Metadata})
			return abi.CommitResult{Outcome: abi.OutcomeCommitted}, err
		})
	default:
		return nil, errDeclined
	}
}

func (w *writer) write(request abi.Write) (err error) {
	if w.open == nil {
		mode := os.O_EXCL
		if request.Replace {
			mode = os.O_TRUNC
		}
		if w.open, err = os.OpenFile(request.Path, os.O_WRONLY|os.O_CREATE|mode, 0o644); err != nil {
			return err
		}
	}
	if _, err = w.open.Write(request.Data); err != nil || !request.More {
		err = errors.Join(err, w.open.Sync(), w.open.Close())
		w.open = nil
	}
	return err
}
