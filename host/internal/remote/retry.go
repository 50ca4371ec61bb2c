package remote

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"time"
)

const (
	// Attempts is how often [Retry] tries.
	Attempts  = 5
	firstWait = 100 * time.Millisecond
	// longestWait bounds what a server can ask for with Retry-After.
	longestWait = 30 * time.Second
)

// Retry calls try until it succeeds, or fails in a way that again rejects, or
// has had its [Attempts]. It returns the last error, and does so early if
// waiting would only turn that into a timeout.
func Retry(ctx context.Context, again func(error) bool, try func() error) error {
	for attempt := 1; ; attempt++ {
		err := try()
		if err == nil || attempt == Attempts || ctx.Err() != nil || !again(err) {
			return err
		}
		wait := backoff(attempt, err)
		if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < 2*wait {
			return err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return err
		}
	}
}

// backoff has jitter, so that a batch that was throttled together does not
// come back together.
func backoff(attempt int, err error) time.Duration {
	wait := firstWait << (attempt - 1)
	if e, ok := errors.AsType[*StatusError](err); ok {
		if seconds, err := strconv.ParseUint(e.Header.Get("Retry-After"), 10, 31); err == nil {
			wait = max(wait, min(time.Duration(seconds)*time.Second, longestWait))
		}
	}
	return wait + rand.N(wait/2)
}

// Transient reports whether err is throttling, a server's passing fault or a
// failed connection. The request may still have been applied.
func Transient(err error) bool {
	switch Status(err) {
	case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok && lookup.IsNotFound {
		return false
	}
	_, ok := errors.AsType[*NetworkError](err)
	return ok && !untrusted(err)
}
