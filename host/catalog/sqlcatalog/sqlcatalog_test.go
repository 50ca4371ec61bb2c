package sqlcatalog_test

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	_ "modernc.org/sqlite"

	"github.com/iceplan/iceplan/host"
	"github.com/iceplan/iceplan/host/catalog"
	"github.com/iceplan/iceplan/host/catalog/sqlcatalog"
)

// layoutV0 is Java's first layout, and layoutV1 its migration.
const (
	layoutV0 = `
		CREATE TABLE iceberg_tables (catalog_name VARCHAR(255) NOT NULL, table_namespace VARCHAR(255) NOT NULL,
			table_name VARCHAR(255) NOT NULL, metadata_location VARCHAR(1000), previous_metadata_location VARCHAR(1000),
			PRIMARY KEY (catalog_name, table_namespace, table_name));
		CREATE TABLE iceberg_namespace_properties (catalog_name VARCHAR(255) NOT NULL, namespace VARCHAR(255) NOT NULL,
			property_key VARCHAR(255), property_value VARCHAR(1000), PRIMARY KEY (catalog_name, namespace, property_key));
		INSERT INTO iceberg_tables VALUES ('main', 'a.b', 't', 'v1', NULL), ('main', 'a.b', 'v1.2', 'v1', NULL), ('main', 'ab', 't', 'v1', NULL);
		INSERT INTO iceberg_namespace_properties VALUES ('main', 'empty', 'exists', 'true');`
	layoutV1 = layoutV0 + `
		ALTER TABLE iceberg_tables ADD COLUMN iceberg_type VARCHAR(5);
		INSERT INTO iceberg_tables VALUES ('main', 'a.b', 'view', 'v1', NULL, 'VIEW');`
	otherCatalog = `INSERT INTO iceberg_tables (catalog_name, table_namespace, table_name, metadata_location) VALUES ('other', 'a.b', 't', 'v1');`
)

func database(t *testing.T, script string) *sql.DB {
	db, err := sql.Open("sqlite", filepath.Join(t.TempDir(), "catalog.db")+"?_pragma=busy_timeout(60000)&_pragma=synchronous(off)")
	require.NoError(t, err)
	t.Cleanup(func() { db.Close() })
	_, err = db.Exec(script)
	require.NoError(t, err)
	return db
}

func open(t *testing.T, db *sql.DB, name string) *sqlcatalog.Catalog {
	c, err := sqlcatalog.Open(t.Context(), db, name)
	require.NoError(t, err)
	return c
}

func TestBothLayouts(t *testing.T) {
	for _, layout := range []string{layoutV0, layoutV1} {
		c := open(t, database(t, layout), "")
		table, err := c.LoadTable(t.Context(), `a.b."v1.2"`)
		require.NoError(t, err)
		assert.Equal(t, host.CatalogTable{MetadataLocation: "v1", CommitStyle: host.CommitPointer}, table)

		_, err = c.LoadTable(t.Context(), "a.b.view")
		assert.ErrorIs(t, err, host.ErrNotFound)
		assert.Equal(t, host.OutcomeRefused, c.Commit(t.Context(), "a.b.view", host.Commit{BaseLocation: "v1", MetadataLocation: "v2"}).Outcome)

		var names []string
		for entry, err := range catalog.Walk(t.Context(), c, "") {
			require.NoError(t, err)
			names = append(names, entry.Name)
		}
		assert.Equal(t, []string{"a", "a.b", `a.b."v1.2"`, "a.b.t", "ab", "ab.t", "empty"}, names)
		_, err = c.ListTables(t.Context(), "missing")
		assert.ErrorIs(t, err, host.ErrNotFound)
	}
}

func TestOneOfRacingCommitsWins(t *testing.T) {
	db := database(t, layoutV1+otherCatalog)
	c := open(t, db, "main")
	results := make([]host.CommitResult, 8)
	var racers sync.WaitGroup
	for i := range results {
		racers.Go(func() {
			results[i] = c.Commit(t.Context(), "a.b.t", host.Commit{BaseLocation: "v1", MetadataLocation: fmt.Sprint("v2-", i)})
		})
	}
	racers.Wait()

	var winners []string
	for i, result := range results {
		if result.Outcome == host.OutcomeCommitted {
			winners = append(winners, fmt.Sprintf("main a.b t v1 v2-%d", i))
		} else {
			assert.Equal(t, host.OutcomeRefused, result.Outcome)
			assert.ErrorIs(t, result.Err, host.ErrConflict)
		}
	}
	var changed string
	require.NoError(t, db.QueryRow(`SELECT group_concat(concat_ws(' ', catalog_name, table_namespace, table_name,
		previous_metadata_location, metadata_location)) FROM iceberg_tables WHERE metadata_location <> 'v1'`).Scan(&changed))
	assert.Equal(t, []string{changed}, winners)
}

func TestCommitFailures(t *testing.T) {
	commit := func(db *sql.DB) host.CommitResult {
		return open(t, db, "").Commit(t.Context(), "ab.t", host.Commit{BaseLocation: "v1", MetadataLocation: "v2"})
	}
	result := commit(database(t, layoutV0+`PRAGMA query_only = true`))
	assert.Equal(t, host.OutcomeRefused, result.Outcome)
	assert.ErrorIs(t, result.Err, host.ErrUnauthorized)

	// This error comes after the change, and keeps it.
	result = commit(database(t, layoutV0+`CREATE TRIGGER late AFTER UPDATE ON iceberg_tables BEGIN SELECT RAISE(FAIL, 'oops'); END`))
	assert.Equal(t, host.OutcomeUnknown, result.Outcome)
}

func TestChoiceOfCatalog(t *testing.T) {
	db := database(t, layoutV0+otherCatalog)
	_, err := sqlcatalog.Open(t.Context(), db, "")
	assert.ErrorContains(t, err, "holds the catalogs main, other")
	_, err = sqlcatalog.Open(t.Context(), db, "typo")
	assert.ErrorIs(t, err, host.ErrNotFound)
	_, err = open(t, db, "other").LoadTable(t.Context(), "ab.t")
	assert.ErrorIs(t, err, host.ErrNotFound)

	_, err = sqlcatalog.Open(t.Context(), database(t, `CREATE TABLE unrelated (x)`), "")
	assert.ErrorContains(t, err, "iceberg_tables")
}
