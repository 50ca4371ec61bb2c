package report

import (
	"cmp"
	"fmt"
	"html"
	"slices"
	"strings"
)

// Bar is a contender's place in a chart.
type Bar struct {
	Contender, Label string
	// Ours draws the bar in colour.
	Ours bool
}

const (
	chartWidth = 720
	barLeft    = 190
	barRoom    = 440
	barsTop    = 58
	barPitch   = 28
	// outlier is how many times the next bar the longest may be, before it is cut.
	outlier = 3
)

// The colours are legible on both light and dark pages, as an image cannot tell which it is on.
const chartStyle = `<style>text{font:13px system-ui,sans-serif;fill:#768390}.strong{font-weight:600}` +
	`rect{fill:#9aa5b1}rect.ours{fill:#2f81f7}text.ours{fill:#2f81f7;font-weight:600}</style>`

// Chart draws a row's medians as an SVG bar chart, fastest first. It leaves out
// bars that have no timing.
func (r *Row) Chart(subtitle string, bars []Bar) string {
	median := func(b Bar) float64 { return r.Timing(b.Contender).MedianMs }
	bars = slices.DeleteFunc(slices.Clone(bars), func(b Bar) bool { return r.Timing(b.Contender) == nil })
	slices.SortStableFunc(bars, func(a, b Bar) int { return cmp.Compare(median(a), median(b)) })
	var longest float64
	for i, bar := range bars {
		if i > 1 && i == len(bars)-1 && median(bar) > outlier*longest {
			longest *= 1.25
		} else {
			longest = median(bar)
		}
	}

	var svg strings.Builder
	title := html.EscapeString(r.Title)
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" role="img">`+"\n",
		chartWidth, barsTop+len(bars)*barPitch)
	fmt.Fprintf(&svg, "<title>%s</title>\n%s\n", title, chartStyle)
	fmt.Fprintf(&svg, `<text x="0" y="18" class="strong">%s</text>`+"\n", title)
	fmt.Fprintf(&svg, `<text x="0" y="38">%s</text>`+"\n", html.EscapeString(subtitle))
	for i, bar := range bars {
		bar.draw(&svg, barsTop+i*barPitch, median(bar), longest)
	}
	return svg.String() + "</svg>\n"
}

// draw breaks a bar that is longer than longest, so that the others stay readable.
func (b Bar) draw(svg *strings.Builder, y int, ms, longest float64) {
	class := "peer"
	if b.Ours {
		class = "ours"
	}
	rect := func(x, width float64) {
		fmt.Fprintf(svg, `<rect x="%.1f" y="%d" width="%.1f" height="18" rx="2" class="%s"/>`+"\n", x, y, width, class)
	}
	width := barRoom * min(1, ms/longest)
	fmt.Fprintf(svg, `<text x="%d" y="%d" text-anchor="end" class="%s">%s</text>`+"\n", barLeft-10, y+14, class, html.EscapeString(b.Label))
	if ms > longest {
		rect(barLeft, width-44)
		rect(barLeft+width-39, 5)
		rect(barLeft+width-29, 29)
	} else {
		rect(barLeft, width)
	}
	fmt.Fprintf(svg, `<text x="%.1f" y="%d" class="%s">%s</text>`+"\n", barLeft+width+8, y+14, class, duration(ms))
}
