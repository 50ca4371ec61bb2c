// Package report holds the benchmark's results, and writes them as Markdown and
// as a chart. The types are also the JSON form.
package report

import (
	"slices"
	"time"
)

// Report is one run of the benchmark.
type Report struct {
	Time     time.Time `json:"time"`
	Hardware Hardware  `json:"hardware"`
	// Scale multiplies the size of the tables. Targets are meant for 1.
	Scale float64 `json:"scale"`
	Rows  []Row   `json:"rows"`
}

// Row is the outcome of one workload.
type Row struct {
	Name    string   `json:"name"`
	Title   string   `json:"title"`
	Timings []Timing `json:"timings,omitempty"`
	Figures []Figure `json:"figures,omitempty"`
	// Problems name the contenders that failed, or gave another result.
	Problems []string `json:"problems,omitempty"`
}

// Timing returns a contender's timing, or nil.
func (r *Row) Timing(contender string) *Timing {
	for i := range r.Timings {
		if r.Timings[i].Contender == contender {
			return &r.Timings[i]
		}
	}
	return nil
}

// Timing sums up a contender's timed runs.
type Timing struct {
	Contender string    `json:"contender"`
	MedianMs  float64   `json:"median-ms"`
	MinMs     float64   `json:"min-ms"`
	MaxMs     float64   `json:"max-ms"`
	RunsMs    []float64 `json:"runs-ms"`
	Usage
}

// Usage is what a whole process used to do one run, its start included.
type Usage struct {
	PeakBytes int64   `json:"peak-bytes"`
	CPUMs     float64 `json:"cpu-ms"`
}

// NewTiming sums up at least one run.
func NewTiming(contender string, runsMs []float64, usage Usage) Timing {
	sorted := slices.Sorted(slices.Values(runsMs))
	n := len(sorted)
	return Timing{
		Contender: contender, RunsMs: runsMs, Usage: usage,
		MedianMs: (sorted[(n-1)/2] + sorted[n/2]) / 2, MinMs: sorted[0], MaxMs: sorted[n-1],
	}
}

// Figure is a ratio, a size or another single number, perhaps with a target.
type Figure struct {
	What    string  `json:"what"`
	Value   float64 `json:"value"`
	Unit    string  `json:"unit"`
	AtLeast float64 `json:"at-least,omitempty"`
	AtMost  float64 `json:"at-most,omitempty"`
	// Verdict is [Met], [Missed], or empty without a target.
	Verdict string `json:"verdict,omitempty"`
}

// The verdicts.
const (
	Met    = "met"
	Missed = "missed"
)

// Times is the unit of a ratio.
const Times = "×"

// Add adds a figure, and judges it against its target.
func (r *Row) Add(f Figure) {
	switch {
	case f.AtLeast == 0 && f.AtMost == 0:
	case f.Value >= f.AtLeast && (f.AtMost == 0 || f.Value <= f.AtMost):
		f.Verdict = Met
	default:
		f.Verdict = Missed
	}
	r.Figures = append(r.Figures, f)
}

// AddSpeedup adds how many times faster ours is than peer, if both were timed.
func (r *Row) AddSpeedup(ours, peer string, atLeast float64) {
	if a, b := r.Timing(ours), r.Timing(peer); a != nil && b != nil {
		r.Add(Figure{What: speedup(ours, peer), Value: b.MedianMs / a.MedianMs, Unit: Times, AtLeast: atLeast})
	}
}

func speedup(ours, peer string) string { return "Speed of " + ours + " against " + peer }
