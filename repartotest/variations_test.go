package repartotest

import (
	"slices"
	"testing"

	"github.com/reparto/reparto"
)

func TestSomeVariationSpillsEvenATinyInput(t *testing.T) {
	type pair = reparto.Pair[int, int]
	source := withoutMap(reparto.Job[int, int, int, pair]{}).From(reparto.Slice(make([]pair, 3)))
	if !slices.ContainsFunc(variations, func(v variation) bool {
		run, err := reparto.Run(t.Context(), source, reparto.Each(func(pair) error { return nil }), &v.options)
		check(t, err)
		return run.Stages[0].SpilledBytes > 0
	}) {
		t.Error("nothing was spilled")
	}
}
