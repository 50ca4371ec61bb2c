package main

import (
	"context"

	"github.com/iceplan/iceplan/host"
)

// sourceFlags say where tables are found. Local files need none.
type sourceFlags struct{}

// sourceCommands are the commands about places that hold tables.
type sourceCommands struct{}

// storage returns the stores for URLs, by scheme. The host has local files built in.
func (f *sourceFlags) storage() map[string]host.Storage { return nil }

// open opens the TABLE argument.
func (f *sourceFlags) open(ctx context.Context, rt *host.Runtime, table string) (*host.Table, error) {
	return rt.OpenTable(ctx, table)
}
