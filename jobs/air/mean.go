package air

import (
	"github.com/reparto/reparto"
	"github.com/reparto/reparto/decimal"
)

// A Mean is the mean of a province's readings, to 15 significant digits.
type Mean struct {
	Province string
	Mean     decimal.Decimal
}

type total struct {
	Sum   decimal.Decimal
	Count int64
}

// maxSpellings bounds a task's memory if the column holds something other than provinces.
const maxSpellings = 1000

// Means finds the mean reading of each province.
func Means(readings reparto.Source[Reading]) reparto.Source[Mean] {
	return reparto.Job[Reading, string, total, Mean]{
		Name: "air mean",
		SetupMap: func(out *reparto.Emitter[string, total]) (func(Reading) error, error) {
			names := map[string]string{}
			return func(r Reading) error {
				if ok, err := isMeasurement(&r, &out.Task); !ok {
					return err
				}
				name, known := names[r.Province]
				if !known {
					if name = provinceName(r.Province); len(names) < maxSpellings {
						names[r.Province] = name
					}
				}
				out.Emit(name, total{r.Value.Value, 1})
				return nil
			}, nil
		},
		Combine: func(acc *total, t total) { *acc = total{acc.Sum.Add(t.Sum), acc.Count + t.Count} },
		Reduce: func(province *reparto.Group[string, total], out *reparto.Output[Mean]) error {
			t := province.Value()
			mean, err := t.Sum.Quo(decimal.FromInt(t.Count))
			out.Write(Mean{province.Key(), mean})
			return err
		},
	}.From(readings)
}
