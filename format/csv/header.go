package csv

import (
	"bytes"
	"regexp"
	"slices"

	"golang.org/x/text/encoding/charmap"

	"github.com/reparto/reparto/internal/blocks"
	"github.com/reparto/reparto/internal/cell"
	"github.com/reparto/reparto/internal/scan"
)

const (
	// sampleRows is how many rows decide the separator and the header.
	sampleRows = 48
	// maxTitleRows is how many rows a blank one can set apart from the table.
	maxTitleRows = 20
)

// A row is a record taken apart, at leisure, to learn a file's shape.
type row struct {
	cells      [][]byte // unquoted, trimmed and in UTF-8
	start, end int
	filled     int  // the cells that are not empty
	used       int  // the cells up to the last of those
	afterBlank bool // a blank row is right above
	spaced     bool // a space follows its first separator
	broken     bool // it has text after a closing quote
}

// splitRows returns up to limit rows from text[start:], which is whole lines,
// leaving out the blank ones. It also returns where it stopped.
func splitRows(text []byte, start, limit int, syntax scan.Syntax, charset *charmap.Charmap) (rows []row, end int) {
	var index scan.Index
	var ends []uint32
	text = text[start:]
	index.Scan(text, syntax, false)
	at, afterBlank := 0, false
	for rowEnd := index.RowEnd(0); rowEnd >= 0 && len(rows) < limit; rowEnd = index.RowEnd(at) {
		ends = scan.Positions(ends, index.Cells, at, rowEnd+1)
		r := row{start: start + at, afterBlank: afterBlank, cells: make([][]byte, min(len(ends), MaxColumns+2))}
		r.spaced = len(ends) > 1 && text[ends[0]+1] == ' '
		for i := range r.cells {
			if r.cells[i] = cleanCell(text[at:ends[i]], charset); len(r.cells[i]) > 0 {
				r.filled, r.used = r.filled+1, i+1
			}
			at = int(ends[i]) + 1
		}
		at = scan.After(text, rowEnd)
		r.end = start + at
		for len(index.Broken) > 0 && int(index.Broken[0]) < at {
			r.broken, index.Broken = true, index.Broken[1:]
		}
		if afterBlank = r.filled == 0 && bytes.IndexByte(text[r.start-start:at], '"') < 0; !afterBlank {
			rows = append(rows, r)
		}
	}
	return rows, start + at
}

func cleanCell(raw []byte, charset *charmap.Charmap) []byte {
	switch quotes := bytes.Count(raw, []byte{'"'}); {
	case quotes == 2 && raw[0] == '"' && raw[len(raw)-1] == '"':
		raw = raw[1 : len(raw)-1]
	case quotes > 0:
		raw = scan.Unquote(slices.Clone(raw))
	}
	if charset != nil {
		raw = blocks.AppendUTF8(nil, raw, charset)
	}
	return cell.Trim(raw)
}

// A reading is the sample as one separator divides it.
type reading struct {
	syntax scan.Syntax
	rows   []row
	end    int // where they end
	first  int // the header, or without one the first row of data
	width  int
}

// bestReading returns the reading in which the most rows have as many cells as
// the header. If no separator gives a table, the file has one column.
func (f Format) bestReading(lines []byte, start int, separators []byte, charset *charmap.Charmap) reading {
	read := func(separator byte) reading {
		r := reading{syntax: scan.Syntax{Separator: separator, Quotes: true}}
		if r.rows, r.end = splitRows(lines, start, sampleRows, r.syntax, charset); len(r.rows) > 0 {
			f.findTable(&r)
		}
		return r
	}
	if len(separators) == 1 {
		return read(separators[0])
	}
	var best reading
	bestScore := 0
	for _, separator := range separators {
		if bytes.IndexByte(lines[start:], separator) < 0 {
			continue
		}
		r := read(separator)
		if score, ok := r.score(); ok && (best.rows == nil || score > bestScore) {
			best, bestScore = r, score
		}
	}
	if best.rows == nil {
		return read(scan.NoSeparator)
	}
	return best
}

func (r *reading) score() (score int, ok bool) {
	if len(r.rows) == 0 || len(r.rows[r.first].cells) < 2 {
		return 0, false
	}
	rows, lone := r.rows[r.first:], 0
	for _, row := range rows {
		if !row.broken && row.used <= r.width && r.width <= len(row.cells) {
			score++
		} else {
			score--
		}
		if len(row.cells) == 1 && !row.broken {
			lone++
		}
	}
	// A separator that only the header has is part of a column's name.
	return score, lone < 2 || lone < len(rows)-1
}

func (f Format) findTable(r *reading) {
	if f.NoHeader {
		r.width = usualWidth(r.rows)
		return
	}
	if f.Skip == 0 {
		r.first = findHeader(r.rows)
	}
	// Separators at the end of every row make no columns.
	used := 1
	for _, row := range r.rows[r.first:] {
		used = max(used, row.used)
	}
	r.width = min(len(r.rows[r.first].cells), used)
}

// usualWidth returns the commonest number of cells, the earliest in a tie.
func usualWidth(rows []row) int {
	counts, width := map[int]int{}, len(rows[0].cells)
	for _, r := range rows {
		if counts[len(r.cells)]++; counts[len(r.cells)] > counts[width] {
			width = len(r.cells)
		}
	}
	return width
}

// findHeader returns the first row, unless a later one makes a better header.
func findHeader(rows []row) int {
	header := 0
	for i := 1; i < len(rows); i++ {
		if displaces(rows, header, i) {
			header = i
		}
	}
	return header
}

