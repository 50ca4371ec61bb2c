package tables

import (
	"slices"
	"strings"
)

// Resolve returns where to read a metadata file that the table refers to.
func (t *Table) Resolve(recorded string) string {
	mapped, longest := "", -1
	for _, m := range t.Source.PathMap {
		from := strings.TrimRight(m.From, "/")
		if rest, ok := below(recorded, from); ok && len(from) > longest {
			mapped, longest = strings.TrimRight(m.To, "/")+rest, len(from)
		}
	}
	if longest >= 0 {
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
