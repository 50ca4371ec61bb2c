// Package fault builds the planner's errors.
package fault

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/iceplan/iceplan/abi"
)

// Corrupt reports damaged metadata. The caller adds the file with [In].
func Corrupt(format string, args ...any) error {
	return abi.Errorf(abi.CodeCorrupt, format, args...)
}

// Unsupported reports valid Iceberg that the planner does not handle.
func Unsupported(format string, args ...any) error {
	return abi.Errorf(abi.CodeUnsupported, format, args...)
}

// Argument reports a wrong request.
func Argument(format string, args ...any) error {
	return abi.Errorf(abi.CodeInvalidArgument, format, args...)
}

// Limit reports that what passed the limit with the given key.
func Limit(what, key string, limit int64) error {
	return abi.Errorf(abi.CodeLimit, "%s passes the %s limit of %d", what, key, limit).With(abi.DetailLimit, key)
}

// Nesting reports that what is nested beyond the limit.
func Nesting(what string, limit int) error {
	return Limit("the depth of "+what, "nesting", int64(limit))
}

// In names the file that err is about, unless err already names one.
func In(path string, err error) error {
	if err == nil {
		return nil
	}
	e := abi.AsError(err, abi.CodeCorrupt)
	if e.Details[abi.DetailPath] != "" || e.Code == abi.CodeCanceled || e.Code == abi.CodeTimeout {
		return e
	}
	e = e.With(abi.DetailPath, path)
	if !strings.Contains(e.Message, path) {
		e.Message = path + ": " + e.Message
	}
	return e
}

// Prefix puts context before err's message, and keeps its code and details.
func Prefix(err error, format string, args ...any) error {
	if err == nil {
		return nil
	}
	e := *abi.AsError(err, abi.CodeCorrupt)
	e.Message = fmt.Sprintf(format, args...) + ": " + e.Message
	return &e
}

// Quote quotes text from a user or a table, cutting it if it is long.
func Quote(text string) string {
	const most = 80
	if len(text) > most {
		return strconv.Quote(strings.ToValidUTF8(text[:most], "")) + "..."
	}
	return strconv.Quote(text)
}

// List joins names for a message, cutting the list if it is long.
func List(names []string) string {
	const most = 20
	switch {
	case len(names) == 0:
		return "none"
	case len(names) > most:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
