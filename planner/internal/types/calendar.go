package types

import (
	"bytes"
	"strconv"
	"time"
)

const secondsPerDay = 24 * 60 * 60

// FloorDiv divides by a positive number, rounding down rather than toward
// zero, which is what puts times before 1970 in the right unit.
func FloorDiv(n, by int64) int64 {
	if n%by < 0 {
		return n/by - 1
	}
	return n / by
}

// CivilDate returns the calendar date of a count of days since 1970.
func CivilDate(days int64) (year int, month time.Month, day int) {
	return time.Unix(days*secondsPerDay, 0).UTC().Date()
}

func appendDate(dst []byte, days int64) []byte {
	year, month, day := CivilDate(days)
	switch {
	case year < 0:
		dst, year = append(dst, '-'), -year
	case year > 9999:
		dst = append(dst, '+')
	}
	dst = appendPadded(dst, int64(year), 4)
	dst = appendPadded(append(dst, '-'), int64(month), 2)
	return appendPadded(append(dst, '-'), int64(day), 2)
}

func appendTime(dst []byte, units, perSecond int64) []byte {
	seconds, fraction := units/perSecond, units%perSecond
	dst = appendPadded(dst, seconds/3600, 2)
	dst = appendPadded(append(dst, ':'), seconds/60%60, 2)
	dst = appendPadded(append(dst, ':'), seconds%60, 2)
	if fraction == 0 {
		return dst
	}
	return bytes.TrimRight(appendPadded(append(dst, '.'), fraction*(1e9/perSecond), 9), "0")
}

func formatTimestamp(units int64, kind Kind) string {
	perDay := secondsPerDay * kind.PerSecond()
	days := FloorDiv(units, perDay)
	text := appendDate(make([]byte, 0, 40), days)
	text = appendTime(append(text, 'T'), units-days*perDay, kind.PerSecond())
	if kind.HasZone() {
		text = append(text, "+00:00"...)
	}
	return string(text)
}

func appendPadded(dst []byte, n int64, width int) []byte {
	for limit := int64(10); width > 1; width, limit = width-1, limit*10 {
		if n < limit {
			dst = append(dst, '0')
		}
	}
	return strconv.AppendInt(dst, n, 10)
}
