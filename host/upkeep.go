package host

import "github.com/iceplan/iceplan/abi"

// HealthOptions are those of [Table.Health].
type HealthOptions struct {
	// Worst is how many partitions, columns or files each finding names. Default: 5.
	Worst int
}

// Health returns a reader of what upkeep a snapshot needs: a row for each check,
// the gravest first. docs/upkeep.md lists the columns.
func (t *Table) Health(options HealthOptions) Inspection {
	return t.newInspection(abi.OpHealth, abi.InspectRequest{Worst: options.Worst})
}

// VerifyOptions are those of [Table.Verify].
type VerifyOptions struct {
	// DataFiles also asks whether each data and delete file exists at its recorded
	// size. One that [Policy.Readable] does not cover is reported as not checked.
	DataFiles bool
	// AllSnapshots covers every retained snapshot, and not only the chosen one.
	AllSnapshots bool
}

// Verify returns a reader of a snapshot's problems. Damage is a row, and not an
// error. The last row, of the kind "verdict", sums up. docs/upkeep.md lists the columns.
func (t *Table) Verify(options VerifyOptions) Inspection {
	return t.newInspection(abi.OpVerify, abi.InspectRequest{DataFiles: options.DataFiles, AllSnapshots: options.AllSnapshots})
}

// DiffOptions are those of [Table.Diff].
type DiffOptions struct {
	// From and To are each a branch, a tag, a snapshot id in decimal, or a time as
	// [SnapshotScan.AsOf] takes it. To defaults to the current snapshot, and From to its parent.
	From, To string
	// Files gives a row for each added or removed file, in place of the summary.
	Files bool
}

// Diff returns a reader of what changed between two snapshots: the commits, the
// schema and specs, and totals of files. docs/upkeep.md lists the columns.
func (t *Table) Diff(options DiffOptions) Inspection {
	return t.newInspection(abi.OpDiff, abi.InspectRequest{From: options.From, To: options.To, Files: options.Files})
}
