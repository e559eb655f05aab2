package repartotest

import (
	"fmt"

	"github.com/reparto/reparto"
)

// A variation is a way to run a job, and the likely cause if its results differ.
type variation struct {
	name, cause string
	options     reparto.Options
}

const (
	smallSplit  = 100 // bytes, which is a few records of a slice
	sharedState = "Map or Reduce keeps state between calls, or keeps a []byte that it was lent"
)

var (
	variations = []variation{
		{"with one record in each split", sharedState, reparto.Options{SplitSize: 1}},
		{"when data is spilled to disk", sharedState, reparto.Options{SplitSize: smallSplit, Memory: 1}},
		{"with 4 workers", sharedState, reparto.Options{SplitSize: smallSplit, Workers: 4}},
	}
	reducerCounts = []int{2, 3, 8}
)

func withReducers(n int) variation {
	return variation{
		fmt.Sprintf("with %d reducers", n),
		"Reduce depends on the other groups of its partition, or on its number; if that is meant, set the job's Reducers",
		reparto.Options{Reducers: n},
	}
}
