package air

import (
	"github.com/reparto/reparto"
	"github.com/reparto/reparto/agg"
	"github.com/reparto/reparto/decimal"
)

// A Mean is the mean of a province's readings, to 15 significant digits.
type Mean struct {
	Province string
	Mean     decimal.Decimal
}

// maxSpellings bounds a task's memory if the column holds something other than provinces.
const maxSpellings = 1000

// Means finds the mean reading of each province.
func Means(readings reparto.Source[Reading]) reparto.Source[Mean] {
	return reparto.Job[Reading, string, agg.Mean, Mean]{
		Name: "air mean",
		SetupMap: func(out *reparto.Emitter[string, agg.Mean]) (func(Reading) error, error) {
			names, screen := map[string]string{}, newScreen(&out.Task)
			return func(r Reading) error {
				if !r.isMeasurement() {
					return screen.skip(&r)
				}
				name, known := names[r.Province]
				if !known {
					if name = provinceName(r.Province); len(names) < maxSpellings {
						names[r.Province] = name
					}
				}
				out.Emit(name, agg.MeanOf(r.Value.Value))
				return nil
			}, nil
		},
		Combine: (*agg.Mean).Merge,
		Reduce: func(province *reparto.Group[string, agg.Mean], out *reparto.Output[Mean]) error {
			mean, _ := province.Value().Value()
			out.Write(Mean{province.Key(), mean})
			return nil
		},
	}.From(readings)
}