// displaces reports whether rows[i] is the header, and rows[header] is part of
// a title. It asks for evidence, since a wrong yes would drop rows.
func displaces(rows []row, header, i int) bool {
	old, between, r := rows[header], rows[header+1:i], rows[i]
	apart := r.afterBlank && len(between) < maxTitleRows
	if r.broken || isValue(r.cells[0]) || slices.ContainsFunc(rows[header:i], func(above row) bool {
		return above.filled > r.filled || above.filled == r.filled && !apart
	}) {
		return false
	}
	typed := isNames(r) && headsValues(rows[i:])
	prose := old.filled == 1 && (isProse(old.cells[old.used-1], 2) || bytes.HasPrefix(old.cells[0], []byte("```")))
	switch {
	case old.filled == r.filled: // "Exported:,2020-12-31" above a table of two columns
		return typed && (prose || !isNames(old) || old.spaced && !r.spaced || bytes.HasSuffix(old.cells[0], []byte{':'}) ||
			slices.ContainsFunc(between, func(above row) bool { return !isNames(above) && !alike(above, rows[i+1]) }))
	case old.filled == 1:
		if typed || apart && (prose || old.used == 1) {
			return true
		}
		// "Full name" above "Smith, John" heads one column.
		return prose && !slices.ContainsFunc(between, func(above row) bool { return above.filled > 1 }) &&
			2*sameWidth(rows[i:]) > len(rows)-header-1 && (len(r.cells) > 2 || !r.spaced)
	case len(old.cells) < r.used: // too short to head these rows
		return typed || apart && isNames(r)
	}
	return typed && (apart || len(between) == 0 || 2*old.filled <= r.filled) &&
		!slices.ContainsFunc(between, func(above row) bool { return alike(above, rows[i+1]) && above.filled >= old.filled })
}

// alike reports whether two rows could be of one table: where both have a cell,
// it is a number in both, a date in both, or text in both.
func alike(a, b row) bool {
	for i := range min(len(a.cells), len(b.cells)) {
		x, y := a.cells[i], b.cells[i]
		if !cell.Missing(x) && !cell.Missing(y) && (isNumber(x) != isNumber(y) || isValue(x) != isValue(y)) {
			return false
		}
	}
	return true
}

func sameWidth(rows []row) (n int) {
	for _, r := range rows {
		if len(r.cells) == len(rows[0].cells) {
			n++
		}
	}
	return n
}

func isNumber(text []byte) bool {
	_, _, ok := cell.TryNumber(text, cell.Point)
	return ok
}

func isValue(text []byte) bool {
	_, _, isDate := cell.TryDate(text, cell.DMY)
	return isDate || isNumber(text)
}

func isYear(text []byte) bool {
	return len(text) == 4 && string(text) >= "1800" && string(text) <= "2200" && !bytes.ContainsAny(text, ".,")
}

func isProse(text []byte, words int) bool {
	return len(bytes.Fields(text)) >= words && !isValue(text)
}

// isNames reports whether every cell could name a column.
func isNames(r row) bool {
	return !slices.ContainsFunc(r.cells, func(text []byte) bool {
		return len(text) > 0 && (cell.Missing(text) || isValue(text) && !isYear(text))
	})
}

// headsValues reports whether some cell of the first row is a name with only
// numbers or dates in the next few rows below it.
func headsValues(rows []row) bool {
	for column, name := range rows[0].cells {
		if len(name) > 0 && (!isValue(name) || isYear(name)) && holds(rows[1:], column, func(text []byte) bool {
			return isValue(text) && !(isYear(name) && isYear(text))
		}) {
			return true
		}
	}
	return false
}

// holds reports whether the next few rows have values in a column, all of one kind.
func holds(rows []row, column int, kind func([]byte) bool) bool {
	found := false
	for _, r := range rows[:min(len(rows), 8)] {
		if column < len(r.cells) && !cell.Missing(r.cells[column]) {
			if !kind(r.cells[column]) {
				return false
			}
			found = true
		}
	}
	return found
}

// isData reports whether the row that would be the header is plainly one of
// the rows below: it has a fraction or a date above others, or a number and a
// label that comes again. Whole numbers alone, such as years, name columns too.
func isData(rows []row) bool {
	if isNames(rows[0]) {
		return false
	}
	numbers, repeats := false, false
	for column, text := range rows[0].cells {
		switch {
		case isNumber(text):
			if holds(rows[1:], column, isNumber) {
				if bytes.ContainsAny(text, ".,") {
					return true
				}
				numbers = true
			}
		case isValue(text):
			if holds(rows[1:], column, func(below []byte) bool { return isValue(below) && !isNumber(below) }) {
				return true
			}
		case len(text) > 0:
			for _, r := range rows[1:] {
				repeats = repeats || column < len(r.cells) && bytes.Equal(r.cells[column], text) && !slices.EqualFunc(r.cells, rows[0].cells, bytes.Equal)
			}
		}
	}
	return numbers && repeats
}

var unitOfMeasure = regexp.MustCompile(`^(\(\D.*\)|\[\D.*\]|[%$€£]|[°º][CF]?|\pL{1,4}/\pL{1,4}[23²³]?|[kmµμ]?[gm][23²³]?|pp[mb]|EUR|USD)$`)

// isUnits reports whether the first row gives the units of the rows below: it
// has a unit or a dash above numbers, and nothing above some column that is
// otherwise always filled.
func isUnits(rows []row) bool {
	units, dashes, gap := 0, 0, false
	for column, text := range rows[0].cells {
		switch {
		case len(text) == 0:
			gap = gap || !slices.ContainsFunc(rows[1:], func(r row) bool { return column >= len(r.cells) || len(r.cells[column]) == 0 })
		case string(text) == "-":
			dashes++
		case !isValue(text) && unitOfMeasure.Match(text) && holds(rows[1:], column, isNumber):
			units++
		default:
			return false
		}
	}
	return gap && len(rows) > 1 && (units > 0 || dashes > 1)
}
