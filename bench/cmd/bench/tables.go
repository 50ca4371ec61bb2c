package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strconv"
)

const oracle = "conformance/oracle/run"

// table is a benchmark table. conformance/README.md describes Java's.
type table struct {
	name  string
	scale float64
	// rewritten tables have a folder of their own, and are reset before each use.
	rewritten bool
}

var (
	filesTable      = table{name: "files", scale: 1}
	appendedTable   = table{name: "appended", scale: 1}
	manifestsTable  = table{name: "manifests", scale: 1}
	latencyTable    = table{name: "manifests", scale: 0.2}
	deletesTable    = table{name: "deletes", scale: 1}
	snapshotsTable  = table{name: "snapshots", scale: 1}
	wideTable       = table{name: "wide", scale: 1}
	rewriteTable    = table{name: "files", scale: 1, rewritten: true}
	tenfoldTable    = table{name: "files", scale: 10, rewritten: true}
	partitionsTable = table{name: "partitions", scale: 1, rewritten: true}

	// These two have one size.
	pyIcebergTable = table{name: "pyiceberg"}
	sampleTable    = table{name: "sample"}
)

func (b *bench) scaleOf(t table) string { return strconv.FormatFloat(t.scale*b.scale, 'g', 6, 64) }

func (b *bench) folder(t table) string {
	var size, use string
	if t.scale != 0 && b.scaleOf(t) != "1" {
		size = "x" + b.scaleOf(t)
	}
	if t.rewritten {
		use = "rewritten"
	}
	return b.cache(size, use, t.name)
}

// generate writes a table unless it is whole, which its queries.json shows.
func (b *bench) generate(ctx context.Context, t table) error {
	folder := b.folder(t)
	marker := filepath.Join(folder, "queries.json")
	if _, err := os.Stat(marker); err == nil {
		return nil
	}
	log.Printf("writing %s", folder)
	if err := os.RemoveAll(folder); err != nil {
		return err
	}
	command := []string{oracle, "bench-table", filepath.Dir(folder), t.name, "--scale", b.scaleOf(t)}
	switch t {
	case pyIcebergTable:
		command = []string{pythonRunner, "run", "bench/python/write_table.py", folder}
	case sampleTable:
		// The bundled copy records a location in S3, which PyIceberg would go to.
		command = []string{oracle, "sample", folder, "--location", folder}
	}
	if _, err := b.execute(ctx, command...); err != nil {
		return err
	}
	if _, err := os.Stat(marker); err == nil {
		return nil
	}
	return os.WriteFile(marker, []byte("{}\n"), 0o644)
}

// queries are what a table's writer suggests asking of it.
type queries struct {
	Selective filter `json:"selective"`
	Partition filter `json:"partition"`
	AsOfMs    int64  `json:"as-of-ms"`
}

// filter is one filter in both forms. The zero value is none.
type filter struct {
	Text string          `json:"text"`
	JSON json.RawMessage `json:"json"`
}

func readQueries(folder string) (q queries, err error) {
	path := filepath.Join(folder, "queries.json")
	data, err := os.ReadFile(path)
	if err != nil {
		return q, err
	}
	if err := json.Unmarshal(data, &q); err != nil {
		return q, fmt.Errorf("%s: %w", path, err)
	}
	return q, nil
}
