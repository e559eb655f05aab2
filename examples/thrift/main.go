// Thrift finds each station's reading with the most NO2. The whole reading travels
// from Map to Reduce as the struct that Thrift generates from station.thrift.
package main

import (
	"github.com/reparto/reparto"
	"github.com/reparto/reparto/app"
	"github.com/reparto/reparto/examples/internal/station"
	"github.com/reparto/reparto/format/thrift"
	"github.com/reparto/reparto/table"
)

type row struct {
	Province    string `col:"provincia"`
	Station     string `col:"estación"`
	CO, NO2, O3 table.OrText[float64]
}

func (r *row) reading() station.Reading {
	reading := station.Reading{Province: r.Province, Station: r.Station}
	number := func(cell table.OrText[float64]) *float64 {
		if cell.Text != "" {
			reading.Flags = append(reading.Flags, cell.Text)
		}
		if !cell.Valid {
			return nil
		}
		return &cell.Value
	}
	reading.Co, reading.No2, reading.O3 = number(r.CO), number(r.NO2), number(r.O3)
	return reading
}

type key struct {
	Station string
	NO2     float64 `key:"desc"`
}

type value = thrift.Value[station.Reading, *station.Reading]

type worst struct {
	Station     string
	NO2, CO, O3 *float64
}

func main() {
	app.Main(reparto.Job[row, key, value, worst]{
		Map: func(r row, out *reparto.Emitter[key, value]) error {
			if r.NO2.Valid {
				out.Emit(key{r.Station, r.NO2.Value}, value{Record: r.reading()})
			}
			return nil
		},
		GroupBy: []string{"Station"},
		Reduce: func(g *reparto.Group[key, value], out *reparto.Output[worst]) error {
			r := g.Value().Record
			out.Write(worst{r.Station, r.No2, r.Co, r.O3})
			return nil
		},
	})
}
