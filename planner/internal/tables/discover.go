package tables

import (
	"errors"
	"slices"
	"strings"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/fault"
	"github.com/iceplan/iceplan/planner/internal/steps"
)

// discover finds the metadata file of the table at a location that a user named.
func discover(host *steps.Host, location string) (string, error) {
	location = strings.TrimRight(location, "/")
	if strings.HasSuffix(location, ".json") || strings.HasSuffix(location, ".gz") {
		return location, nil
	}
	dirs := []string{location + "/metadata", location}
	if Base(location) == "metadata" {
		slices.Reverse(dirs)
	}
	for _, dir := range dirs {
		if path, err := Latest(host, dir); path != "" || err != nil {
			return path, err
		}
	}
	if found, _ := host.Existing(location); len(found) > 0 {
		return location, nil
	}
	return "", fault.In(location, abi.Errorf(abi.CodeNotFound,
		"no Iceberg table was found: there is no %s or *.metadata.json in it, or in its metadata folder", HintFile))
}

// Latest returns the newest metadata file in a folder, or "" if there is none.
func Latest(host *steps.Host, dir string) (string, error) {
	hint, err := readHint(host, dir)
	if err != nil {
		return "", err
	}
	hinted, err := findHinted(host, dir, hint)
	if err != nil {
		return "", err
	}
	if version, _ := ParseVersion(Base(hinted)); version.Filesystem {
		return ProbeFrom(host, hinted)
	} else if hinted != "" && version.Number < 0 {
		return hinted, nil
	}
	// Only a listing can show whether a catalog has moved past the hint.
	var listing abi.Listing
	listed, err := host.Offer(abi.StepList, abi.List{Path: dir}, &listing)
	switch {
	case hinted != "" && (!listed || errors.Is(err, abi.CodeUnauthorized)):
		return hinted, nil
	case err != nil:
		return "", fault.In(dir, err)
	case !listed && hint == "":
		// Without a hint or a listing, a table that was never cleaned still starts at v1.
		first, err := findHinted(host, dir, "1")
		if first == "" {
			return "", err
		}
		return ProbeFrom(host, first)
	}
	name, err := newest(host, listing.Names, Base(hinted))
	switch {
	case err != nil:
		return "", fault.In(dir, err)
	case name == "" && hint != "":
		return "", fault.In(dir+"/"+HintFile, abi.Errorf(abi.CodeNotFound, "it names %s, but there is no such metadata file", fault.Quote(hint)))
	case name == "":
		return "", nil
	case hinted != "" && name != Base(hinted):
		host.Warn("%s/%s names %s, but %s is newer and was opened", dir, HintFile, Base(hinted), name)
	}
	return dir + "/" + name, nil
}

// readHint returns the last step of the hint, or "" if there is none.
func readHint(host *steps.Host, dir string) (string, error) {
	var buf []byte
	data, _, err := host.ReadRange(&buf, abi.FileRange{Path: dir + "/" + HintFile, Length: 8 << 10}, false)
	if errors.Is(err, abi.CodeNotFound) {
		return "", nil
	}
	return Base(strings.TrimSpace(decodeText(data))), err
}

// findHinted takes a number, a file's stem or its whole name.
func findHinted(host *steps.Host, dir, hint string) (string, error) {
	if hint == "" || strings.HasPrefix(hint, ".") || strings.ContainsFunc(hint, func(r rune) bool { return r < ' ' }) || len(hint) > 200 {
		return "", nil
	}
	version, isName := ParseVersion(hint)
	candidates := Spellings(dir, version.Stem)
	if isName {
		candidates = slices.Insert(candidates, 0, dir+"/"+hint)
	} else if strings.Trim(hint, "0123456789") == "" {
		candidates = append(Spellings(dir, FilesystemStem(version.Number)), candidates...)
	}
	found, err := host.Existing(candidates...)
	if len(found) == 0 {
		return "", err
	}
	return found[0], nil
}

// ProbeFrom follows a vN file to the last of its successors. The hint is
// written after the commit, so it can always be stale.
func ProbeFrom(host *steps.Host, path string) (string, error) {
	version, _ := ParseVersion(Base(path))
	for n := version.Number + 1; ; n++ {
		found, err := host.Existing(Spellings(Dir(path), FilesystemStem(n))...)
		if len(found) == 0 {
			return path, err
		}
		path = found[0]
	}
}

// newest picks the name with the highest version. preferred settles a tie.
func newest(host *steps.Host, names []string, preferred string) (string, error) {
	highest := int64(-1)
	var best, unnumbered []string
	for _, name := range names {
		host.Work(1000)
		switch v, ok := ParseVersion(name); {
		case !ok:
		case v.Number < 0:
			unnumbered = append(unnumbered, name)
		case v.Number > highest:
			highest, best = v.Number, []string{name}
		case v.Number == highest:
			best = append(best, name)
		}
	}
	if slices.Sort(unnumbered); len(best) == 0 {
		best = unnumbered
	} else if len(unnumbered) > 0 {
		host.Warn("metadata files without a version number were passed over (%s); name one to open it", fault.List(unnumbered))
	}
	switch slices.Sort(best); {
	case len(best) == 0 || slices.Contains(best, preferred):
		return preferred, nil
	case len(best) > 1:
		// One of them lost a race, and only the catalog knows which.
		return "", fault.Argument("cannot tell which metadata file is current: %s; name one, or use the table's catalog", fault.List(best))
	}
	return best[0], nil
}
