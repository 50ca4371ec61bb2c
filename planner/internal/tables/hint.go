package tables

import (
	"strconv"
	"strings"

	"github.com/iceplan/iceplan/abi"
	"github.com/iceplan/iceplan/planner/internal/steps"
)

func readHint(host *steps.Host, dir string) (string, error) {
	var buf []byte
	data, _, err := host.ReadRange(&buf, abi.FileRange{Path: dir + "/" + HintFile, Length: 8 << 10}, false)
	return strings.TrimSpace(decodeText(data)), err
}

// isAhead reports whether a hint names a later version than a metadata file's name does.
func isAhead(hint, name string) bool {
	hinted, _ := ParseVersion(hint)
	opened, _ := ParseVersion(name)
	return opened.Number >= 0 && hinted.Number > opened.Number
}

// LostVersion returns the file that the hint names, if that is missing and the table was opened at an older one in its place.
func (t *Table) LostVersion() string {
	if location := t.Source.Location; location == "" || samePlace(location, t.Source.MetadataLocation) {
		return ""
	}
	// A hint that cannot be read is no evidence, and opening the table has dealt with that.
	text, _ := readHint(t.Host, t.Folder())
	hint, p := Base(text), &prober{host: t.Host, dir: t.Folder()}
	if !isAhead(hint, Base(t.Source.MetadataLocation)) {
		return ""
	}
	if found, err := p.findHinted(hint); found != "" || err != nil {
		return "" // It was committed since the table was opened.
	}
	version, isName := ParseVersion(hint)
	if isName {
		return t.Folder() + "/" + hint
	}
	return Spellings(t.Folder(), FilesystemStem(version.Number))[0]
}

// NextHint returns the text of a hint that points to the metadata file at path.
// It is the version's number, unless the present hint is a file's name or path.
// ClickHouse 26.1 writes a path, and fails to commit over a number.
func NextHint(host *steps.Host, path string) string {
	present, err := readHint(host, Dir(path))
	if _, isName := ParseVersion(Base(present)); err == nil && isName {
		return strings.TrimSuffix(present, Base(present)) + Base(path)
	}
	version, _ := ParseVersion(Base(path))
	return strconv.FormatInt(version.Number, 10)
}
