package csv

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/reparto/reparto/internal/cell"
)

const (
	// maxTitleRows is how many rows a blank one can set apart from the table.
	maxTitleRows = 20
	// tableRows is how many rows of values below their names are no title.
	tableRows = 3
)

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
	if len(between) >= tableRows && old.filled > 1 && isNames(old) && headed(rows[header:i]) > 0 {
		return false
	}
	typed := isNames(r) && headed(rows[i:]) > 0
	prose := old.filled == 1 && (isProse(old.cells[old.used-1], 2) || bytes.HasPrefix(old.cells[0], []byte("```")))
	switch {
	case old.filled == r.filled: // "Exported:,2020-12-31" above a table of two columns
		return typed && (prose || !isNames(old) || old.spaced && !r.spaced || bytes.HasSuffix(old.cells[0], []byte{':'}) ||
			slices.ContainsFunc(between, func(above row) bool { return !isNames(above) && !alike(above, rows[i+1]) }))
	case len(old.cells[0]) == 0 && old.filled == r.used-1 && old.used == r.used: // R and pandas leave the first column unnamed
		return typed && distinct(r.cells[:r.used]) && (headed(rows[i:]) > 1 || apart && prose)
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

// isData reports whether the row that would be the header is one of the rows
// below: it has a number above numbers or a date above dates, and no name above
// either. A run such as 1, 2, 3 after a name or from 0 names columns too.
func isData(rows []row) bool {
	first, below := rows[0], rows[1:]
	values, years := 0, 0
	for column, text := range first.cells {
		switch {
		case cell.Missing(text):
		case !isValue(text):
			if holds(below, column, isValue) {
				return false
			}
		case isYear(text):
			if holds(below, column, isYear) {
				values++
			} else if holds(below, column, isValue) {
				years++
			}
		case len(below) == 0 && isNumber(text),
			holds(below, column, func(other []byte) bool { return isValue(other) && isNumber(other) == isNumber(text) }):
			values++
		}
	}
	return values > 0 && values >= years && !isRun(first)
}

// isRun reports whether a row counts its columns, as a table of months or ages does.
func isRun(r row) bool {
	start := slices.IndexFunc(r.cells, isNumber)
	if start < 0 {
		return false
	}
	from, err := strconv.Atoi(string(r.cells[start]))
	if err != nil || r.used-start < 3 || start == 0 && from != 0 {
		return false
	}
	for i, text := range r.cells[start:r.used] {
		if n, err := strconv.Atoi(string(text)); err != nil || n != from+i {
			return false
		}
	}
	return true
}

// isStacked reports whether the first two rows are one header, such as years
// above the sexes: each has gaps or repeats, and values follow.
func isStacked(rows []row, width int) bool {
	if len(rows) < 3 || width < 3 || len(rows[0].cells) < width || len(rows[1].cells) < width {
		return false
	}
	upper, lower := rows[0], rows[1]
	return lower.start == upper.end && !lower.broken && !upper.broken && upper.filled > 1 && upper.used <= width && lower.used <= width &&
		!distinct(upper.cells[1:width]) && !distinct(lower.cells[:width]) && isNames(upper) && isNames(lower) &&
		headed(rows[1:]) > 1 && !isUnits(rows[1:])
}

// stack joins the names of two rows. An upper one spans the empty cells after it.
func stack(upper, lower row, width int) []string {
	names := make([]string, width)
	var group []byte
	for i := range names {
		if len(upper.cells[i]) > 0 || len(lower.cells[i]) == 0 {
			group = upper.cells[i]
		}
		names[i] = strings.TrimSpace(string(group) + " " + string(lower.cells[i]))
	}
	return names
}

var unitOfMeasure = regexp.MustCompile(`^(\(\D.*\)|\[\D.*\]|[%$€£]|[°º][CF]?|\pL{1,4}/\pL{1,4}[23²³]?|[kmµμ]?[gm][23²³]?|pp[mb]|EUR|USD)$`)

// notAvailable matches the ways to say so that look like units.
var notAvailable = regexp.MustCompile(`(?i)^[(\[]?([ns]/[acd]|ns/nc|na|null|none|blank|empty|missing|unknown)[)\]]?$`)

// isUnits reports whether the first row gives the units of the rows below: it
// has a unit above numbers, or only dashes, and nothing above some column that
// is otherwise always filled.
func isUnits(rows []row) bool {
	units, dashes := 0, 0
	for column, text := range rows[0].cells {
		switch {
		case len(text) == 0:
		case string(text) == "-":
			dashes++
		case !isValue(text) && unitOfMeasure.Match(text) && !notAvailable.Match(text) && holds(rows[1:], column, isNumber):
			units++
		default:
			return false
		}
	}
	return (units > 0 || dashes > 1 && !hasDash(rows[1:])) && rows[0].gaps(rows[1:]) > 0
}

// hasDash reports whether the rows write a missing value as a dash.
func hasDash(rows []row) bool {
	return slices.ContainsFunc(rows, func(r row) bool {
		return slices.ContainsFunc(r.cells, func(text []byte) bool { return string(text) == "-" })
	})
}
