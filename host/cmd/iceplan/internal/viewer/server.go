// Package viewer serves the viewer on loopback, and reads tables' metadata for it.
// The page plans, and the credentials stay here. docs/viewer.md has the rules.
package viewer

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/iceplan/iceplan/host"
)

// contentPolicy lets the page run its own files, and reach this server alone.
const contentPolicy = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src 'self'; connect-src 'self'; " +
	"style-src 'self'; img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// Options say what a [Server] shows.
type Options struct {
	Session Session
	// Tables are the only ones that the page may open, until List finds others.
	Tables Listing
	List   func(context.Context) (Listing, error)
	Open   func(ctx context.Context, name string) (*host.Table, error)
	// Redact makes a message fit for the page, which must learn no secret.
	Redact func(message string) string
}

// Server answers only below a random path, its token. A cookie would also go to
// every other port of this machine, and a fragment would not survive the page's links.
type Server struct {
	options  Options
	listener net.Listener
	routes   http.Handler
	shelf    *shelf

	token, ticket string
	ticketUsed    atomic.Bool
}

// Listen opens a port on loopback. With 0, the system chooses one.
func Listen(port uint16, options Options) (*Server, error) {
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return nil, err
	}
	s := &Server{options: options, listener: listener, shelf: newShelf(options), token: rand.Text(), ticket: rand.Text()}
	routes := http.NewServeMux()
	routes.Handle("GET /api/session", s.endpoint(s.session))
	routes.Handle("GET /api/tables", s.endpoint(s.tables))
	routes.Handle("GET /api/table", s.endpoint(s.table))
	routes.Handle("GET /api/file", s.endpoint(s.file))
	routes.HandleFunc("GET /", serveSite)
	s.routes = http.StripPrefix("/"+s.token, routes)
	return s, nil
}

// URL is the page's address. Whoever has it can read the tables' metadata.
func (s *Server) URL() string { return fmt.Sprintf("http://%s/%s/", s.listener.Addr(), s.token) }

// OneTimeURL leads to [Server.URL] once. It is for a browser's command line,
// which other users of the machine can read.
func (s *Server) OneTimeURL() string { return fmt.Sprintf("http://%s/%s", s.listener.Addr(), s.ticket) }

// Serve answers requests until ctx ends.
func (s *Server) Serve(ctx context.Context) error {
	server := &http.Server{
		Handler:           http.HandlerFunc(s.guard),
		ErrorLog:          log.New(io.Discard, "", 0), // Its lines may quote a URL.
		MaxHeaderBytes:    64 << 10,
		ReadHeaderTimeout: 10 * time.Second,
	}
	defer server.Close()
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (s *Server) guard(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")

	first, _, hasMore := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	switch {
	case !isLoopback(r.Host):
		http.Error(w, "iceplan view answers only to 127.0.0.1 and localhost.", http.StatusForbidden)
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		header.Set("Allow", "GET, HEAD")
		http.Error(w, "iceplan view is read-only.", http.StatusMethodNotAllowed)
	case same(first, s.token) && hasMore:
		s.routes.ServeHTTP(w, r)
	case same(first, s.token), same(first, s.ticket) && !s.ticketUsed.Swap(true):
		http.Redirect(w, r, "/"+s.token+"/", http.StatusSeeOther)
	default:
		http.Error(w, "Open the whole address that iceplan view printed. It is new for each run.", http.StatusForbidden)
	}
}

// isLoopback refuses a site whose name was made to resolve to this machine. Any
// port will do, since a tunnel may change it.
func isLoopback(hostHeader string) bool {
	name := (&url.URL{Host: hostHeader}).Hostname()
	return name == "127.0.0.1" || name == "::1" || strings.EqualFold(name, "localhost")
}

func same(given, secret string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(secret)) == 1
}
