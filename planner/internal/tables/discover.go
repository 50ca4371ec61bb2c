package tables

import (
	"cmp"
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
	var refusal error
	var p *prober
	for _, dir := range dirs {
		p = &prober{host: host, dir: dir}
		if path, err := p.latest(); path != "" || err != nil {
			return path, err
		}
		refusal = cmp.Or(refusal, p.refusal)
	}
	// The location may be a metadata file with an unusual name.
	if path, err := p.first([]string{location}, false); err == nil && path != "" {
		return path, nil
	}
	if refusal != nil {
		return "", refusal // With nothing found, it is likelier to mean what it says.
	}
	return "", fault.In(location, abi.Errorf(abi.CodeNotFound,
		"no Iceberg table was found: there is no %s or *.metadata.json in it, or in its metadata folder", HintFile))
}

// Latest returns the newest metadata file in a folder, or "" if there is none,
// with the certainty that a commit needs.
func Latest(host *steps.Host, dir string) (string, error) {
	p := &prober{host: host, dir: dir, forCommit: true}
	return p.latest()
}

// ProbeFrom is [Latest] for a folder that is known to hold the vN file at path.
func ProbeFrom(host *steps.Host, path string) (string, error) {
	p := &prober{host: host, dir: Dir(path), forCommit: true}
	return p.last(path)
}

func (p *prober) latest() (string, error) {
	hint, hinted, err := p.followHint()
	if err != nil {
		return "", err
	}
	if version, _ := ParseVersion(Base(hinted)); version.Filesystem {
		return p.last(hinted)
	} else if hinted != "" && version.Number < 0 {
		return hinted, nil
	}
	// Only a listing can show whether a catalog has moved past the hint.
	var listing abi.Listing
	listed, err := p.host.Offer(abi.StepList, abi.List{Path: p.dir}, &listing)
	if errors.Is(err, abi.CodeUnauthorized) && !p.forCommit {
		p.refusal, err = cmp.Or(p.refusal, fault.In(p.dir, err)), nil
	}
	switch {
	case err != nil:
		return "", fault.In(p.dir, err)
	case !listed && hinted != "":
		return hinted, nil
	case !listed && hint == "":
		// Without a hint or a listing, a table that was never cleaned still starts at v1.
		first, err := p.findHinted("1")
		if first == "" || err != nil {
			return "", err
		}
		return p.last(first)
	}
	name, err := newest(p.host, listing.Names, Base(hinted))
	switch {
	case err != nil:
		return "", fault.In(p.dir, err)
	case name == "" && hint != "":
		missing := abi.Errorf(abi.CodeNotFound, "it names %s, but there is no such metadata file", fault.Quote(hint))
		return "", cmp.Or(p.refusal, fault.In(p.dir+"/"+HintFile, missing))
	case name == "":
		return "", nil
	case hinted == "" && isAhead(hint, name):
		p.host.Warn("%s/%s names version %s, which does not exist, so the older %s was opened", p.dir, HintFile, hint, name)
	case hinted != "" && name != Base(hinted):
		p.host.Warn("%s/%s names %s, but %s is newer and was opened", p.dir, HintFile, Base(hinted), name)
	}
	return p.dir + "/" + name, nil
}

// followHint returns the last step of the hint, and the file that it names.
// Either is "" if there is none.
func (p *prober) followHint() (hint, hinted string, err error) {
	text, err := readHint(p.host, p.dir)
	switch {
	case errors.Is(err, abi.CodeNotFound):
		return "", "", nil
	case errors.Is(err, abi.CodeUnauthorized), errors.Is(err, abi.CodeDenied):
		return "", "", p.excuse(err)
	case err != nil:
		return "", "", err
	}
	hint = Base(text)
	hinted, err = p.findHinted(hint)
	if err != nil || hinted != "" {
		return hint, hinted, err
	}
	habit, err := p.learnHabit()
	if habit.serves {
		return "", "", nil // What was read is the server's stand-in for a missing hint.
	}
	return hint, "", err
}

// findHinted takes a number, a file's stem or its whole name.
func (p *prober) findHinted(hint string) (string, error) {
	if hint == "" || strings.HasPrefix(hint, ".") || strings.ContainsFunc(hint, func(r rune) bool { return r < ' ' }) || len(hint) > 200 {
		return "", nil
	}
	version, isName := ParseVersion(hint)
	candidates := Spellings(p.dir, version.Stem)
	if isName {
		named := p.dir + "/" + hint
		others := slices.DeleteFunc(candidates, func(path string) bool { return path == named })
		candidates = append([]string{named}, others...)
	} else if strings.Trim(hint, "0123456789") == "" {
		candidates = append(Spellings(p.dir, FilesystemStem(version.Number)), candidates...)
	}
	return p.first(candidates, version.Number >= 0)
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
	slices.Sort(unnumbered)
	if len(best) == 0 {
		best = unnumbered
	} else if len(unnumbered) > 0 {
		host.Warn("metadata files without a version number were passed over (%s); name one to open it", fault.List(unnumbered))
	}
	slices.Sort(best)
	switch {
	case len(best) == 0 || slices.Contains(best, preferred):
		return preferred, nil
	case len(best) > 1:
		// One of them lost a race, and only the catalog knows which.
		return "", fault.Argument("cannot tell which metadata file is current: %s; name one, or use the table's catalog", fault.List(best))
	}
	return best[0], nil
}
