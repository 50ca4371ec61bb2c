// Package catalog holds what catalogs have in common beyond [host.Catalog].
// The catalogs themselves are the packages rest and sqlcatalog below this one.
// docs/catalogs.md is the guide.
//
// A name is its levels joined by dots, as in sales.eu.orders. A level that
// holds a dot goes in double quotes or backticks, as in sales."v1.2".
package catalog

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/iceplan/iceplan/host"
	"github.com/iceplan/iceplan/host/catalog/internal/ident"
)

// Catalog is a [host.Catalog] that can be listed. Names are whole, and a
// missing namespace is [host.ErrNotFound].
type Catalog interface {
	host.Catalog
	// ListNamespaces returns the namespaces directly in parent, or the top ones if it is empty.
	ListNamespaces(ctx context.Context, parent string) ([]string, error)
	// ListTables returns the tables directly in a namespace.
	ListTables(ctx context.Context, namespace string) ([]string, error)
}

// Entry is a table, or a namespace.
type Entry struct {
	Name    string
	IsTable bool
}

// Walk streams all that is below a namespace, or the whole catalog if that is
// empty. A namespace comes first, then its tables, then its own namespaces,
// each sorted by name. The stream ends after its first error.
func Walk(ctx context.Context, c Catalog, namespace string) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		levels, err := ident.Namespace(namespace)
		if err != nil {
			yield(Entry{}, err)
			return
		}
		walk(ctx, c, ident.Join(levels...), yield)
	}
}

func walk(ctx context.Context, c Catalog, namespace string, yield func(Entry, error) bool) (more bool) {
	var tables, children []string
	var err error
	if namespace != "" {
		tables, err = c.ListTables(ctx, namespace)
	}
	if err == nil {
		children, err = c.ListNamespaces(ctx, namespace)
	}
	if err != nil {
		yield(Entry{}, err)
		return false
	}
	for _, table := range slices.Sorted(slices.Values(tables)) {
		if !yield(Entry{Name: table, IsTable: true}, nil) {
			return false
		}
	}
	for _, child := range slices.Sorted(slices.Values(children)) {
		// A catalog without nesting may list its top namespaces under any parent.
		if child == "" || namespace != "" && !strings.HasPrefix(child, namespace+".") {
			continue
		}
		if !yield(Entry{Name: child}, nil) || !walk(ctx, c, child, yield) {
			return false
		}
	}
	return true
}
