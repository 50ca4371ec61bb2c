package inspect

import (
	"slices"

	"github.com/iceplan/iceplan/planner/internal/expressions"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/partition"
	"github.com/iceplan/iceplan/planner/internal/pruning"
	"github.com/iceplan/iceplan/planner/internal/tables"
	"github.com/iceplan/iceplan/planner/internal/transforms"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// skipper rules out manifests by the partition fields and the manifest's path in a metadata table's filter.
type skipper struct {
	table  *tables.Table
	filter *expressions.Expr
	// partitionIDs gives the partition field that a term stands for.
	partitionIDs map[int]int
	pathTerms    []int
	bySpec       map[*partition.Spec]specPruner
}

// specPruner has a copy of a spec in which each field's source is its own
// position. So a test of one field is never carried over to another.
type specPruner struct {
	*pruning.Pruner
	spec *partition.Spec
}

// skips reports whether no entry of the manifest can meet the filter.
func (s *skipper) skips(m *manifests.File, spec *partition.Spec) bool {
	if s != nil && s.skipsByPath(m) {
		return true
	}
	if s == nil || spec == nil {
		return false
	}
	p, ok := s.bySpec[spec]
	if !ok {
		p.spec = &partition.Spec{ID: spec.ID, Fields: slices.Clone(spec.Fields)}
		for i := range p.spec.Fields {
			p.spec.Fields[i].SourceID = i
		}
		p.Pruner = pruning.New(s.onto(spec, s.filter), s.table.Host.Work)
		s.bySpec[spec] = p
	}
	return p.Projected(p.spec).Op == expressions.False || !p.Manifest(m, p.spec)
}

// onto keeps what e says about the fields of a spec. The rest may be true.
func (s *skipper) onto(spec *partition.Spec, e *expressions.Expr) *expressions.Expr {
	s.table.Host.Work(500)
	p := e.Predicate
	if p == nil {
		node := &expressions.Expr{Op: e.Op}
		for _, child := range e.Children {
			node.Children = append(node.Children, s.onto(spec, child))
		}
		return node
	}
	id, isPartition := s.partitionIDs[p.Term.ID]
	if !isPartition || p.Term.Transform.Kind != transforms.Identity {
		return expressions.Constant(true)
	}
	position := spec.Position(id)
	if position < 0 || spec.Fields[position].Transform.Kind == transforms.Void {
		return expressions.Constant(p.HoldsInSQL(types.Value{}))
	}
	f := spec.Fields[position]
	source := s.table.CurrentSchema.ByID(f.SourceID)
	// A summary may be silent about NaN, and orders the two zeros, so floats are left alone.
	if source == nil || p.Written != nil || f.Type.Kind != p.Term.Type.Kind || f.Type.Kind.IsFloat() {
		return expressions.Constant(true)
	}
	term := &expressions.Term{Name: f.Name, ID: position, Transform: f.Transform, Source: source.Type, Type: f.Type}
	return &expressions.Expr{Op: p.Op, Predicate: &expressions.Predicate{Op: p.Op, Term: term, Values: p.Values}}
}
