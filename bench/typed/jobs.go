package main

import (
	"github.com/reparto/reparto"
	"github.com/reparto/reparto/agg"
	"github.com/reparto/reparto/app"
	"github.com/reparto/reparto/decimal"
)

func peak() {
	type reading struct {
		Year     int    `col:"dia,year"`
		Province string `col:"provincia"`
		CO       reparto.Null[float64]
	}
	type place struct {
		Year     int
		Province string
	}
	type result = reparto.Pair[place, float64]
	app.Main(reparto.Job[reading, place, float64, result]{
		Map: func(r reading, out *reparto.Emitter[place, float64]) error {
			if r.CO.Valid {
				out.Emit(place{r.Year, r.Province}, r.CO.Value)
			}
			return nil
		},
		Combine: agg.Max[float64],
		GroupBy: []string{"Year"},
		Reduce: func(year *reparto.Group[place, float64], out *reparto.Output[result]) error {
			var best []result
			for key, co := range year.All() {
				if len(best) > 0 && co > best[0].Value {
					best = nil
				}
				if len(best) == 0 || co == best[0].Value {
					best = append(best, result{Key: key, Value: co})
				}
			}
			for _, r := range best {
				out.Write(r)
			}
			return nil
		},
	})
}

func census() {
	type row struct {
		District     string `col:"DESC_DISTRITO"`
		SpanishMen   int    `col:"EspanolesHombres,zero"`
		SpanishWomen int    `col:"EspanolesMujeres,zero"`
		ForeignMen   int    `col:"ExtranjerosHombres,zero"`
		ForeignWomen int    `col:"ExtranjerosMujeres,zero"`
	}
	app.Main(reparto.Job[row, string, int, reparto.Pair[string, int]]{
		Map: func(r row, out *reparto.Emitter[string, int]) error {
			out.Emit(r.District, r.SpanishMen+r.SpanishWomen+r.ForeignMen+r.ForeignWomen)
			return nil
		},
		Combine: reparto.Add[int],
	})
}

func users() {
	type event struct {
		User   string
		Amount decimal.Decimal
	}
	type total struct {
		Count int64
		Sum   decimal.Decimal
	}
	app.Main(reparto.Job[event, string, total, reparto.Pair[string, total]]{
		Map: func(e event, out *reparto.Emitter[string, total]) error {
			out.Emit(e.User, total{1, e.Amount})
			return nil
		},
		Combine: func(acc *total, t total) { *acc = total{acc.Count + t.Count, acc.Sum.Add(t.Sum)} },
	})
}

func median() {
	type event struct {
		Page   string
		Amount decimal.Decimal
	}
	type result = reparto.Pair[string, decimal.Decimal]
	app.Main(reparto.Job[event, string, decimal.Decimal, result]{
		Map: func(e event, out *reparto.Emitter[string, decimal.Decimal]) error {
			out.Emit(e.Page, e.Amount)
			return nil
		},
		AnyOrder: true,
		SetupReduce: func(out *reparto.Output[result]) (func(*reparto.Group[string, decimal.Decimal]) error, error) {
			amounts := agg.NewQuantiles(&out.Task, out.Memory())
			return func(page *reparto.Group[string, decimal.Decimal]) error {
				amounts.Reset()
				for amount := range page.Values() {
					amounts.Add(amount)
				}
				median, err := amounts.At(decimal.New(5, 1))
				out.Write(result{Key: page.Key(), Value: median})
				return err
			}, nil
		},
		ParallelReduce: true,
	})
}

func sortEvents() {
	type event struct {
		ID                       int64
		Time, User, Page, Amount string
	}
	type order struct {
		User, Time string
		ID         int64
	}
	type visit struct{ Page, Amount string }
	app.Main(reparto.Job[event, order, visit, event]{
		Map: func(e event, out *reparto.Emitter[order, visit]) error {
			out.Emit(order{e.User, e.Time, e.ID}, visit{e.Page, e.Amount})
			return nil
		},
		Reduce: func(group *reparto.Group[order, visit], out *reparto.Output[event]) error {
			for key, v := range group.All() {
				out.Write(event{key.ID, key.Time, key.User, v.Page, v.Amount})
			}
			return nil
		},
	})
}

func words() {
	job := reparto.Job[string, string, int, reparto.Pair[string, int]]{
		Map: func(word string, out *reparto.Emitter[string, int]) error {
			out.Emit(word, 1)
			return nil
		},
		Combine: reparto.Add[int],
	}
	app.MainFunc(func(in *app.Inputs) (reparto.Source[reparto.Pair[string, int]], error) {
		return job.From(app.Words(in, in.Args...)), nil
	})
}
