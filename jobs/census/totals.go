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

// A place has its Neighbourhood as a string, or as struct{} where that is not
// wanted: a key of up to four words is passed in registers.
type place[N any] struct {
	Band          uint8
	District      string
	Neighbourhood N
}

func (p place[N]) neighbourhood() string {
	name, _ := any(p.Neighbourhood).(string)
	return name
}

// String is how reports name the place.
func (p place[N]) String() string { return strings.TrimSuffix(p.District+", "+p.neighbourhood(), ", ") }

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
	totals := totalsBy[struct{}]
	if q.ByNeighbourhood {
		totals = totalsBy[string]
	}
	if q.Top > 0 {
		return largest(totals(files, q), q.Top)
	}
	return totals(files, q)
}

func totalsBy[N string | struct{}](files Files, q Query) reparto.Source[Total] {
	needsAge := q.needsAge()
	return reparto.Job[row[N], place[N], count, Total]{
		Name: "census",
		Map: func(r row[N], out *reparto.Emitter[place[N], count]) (err error) {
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
			out.Emit(place[N]{uint8(band), r.District, r.Neighbourhood}, count{r.people(), uint8(age)})
			return nil
		},
		Combine:     func(acc *count, c count) { *acc = count{acc.People + c.People, max(acc.Age, c.Age)} },
		Partitioner: partitioner[N](q),
		Reduce: func(group *reparto.Group[place[N], count], out *reparto.Output[Total]) error {
			at := group.Key()
			out.Write(Total{q.bandName(int(at.Band)), at.District, at.neighbourhood(), group.Value().People})
			return nil
		},
	}.From(read[N](files, q.unread()...))
}

func partitioner[N any](q Query) partition.Partitioner[place[N], count] {
	switch q.Partitioner {
	case "age":
		limits := []int{25, 50, 75}
		return partition.ByValue(partition.Merge, func(_ place[N], c count, reducers int) int {
			return bandOf(limits, int(c.Age)) % reducers
		})
	case "random":
		return partition.Random[place[N], count](partition.Merge, 1)
	case "balanced":
		return partition.Balanced[place[N], count]()
	}
	if q.Bands == nil {
		return partition.Hash[place[N], count]()
	}
	starts := make([]place[N], len(q.Bands))
	for i := range starts {
		starts[i].Band = uint8(i + 1)
	}
	return partition.Ranges[place[N], count](starts...)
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
