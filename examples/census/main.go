// Census sums Madrid's people by district, sharing the work out by age.
package main

import (
	"sort"

	"github.com/reparto/reparto"
	"github.com/reparto/reparto/app"
	"github.com/reparto/reparto/partition"
)

type row struct {
	District     string `col:"DESC_DISTRITO"`
	Age          int    `col:"COD_EDAD_INT"`
	SpanishMen   int    `col:"EspanolesHombres,zero"`
	SpanishWomen int    `col:"EspanolesMujeres,zero"`
	ForeignMen   int    `col:"ExtranjerosHombres,zero"`
	ForeignWomen int    `col:"ExtranjerosMujeres,zero"`
}

// people has an age for the partitioner, which comes before Combine.
type people struct{ Age, Count int }

type total struct {
	District string
	People   int
}

func main() {
	app.Main(reparto.Job[row, string, people, total]{
		Map: func(r row, out *reparto.Emitter[string, people]) error {
			out.Emit(r.District, people{r.Age, r.SpanishMen + r.SpanishWomen + r.ForeignMen + r.ForeignWomen})
			return nil
		},
		// Age cuts each district in four pieces, and Merge makes them whole again.
		Reducers: 4,
		Partitioner: partition.ByValue(partition.Merge, func(_ string, p people, _ int) int {
			return sort.SearchInts([]int{25, 50, 75}, p.Age)
		}),
		Combine: func(acc *people, p people) { acc.Count += p.Count },
		Reduce: func(district *reparto.Group[string, people], out *reparto.Output[total]) error {
			out.Write(total{district.Key(), district.Value().Count})
			return nil
		},
	})
}
