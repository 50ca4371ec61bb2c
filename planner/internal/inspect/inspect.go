// Package inspect shows a table's metadata as rows: Iceberg's metadata tables,
// and the results of health, verify and diff. It also gives the lists behind a
// host's table object.
package inspect

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/fault"
	"github.com/iceplan/iceplan/planner/internal/partition"
	"github.com/iceplan/iceplan/planner/internal/tables"
)

// inspection is one request for a metadata table.
type inspection struct {
	*tables.Table
	specs    partition.Specs
	selector *tables.Selector
	// everySnapshot is set for the all_* tables.
	everySnapshot             bool
	selected, filters, sortBy []string
	// readable gives years, months and hours as text.
	readable      bool
	offset, limit int64
	// skipper is set once a filter is bound.
	skipper *skipper
}

func metadataTables() map[string]func(*inspection) error {
	all := map[string]func(*inspection) error{
		"snapshots": snapshots, "history": history, "refs": refs, "metadata_log_entries": metadataLog,
		"partitions": partitions(false), "partitions_by_spec": partitions(true), "schema_changes": schemaChanges,
	}
	for name, table := range map[string]func(*inspection) error{
		"manifests": manifestsTable, "entries": entries,
		"files": files(true, true), "data_files": files(true, false), "delete_files": files(false, true),
	} {
		all[name], all["all_"+name] = table, table
	}
	return all
}

// Inspect runs the inspect operation.
func Inspect(table *tables.Table, request abi.InspectRequest) error {
	name, known := strings.ToLower(request.Table), metadataTables()
	run, ok := known[name]
	if name == "position_deletes" {
		return fault.Unsupported("the rows of position_deletes are in delete files, which iceplan does not read; plan a batch scan of it to list them")
	} else if !ok {
		return fault.Argument("unknown metadata table %s; %s", fault.Quote(request.Table), fault.Suggest(name, slices.Sorted(maps.Keys(known))))
	}
	everySnapshot, noChoice := strings.HasPrefix(name, "all_"), ""
	if everySnapshot {
		noChoice = name + " covers every snapshot, so none can be chosen"
	}
	in, err := newInspection(table, request, noChoice)
	if err != nil {
		return err
	}
	in.everySnapshot = everySnapshot
	return run(in)
}

// newInspection reads the parts of a request that all operations with rows share.
// noChoice, if set, is why no snapshot may be chosen.
func newInspection(table *tables.Table, request abi.InspectRequest, noChoice string) (*inspection, error) {
	in := &inspection{
		Table: table, specs: table.Specs(table.CurrentSchema), selector: table.NewSelector(),
		offset: request.Offset, limit: math.MaxInt64,
	}
	if request.Limit != nil {
		in.limit = *request.Limit
	}
	if in.offset < 0 || in.limit < 0 {
		return nil, fault.Argument("an offset or a limit cannot be negative")
	}
	for _, r := range request.Refinements {
		switch {
		case r.Op == abi.RefineSelect:
			in.selected = r.Names
		case r.Op == abi.RefineFilter:
			in.filters = append(in.filters, r.Value)
		case r.Op == abi.RefineSortBy:
			in.sortBy = r.Names
		case r.Op == abi.RefineReadablePartitions:
			in.readable = true
		case !tables.IsSelector(r.Op):
			return nil, fault.Argument("a metadata table does not take %s", fault.Quote(string(r.Op)))
		case noChoice != "":
			return nil, fault.Argument("%s", noChoice)
		default:
			if err := in.selector.Apply(r); err != nil {
				return nil, err
			}
		}
	}
	return in, nil
}
