// Package remote is what stores and catalogs share to call servers: one pool of
// connections, errors that are short and hold no secret, and bounded retries.
package remote

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"time"
)

const (
	connectTimeout = 5 * time.Second
	// silenceTimeout ends a connection that moves no bytes. A bound on the whole
	// request would fail large files on slow links.
	silenceTimeout = time.Minute
	// idleConnections is above what a plan has in flight, so that none is redialled.
	idleConnections = 256
)

var pool = &http.Transport{
	Proxy:               http.ProxyFromEnvironment,
	DialContext:         dial,
	ForceAttemptHTTP2:   true,
	TLSHandshakeTimeout: 2 * connectTimeout,
	MaxIdleConns:        4 * idleConnections,
	MaxIdleConnsPerHost: idleConnections,
	IdleConnTimeout:     silenceTimeout / 2,
}

func dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: connectTimeout}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return watchedConn{conn}, nil
}

type watchedConn struct{ net.Conn }

func (c watchedConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(silenceTimeout)) // The read reports a closed connection.
	return c.Conn.Read(p)
}

func (c watchedConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(silenceTimeout))
	return c.Conn.Write(p)
}

// Transport fails with a [*NetworkError] or, for any status but 2xx, a
// [*StatusError]. So no client above it follows a redirect, and failures look
// the same through every SDK.
type Transport struct {
	// Base makes the requests. Default: the shared pool.
	Base http.RoundTripper
}

// RoundTrip implements [http.RoundTripper].
func (t Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	base := t.Base
	if base == nil {
		base = pool
	}
	response, err := base.RoundTrip(request)
	if err != nil {
		return nil, &NetworkError{Host: request.URL.Host, Err: err}
	}
	if response.StatusCode/100 != 2 {
		defer response.Body.Close()
		return nil, newStatusError(response)
	}
	response.Body = body{response.Body, request.URL.Host}
	return response, nil
}

type body struct {
	io.ReadCloser
	host string
}

func (b body) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = &NetworkError{Host: b.host, Err: err}
	}
	return n, err
}
