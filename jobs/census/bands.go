package census

import (
	"github.com/reparto/reparto"
	"github.com/reparto/reparto/partition"
)

// An AgeCount is an age and the number of rows that have it.
type AgeCount = reparto.Pair[int, int64]

// RowsByAge counts the rows of each age that the query includes, youngest first.
func RowsByAge(files Files, q Query) reparto.Source[AgeCount] {
	return reparto.Job[row[struct{}], int, int64, AgeCount]{
		Name: "census ages",
		Map: func(r row[struct{}], out *reparto.Emitter[int, int64]) error {
			// The job that counts people is the one to report a bad age.
			if age, err := r.age(); err == nil && q.includes(age) {
				out.Emit(age, 1)
			}
			return nil
		},
		Combine:  reparto.Add[int64],
		Reducers: 1,
	}.From(read[struct{}](files, "District", "Neighbourhood", "SpanishMen", "SpanishWomen", "ForeignMen", "ForeignWomen"))
}

// EvenBands returns the [Query.Bands] that share the rows most evenly among
// the reducers. There are fewer bands than reducers if there are fewer ages.
func EvenBands(ages []AgeCount, reducers int) []int {
	rows := make([]int64, len(ages))
	for i, age := range ages {
		rows[i] = age.Value
	}
	limits := []int{}
	for _, start := range partition.EvenCuts(rows, reducers) {
		limits = append(limits, ages[start].Key-1)
	}
	return limits
}
