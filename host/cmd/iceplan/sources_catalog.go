package main

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite" // The driver "sqlite".

	"github.com/iceplan/iceplan/host"
	"github.com/iceplan/iceplan/host/catalog"
	"github.com/iceplan/iceplan/host/catalog/rest"
	"github.com/iceplan/iceplan/host/catalog/sqlcatalog"
	"github.com/iceplan/iceplan/host/storage"
)

const databaseTimeout = 10 * time.Second

// openCatalog opens --catalog. No error quotes the URI, which can hold a password.
func (f *sourceFlags) openCatalog(ctx context.Context) (catalog.Catalog, error) {
	// Java's jdbc:postgresql: and SQLAlchemy's postgresql+psycopg2: work too.
	scheme, address, _ := strings.Cut(strings.TrimPrefix(f.Catalog, "jdbc:"), ":")
	scheme, _, _ = strings.Cut(strings.ToLower(scheme), "+")

	var db *sql.DB
	var err error
	switch scheme {
	case "http", "https":
		return f.openREST(ctx)
	case "sqlite":
		db, err = openSQLite(address)
	case "postgres", "postgresql":
		db, err = openPostgres("postgres:" + address)
	default:
		err = errors.New("--catalog must be set to http(s)://HOST, sqlite:///FILE or postgres://HOST/DATABASE")
	}
	if err != nil {
		return nil, err
	}
	f.database = db
	return sqlcatalog.Open(ctx, db, f.CatalogName)
}

func (f *sourceFlags) openREST(ctx context.Context) (catalog.Catalog, error) {
	properties := f.properties()
	if f.CatalogName != "" {
		properties["warehouse"] = cmp.Or(properties["warehouse"], f.CatalogName)
	}
	return rest.Open(ctx, f.Catalog, rest.Options{
		Properties: properties,
		Storage:    func(vended map[string]string) host.Storage { return storage.ByScheme(stores(vended)) },
	})
}

// openSQLite opens a file that exists. As in SQLAlchemy, three slashes start a
// relative path and four an absolute one, but three also find an absolute one.
func openSQLite(address string) (*sql.DB, error) {
	path := strings.TrimPrefix(address, "///")
	if _, err := os.Stat(path); err != nil {
		if _, err := os.Stat("/" + path); err != nil {
			return nil, fmt.Errorf("cannot open the catalog: there is no file %s", path)
		}
		path = "/" + path
	}
	return sql.Open("sqlite", fmt.Sprintf("file:%s?mode=rw&_pragma=busy_timeout(%d)", url.PathEscape(path), databaseTimeout.Milliseconds()))
}

func openPostgres(uri string) (*sql.DB, error) {
	config, err := pgx.ParseConfig(uri)
	// With a bare slash or @ in it, a part of the password parses as the host or the database.
	if err != nil || strings.Contains(config.Host+config.Database, "@") {
		return nil, errors.New("--catalog is not a valid PostgreSQL URI; percent-encode the password, or put it in PGPASSWORD")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, databaseTimeout)
	// Named prepared statements fail behind a pooler such as PgBouncer.
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	return stdlib.OpenDB(*config), nil
}
