// Package names tells what a file's name promises.
package names

import (
	"regexp"
	"strings"
)

var uuid = regexp.MustCompile(`[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}`)

// Unique reports whether the last segment of a path holds a UUID. No two
// writers pick such a name, and it is never used again for other content.
func Unique(path string) bool {
	return uuid.MatchString(path[strings.LastIndexByte(path, '/')+1:])
}
