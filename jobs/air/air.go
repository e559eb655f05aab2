// Package air has the jobs over Castilla y León's daily air quality readings.
package air

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/reparto/reparto"
	"github.com/reparto/reparto/decimal"
	"github.com/reparto/reparto/stats"
	"github.com/reparto/reparto/table"
)

// A Reading is one station's measurement of one pollutant on one day.
type Reading struct {
	Year     int                           `col:"dia|fecha,year"`
	Province string                        `col:"provincia"`
	Value    table.OrText[decimal.Decimal] // the column depends on the measure
}

// Measures returns the names of the pollutants.
func Measures() []string {
	return []string{"co", "no", "no2", "o3", "pm10", "sh2", "pm25", "pst", "so2"}
}

// checkMeasure fails unless measure is one of [Measures], in any letter case.
func checkMeasure(measure string) error {
	if !slices.Contains(Measures(), strings.ToLower(measure)) {
		return fmt.Errorf("unknown measure %q; the measures are %s", measure, strings.Join(Measures(), ", "))
	}
	return nil
}

// Read returns the readings of one measure, from files in any of the publisher's layouts.
func Read(measure string, options table.Options, paths ...string) reparto.Source[Reading] {
	if err := checkMeasure(measure); err != nil {
		return reparto.Failed[Reading](err)
	}
	name := strings.ToLower(measure)
	// The files have "CO (mg/m3)", and the publisher's API has "co_mg_m3".
	rename := map[string]string{"Value": name + "|" + name + "_ug_m3|" + name + "_mg_m3"}
	maps.Copy(rename, options.Rename)
	options.Rename = rename
	return reparto.Read(table.Structs[Reading](options), paths...)
}

// isMeasurement reports whether a reading has a value, and counts it if not.
func isMeasurement(r *Reading, task *reparto.Task) (bool, error) {
	if r.Value.Valid && r.Province != "" {
		return true, nil
	}
	return false, skip(r, task)
}

func skip(r *Reading, task *reparto.Task) error {
	switch text := r.Value.Text; {
	case r.Value.Valid:
		return reparto.Reject("PROVINCIA", errors.New("the cell is empty; name the province, or set the row aside with --rejects"))
	case text == "":
		task.Count(stats.Skipped+"rows with no measurement", 1)
	case isProse(text):
		task.Count(stats.Skipped+"rows with a note in place of the measurement", 1)
	default:
		return reparto.Reject("", fmt.Errorf("the measurement %q is not a number; correct it, or set the row aside with --rejects", text))
	}
	return nil
}

// isProse tells the publisher's "No cumple el anexo IV..." from a damaged number.
func isProse(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return unicode.IsLetter(first) && strings.Contains(text, " ")
}
