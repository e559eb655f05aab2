package csv

import (
	"bytes"
	"math"
	"regexp"
	"slices"

	"github.com/reparto/reparto/internal/cell"
	"github.com/reparto/reparto/internal/scan"
)

var (
	noteLabel  = regexp.MustCompile(`(?i)^((data )?sources?|(foot)?notes?|fuentes?|notas?)( ?\d+)? ?:`)
	noteMark   = regexp.MustCompile("^([*#©†]|\\(\\w\\)|\\(\\*+\\)|```)")
	totalLabel = regexp.MustCompile(`(?i)^((grand )?totals?|totales|total general|suma?):?$`)
)

// findFooter returns where the notes and totals below the table begin, in the
// last lines of a file.
func (s *shape) findFooter(ending []byte, whole bool) int {
	footer := len(ending)
	lines := wholeLines(ending, true)
	top := 0
	if !whole && len(lines) > 0 {
		top = scan.After(lines, bytes.IndexAny(lines, "\r\n"))
	}
	// Going up, the footer grows to each line that plainly starts a note, for
	// as long as the lines could be part of one.
	var below *row // the row under this line, if it is a note provided that this is blank
	for end := len(lines); end > top; {
		line := trimLineEnd(lines[top:end])
		start := top + bytes.LastIndexAny(line, "\r\n") + 1
		rows, stop := splitRows(lines[:end], start, 1, s.syntax, s.charset)
		if stop < end {
			break // the line is part of a cell in quotes
		}
		end = start
		if len(rows) == 0 {
			if below != nil {
				footer, below = below.start, nil
			}
			continue
		}
		r := &rows[0]
		first, short := r.cells[0], len(r.cells) < len(s.names)
		labelled, marked := noteLabel.Match(first), noteMark.Match(first)
		below = nil
		switch {
		case labelled && (short || r.used == 1), short && marked, len(r.cells) == 1 && isProse(first, 4):
			footer = start
		case labelled, r.used == 1 && isProse(first, 3), short && isProse(first, 2):
			below = r
		case r.used > 1 || isValue(first):
			if s.isTotal(*r, lines[:start], top, whole) {
				return start
			}
			return footer
		}
	}
	return footer
}

// isTotal reports whether r is labelled as a total, as none of the rows above it
// is, and has a number that is their sum. If they are only the last rows of
// many, the number must be more than their sum.
func (s *shape) isTotal(r row, above []byte, top int, whole bool) bool {
	label := slices.IndexFunc(r.cells, func(text []byte) bool { return len(text) > 0 })
	if label < 0 || !totalLabel.Match(r.cells[label]) {
		return false
	}
	rows, _ := splitRows(above, top, math.MaxInt, s.syntax, s.charset)
	if len(rows) < 2 || slices.ContainsFunc(rows, func(other row) bool {
		return label < len(other.cells) && totalLabel.Match(other.cells[label])
	}) {
		return false
	}
	for column := label + 1; column < len(r.cells); column++ {
		for _, mark := range []cell.Mark{cell.Point, cell.Comma} {
			total, sum := numberIn(r, column, mark), 0.0
			for _, other := range rows {
				sum += numberIn(other, column, mark)
			}
			if sum != 0 && (math.Abs(total/sum-1) < 1e-4 || !whole && total/sum > 1) {
				return true
			}
		}
	}
	return false
}

func numberIn(r row, column int, mark cell.Mark) float64 {
	if column >= len(r.cells) {
		return 0
	}
	number, _, _ := cell.TryNumber(r.cells[column], mark)
	return number.Float64()
}
