package main

import (
	"cmp"
	"context"
	"iter"

	"github.com/iceplan/iceplan/host/catalog"
)

type listCommand struct {
	Place string `arg:"" optional:"" name:"NAMESPACE|FOLDER" help:"List only what is below this namespace, or the tables below this path or URL."`
}

// listed is a row of the output.
type listed catalog.Entry

func (l listed) kind() string {
	if l.IsTable {
		return "table"
	}
	return "namespace"
}

func (l listed) MarshalJSON() ([]byte, error) {
	return marshal(map[string]string{"name": l.Name, "type": l.kind()}, "")
}

func (c *listCommand) Run(ctx context.Context, s *session) error {
	entries, err := c.entries(ctx, s)
	if err != nil {
		return err
	}
	if s.flags.isJSON() {
		return printList(s, entries)
	}
	// A catalog can fail part of the way, and what was found until then is worth showing.
	var rows [][]string
	var failure error
	for entry, err := range entries {
		if err != nil {
			failure = err
			break
		}
		rows = append(rows, []string{entry.kind(), entry.Name})
	}
	return cmp.Or(failure, s.printPlain([]column{left("TYPE"), left("NAME")}, rows))
}

func (c *listCommand) entries(ctx context.Context, s *session) (iter.Seq2[listed, error], error) {
	if s.sources.isFolder(c.Place) {
		set, err := s.findTables(ctx, c.Place)
		return func(yield func(listed, error) bool) {
			for _, name := range set.names {
				if !yield(listed{Name: name, IsTable: true}, nil) {
					return
				}
			}
			if err := set.verdict(); err != nil {
				yield(listed{}, err)
			}
		}, err
	}
	opened, err := s.openCatalogToList(ctx)
	return func(yield func(listed, error) bool) {
		for entry, err := range catalog.Walk(ctx, opened, c.Place) {
			if !yield(listed(entry), err) {
				return
			}
		}
	}, err
}
