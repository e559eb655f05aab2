package reparto_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/reparto/reparto"
	"github.com/reparto/reparto/agg"
)

func TestCombineMayKeepWhatMapReuses(t *testing.T) {
	type value = agg.Placed[[]int]
	got, err := reparto.Collect(t.Context(), reparto.Job[int, int, value, reparto.Pair[int, value]]{
		SetupMap: func(out *reparto.Emitter[int, value]) (func(int) error, error) {
			reused := make([]int, 1)
			return func(n int) error {
				reused[0] = n
				out.Emit(n/10, value{At: out.Position(), Value: reused})
				return nil
			}, nil
		},
		Combine: agg.Last[[]int],
	}.From(reparto.Slice([]int{11, 12, 23})), nil)
	if err != nil || len(got) != 2 || fmt.Sprint(got[0].Value.Value, got[1].Value.Value) != "[12] [23]" {
		t.Fatal(got, err)
	}
}

func TestAddRefusesToOverflow(t *testing.T) {
	for _, n := range []int64{math.MaxInt64, math.MinInt64} {
		_, err := reparto.Collect(t.Context(), reparto.Job[int64, bool, int64, reparto.Pair[bool, int64]]{
			Map: func(n int64, out *reparto.Emitter[bool, int64]) error {
				out.Emit(true, n)
				return nil
			},
			Combine: reparto.Add[int64],
		}.From(reparto.Slice([]int64{n, n})), nil)
		if err == nil || !strings.Contains(err.Error(), "overflows") {
			t.Errorf("%d twice: %v", n, err)
		}
	}
}
