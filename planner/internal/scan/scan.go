// Package scan plans table scans, batch scans and incremental scans.
//
// One instance prepares a scan: it replays the builder's calls, prunes the
// manifest list and indexes the deletes. The manifests that are left become
// shards, which any instance can run, and whose results are merged in order.
package scan

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/expressions"
	"github.com/iceplan/iceplan/planner/internal/fault"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/metadata"
	"github.com/iceplan/iceplan/planner/internal/tables"
	"github.com/iceplan/iceplan/planner/internal/tasks"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// scan is the state of a builder after its calls.
type scan struct {
	table    *tables.Table
	kind     abi.ScanKind
	selector *tables.Selector
	// span is set for an incremental scan, and by the deprecated appends calls.
	span *span

	filters         []string
	selected        []string
	projected       *abi.Schema
	ignoreCase      bool
	ignoreResiduals bool
	readable        bool
	includeSQL      bool
	rowDeletes      bool
	allStats        bool
	statsNames      []string
	options         map[string]string
	grouped         bool
	groupNames      []string
	minRows         *int64
}

func replay(table *tables.Table, kind abi.ScanKind, refinements []abi.Refinement) (*scan, error) {
	s := &scan{table: table, kind: cmp.Or(kind, abi.ScanTable), selector: table.NewSelector(), options: map[string]string{}}
	switch s.kind {
	case abi.ScanTable, abi.ScanBatch, abi.ScanPositionDeletes:
	case abi.ScanIncrementalAppend, abi.ScanIncrementalChangelog:
		s.span = &span{table: table}
	default:
		return nil, fault.Argument("unknown kind of scan %s", fault.Quote(string(kind)))
	}
	for _, r := range refinements {
		if err := s.refine(r); err != nil {
			return nil, err
		}
	}
	if s.projected != nil && s.selected != nil {
		return nil, fault.Argument("a scan takes selected columns or a projected schema, not both")
	}
	return s, nil
}

func (s *scan) refine(r abi.Refinement) error {
	switch r.Op {
	case abi.RefineFilter:
		s.filters = append(s.filters, r.Value)
	case abi.RefineSelect:
		s.selected = append([]string{}, r.Names...)
	case abi.RefineProject:
		s.projected = cmp.Or(r.Schema, &abi.Schema{})
	case abi.RefineCaseSensitive:
		s.ignoreCase = !r.Flag
	case abi.RefineIncludeColumnStats:
		s.allStats, s.statsNames = len(r.Names) == 0, r.Names
	case abi.RefineIgnoreResiduals:
		s.ignoreResiduals = true
	case abi.RefineIncludeSQL:
		s.includeSQL = true
	case abi.RefineReadablePartitions:
		s.readable = true
	case abi.RefineRowDeletes:
		if s.kind != abi.ScanIncrementalChangelog {
			return fault.Argument("only a changelog scan takes %s", r.Op)
		}
		s.rowDeletes = true
	case abi.RefineOption:
		s.options[r.Name] = r.Value
	case abi.RefineGroupByPartition:
		s.grouped, s.groupNames = true, r.Names
	case abi.RefineMinRowsRequested:
		if r.ID < 0 {
			return fault.Argument("a limit of rows cannot be negative, but is %d", r.ID)
		}
		s.minRows = &r.ID
	default:
		return s.refineSnapshots(r)
	}
	return nil
}

func (s *scan) refineSnapshots(r abi.Refinement) error {
	incremental := s.kind == abi.ScanIncrementalAppend || s.kind == abi.ScanIncrementalChangelog
	appends := r.Op == abi.RefineAppendsBetween || r.Op == abi.RefineAppendsAfter
	switch {
	case incremental:
		return s.table.Blame(s.span.refine(r))
	case tables.IsSelector(r.Op) && s.span != nil:
		return fault.Argument("%s cannot follow a range of appends", r.Op)
	case tables.IsSelector(r.Op):
		return s.selector.Apply(r)
	case !appends || s.kind != abi.ScanTable:
		return fault.Argument("a %s scan does not take %s", s.kind, fault.Quote(string(r.Op)))
	case s.selector.Chosen():
		return fault.Argument("%s cannot follow the choice of a snapshot", r.Op)
	}
	var err error
	s.span, err = appendsBetween(s.table, r, s.span)
	return s.table.Blame(err)
}

// snapshot returns the snapshot that is scanned, or the one that ends the span.
func (s *scan) snapshot() (*metadata.Snapshot, error) {
	if s.span == nil {
		return s.selector.Snapshot()
	}
	end, err := s.span.end()
	return end, s.table.Blame(err)
}

// projection returns the selected columns and those that the filter needs.
func (s *scan) projection(filter *expressions.Expr) (*types.Schema, error) {
	if s.projected != nil {
		return types.SchemaFromABI(*s.projected)
	}
	if s.selected == nil || slices.Contains(s.selected, "*") {
		return s.selector.Schema, nil
	}
	ids, err := s.columnIDs(s.selected)
	for _, id := range expressions.Columns(filter) {
		ids[id] = true
	}
	return s.selector.Schema.Select(maps.Keys(ids)), err
}

func (s *scan) columnIDs(names []string) (map[int]bool, error) {
	ids := map[int]bool{}
	for _, name := range names {
		column, err := s.selector.Schema.Find(name, !s.ignoreCase)
		if err != nil {
			return ids, err
		}
		ids[column.ID] = true
	}
	return ids, nil
}

func (s *scan) strictness() manifests.Strictness {
	switch value, set := s.options[manifests.CheckTotalsOption]; {
	case !set:
		return manifests.Tolerant
	case strings.EqualFold(value, "false"):
		return manifests.Quiet
	default:
		return manifests.Strict
	}
}

// splitSettings reads the options, and failing those the table's properties.
func (s *scan) splitSettings() (settings tasks.Settings, err error) {
	read := func(key string, fallback, least int64) int64 {
		text, ok := s.options[key]
		if !ok {
			text, ok = s.table.Properties[key]
		}
		n, parseErr := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
		if ok && parseErr == nil && n >= least {
			return n
		}
		if ok {
			err = fault.Argument("%s must be a whole number of at least %d, but is %s", key, least, fault.Quote(text))
		}
		return fallback
	}
	settings = tasks.Settings{
		TargetSize:   read("read.split.target-size", 128<<20, 1),
		Lookback:     read("read.split.planning-lookback", 10, 1),
		OpenFileCost: read("read.split.open-file-cost", 4<<20, 0),
	}
	return settings, err
}
