// Package diff compares two snapshots: their commits, schemas, specs and files.
package diff

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/fault"
	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/metadata"
	"github.com/iceplan/iceplan/planner/internal/partition"
	"github.com/iceplan/iceplan/planner/internal/tables"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// Diff is the way from one state of a table to another.
type Diff struct {
	*tables.Table
	From, To State
	specs    partition.Specs
	// lists holds the manifests of the two ends.
	lists map[*metadata.Snapshot][]*manifests.File
}

// State is one end of a [Diff].
type State struct {
	// Snapshot is nil for a table without any.
	Snapshot *metadata.Snapshot
	// Schema is the one that a scan of it would read with.
	Schema *types.Schema
	// Expired is set for the parent of the other end, if that is no longer retained.
	Expired *int64
}

// Between resolves two ends, each a ref, a snapshot id or a time. An empty to is
// the current snapshot, and an empty from is the parent of to.
func Between(table *tables.Table, from, to string) (_ *Diff, err error) {
	d := &Diff{Table: table, specs: table.Specs(table.CurrentSchema), lists: map[*metadata.Snapshot][]*manifests.File{}}
	if d.To, err = d.resolve(to); err != nil {
		return nil, err
	}
	if from == "" {
		d.From, err = d.parentOf(d.To.Snapshot)
	} else {
		d.From, err = d.resolve(from)
	}
	if from == "" && to == "" {
		d.warnOfAJump()
	}
	return d, err
}

// warnOfAJump speaks up if the table did not come to its current snapshot by that snapshot's own commit.
func (d *Diff) warnOfAJump() {
	history, err := d.History(d.Skimmed)
	if err != nil || len(history) < 2 || d.To.Snapshot == nil {
		return
	}
	before := history[len(history)-2].SnapshotID
	if line, err := d.lineOf(d.To.Snapshot); err == nil && d.HasSnapshot(before) && !slices.Contains(line, before) {
		d.Host.Warn("the table was last rolled back or replaced, which this does not show; compare from snapshot %d, which was current before, to see that", before)
	}
}

func (d *Diff) resolve(name string) (s State, err error) {
	selector, choice := d.NewSelector(), d.choiceOf(name)
	if choice.Op == abi.RefineAsOfTime && d.PrecedesAllSnapshots(name) {
		return State{}, nil
	}
	if err := selector.Apply(choice); errors.Is(err, abi.CodeInvalidArgument) && choice.Op != abi.RefineAsOfTime {
		return s, fault.Argument("%v; a time is written as 2024-01-15 or 2024-01-15 10:30", err)
	} else if err != nil {
		return s, err
	}
	s.Snapshot, err = selector.Snapshot()
	s.Schema = selector.Schema
	return s, err
}

// choiceOf tells a ref from an id and a time. Ids are random, so one is rarely as short as a time in milliseconds.
func (d *Diff) choiceOf(name string) abi.Refinement {
	const digitsOfATime = 13
	if name == "" {
		name = metadata.Main
	}
	text := strings.TrimSpace(name)
	id, err := strconv.ParseInt(text, 10, 64)
	isNumber := err == nil
	_, err = d.Ref(name)
	switch {
	case err == nil:
	case isNumber && (d.HasSnapshot(id) || len(text) != digitsOfATime):
		return abi.Refinement{Op: abi.RefineUseSnapshot, ID: id}
	case text != "" && '0' <= text[0] && text[0] <= '9':
		return abi.Refinement{Op: abi.RefineAsOfTime, Value: name}
	}
	return abi.Refinement{Op: abi.RefineUseRef, Name: name}
}

func (d *Diff) parentOf(s *metadata.Snapshot) (parent State, err error) {
	if s == nil || s.ParentID == nil || *s.ParentID == noSnapshot {
		return State{}, nil
	}
	if !d.HasSnapshot(*s.ParentID) {
		return State{Expired: s.ParentID}, nil
	}
	if parent.Snapshot, err = d.Snapshot(*s.ParentID); err == nil {
		parent.Schema, err = d.SchemaOf(parent.Snapshot)
	}
	return parent, d.Blame(err)
}

// noSnapshot is what some writers give as the parent of a first snapshot.
const noSnapshot = -1

func (d *Diff) manifestsOf(s *metadata.Snapshot) ([]*manifests.File, error) {
	if list, known := d.lists[s]; known {
		return list, nil
	}
	listed, err := d.Manifests(s)
	if err == nil {
		err = d.CheckTotals(s, listed, manifests.Tolerant)
	}
	list := manifests.Distinct(listed)
	if err == nil && (s == d.From.Snapshot || s == d.To.Snapshot) {
		d.lists[s] = list
	}
	return list, err
}
