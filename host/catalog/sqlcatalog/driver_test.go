package sqlcatalog_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"modernc.org/sqlite"

	"github.com/iceplan/iceplan/host"
)

// positionalFile is a database that binds as SQLite itself and mattn/go-sqlite3
// do: $4 is only a name, and arguments go to names in order of appearance.
type positionalFile string

func (positionalFile) Driver() driver.Driver { return &sqlite.Driver{} }

func (f positionalFile) Connect(context.Context) (driver.Conn, error) {
	conn, err := f.Driver().Open(string(f))
	return positionalConn{conn}, err
}

type positionalConn struct{ driver.Conn }

var parameter = regexp.MustCompile(`\$\d+`)

func (c positionalConn) Prepare(query string) (driver.Stmt, error) {
	positions := map[string]int{}
	return c.Conn.Prepare(parameter.ReplaceAllStringFunc(query, func(name string) string {
		if positions[name] == 0 {
			positions[name] = len(positions) + 1
		}
		return fmt.Sprint("$", positions[name])
	}))
}

func TestADriverMayBindByPosition(t *testing.T) {
	db := sql.OpenDB(positionalFile(filepath.Join(t.TempDir(), "catalog.db")))
	defer db.Close()
	_, err := db.Exec(layoutV1)
	require.NoError(t, err)

	c := open(t, db, "")
	result := c.Commit(t.Context(), "ab.t", host.Commit{BaseLocation: "v1", MetadataLocation: "v2"})
	require.NoError(t, result.Err)
	table, err := c.LoadTable(t.Context(), "ab.t")
	require.NoError(t, err)
	assert.Equal(t, "v2", table.MetadataLocation)
}
