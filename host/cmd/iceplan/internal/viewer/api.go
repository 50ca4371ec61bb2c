package viewer

import (
	"encoding/json"
	"errors"
	"mime/multipart"
	"net/http"
	"strconv"
	"strings"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host"
)

// Session is what the page knows of the command line. It must hold no secret.
type Session struct {
	// Place names the folder, the namespace or the catalog.
	Place string `json:"place"`
	// Table is set if just one was asked for.
	Table string `json:"table"`
	// InCatalog says that tables have names, and not locations.
	InCatalog bool `json:"inCatalog"`
	// Flags let another command reach the same tables.
	Flags [][2]string `json:"flags,omitempty"`
	// Withheld names the settings that Flags leaves out, since they may be secret.
	Withheld []string `json:"withheld,omitempty"`
	Policy   Policy   `json:"policy"`
}

// Policy is the part of a [host.Policy] that the page's planner follows.
type Policy struct {
	Memory       int64       `json:"memory"`
	MetadataSize int64       `json:"metadataSize"`
	BlockSize    int64       `json:"blockSize"`
	Nesting      int         `json:"nesting"`
	PathMap      [][2]string `json:"pathMap,omitempty"`
}

var statuses = map[abi.Code]int{
	host.ErrInvalidArgument: http.StatusBadRequest,
	host.ErrNotFound:        http.StatusNotFound,
	host.ErrDenied:          http.StatusForbidden,
	host.ErrCorrupt:         http.StatusUnprocessableEntity,
}

// endpoint gives a handler's error to the page, with its kind.
func (s *Server) endpoint(handle func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		err := handle(w, r)
		if err == nil {
			return
		}
		code := abi.AsError(err, host.ErrStorage).Code
		status, known := statuses[code]
		if !known {
			status = http.StatusBadGateway
		}
		// The page's own library names the file again.
		path := r.URL.Query().Get("path")
		message := strings.TrimPrefix(strings.TrimPrefix(err.Error(), "cannot read "+path+": "), "refusing to read "+path+": ")
		reply(w, status, map[string]string{"code": string(code), "message": s.options.Redact(message)})
	}
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // It fails only if the page has left.
}

func (s *Server) session(w http.ResponseWriter, _ *http.Request) error {
	reply(w, http.StatusOK, s.options.Session)
	return nil
}

func (s *Server) tables(w http.ResponseWriter, r *http.Request) error {
	listing, err := s.shelf.list(r.Context())
	if err != nil {
		return err
	}
	failures := []string{}
	for _, failure := range listing.Failures {
		failures = append(failures, s.options.Redact(failure.Error()))
	}
	reply(w, http.StatusOK, map[string][]string{"names": append([]string{}, listing.Names...), "failures": failures})
	return nil
}

// table opens a table anew. Its metadata file comes in the same reply as its
// location, so that no commit can come between the two.
func (s *Server) table(w http.ResponseWriter, r *http.Request) error {
	var warnings []string
	ctx := host.WithObserver(r.Context(), host.Observer{Warning: func(message string) { warnings = append(warnings, message) }})
	table, err := s.shelf.open(ctx, r.URL.Query().Get("table"))
	if err != nil {
		return err
	}
	// Writing fails only if the page has left.
	form := multipart.NewWriter(w)
	defer form.Close()
	w.Header().Set("Content-Type", form.FormDataContentType())
	_ = form.WriteField("location", table.MetadataLocation())
	for _, warning := range warnings {
		_ = form.WriteField("warning", s.options.Redact(warning))
	}
	if part, err := form.CreateFormFile("metadata", "metadata"); err == nil {
		_, _ = part.Write(table.MetadataFile())
	}
	return nil
}

// file reads a range of a manifest or a manifest list, or the size of any allowed file.
func (s *Server) file(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	offset, offsetErr := strconv.ParseUint(query.Get("offset"), 10, 62)
	length, lengthErr := strconv.ParseUint(query.Get("length"), 10, 62)
	path := query.Get("path")
	if errors.Join(offsetErr, lengthErr) != nil || path == "" {
		return abi.Errorf(host.ErrInvalidArgument, "a read needs a path, an offset and a length")
	}
	table, err := s.shelf.get(r.Context(), query.Get("table"))
	if err != nil {
		return err
	}
	data, size, err := table.readManifest(r.Context(), path, int64(offset), int64(length))
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Length", strconv.Itoa(len(data)))
	w.Header().Set("File-Size", strconv.FormatInt(size, 10))
	_, _ = w.Write(data)
	return nil
}
