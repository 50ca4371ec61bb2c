package tables

import (
	"strconv"
	"strings"

	"github.com/iceplan/iceplan/planner/internal/types"
)

// HintFile names the version at which to start looking in a metadata folder.
const HintFile = "version-hint.text"

// suffixes are the endings of a metadata file's name, in the order of probing.
var suffixes = []string{".metadata.json", ".gz.metadata.json", ".metadata.json.gz", ".gzip.metadata.json"}

// Dir returns all but the last step of a path. Paths are opaque, so nothing is cleaned.
func Dir(path string) string { return path[:max(strings.LastIndexByte(path, '/'), 0)] }

// Base returns the last step of a path.
func Base(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }

// Spellings returns the paths that a metadata file with the stem may have.
func Spellings(dir, stem string) []string {
	paths := make([]string, len(suffixes))
	for i, suffix := range suffixes {
		paths[i] = dir + "/" + stem + suffix
	}
	return paths
}

// Version is what the name of a metadata file says.
type Version struct {
	Stem string
	// Number is -1 when the name has none.
	Number int64
	// Filesystem is set for vN, which is committed by creating the file. A
	// catalog's files are named N-uuid.
	Filesystem bool
}

// FilesystemStem returns the stem of version n of a table without a catalog.
func FilesystemStem(n int64) string { return "v" + strconv.FormatInt(n, 10) }

// ParseVersion reads a file's name, and reports whether it is a metadata file's.
func ParseVersion(name string) (v Version, ok bool) {
	v = Version{Stem: name, Number: -1}
	for _, suffix := range suffixes {
		if stem, found := strings.CutSuffix(name, suffix); found && len(stem) < len(v.Stem) {
			v.Stem, ok = stem, true
		}
	}
	if _, temporary := types.ParseUUID(v.Stem); temporary || strings.HasPrefix(name, ".") {
		return v, false // A commit that was not finished.
	}
	digits, filesystem := strings.CutPrefix(v.Stem, "v")
	if !filesystem {
		digits, _, _ = strings.Cut(v.Stem, "-")
	}
	if n, err := strconv.ParseUint(digits, 10, 62); err == nil {
		v.Number, v.Filesystem = int64(n), filesystem
	}
	return v, ok
}
