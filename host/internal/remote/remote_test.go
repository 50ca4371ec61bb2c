package remote_test

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/host/internal/remote"
)

func TestRetry(t *testing.T) {
	throttled := func(retryAfter string) error {
		return &remote.StatusError{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {retryAfter}}}
	}
	for name, c := range map[string]struct {
		err      error
		timeout  time.Duration
		attempts int
		// waited is before jitter, on the bubble's fake clock.
		waited time.Duration
	}{
		"backs off":             {throttled(""), time.Hour, 5, 1500 * time.Millisecond},
		"obeys the server":      {throttled("2"), time.Hour, 5, 8 * time.Second},
		"within reason":         {throttled("86400"), time.Hour, 5, 2 * time.Minute},
		"beats the deadline":    {throttled("2"), time.Second, 1, 0},
		"accepts a refusal":     {&remote.StatusError{Status: http.StatusForbidden}, time.Hour, 1, 0},
		"accepts a wrong name":  {&remote.NetworkError{Err: &net.DNSError{IsNotFound: true}}, time.Hour, 1, 0},
		"retries a broken pipe": {&remote.NetworkError{Err: net.ErrClosed}, time.Hour, 5, 1500 * time.Millisecond},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), c.timeout)
				defer cancel()
				start, attempts := time.Now(), 0
				err := remote.Retry(ctx, remote.Transient, func() error { attempts++; return c.err })
				assert.Same(t, c.err, err)
				assert.Equal(t, c.attempts, attempts)
				assert.WithinRange(t, time.Now(), start.Add(c.waited), start.Add(c.waited*3/2))
			})
		})
	}
}

func TestOnlyFailuresToConnectAreUnsent(t *testing.T) {
	hangUp := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	rude, untrusted, gone := httptest.NewServer(hangUp), httptest.NewTLSServer(hangUp), httptest.NewServer(hangUp)
	defer rude.Close()
	defer untrusted.Close()
	gone.Close()
	for server, unsent := range map[*httptest.Server]bool{rude: false, untrusted: true, gone: true} {
		_, err := (&http.Client{Transport: remote.Transport{}}).Post(server.URL+"?sig=hush", "", nil) //nolint:bodyclose // There is none.
		require.Error(t, err)
		assert.Equal(t, unsent, remote.Unsent(err), err)
		assert.NotContains(t, remote.Cause(err).Error(), "hush")
	}
}

func TestRedact(t *testing.T) {
	secrets := remote.Secrets(map[string]string{
		"credential": "client:s3cr3t/+", "header.Authorization": "Bearer abcdefgh", "warehouse": "lakehouse", "token-refresh-enabled": "true",
	})
	assert.Equal(t, "[redacted], [redacted], [redacted], [redacted], lakehouse, true",
		remote.Redact("client:s3cr3t/+, s3cr3t/+, s3cr3t%2F%2B, abcdefgh, lakehouse, true", secrets...))
}
