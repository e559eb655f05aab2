// Airpeak finds, for each year, the provinces with the highest reading of a pollutant.
package main

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/reparto/reparto"
	"github.com/reparto/reparto/app"
	"github.com/reparto/reparto/stats"
	"github.com/reparto/reparto/table"
)

type reading struct {
	Year     int                   `col:"dia|fecha,year"`
	Province string                `col:"provincia"`
	Value    table.OrText[float64] // some cells hold a note
}

// yearProvince is the composite key. It sorts by its fields, in this order.
type yearProvince struct {
	Year     int
	Province string
}

type peak struct {
	Year     int
	Province string
	Value    float64
}

var job = reparto.Job[reading, yearProvince, float64, peak]{
	Map: func(r reading, out *reparto.Emitter[yearProvince, float64]) error {
		if r.Value.Valid {
			out.Emit(yearProvince{r.Year, r.Province}, r.Value.Value)
		} else {
			out.Count(stats.Skipped+"rows with no measurement", 1)
		}
		return nil
	},
	Combine: func(highest *float64, value float64) { *highest = max(*highest, value) },
	GroupBy: []string{"Year"},
	Reduce:  writePeaks,
}

func writePeaks(year *reparto.Group[yearProvince, float64], out *reparto.Output[peak]) error {
	highest, provinces := math.Inf(-1), []string{}
	for key, value := range year.All() {
		if value > highest {
			highest, provinces = value, nil
		}
		if value == highest {
			provinces = append(provinces, unaccented.Replace(strings.ToUpper(key.Province)))
		}
	}
	slices.Sort(provinces)
	for _, province := range slices.Compact(provinces) {
		out.Write(peak{year.Key().Year, province, highest})
	}
	return nil
}

// unaccented makes one province of ÁVILA and AVILA.
var unaccented = strings.NewReplacer("Á", "A", "É", "E", "Í", "I", "Ó", "O", "Ú", "U")

var measures = []string{"co", "no", "no2", "o3", "pm10", "sh2", "pm25", "pst", "so2"}

func main() {
	measure := flag.String("measure", "co", "the pollutant")
	app.MainFunc(func(in *app.Inputs) (none reparto.Source[peak], _ error) {
		if !slices.Contains(measures, *measure) {
			return none, fmt.Errorf("unknown measure %q; choose from %v", *measure, measures)
		}
		options := in.Table()
		options.Rename = map[string]string{"Value": *measure}
		return job.From(app.ReadAs(in, table.Structs[reading](options), in.Args...)), nil
	})
}
