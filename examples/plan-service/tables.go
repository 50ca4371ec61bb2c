package main

import (
	"bufio"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/iceplan/iceplan/host"
)

// tableName returns the levels of a request's namespace, and then its table.
// Java's client up to 1.11 writes a space as +, so this decodes as its server
// does. Every version writes a plus sign as %2B.
func tableName(r *http.Request) []string {
	segments := strings.Split(r.URL.EscapedPath(), "/") // As in /v1/namespaces/NAMESPACE/tables/TABLE.
	// An escaped path has only valid escapes.
	namespace, _ := url.QueryUnescape(segments[3])
	table, _ := url.QueryUnescape(segments[5])
	return append(strings.Split(namespace, "\x1f"), table)
}

// folder is where a request's table is: a folder for each level of its name.
func (t *tenant) folder(r *http.Request) (string, error) {
	levels := tableName(r)
	for _, level := range levels {
		if level == "" || level == "." || level == ".." || strings.ContainsAny(level, "/\\\x00") {
			return "", badRequest("%q cannot name a namespace or a table", level)
		}
	}
	return filepath.Join(t.warehouse, filepath.Join(levels...)), nil
}

func (t *tenant) open(r *http.Request) (folder string, table *host.Table, err error) {
	if folder, err = t.folder(r); err != nil {
		return "", nil, err
	}
	table, err = t.sandbox.OpenTable(r.Context(), folder)
	if errors.Is(err, host.ErrNotFound) {
		err = errorf(http.StatusNotFound, "NoSuchTableException", "table %s does not exist", strings.Join(tableName(r), "."))
	}
	return folder, table, err
}

// loadTable gives a client the schemas and specs that it needs to read tasks.
func (t *tenant) loadTable(r *http.Request) (any, error) {
	_, table, err := t.open(r)
	if err != nil {
		return nil, err
	}
	metadata, err := t.readMetadata(table.MetadataLocation())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", table.MetadataLocation(), err)
	}
	return map[string]any{
		"metadata-location": table.MetadataLocation(),
		"metadata":          metadata,
		"config":            map[string]string{"scan-planning-mode": "server"},
	}, nil
}

// readMetadata is the one read made outside the sandbox. The sandbox has just
// accepted the file, but the tenant may have changed it since.
func (t *tenant) readMetadata(path string) (json.RawMessage, error) {
	name, err := filepath.Rel(t.warehouse, path)
	if err != nil {
		return nil, err
	}
	file, err := os.OpenInRoot(t.warehouse, name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	buffered := bufio.NewReader(file)
	var text io.Reader = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		if text, err = gzip.NewReader(buffered); err != nil {
			return nil, err
		}
	}
	var metadata json.RawMessage
	err = json.NewDecoder(io.LimitReader(text, maxMetadataSize)).Decode(&metadata)
	return metadata, err
}
