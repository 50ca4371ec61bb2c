package report

import (
	"encoding/xml"
	"testing"

	"github.com/stretchr/testify/require"
)

func raced() Row {
	row := Row{Name: "row", Title: "A & B", Timings: []Timing{
		NewTiming("ours", []float64{300, 100, 900, 200}, Usage{PeakBytes: 64 << 20, CPUMs: 1500}),
		NewTiming("near", []float64{500}, Usage{}),
		NewTiming("far", []float64{50_000}, Usage{}),
	}}
	row.AddSpeedup("ours", "near", 3)
	row.AddSpeedup("ours", "far", 200)
	row.AddSpeedup("ours", "absent", 1)
	row.Add(Figure{What: "Size", Value: 2.51, Unit: "MB", AtMost: 2.5})
	return row
}

func TestMarkdown(t *testing.T) {
	row := raced()
	require.Contains(t, row.Markdown(), "| ours | 250 ms | 100 ms | 900 ms | 4 | 64 MiB | 1.5 s |\n")
	require.Contains(t, row.Markdown(), "| Size | 2.51 MB | at most 2.5 MB | **missed** |\n")

	summary := (&Report{Rows: []Row{row, {Title: "Untimed"}}}).Summary("ours", "near", "far")
	require.Contains(t, summary, "| A & B | 250 ms | 500 ms | 50 s | 2× (3×: **missed**) | 200× (200×: met) |\n")
	require.Contains(t, summary, "1 of 3 targets were met")
	require.NotContains(t, summary, "Untimed")
}

func TestChartKeepsProportionsAndBreaksAnOutlier(t *testing.T) {
	row := raced()
	var svg struct {
		Rects []struct {
			Width float64 `xml:"width,attr"`
		} `xml:"rect"`
	}
	chart := row.Chart("", []Bar{{Contender: "far"}, {Contender: "absent"}, {Contender: "near"}, {Contender: "ours"}})
	require.NoError(t, xml.Unmarshal([]byte(chart), &svg))
	require.Len(t, svg.Rects, 2+3)
	require.InDelta(t, 2, svg.Rects[1].Width/svg.Rects[0].Width, 0.01)
}
