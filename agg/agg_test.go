package agg_test

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/reparto/reparto"
	"github.com/reparto/reparto/agg"
	"github.com/reparto/reparto/decimal"
)

func rat(d decimal.Decimal) *big.Rat {
	r, _ := new(big.Rat).SetString(d.String())
	return r
}

// combined merges the values in a random tree, as a run might.
func combined[V any](r *rand.Rand, values []V, combine func(*V, V)) V {
	values = slices.Clone(values)
	for len(values) > 1 {
		r.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
		combine(&values[0], values[len(values)-1])
		values = values[:len(values)-1]
	}
	return values[0]
}

func each[T, V any](items []T, f func(T) V) (values []V) {
	for _, item := range items {
		values = append(values, f(item))
	}
	return values
}

func TestCombinesAgreeWithFractions(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		numbers, sum := make([]decimal.Decimal, 2+r.IntN(20)), new(big.Rat)
		for i := range numbers {
			numbers[i] = decimal.New(r.Int64N(2000)-1000, r.IntN(4)).Add(decimal.FromInt(1e15))
			sum.Add(sum, rat(numbers[i]))
		}
		n := big.NewRat(int64(len(numbers)), 1)
		mean, squares := new(big.Rat).Quo(sum, n), new(big.Rat)
		for _, x := range numbers {
			d := new(big.Rat).Sub(rat(x), mean)
			squares.Add(squares, d.Mul(d, d))
		}
		variance, _ := squares.Quo(squares, n.Sub(n, big.NewRat(1, 1))).Float64()
		wantMean, _ := mean.Float64()

		if got := combined(r, numbers, agg.Sum); rat(got).Cmp(sum) != 0 {
			t.Fatalf("the sum of %v is %v", numbers, got)
		}
		if got, _ := combined(r, each(numbers, agg.MeanOf), (*agg.Mean).Merge).Value(); math.Abs(got.Float64()/wantMean-1) > 1e-14 {
			t.Fatalf("the mean of %v is %v", numbers, got)
		}
		if got, _ := combined(r, each(numbers, agg.SpreadOf), (*agg.Spread).Merge).Stddev(); math.Abs(got.Float64()-math.Sqrt(variance)) > 1e-11 {
			t.Fatalf("the standard deviation of %v is %v, want %v", numbers, got, math.Sqrt(variance))
		}
		sorted := slices.SortedFunc(slices.Values(numbers), func(a, b decimal.Decimal) int { return rat(a).Cmp(rat(b)) })
		if !combined(r, numbers, agg.MinDecimal).Equal(sorted[0]) || !combined(r, numbers, agg.MaxDecimal).Equal(sorted[len(sorted)-1]) {
			t.Fatalf("wrong extremes of %v", numbers)
		}
	}
}

func TestCombinesThatChoose(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 1))
	for range 200 {
		values, n := r.Perm(1+r.IntN(20)), 1+r.IntN(5)
		var placed []agg.Placed[int]
		for i, v := range values {
			placed = append(placed, agg.Placed[int]{At: reparto.Position{File: i / 3, Offset: int64(i % 3)}, Value: v})
		}
		got := []int{combined(r, placed, agg.First).Value, combined(r, placed, agg.Last).Value, combined(r, values, agg.Min), combined(r, values, agg.Max)}
		got = append(got, combined(r, each(values, func(v int) []int { return []int{v} }), agg.Top(n, cmp.Compare[int]))...)
		want := []int{values[0], values[len(values)-1], 0, len(values) - 1}
		for v := len(values) - 1; v >= max(len(values)-n, 0); v-- {
			want = append(want, v)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%v: got %v, want %v", values, got, want)
		}
	}
}

func TestTooFewNumbers(t *testing.T) {
	_, hasMean := agg.Mean{}.Value()
	_, hasStddev := agg.SpreadOf(decimal.FromInt(1)).Stddev()
	if hasMean || hasStddev {
		t.Error(hasMean, hasStddev)
	}
}

func TestQuantilesAgreeWithSorting(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 1))
	shapes := map[string]func(i int) decimal.Decimal{
		"spread":    func(int) decimal.Decimal { return decimal.New(r.Int64N(1e9)-5e8, r.IntN(5)) },
		"few":       func(int) decimal.Decimal { return decimal.FromInt(r.Int64N(3)) },
		"equal":     func(int) decimal.Decimal { return decimal.FromInt(math.MinInt64) },
		"ascending": func(i int) decimal.Decimal { return decimal.FromInt(int64(i)) },
		"huge":      func(int) decimal.Decimal { return decimal.New(int64(r.Uint64()), r.IntN(40)-15) },
	}
	for name, shape := range shapes {
		t.Run(name, func(t *testing.T) {
			check := func(_ int, out *reparto.Output[int]) error {
				for _, memory := range []int64{1, 1 << 24} {
					q := agg.NewQuantiles(&out.Task, memory)
					for _, n := range []int{1, 2, 7, 20_000, 100} {
						q.Reset()
						numbers := make([]decimal.Decimal, n)
						for i := range numbers {
							numbers[i] = shape(i)
							q.Add(numbers[i])
						}
						slices.SortFunc(numbers, decimal.Decimal.Cmp)
						for _, percent := range []int{50, 0, 100, 1, 37, 99} {
							at, beyond := percent*(n-1)/100, big.NewRat(int64(percent*(n-1)%100), 100)
							want := new(big.Rat).Sub(rat(numbers[min(at+1, n-1)]), rat(numbers[at]))
							want.Add(want.Mul(want, beyond), rat(numbers[at]))
							if got, err := q.At(decimal.New(int64(percent), 2)); err != nil || rat(got).Cmp(want) != 0 {
								return fmt.Errorf("%d%% of %d in %d bytes: got %v, want %v (%w)", percent, n, memory, got, want, err)
							}
						}
					}
				}
				return nil
			}
			if _, err := reparto.Collect(t.Context(), reparto.MapOnly[int, int]{Map: check}.From(reparto.Slice([]int{0})), nil); err != nil {
				t.Error(err)
			}
		})
	}
}

func ExampleMean() {
	mean := agg.MeanOf(decimal.New(1, 1))
	mean.Merge(agg.MeanOf(decimal.New(2, 1)))
	fmt.Println(mean.Value())
	// Output: 0.15 true
}
