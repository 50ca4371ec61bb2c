package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/pkg/browser"

	"github.com/iceplan/iceplan/host"
	"github.com/iceplan/iceplan/host/cmd/iceplan/internal/viewer"
	"github.com/iceplan/iceplan/host/internal/access"
	"github.com/iceplan/iceplan/host/internal/remote"
)

type viewCommand struct {
	Place     string `arg:"" optional:"" name:"TABLE|FOLDER" help:"A table, a folder of tables, or a catalog's namespace. Default: the whole catalog, or else the current folder."`
	Port      uint16 `placeholder:"N" help:"The port on 127.0.0.1 (default: a free one)."`
	NoBrowser bool   `help:"Print the address, and open no browser."`
}

// openBrowser is a variable so that tests open none.
var openBrowser = func(url string) error {
	browser.Stdout, browser.Stderr = io.Discard, io.Discard
	return browser.OpenURL(url)
}

func (c *viewCommand) Run(ctx context.Context, s *session) error {
	if s.flags.Timeout > 0 {
		return errors.New("--timeout would stop the viewer; long work can be canceled in the page")
	}
	options, err := c.findTables(ctx, s)
	if err != nil {
		return err
	}
	hidden := s.status.secrets
	hidden.values = append(remote.Secrets(s.sources.properties()), hidden.values...)
	options.Redact = func(message string) string { return hidden.redact(asFlags.Replace(message)) }
	server, err := viewer.Listen(c.Port, options)
	if err != nil {
		return err
	}

	s.line("%s", server.URL())
	if err := s.out.Flush(); err != nil {
		return err
	}
	if s.status.width > 0 {
		fmt.Fprintln(s.status.stderr, "Whoever has that address can read the tables' metadata. Ctrl-C stops the viewer.")
	}
	if !c.NoBrowser {
		// Some openers return only when the browser is closed.
		go func() {
			if err := openBrowser(server.OneTimeURL()); err != nil {
				s.status.warn("cannot open a browser, so open the address yourself: " + err.Error())
			}
		}()
	}
	return server.Serve(ctx)
}

// findTables takes the argument for a table, and failing that, for a place that holds tables.
func (c *viewCommand) findTables(ctx context.Context, s *session) (options viewer.Options, err error) {
	place := c.Place
	inCatalog := s.sources.Catalog != "" && !looksLikeLocation.MatchString(place)
	var search func(context.Context) (*tableSet, error)
	switch {
	case inCatalog:
		opened, err := s.sources.openCatalog(ctx)
		if err != nil {
			return options, err
		}
		options.Open = func(ctx context.Context, name string) (*host.Table, error) {
			return s.runtime.LoadTable(ctx, opened, name)
		}
		search = func(ctx context.Context) (*tableSet, error) { return s.searchCatalog(ctx, opened, place) }
	case urlPassword.MatchString(place), strings.Contains(place, "://") && strings.Contains(place, "?"):
		return options, errors.New("the page shows a table's URL, so it must hold no password or query; give credentials in the environment")
	default:
		place = access.Absolute(cmp.Or(place, "."))
		options.Open = s.runtime.OpenTable
		search = func(ctx context.Context) (*tableSet, error) { return s.searchFolder(ctx, place) }
	}
	options.Session = describeSession(s, place, inCatalog)

	var notATable error
	if place != "" {
		// The page shows the table's warnings.
		if _, notATable = options.Open(host.WithObserver(ctx, host.Observer{}), place); notATable == nil {
			options.Session.Table, options.Tables.Names = place, []string{place}
			return options, nil
		}
	}
	options.List = func(ctx context.Context) (viewer.Listing, error) {
		set, err := search(ctx)
		if err != nil {
			return viewer.Listing{}, err
		}
		return viewer.Listing{Names: set.names, Failures: set.unlisted}, nil
	}
	s.status.show("Looking for tables")
	defer s.status.clear()
	options.Tables, err = options.List(ctx)
	switch names := options.Tables.Names; {
	case len(names) == 1 && names[0] == place:
		return options, notATable
	case err != nil:
		return options, errors.Join(notATable, err) // Either may be what was meant.
	case len(names) == 0:
		return options, errors.Join(append(options.Tables.Failures, cmp.Or(notATable, errors.New("the catalog has no tables")))...)
	}
	return options, nil
}
