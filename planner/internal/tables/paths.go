package tables

import (
	"slices"
	"strings"
)

// Resolve returns where to read a metadata file that the table refers to.
func (t *Table) Resolve(recorded string) string {
	if mapped, ok := t.mapPath(recorded); ok {
		return mapped
	}
	if rest, ok := below(recorded, t.Folder()); ok {
		return t.Folder() + rest
	}
	if !t.copied {
		return recorded
	}
	if rest, ok := below(recorded, t.RecordedFolder()); ok && !slices.Contains(strings.Split(rest, "/"), "..") {
		return t.Folder() + rest
	}
	return t.Folder() + "/" + Base(recorded)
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

// WriteFolder returns where new metadata files go, and how the table is to
// refer to that place. A copied table gets them beside the opened file, under
// their real path, and its original place is never written to.
func (t *Table) WriteFolder() (folder, recorded string) {
	recorded = t.RecordedFolder()
	mapped, _ := t.mapPath(recorded)
	switch {
	case samePlace(mapped, t.Folder()):
		return t.Folder(), recorded
	case t.Source.Location != "":
		return t.Folder(), t.Folder()
	}
	return mapped, recorded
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
