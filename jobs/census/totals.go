package census

import (
	"strings"

	"github.com/reparto/reparto"
	"github.com/reparto/reparto/partition"
	"github.com/reparto/reparto/stats"
)

// A Total is the number of people in a place. Band and Neighbourhood are empty
// unless the query asks for them.
type Total struct {
	Band, District, Neighbourhood string
	People                        int64
}

type place struct {
	Band                    uint8
	District, Neighbourhood string
}

// String is how reports name the place.
func (p place) String() string { return strings.TrimSuffix(p.District+", "+p.Neighbourhood, ", ") }

// A count has its age with it, for the partitioner that looks at values.
type count struct {
	People int64
	Age    uint8
}

// Totals counts people as the query says.
func Totals(files Files, q Query) reparto.Source[Total] {
	if err := q.Check(); err != nil {
		return reparto.Failed[Total](err)
	}
	needsAge := q.needsAge()
	totals := reparto.Job[row, place, count, Total]{
		Name: "census",
		Map: func(r row, out *reparto.Emitter[place, count]) (err error) {
			var age, band int
			if needsAge {
				if age, err = r.age(); err != nil {
					return err
				}
				if band = bandOf(q.Bands, age); !q.includes(age) {
					out.Count(stats.Skipped+"rows of other ages", 1)
					return nil
				}
			}
			out.Emit(place{uint8(band), r.District, r.Neighbourhood}, count{r.people(), uint8(age)})
			return nil
		},
		Combine:     func(acc *count, c count) { *acc = count{acc.People + c.People, max(acc.Age, c.Age)} },
		Partitioner: q.partitioner(),
		Reduce: func(group *reparto.Group[place, count], out *reparto.Output[Total]) error {
			at := group.Key()
			out.Write(Total{q.bandName(int(at.Band)), at.District, at.Neighbourhood, group.Value().People})
			return nil
		},
	}.From(files.read(q.unread()...))
	if q.Top > 0 {
		return largest(totals, q.Top)
	}
	return totals
}

func (q Query) partitioner() partition.Partitioner[place, count] {
	switch q.Partitioner {
	case "age":
		limits := []int{25, 50, 75}
		return partition.ByValue(partition.Merge, func(_ place, c count, reducers int) int {
			return bandOf(limits, int(c.Age)) % reducers
		})
	case "random":
		return partition.Random[place, count](partition.Merge, 1)
	case "balanced":
		return partition.Balanced[place, count]()
	}
	if q.Bands == nil {
		return partition.Hash[place, count]()
	}
	starts := make([]place, len(q.Bands))
	for i := range starts {
		starts[i].Band = uint8(i + 1)
	}
	return partition.Ranges[place, count](starts...)
}

type bySize struct {
	People int64 `key:"desc"`
	Total  Total
}

func largest(totals reparto.Source[Total], n int) reparto.Source[Total] {
	return reparto.Job[Total, bySize, struct{}, Total]{
		Name: "census top",
		Map: func(t Total, out *reparto.Emitter[bySize, struct{}]) error {
			out.Emit(bySize{t.People, t}, struct{}{})
			return nil
		},
		Reducers: 1,
		SetupReduce: func(out *reparto.Output[Total]) (func(*reparto.Group[bySize, struct{}]) error, error) {
			written := 0
			return func(group *reparto.Group[bySize, struct{}]) error {
				if written++; written <= n {
					out.Write(group.Key().Total)
				}
				return nil
			}, nil
		},
	}.From(totals)
}
