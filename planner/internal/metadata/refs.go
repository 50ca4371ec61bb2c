package metadata

import (
	"slices"
	"strings"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/fault"
	"github.com/iceplan/iceplan/planner/internal/jsontext"
)

// The kinds of ref, and the branch that the current snapshot is on.
const (
	Branch = "branch"
	Tag    = "tag"
	Main   = "main"
)

func (t *Table) readRefs() error {
	if !t.doc.Has("refs") {
		if t.CurrentSnapshotID != nil {
			t.Refs = []abi.Ref{{Name: Main, Type: Branch, SnapshotID: *t.CurrentSnapshotID}}
		}
		return nil
	}
	for _, member := range t.doc.Child("refs").Members {
		ref, err := t.parseRef(member.Key, member.Value.Object())
		if err != nil {
			return fault.Prefix(err, "ref %s", fault.Quote(member.Key))
		}
		t.Refs = append(t.Refs, ref)
	}
	slices.SortFunc(t.Refs, func(a, b abi.Ref) int { return strings.Compare(a.Name, b.Name) })
	return nil
}

func (t *Table) parseRef(name string, o *jsontext.Object) (abi.Ref, error) {
	long := (*jsontext.Object).Long
	ref := abi.Ref{
		Name: name, Type: strings.ToLower(o.Str("type")), SnapshotID: getID(o, "snapshot-id"),
		MinSnapshotsToKeep: jsontext.Optional(o, "min-snapshots-to-keep", long),
		MaxSnapshotAgeMs:   jsontext.Optional(o, "max-snapshot-age-ms", long),
		MaxRefAgeMs:        jsontext.Optional(o, "max-ref-age-ms", long),
	}
	switch {
	case ref.Type != Branch && ref.Type != Tag:
		o.Fail(fault.Corrupt("its type must be branch or tag, but is %s", fault.Quote(ref.Type)))
	case !t.HasSnapshot(ref.SnapshotID):
		o.Fail(fault.Corrupt("its snapshot, %d, is not among the snapshots", ref.SnapshotID))
	case name == Main && (t.CurrentSnapshotID == nil || *t.CurrentSnapshotID != ref.SnapshotID):
		o.Fail(fault.Corrupt(`its snapshot, %d, is not the "current-snapshot-id"`, ref.SnapshotID))
	}
	return ref, o.Err()
}

// Ref returns a branch or a tag.
func (t *Table) Ref(name string) (abi.Ref, error) {
	if i := slices.IndexFunc(t.Refs, func(r abi.Ref) bool { return r.Name == name }); i >= 0 {
		return t.Refs[i], nil
	}
	return abi.Ref{}, fault.Argument("unknown ref %s; the refs are: %s", fault.Quote(name), fault.List(t.refNames()))
}

func (t *Table) refNames() []string {
	names := make([]string, len(t.Refs))
	for i, ref := range t.Refs {
		names[i] = ref.Name
	}
	return names
}
