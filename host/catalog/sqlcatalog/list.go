package sqlcatalog

import (
	"context"
	"slices"
	"strings"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/host"
	"github.com/iceplan/iceplan/host/catalog/internal/ident"
)

// ListNamespaces returns the namespaces directly in parent, or the top ones if it is empty.
func (c *Catalog) ListNamespaces(ctx context.Context, parent string) ([]string, error) {
	levels, err := splitNamespace(parent)
	if err != nil {
		return nil, err
	}
	// A namespace has no row of its own: it exists by what is in or below it.
	stored, err := c.strings(ctx, `SELECT table_namespace FROM iceberg_tables WHERE catalog_name = $1
		UNION SELECT namespace FROM iceberg_namespace_properties WHERE catalog_name = $1`, c.name)
	if err != nil {
		return nil, describe("cannot list the catalog", err)
	}
	var children []string
	exists := parent == ""
	for _, namespace := range stored {
		if path := strings.Split(namespace, "."); len(path) >= len(levels) && slices.Equal(path[:len(levels)], levels) {
			exists = true
			if len(path) > len(levels) {
				children = append(children, ident.Join(path[:len(levels)+1]...))
			}
		}
	}
	if !exists {
		return nil, abi.Errorf(host.ErrNotFound, "the catalog has no namespace %s", parent)
	}
	slices.Sort(children)
	return slices.Compact(children), nil
}

// ListTables returns the tables directly in a namespace.
func (c *Catalog) ListTables(ctx context.Context, namespace string) ([]string, error) {
	levels, err := splitNamespace(namespace)
	if err != nil {
		return nil, err
	}
	tables, err := c.strings(ctx, `SELECT table_name FROM iceberg_tables WHERE catalog_name = $1 AND table_namespace = $2`+c.tablesOnly,
		c.name, strings.Join(levels, "."))
	if err != nil {
		return nil, describe("cannot list "+namespace, err)
	}
	if len(tables) == 0 {
		_, err = c.ListNamespaces(ctx, namespace) // Tells an empty namespace from a missing one.
	}
	for i, table := range tables {
		tables[i] = ident.Join(append(slices.Clip(levels), table)...)
	}
	return tables, err
}

// splitNamespace splits at quoted dots too, as the layout cannot tell them apart.
func splitNamespace(name string) ([]string, error) {
	levels, err := ident.Namespace(name)
	if len(levels) == 0 {
		return nil, err
	}
	return strings.Split(strings.Join(levels, "."), "."), nil
}
