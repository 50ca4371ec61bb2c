package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/iceplan/iceplan/host"
	"github.com/iceplan/iceplan/host/catalog"
	"github.com/iceplan/iceplan/host/cmd/iceplan/internal/warehouse"
)

// tableSet is the tables of a catalog, of a namespace, or below a folder.
type tableSet struct {
	// names are as the argument TABLE takes them.
	names []string
	open  func(ctx context.Context, name string) (*host.Table, error)
	// unlisted are the failures of the folders or namespaces that may hold more.
	unlisted []error
	// failed counts the tables for which [everyTable] gave an error.
	failed int
}

// isFolder tells a FOLDER from a NAMESPACE. ICEPLAN_CATALOG gives way to a path or a URL, but --catalog does not.
func (f *sourceFlags) isFolder(place string) bool {
	if f.Catalog == "" {
		return place != ""
	}
	return f.Catalog == os.Getenv("ICEPLAN_CATALOG") && looksLikeLocation.MatchString(place)
}

// findTables lists a NAMESPACE or a FOLDER, or the whole catalog if place is empty.
func (s *session) findTables(ctx context.Context, place string) (*tableSet, error) {
	s.status.show("Looking for tables")
	defer s.status.clear()
	if s.sources.isFolder(place) {
		return s.searchFolder(ctx, place)
	}
	opened, err := s.openCatalogToList(ctx)
	if err != nil {
		return nil, err
	}
	return s.searchCatalog(ctx, opened, place)
}

func (s *session) searchCatalog(ctx context.Context, opened catalog.Catalog, namespace string) (*tableSet, error) {
	set := &tableSet{open: func(ctx context.Context, name string) (*host.Table, error) {
		return s.runtime.LoadTable(ctx, opened, name)
	}}
	for entry, err := range catalog.Walk(ctx, forgivingCatalog{opened, set}, namespace) {
		if err != nil {
			return nil, err
		}
		if entry.IsTable {
			set.names = append(set.names, entry.Name)
		}
	}
	if len(set.names) == 0 && len(set.unlisted) > 0 {
		return nil, set.unlisted[0]
	}
	return set, nil
}

func (s *session) openCatalogToList(ctx context.Context) (catalog.Catalog, error) {
	if s.sources.Catalog == "" {
		return nil, errors.New("a FOLDER must be given, or --catalog must be set")
	}
	return s.sources.openCatalog(ctx)
}

func (s *session) searchFolder(ctx context.Context, folder string) (*tableSet, error) {
	if urlPassword.MatchString(folder) {
		return nil, errors.New("a folder's URL must not hold a password; give credentials in the environment")
	}
	found, err := warehouse.Search(ctx, folder, s.sources.storage())
	if err != nil {
		return nil, err
	}
	for _, link := range found.Links {
		s.status.warn(link + " is a link, and was not followed")
	}
	return &tableSet{names: found.Tables, open: s.runtime.OpenTable, unlisted: found.Failures}, nil
}

// verdict is the command's error, once the tables have been dealt with.
func (set *tableSet) verdict() error {
	failures := set.unlisted
	if set.failed > 0 {
		failures = append(failures, fmt.Errorf("%s of %s failed", count(set.failed), plural(len(set.names), "table")))
	}
	return errors.Join(failures...)
}

// forgivingCatalog notes a namespace that cannot be listed, so that a walk goes on to the others.
type forgivingCatalog struct {
	catalog.Catalog
	set *tableSet
}

func (c forgivingCatalog) ListTables(ctx context.Context, namespace string) ([]string, error) {
	names, err := c.Catalog.ListTables(ctx, namespace)
	return names, c.forgive(ctx, namespace, err)
}

func (c forgivingCatalog) ListNamespaces(ctx context.Context, parent string) ([]string, error) {
	names, err := c.Catalog.ListNamespaces(ctx, parent)
	return names, c.forgive(ctx, parent, err)
}

func (c forgivingCatalog) forgive(ctx context.Context, namespace string, err error) error {
	if err == nil || namespace == "" || ctx.Err() != nil {
		return err
	}
	// Both listings of a namespace tend to fail, and once is enough to say so.
	prefix, noted := "cannot look for tables in "+namespace+": ", c.set.unlisted
	if len(noted) == 0 || !strings.HasPrefix(noted[len(noted)-1].Error(), prefix) {
		c.set.unlisted = append(c.set.unlisted, fmt.Errorf("%s%w", prefix, err))
	}
	return nil
}
