package host_test

import (
	"context"
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/iceplan/iceplan/host"
	"github.com/iceplan/iceplan/host/internal/hosttest"
)

// pointerCatalog holds the one table db.t. Its requests, load and commit, go
// through its store's Intercept.
type pointerCatalog struct {
	store *hosttest.Store
	// inline is metadata JSON to return with the location.
	inline []byte

	mu       sync.Mutex
	location string
}

func (c *pointerCatalog) request(ctx context.Context, verb string, do func() error) error {
	apply := func() error {
		c.mu.Lock()
		defer c.mu.Unlock()
		return do()
	}
	if c.store.Intercept == nil {
		return apply()
	}
	return c.store.Intercept(ctx, verb, "db.t", apply)
}

func (c *pointerCatalog) LoadTable(ctx context.Context, name string) (table host.CatalogTable, err error) {
	err = c.request(ctx, "load", func() error {
		if name != "db.t" {
			return fmt.Errorf("no such table: %w", host.ErrNotFound)
		}
		table = host.CatalogTable{MetadataLocation: c.location, Metadata: c.inline, CommitStyle: host.CommitPointer, Storage: c.store}
		return nil
	})
	return table, err
}

func (c *pointerCatalog) Commit(ctx context.Context, _ string, commit host.Commit) host.CommitResult {
	outcome := host.OutcomeRefused
	err := c.request(ctx, "commit", func() error {
		if c.location == commit.BaseLocation {
			c.location, outcome = commit.MetadataLocation, host.OutcomeCommitted
		}
		return nil
	})
	if err != nil {
		return host.CommitResult{Outcome: host.OutcomeUnknown, Err: err}
	}
	return host.CommitResult{Outcome: outcome, Err: host.ErrConflict}
}

func TestACatalogSuppliesMetadataAndStorage(t *testing.T) {
	spec := memTable(2, 2)
	files := spec.Build()
	metadata := files[spec.MetadataPath()]
	delete(files, spec.MetadataPath())
	catalog := &pointerCatalog{store: hosttest.NewStore(files), location: spec.MetadataPath(), inline: metadata}
	tenant := newTenant(t, host.Policy{}, nil)

	table, err := tenant.LoadTable(t.Context(), catalog, "db.t")
	require.NoError(t, err)
	assert.Equal(t, "db.t", table.Name())
	// Another memory cap means another instance, which must read the metadata again.
	assert.Equal(t, spec.DataPaths(), planPaths(t, table.WithPolicy(host.Policy{Memory: 99 << 20}).NewScan()))

	_, err = tenant.LoadTable(t.Context(), catalog, "db.other")
	assert.ErrorIs(t, err, host.ErrNotFound)
	assert.ErrorContains(t, err, "db.other")

	_, err = host.Collect(table.WithPolicy(host.Policy{Readable: []string{"mem://elsewhere"}}).NewScan().PlanFiles(t.Context()))
	assert.ErrorIs(t, err, host.ErrDenied, "a complete list binds the catalog too")

	catalog.inline = pointAt(spec, "mem://bucket/db/other/snap-1.avro")
	require.NoError(t, table.Refresh(t.Context()))
	_, err = host.Collect(table.NewScan().PlanFiles(t.Context()))
	assert.ErrorIs(t, err, host.ErrDenied, "vended credentials do not widen the allow-list")
}
