package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/iceplan/iceplan/planner/internal/manifests"
	"github.com/iceplan/iceplan/planner/internal/partition"
	"github.com/iceplan/iceplan/planner/internal/transforms"
	"github.com/iceplan/iceplan/planner/internal/types"
)

// Evolution is a change to one column, or to the specs that are in use.
type Evolution struct {
	// Change is added, dropped, renamed or altered.
	Change       string
	Name, Detail string
	// SpecID is set for a spec.
	SpecID *int
}

// SchemaChanges matches columns by id, so that a rename is no drop. Either schema may be nil, and then nothing is known.
func SchemaChanges(before, after *types.Schema, work func(cost int)) (changes []Evolution) {
	if before == nil || after == nil {
		return nil
	}
	note := func(change string, c *types.Column, format string, args ...any) {
		changes = append(changes, Evolution{Change: change, Name: c.Path(), Detail: fmt.Sprintf(format, args...)})
	}
	for _, c := range after.Columns() {
		work(1000)
		was := before.ByID(c.ID)
		if was == nil {
			note("added", c, "%s", c.Type)
			continue
		}
		if was.Name != c.Name {
			note("renamed", c, "was %s", was.Path())
		}
		if was.Type.String() != c.Type.String() {
			note("altered", c, "%s, was %s", c.Type, was.Type)
		}
		if was.Required != c.Required {
			note("altered", c, "%s, was %s", requirement(c), requirement(was))
		}
	}
	for _, was := range before.Columns() {
		work(200)
		if after.ByID(was.ID) == nil {
			note("dropped", was, "%s", was.Type)
		}
	}
	return changes
}

func requirement(c *types.Column) string {
	if c.Required {
		return "required"
	}
	return "optional"
}

// SpecChanges returns the specs that have files at only one end. A snapshot does
// not record which spec was the default, so its files are all that can tell.
func (d *Diff) SpecChanges() (changes []Evolution, err error) {
	if d.From.Snapshot == nil || d.To.Snapshot == nil {
		return nil, nil
	}
	before, err := d.manifestsOf(d.From.Snapshot)
	if err != nil {
		return nil, err
	}
	after, err := d.manifestsOf(d.To.Snapshot)
	for _, spec := range d.specs {
		d.Host.Work(20 * (len(before) + len(after)))
		hasFiles := func(m *manifests.File) bool {
			return m.SpecID == spec.ID && (m.MayHave(manifests.Added) || m.MayHave(manifests.Existing))
		}
		e := Evolution{Name: fmt.Sprintf("spec %d", spec.ID), Detail: d.describeSpec(spec), SpecID: &spec.ID}
		switch was, is := slices.ContainsFunc(before, hasFiles), slices.ContainsFunc(after, hasFiles); {
		case was == is || len(d.specs) == 1:
			continue
		case is:
			e.Change = "added"
		default:
			e.Change = "dropped"
		}
		changes = append(changes, e)
	}
	return changes, err
}

func (d *Diff) describeSpec(spec *partition.Spec) string {
	var fields []string
	for _, f := range spec.Fields {
		source := "?"
		if c := d.Column(d.CurrentSchema, f.SourceID); c != nil {
			source = c.Path()
		}
		if f.Transform.Kind != transforms.Void {
			fields = append(fields, fmt.Sprintf("%s = %s(%s)", f.Name, f.Transform, source))
		}
	}
	if fields == nil {
		return "unpartitioned"
	}
	return strings.Join(fields, ", ")
}
