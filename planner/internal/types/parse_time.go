package types

import (
	"strings"
	"time"
)

// Instant is a point in time, read from text.
type Instant struct {
	// Seconds since 1970 in UTC, and Nanos after that.
	Seconds, Nanos int64
	// Shifted is set when the text had an offset other than zero.
	Shifted bool
}

// ParseInstant reads an ISO date with an optional time and offset. A space may
// stand for the T, and seconds may be left out. Without an offset it is UTC.
// Forms that differ by country, such as 01/02/2024, are refused.
func ParseInstant(text string) (Instant, bool) {
	p := timeParser{rest: strings.TrimSpace(text)}
	at := Instant{Seconds: p.date() * secondsPerDay}
	if p.accept("T", "t", " ") {
		p.rest = strings.TrimLeft(p.rest, " ")
		seconds, nanos := p.clock()
		offset := p.offset()
		at = Instant{Seconds: at.Seconds + seconds - offset, Nanos: nanos, Shifted: offset != 0}
	}
	return at, p.done()
}

// ParseTimeOfDay reads hh:mm with optional seconds, as an instant of 1970-01-01.
func ParseTimeOfDay(text string) (Instant, bool) {
	p := timeParser{rest: strings.TrimSpace(text)}
	seconds, nanos := p.clock()
	return Instant{Seconds: seconds, Nanos: nanos}, p.done()
}

type timeParser struct {
	rest   string
	failed bool
}

func (p *timeParser) done() bool { return !p.failed && p.rest == "" }

func (p *timeParser) require(ok bool) { p.failed = p.failed || !ok }

func (p *timeParser) accept(prefixes ...string) bool {
	for _, prefix := range prefixes {
		if rest, ok := strings.CutPrefix(p.rest, prefix); ok {
			p.rest = rest
			return true
		}
	}
	return false
}

// digits reads between least and most digits, and returns how many too.
func (p *timeParser) digits(least, most int) (n int64, count int) {
	for ; count < most && count < len(p.rest) && p.rest[count]-'0' <= 9; count++ {
		n = n*10 + int64(p.rest[count]-'0')
	}
	p.rest = p.rest[count:]
	p.require(count >= least)
	return n, count
}

func (p *timeParser) field(least int, highest int64) int64 {
	n, _ := p.digits(least, 2)
	p.require(n <= highest)
	return n
}

// date returns days since 1970.
func (p *timeParser) date() int64 {
	sign, most := int64(1), 4
	if p.accept("-") {
		sign, most = -1, 7
	} else if p.accept("+") {
		most = 7
	}
	year, _ := p.digits(4, most)
	p.require(p.accept("-"))
	month := time.Month(p.field(1, 12))
	p.require(p.accept("-"))
	day := int(p.field(1, 31))
	t := time.Date(int(sign*year), month, day, 0, 0, 0, 0, time.UTC)
	p.require(t.Month() == month && t.Day() == day)
	return t.Unix() / secondsPerDay
}

func (p *timeParser) clock() (seconds, nanos int64) {
	seconds = p.field(1, 23) * 3600
	p.require(p.accept(":"))
	seconds += p.field(2, 59) * 60
	if !p.accept(":") {
		return seconds, 0
	}
	seconds += p.field(2, 59)
	if !p.accept(".") {
		return seconds, 0
	}
	nanos, count := p.digits(1, 9)
	for ; count < 9; count++ {
		nanos *= 10
	}
	return seconds, nanos
}

// offset returns seconds east of UTC.
func (p *timeParser) offset() int64 {
	p.accept(" ")
	sign := int64(1)
	switch {
	case p.accept("-"):
		sign = -1
	case !p.accept("+"):
		p.accept("Z", "z", "UTC", "utc")
		return 0
	}
	seconds := p.field(2, 18) * 3600
	if p.accept(":") || p.rest != "" {
		seconds += p.field(2, 59) * 60
	}
	return sign * seconds
}
