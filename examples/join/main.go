// Join sums a census by district, and joins the totals with a table of areas.
package main

import (
	"errors"

	"github.com/reparto/reparto"
	"github.com/reparto/reparto/app"
	"github.com/reparto/reparto/pattern"
)

type row struct {
	District     string `col:"DESC_DISTRITO"`
	SpanishMen   int    `col:"EspanolesHombres,zero"`
	SpanishWomen int    `col:"EspanolesMujeres,zero"`
	ForeignMen   int    `col:"ExtranjerosHombres,zero"`
	ForeignWomen int    `col:"ExtranjerosMujeres,zero"`
}

type area struct {
	District string
	Hectares float64
}

type (
	total  = reparto.Pair[string, int]
	joined = pattern.Joined[string, total, area]
)

type district struct {
	District string
	People   reparto.Null[int]
	Hectares reparto.Null[float64]
}

var sum = reparto.Job[row, string, int, total]{
	Map: func(r row, out *reparto.Emitter[string, int]) error {
		out.Emit(r.District, r.SpanishMen+r.SpanishWomen+r.ForeignMen+r.ForeignWomen)
		return nil
	},
	Combine: reparto.Add[int],
}

func writeDistricts(out *reparto.Output[district]) func(joined) error {
	return func(j joined) error {
		out.Write(district{
			District: j.Key,
			People:   reparto.Null[int]{Value: j.Left.Value.Value, Valid: j.Left.Valid},
			Hectares: reparto.Null[float64]{Value: j.Right.Value.Hectares, Valid: j.Right.Valid},
		})
		return nil
	}
}

func main() {
	app.MainFunc(func(in *app.Inputs) (none reparto.Source[district], _ error) {
		if len(in.Args) != 2 {
			return none, errors.New("name two files: the census, and the areas")
		}
		totals := pattern.By(sum.From(app.Read[row](in, in.Args[0])), func(t total) string { return t.Key })
		areas := pattern.By(app.Read[area](in, in.Args[1]), func(a area) string { return a.District })
		return pattern.JoinFunc(pattern.Full, totals, areas, writeDistricts), nil
	})
}
