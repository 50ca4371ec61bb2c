package tables

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/fault"
	"github.com/iceplan/iceplan/planner/internal/metadata"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// Selector chooses the snapshot to read, and the schema to read it with.
type Selector struct {
	table  *Table
	chosen *metadata.Snapshot
	// Schema is the snapshot's own for an id, a time or a tag, and otherwise
	// the table's current one.
	Schema *types.Schema
	// Branch is set when the snapshot was asked for as the head of a branch, as it is by default.
	Branch string
}

// NewSelector returns a selector of the current snapshot.
func (t *Table) NewSelector() *Selector {
	return &Selector{table: t, Schema: t.CurrentSchema, Branch: metadata.Main}
}

// IsSelector reports whether [Selector.Apply] takes op.
func IsSelector(op abi.RefinementOp) bool {
	return op == abi.RefineUseSnapshot || op == abi.RefineUseRef || op == abi.RefineAsOfTime
}

// Chosen reports whether some snapshot was asked for.
func (s *Selector) Chosen() bool { return s.chosen != nil }

// Snapshot returns the chosen snapshot or the current one, which may be nil.
func (s *Selector) Snapshot() (*metadata.Snapshot, error) {
	if s.chosen != nil {
		return s.chosen, nil
	}
	current, err := s.table.CurrentSnapshot()
	return current, s.table.Blame(err)
}

// Apply takes a use-snapshot, a use-ref or an as-of-time.
func (s *Selector) Apply(r abi.Refinement) (err error) {
	if r.Op == abi.RefineUseRef && r.Name == metadata.Main {
		return nil
	}
	if s.chosen != nil {
		return fault.Argument("snapshot %d is already chosen; give only one of a snapshot id, a ref and a time", s.chosen.ID)
	}
	ref := abi.Ref{SnapshotID: r.ID}
	switch r.Op {
	case abi.RefineUseRef:
		ref, err = s.table.Ref(r.Name)
	case abi.RefineAsOfTime:
		ref.SnapshotID, err = s.currentAt(r)
	default:
	}
	if err == nil {
		s.chosen, err = s.table.Snapshot(ref.SnapshotID)
	}
	s.Branch = ref.Name
	if err == nil && ref.Type != metadata.Branch {
		s.Branch = ""
		s.Schema, err = s.table.SchemaOf(s.chosen)
	}
	return s.table.Blame(err)
}

func (s *Selector) currentAt(r abi.Refinement) (snapshotID int64, err error) {
	ms := r.ID
	if r.Value != "" {
		if ms, err = parseTime(r.Value); err != nil {
			return 0, err
		}
	}
	history, err := s.table.History(s.table.Skimmed)
	entry, ok := history.At(ms)
	switch {
	case err != nil:
		return 0, err
	case len(history) == 0:
		return 0, fault.Argument("no snapshot was current at %s: the table has no history", FormatTime(ms))
	case !ok:
		first := slices.MinFunc(history, func(a, b abi.HistoryEntry) int { return cmp.Compare(a.TimestampMs, b.TimestampMs) })
		return 0, fault.Argument("no snapshot was current at %s: the history starts at %s", FormatTime(ms), FormatTime(first.TimestampMs))
	case !s.table.HasSnapshot(entry.SnapshotID):
		return 0, fault.Argument("snapshot %d was current at %s, but it has expired", entry.SnapshotID, FormatTime(ms))
	default:
		return entry.SnapshotID, nil
	}
}

// PrecedesAllSnapshots reports whether a time is before the table's very first commit.
func (t *Table) PrecedesAllSnapshots(time string) bool {
	ms, err := parseTime(time)
	if err != nil {
		return false
	}
	history, err := t.History(t.Skimmed)
	if _, hadSnapshot := history.At(ms); err != nil || hadSnapshot || len(history) == 0 {
		return false
	}
	first, err := t.Snapshot(history[0].SnapshotID)
	return err == nil && first.ParentID == nil && first.SequenceNumber <= 1
}

func parseTime(text string) (ms int64, err error) {
	if at, ok := types.ParseInstant(text); ok {
		return at.Seconds*1e3 + at.Nanos/1e6, nil
	}
	if ms, err = strconv.ParseInt(strings.TrimSpace(text), 10, 64); err != nil {
		return 0, fault.Argument("%s is not a time; write 2024-01-15, 2024-01-15 10:30:00, 2024-01-15T10:30:00+01:00 or milliseconds since 1970", fault.Quote(text))
	}
	return ms, nil
}

// FormatTime writes milliseconds since 1970 as a timestamp.
func FormatTime(ms int64) string {
	if micros := types.Scale(ms, 1000); !micros.IsNull() {
		return types.Of(types.TimestampTz).Format(micros)
	}
	return strconv.FormatInt(ms, 10) + " ms"
}
