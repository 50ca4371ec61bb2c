package inspect

import (
	"slices"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/diff"
	"github.com/iceplan/iceplan/planner/internal/expressions"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/partition"
	"github.com/iceplan/iceplan/planner/internal/transforms"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// This file holds the columns and tables that Java lacks.

// These ids are above those of partition fields, and below those of readable metrics.
const (
	manifestPathID = 90_000 + iota
	labelsID
	labelID
)

// extra returns a column that is left out unless it is named.
func (c column[R]) extra() column[R] {
	c.onRequest = true
	return c
}

func (in *inspection) extraFileColumns() []column[entry] {
	// The snapshot's metrics get ids above any that those of the current schema can have.
	const lastID = 1 << 30
	return []column[entry]{
		text(manifestPathID, "manifest_path", func(e entry) string { return e.Manifest.Path }).required().extra(),
		labelsColumn(func(e entry) partition.Tuple { return e.tuple }),
		in.metricsOf(in.selector.Schema, "snapshot_metrics", lastID).extra(),
	}
}

// labelsColumn is a partition in its own spec, which the partition struct loses once a source column is dropped.
func labelsColumn[R any](tuple func(R) partition.Tuple) column[R] {
	t := listOf(labelID, types.Of(types.String))
	return nestedColumn(labelsID, "partition_labels", t, func(dst []byte, r R) []byte {
		return abi.AppendList(dst, tuple(r).Labels(), abi.AppendString[string])
	}).required().extra()
}

// skipsByPath reports whether the filter's tests of manifest_path rule a manifest out.
func (s *skipper) skipsByPath(m *manifests.File) bool {
	return !expressions.Test(s.filter, func(p *expressions.Predicate) bool {
		s.table.Host.Work(500)
		aboutPath := slices.Contains(s.pathTerms, p.Term.ID) && p.Term.Transform.Kind == transforms.Identity
		return !aboutPath || p.HoldsInSQL(types.Bytes(m.Path))
	})
}

type schemaChange struct {
	schemaID int
	diff.Evolution
}

// schemaChanges compares each schema with the one before it.
func schemaChanges(in *inspection) error {
	type row = *schemaChange
	columns := []column[row]{
		number(1, "schema_id", types.Int, func(r row) int64 { return int64(r.schemaID) }),
		text(2, "change", func(r row) string { return r.Change }).required(),
		text(3, "name", func(r row) string { return r.Name }),
		text(4, "detail", func(r row) string { return r.Detail }),
	}
	return stream(in, columns, func(visit func(row) error) error {
		var before *types.Schema
		for schema, err := range in.Schemas() {
			if err != nil {
				return in.Blame(err)
			}
			for _, e := range diff.SchemaChanges(before, schema, in.Host.Work) {
				if err := visit(&schemaChange{schema.ID, e}); err != nil {
					return err
				}
			}
			before = schema
		}
		return nil
	})
}
