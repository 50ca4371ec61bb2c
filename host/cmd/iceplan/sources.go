package main

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"regexp"
	"strings"

	"github.com/iceplan/iceplan/host"
	"github.com/iceplan/iceplan/host/storage/web"
)

// propertyPrefix starts the environment variables that set properties.
const propertyPrefix = "ICEPLAN_PROPERTY_"

// sourceFlags say where tables are found. Local files need none.
type sourceFlags struct {
	Catalog     string     `group:"Stores and catalogs" env:"ICEPLAN_CATALOG" placeholder:"URI" help:"Find TABLE, as namespace.table, in http(s)://..., sqlite:///FILE, postgres://... or a catalog that .pyiceberg.yaml names."`
	CatalogName string     `group:"Stores and catalogs" env:"ICEPLAN_CATALOG_NAME" placeholder:"NAME" help:"Which catalog of the database, or which warehouse of the REST server."`
	Property    []property `group:"Stores and catalogs" sep:"none" placeholder:"KEY=VALUE" help:"Set an Iceberg property, such as s3.endpoint or token. Repeatable. Keep secrets in variables such as ICEPLAN_PROPERTY_TOKEN."`

	// named is the catalog of PyIceberg's that --catalog names, if it is no URI.
	named namedCatalog
	// database is that of an SQL catalog, once it is open.
	database io.Closer
	// ownPropertiesOnly keeps the process's properties from a tenant of serve.
	ownPropertiesOnly bool
}

// sourceCommands are the commands about places that hold tables.
type sourceCommands struct {
	List  listCommand  `cmd:"" help:"List the namespaces and tables of a catalog, or the tables below a folder."`
	Serve serveCommand `cmd:"" help:"Plan scans for other engines, as a read-only REST catalog."`
	View  viewCommand  `cmd:"" help:"Browse a table, a folder of tables or a catalog in your browser."`
}

type property struct{ key, value string }

func (p *property) UnmarshalText(text []byte) error {
	var ok bool
	if p.key, p.value, ok = strings.Cut(string(text), "="); !ok || p.key == "" {
		return errors.New("it must be KEY=VALUE") // The text may be a secret.
	}
	return nil
}

// properties come from a named catalog, the environment, and then flags. As in
// PyIceberg, a variable spells a dot as two underscores and a hyphen as one.
func (f *sourceFlags) properties() map[string]string {
	properties := map[string]string{}
	maps.Copy(properties, f.named.properties)
	spelling := strings.NewReplacer("__", ".", "_", "-")
	for _, variable := range os.Environ() {
		if setting, ok := strings.CutPrefix(variable, propertyPrefix); ok && !f.ownPropertiesOnly {
			name, value, _ := strings.Cut(setting, "=")
			properties[spelling.Replace(strings.ToLower(name))] = value
		}
	}
	for _, p := range f.Property {
		properties[p.key] = p.value
	}
	return properties
}

// storage returns the stores for URLs, by scheme. The host has local files built in.
func (f *sourceFlags) storage() map[string]host.Storage { return stores(f.properties()) }

func stores(properties map[string]string) map[string]host.Storage {
	amazon, google, microsoft := cloudStores(properties)
	static := web.New(nil)
	return map[string]host.Storage{
		"s3": amazon, "s3a": amazon, "s3n": amazon,
		"gs":   google,
		"abfs": microsoft, "abfss": microsoft, "wasb": microsoft, "wasbs": microsoft,
		"http": static, "https": static,
	}
}

// looksLikeLocation lets paths and URLs work while ICEPLAN_CATALOG is set.
var looksLikeLocation = regexp.MustCompile("^[^\"`]*[/\\\\]|^\\.")

// open opens the TABLE argument.
func (f *sourceFlags) open(ctx context.Context, rt *host.Runtime, table string) (*host.Table, error) {
	switch {
	case urlPassword.MatchString(table):
		// Paths show in results and in errors.
		return nil, errors.New("a table's URL must not hold a password; give credentials in the environment")
	case f.Catalog == "" || looksLikeLocation.MatchString(table):
		return rt.OpenTable(ctx, table)
	}
	c, err := f.openCatalog(ctx)
	if err != nil {
		return nil, err
	}
	return rt.LoadTable(ctx, c, table)
}

func (f *sourceFlags) close() {
	if f.database != nil {
		f.database.Close()
	}
}
