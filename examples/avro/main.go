// Avro finds each station's reading with the most NO2. The whole reading travels
// from Map to Reduce in Avro's encoding.
package main

import (
	"time"

	"github.com/reparto/reparto"
	"github.com/reparto/reparto/app"
	"github.com/reparto/reparto/format/avro"
)

type row struct {
	Day                time.Time `col:"dia,dmy"`
	Station            string    `col:"estación"`
	NO2, O3, PM10, SO2 reparto.Null[float64]
}

// A reading gives Avro its schema. A pointer is a union with null.
type reading struct {
	Station       string
	Day           time.Time
	NO2           float64
	O3, PM10, SO2 *float64
}

type key struct {
	Station string
	NO2     float64 `key:"desc"`
}

type value = avro.Value[reading]

func optional(n reparto.Null[float64]) *float64 {
	if !n.Valid {
		return nil
	}
	return &n.Value
}

func main() {
	app.Main(reparto.Job[row, key, value, reading]{
		Map: func(r row, out *reparto.Emitter[key, value]) error {
			if r.NO2.Valid {
				out.Emit(key{r.Station, r.NO2.Value}, value{Record: reading{
					r.Station, r.Day, r.NO2.Value, optional(r.O3), optional(r.PM10), optional(r.SO2),
				}})
			}
			return nil
		},
		GroupBy: []string{"Station"},
		Reduce: func(station *reparto.Group[key, value], out *reparto.Output[reading]) error {
			out.Write(station.Value().Record)
			return nil
		},
	})
}
