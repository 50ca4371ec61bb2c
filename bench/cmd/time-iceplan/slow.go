package main

import (
	"context"
	"sync"
	"time"

	"github.com/iceplan/iceplan/host/bench/internal/timer"
)

// slowStore serves local files with the round trip of an object store.
type slowStore struct {
	latency time.Duration
	read    sync.Map
}

func (s *slowStore) ReadRange(ctx context.Context, path string, offset, length int64) ([]byte, int64, error) {
	select {
	case <-time.After(s.latency):
	case <-ctx.Done():
		return nil, 0, ctx.Err()
	}
	data, size, err := timer.ReadRange(path, offset, length)
	if err == nil {
		s.read.Store(path, nil)
	}
	return data, size, err
}

// filesRead counts each file once, which is the least that a serial reader
// would have to wait for.
func (s *slowStore) filesRead() (n int) {
	for range s.read.Range {
		n++
	}
	return n
}
