package tables

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/iceplan/iceplan/abi"
)

// Resolve returns where to read a metadata file that the table refers to.
func (t *Table) Resolve(recorded string) string {
	if mapped, ok := t.mapPath(recorded); ok {
		return mapped
	}
	if rest, ok := below(recorded, t.Folder()); ok {
		return t.Folder() + rest
	}
	if rest, ok := inside(recorded, t.RecordedFolder()); ok && t.copied {
		return t.Folder() + rest
	}
	if t.IsStray(recorded) || t.copied && !t.notCopied[Dir(recorded)] {
		return t.Folder() + "/" + Base(recorded)
	}
	path := recorded
	if rest, ok := inside(recorded, t.Location); ok && t.copied && Base(t.Folder()) == "metadata" {
		path = Dir(t.Folder()) + rest
	}
	t.otherFolders[Dir(path)] = true
	return path
}

// ResolveContent returns where to look for a data or delete file. Those of a copied table are taken to have come with it.
func (t *Table) ResolveContent(recorded string) string {
	if mapped, ok := t.mapPath(recorded); ok {
		return mapped
	}
	if rest, ok := inside(recorded, t.Location); ok && t.copied && Base(t.Folder()) == "metadata" {
		return Dir(t.Folder()) + rest
	}
	return recorded
}

// inside is [below] for a path that does not climb out again.
func inside(path, folder string) (string, bool) {
	rest, ok := below(path, folder)
	return rest, ok && !slices.Contains(strings.Split(rest, "/"), "..")
}

// mapPath applies the longest of the user's mappings that fits.
func (t *Table) mapPath(recorded string) (mapped string, ok bool) {
	mapped, longest := recorded, -1
	for _, m := range t.Source.PathMap {
		from := strings.TrimRight(m.From, "/")
		if rest, ok := below(recorded, from); ok && len(from) > longest {
			mapped, longest = strings.TrimRight(m.To, "/")+rest, len(from)
		}
	}
	return mapped, longest >= 0
}

// MappedFolder returns [Table.RecordedFolder] after the user's mappings, spelled
// as the opened folder if it is that one.
func (t *Table) MappedFolder() string {
	mapped, _ := t.mapPath(t.RecordedFolder())
	if samePlace(mapped, t.Folder()) {
		return t.Folder()
	}
	return mapped
}

// AtHome reports whether the table was opened where it says that it is.
func (t *Table) AtHome() bool { return samePlace(t.RecordedFolder(), t.Folder()) }

// IsIn reports whether a path is directly in a folder, however either is spelled.
func IsIn(path, folder string) bool { return samePlace(Dir(path), folder) }

// ExplainDenial adds to a host's refusal to read a file why the table needs it.
func (t *Table) ExplainDenial(err error) error {
	if !errors.Is(err, abi.CodeDenied) {
		return err
	}
	denial := *abi.AsError(err, abi.CodeDenied)
	if folder := Dir(denial.Details[abi.DetailPath]); t.otherFolders[folder] {
		denial.Message += fmt.Sprintf("; the table keeps some of its metadata in %s and not in %s, as happens when write.metadata.path is set or changed",
			folder, t.Folder())
	}
	return &denial
}

// below returns the part of path after the folder, with its leading slash.
func below(path, folder string) (string, bool) {
	rest, ok := strings.CutPrefix(canonical(path), canonical(folder))
	return rest, ok && (rest == "" || rest[0] == '/')
}

func samePlace(a, b string) bool { return canonical(a) == canonical(b) }

// canonical removes differences in spelling that writers disagree on.
func canonical(path string) string {
	switch scheme, rest, _ := strings.Cut(path, ":"); scheme {
	case "file":
		return strings.TrimPrefix(rest, "//")
	case "s3a", "s3n":
		return "s3:" + rest
	}
	return path
}
