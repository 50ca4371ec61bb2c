package verify

import (
	"errors"
	"fmt"
	"strings"

	"github.com/iceplan/iceplan/abi"
)

// Severity says what a problem means for the table.
type Severity string

// The severities.
const (
	// Damage makes some reader fail, or return wrong rows.
	Damage Severity = "damage"
	// Suspect may be damage or a habit, and metadata cannot tell which.
	Suspect Severity = "suspect"
	// NotChecked is a file that could not be looked at.
	NotChecked Severity = "not-checked"
	// Harmless is a writer's habit that changes no reader's rows.
	Harmless Severity = "harmless"
	// OK is only a verdict.
	OK Severity = "ok"
)

// The kinds of problem.
const (
	kindMissing     = "missing"
	kindUnreadable  = "unreadable"
	kindCut         = "cut"
	kindForeign     = "foreign"
	kindCounts      = "counts"
	kindTotals      = "totals"
	kindEntry       = "entry"
	kindLiveTwice   = "live-twice"
	kindTwoVectors  = "two-vectors"
	kindMisfiled    = "misfiled-delete"
	kindSummary     = "summary"
	kindSequence    = "sequence-number"
	kindRowIDs      = "row-ids"
	kindContentFile = "content-file"
	kindVerdict     = "verdict"
)

// Problem is something wrong with one file. The last of a run is the verdict on all.
type Problem struct {
	Severity Severity
	Kind     string
	// Path is the file at fault.
	Path, Message string
	// SnapshotID is the first snapshot in which it was found. In the verdict, it is the newest whole one.
	SnapshotID *int64
	// RecountMends says that a rewrite with recount puts it right.
	RecountMends bool
}

func problem(severity Severity, kind, path, format string, args ...any) Problem {
	return Problem{Severity: severity, Kind: kind, Path: path, Message: fmt.Sprintf(format, args...)}
}

func (p Problem) mendable() Problem {
	p.RecountMends = true
	return p
}

// failedRead turns the failure to read a file into a problem, or returns it if it ends the run.
func failedRead(err error) (Problem, error) {
	e := abi.AsError(err, abi.CodeCorrupt)
	path := e.Details[abi.DetailPath]
	p := problem(NotChecked, kindUnreadable, path, "%s", strings.TrimPrefix(e.Message, path+": "))
	switch {
	case path == "" || errors.Is(err, abi.CodeInternal):
		return p, err // No file is to blame.
	case errors.Is(err, abi.CodeNotFound):
		p = problem(Damage, kindMissing, path, "the file does not exist")
	case errors.Is(err, abi.CodeCorrupt) && strings.Contains(p.Message, "truncated"):
		p.Severity, p.Kind = Damage, kindCut
	case errors.Is(err, abi.CodeCorrupt):
		p.Severity = Damage
	}
	return p, nil
}
