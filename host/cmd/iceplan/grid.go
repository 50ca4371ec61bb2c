package main

import (
	"bufio"
	"strings"
	"unicode/utf8"
)

// gridSample is how many rows decide the widths. Later rows stream, and a
// longer cell then widens its column from there on.
const gridSample = 1000

// grid prints aligned columns without holding all rows.
type grid struct {
	out     *bufio.Writer
	columns []column
	held    []gridRow
	flowing bool
	// err is the output's first error, at which a stream of rows can stop.
	err error
}

type column struct {
	title string
	right bool
	width int
}

// gridRow is cells, or else a line of text between rows.
type gridRow struct {
	cells []string
	text  string
}

func left(title string) column  { return column{title: title} }
func right(title string) column { return column{title: title, right: true} }

func (s *session) grid(columns ...column) *grid { return &grid{out: s.out, columns: columns} }

// row adds one cell for each column.
func (g *grid) row(cells ...string) {
	g.measure(cells)
	g.add(gridRow{cells: cells})
}

// detail adds an indented line under the last row.
func (g *grid) detail(text string) { g.add(gridRow{text: "    " + safe(text)}) }

func (g *grid) measure(cells []string) {
	for i, cell := range cells {
		cells[i] = safe(cell)
		g.columns[i].width = max(g.columns[i].width, utf8.RuneCountInString(cells[i]))
	}
}

func (g *grid) add(row gridRow) {
	if g.flowing {
		g.print(row)
	} else if g.held = append(g.held, row); len(g.held) == gridSample {
		g.flush()
	}
}

// flush prints the header and the rows that are held. Without rows it prints nothing.
func (g *grid) flush() {
	if len(g.held) == 0 {
		return
	}
	titles := make([]string, len(g.columns))
	for i, c := range g.columns {
		titles[i] = c.title
	}
	g.measure(titles)
	if strings.Join(titles, "") != "" {
		g.print(gridRow{cells: titles})
	}
	for _, row := range g.held {
		g.print(row)
	}
	g.held, g.flowing = nil, true
}

func (g *grid) print(row gridRow) {
	line := append(g.out.AvailableBuffer(), row.text...)
	gap := 0 // Spaces are written only when a cell follows them.
	for i, cell := range row.cells {
		padding := g.columns[i].width - utf8.RuneCountInString(cell)
		if g.columns[i].right {
			gap, padding = gap+padding, 0
		}
		if cell != "" {
			for ; gap > 0; gap-- {
				line = append(line, ' ')
			}
			line = append(line, cell...)
		}
		gap += padding + 2
	}
	_, g.err = g.out.Write(append(line, '\n'))
}
