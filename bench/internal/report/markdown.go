package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Heading is the Markdown that comes before the rows.
func (r *Report) Heading() string {
	text := fmt.Sprintf("# Benchmark\n\n%s. %v.\n\n", r.Time.Format("2 January 2006, 15:04 MST"), r.Hardware)
	if r.Scale != 1 {
		text += fmt.Sprintf("The tables are at %g times the size in the titles.\n\n", r.Scale)
	}
	return text
}

// Markdown is the whole of a row.
func (r *Row) Markdown() string {
	var timings, figures [][]string
	for _, t := range r.Timings {
		timings = append(timings, []string{
			t.Contender, duration(t.MedianMs), duration(t.MinMs), duration(t.MaxMs),
			strconv.Itoa(len(t.RunsMs)), fmt.Sprintf("%d MiB", t.PeakBytes>>20), duration(t.CPUMs),
		})
	}
	for _, f := range r.Figures {
		figures = append(figures, []string{f.What, f.quantity(f.Value), f.target(), f.verdict()})
	}
	text := fmt.Sprintf("## %s (`%s`)\n\n", r.Title, r.Name) +
		table([]string{"Contender", "Median", "Fastest", "Slowest", "Runs", "Peak memory", "Process CPU"}, timings) +
		table([]string{"Figure", "Value", "Target", ""}, figures)
	for _, problem := range r.Problems {
		text += "**Problem:** " + problem + "\n\n"
	}
	return text
}

// Summary is one table of the medians of ours and its peers, and a count of the targets.
func (r *Report) Summary(ours string, peers ...string) string {
	header := append([]string{"Workload", ours}, peers...)
	for _, peer := range peers {
		header = append(header, "Against "+peer)
	}
	var lines [][]string
	var targets int
	var missed []string
	for _, row := range r.Rows {
		if line := row.summary(ours, peers); line != nil {
			lines = append(lines, line)
		}
		for _, f := range row.Figures {
			if f.Verdict != "" {
				targets++
			}
			if f.Verdict == Missed {
				missed = append(missed, fmt.Sprintf("- Missed in `%s`: %s is %s, not %s.\n", row.Name, f.What, f.quantity(f.Value), f.target()))
			}
		}
	}
	return "## Summary\n\n" + table(header, lines) +
		fmt.Sprintf("%d of %d targets were met.\n\n", targets-len(missed), targets) + strings.Join(missed, "")
}

// summary is nil for a row that does not compare ours with any of the peers.
func (r *Row) summary(ours string, peers []string) []string {
	times, ratios := make([]string, len(peers)), make([]string, len(peers))
	for i, peer := range peers {
		for _, f := range r.Figures {
			if f.What != speedup(ours, peer) {
				continue
			}
			times[i], ratios[i] = duration(r.Timing(peer).MedianMs), f.quantity(f.Value)
			if f.Verdict != "" {
				ratios[i] += fmt.Sprintf(" (%s: %s)", f.quantity(f.AtLeast), f.verdict())
			}
		}
	}
	if strings.Join(times, "") == "" {
		return nil
	}
	return append(append([]string{r.Title, duration(r.Timing(ours).MedianMs)}, times...), ratios...)
}

func table(header []string, lines [][]string) string {
	if len(lines) == 0 {
		return ""
	}
	var text strings.Builder
	fmt.Fprintf(&text, "| %s |\n|---|%s\n", strings.Join(header, " | "), strings.Repeat("--:|", len(header)-1))
	for _, line := range lines {
		fmt.Fprintf(&text, "| %s |\n", strings.Join(line, " | "))
	}
	return text.String() + "\n"
}

func (f Figure) quantity(value float64) string {
	if f.Unit == Times {
		return number(value) + Times
	}
	return number(value) + " " + f.Unit
}

func (f Figure) target() string {
	switch {
	case f.AtLeast != 0:
		return "at least " + f.quantity(f.AtLeast)
	case f.AtMost != 0:
		return "at most " + f.quantity(f.AtMost)
	}
	return ""
}

func (f Figure) verdict() string {
	if f.Verdict == Missed {
		return "**" + Missed + "**"
	}
	return f.Verdict
}

func duration(ms float64) string {
	if ms >= 1000 {
		return number(ms/1000) + " s"
	}
	return number(ms) + " ms"
}

// number keeps three digits, or all of those before the point.
func number(value float64) string {
	if math.Abs(value) >= 100 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'g', 3, 64)
}
