package main

import (
	"context"
	"fmt"

	"github.com/iceplan/iceplan/host/catalog"
)

type listCommand struct {
	Namespace string `arg:"" optional:"" name:"NAMESPACE" help:"List only what is below this namespace."`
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
	opened, err := s.sources.openCatalog(ctx)
	if err != nil {
		return err
	}
	entries := func(yield func(listed, error) bool) {
		for entry, err := range catalog.Walk(ctx, opened, c.Namespace) {
			if !yield(listed(entry), err) {
				return
			}
		}
	}
	if s.flags.Format != formatTable {
		if err := printItems(s, entries, ""); err != nil || s.flags.Format != formatJSON {
			return err
		}
		_, err := fmt.Fprintln(s.out)
		return err
	}
	rows := s.grid(left("TYPE"), left("NAME"))
	defer rows.flush()
	for entry, err := range entries {
		if err != nil {
			return err
		}
		rows.row(entry.kind(), entry.Name)
	}
	return nil
}
