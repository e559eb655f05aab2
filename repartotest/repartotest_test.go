package repartotest_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/reparto/reparto"
	"github.com/reparto/reparto/agg"
	"github.com/reparto/reparto/decimal"
	"github.com/reparto/reparto/format/csv"
	"github.com/reparto/reparto/partition"
	"github.com/reparto/reparto/repartotest"
)

type count = reparto.Pair[string, int]

var wordCount = reparto.Job[string, string, int, count]{
	Map: func(line string, out *reparto.Emitter[string, int]) error {
		for word := range strings.FieldsSeq(line) {
			out.Emit(word, 1)
		}
		return nil
	},
	Combine: reparto.Add[int],
}

func TestWordCount(t *testing.T) {
	got := repartotest.Shake(t, wordCount, []string{"a b a", "b a"})
	want := []count{{Key: "a", Value: 3}, {Key: "b", Value: 2}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func prints(t *testing.T, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Errorf("got %s, want %s", text, want)
	}
}

func TestMapReduceAndRun(t *testing.T) {
	pairs := repartotest.Map(t, wordCount, []string{"b a", "b"})
	prints(t, pairs, "[{b 1} {a 1} {b 1}]")
	prints(t, repartotest.Reduce(t, wordCount, pairs), "[{a 1} {b 2}]")
	prints(t, repartotest.Run(t, wordCount, []string{"b a", "b"}), "[{a 1} {b 2}]")
	prints(t, repartotest.Run(t, wordCount, nil), "[]")
}

func TestMapCopiesWhatTheJobReuses(t *testing.T) {
	buffer := make([]int, 1)
	job := emitting(func(n int) (int, []int) { buffer[0] = n; return 0, buffer })
	prints(t, repartotest.Map(t, job, []int{1, 2}), "[{0 [1]} {0 [2]}]")
}

// emitting returns a job that emits one pair for each number.
func emitting[K, V any](pair func(n int) (K, V)) reparto.Job[int, K, V, reparto.Pair[K, V]] {
	return reparto.Job[int, K, V, reparto.Pair[K, V]]{Map: func(n int, out *reparto.Emitter[K, V]) error {
		out.Emit(pair(n))
		return nil
	}}
}

type (
	intPair    = reparto.Pair[int, int]
	intJob     = reparto.Job[int, int, int, intPair]
	intEmitter = reparto.Emitter[int, int]
	intGroup   = reparto.Group[int, int]
	intOutput  = reparto.Output[intPair]
	twoLevels  struct{ Group, Item uint8 }
)

// shake returns the shake of a job over the numbers below 60.
func shake[K, V, O any](job reparto.Job[int, K, V, O], changes ...func(*reparto.Job[int, K, V, O])) func(testing.TB) {
	for _, change := range changes {
		change(&job)
	}
	numbers := make([]int, 60)
	for n := range numbers {
		numbers[n] = n
	}
	return func(t testing.TB) { repartotest.Shake(t, job, numbers) }
}

func byRemainder(change func(*intJob)) func(testing.TB) {
	return shake(emitting(func(n int) (int, int) { return n % 5, n }), change)
}

func combining[V any](value func(n int) V, combine func(*V, V)) func(testing.TB) {
	job := emitting(func(n int) (int, V) { return n % 5, value(n) })
	job.Combine = combine
	return shake(job)
}

func comparing(compare func(a, b int) int) func(testing.TB) {
	job := emitting(func(n int) (uint8, int) { return uint8(n), n })
	job.Compare = func(a, b []byte) int { return compare(int(a[0]), int(b[0])) }
	return shake(job)
}

func grouping(p partition.Partitioner[twoLevels, int], compare func(a, b []byte) int) func(testing.TB) {
	job := emitting(func(n int) (twoLevels, int) { return twoLevels{uint8(n % 5), uint8(n)}, n })
	job.GroupBy, job.Partitioner, job.Compare = []string{"Group"}, p, compare
	return shake(job)
}

// forgetful leaves a field out of its encoding.
type forgetful struct{ Kept, Lost byte }

func (f forgetful) AppendKey(dst []byte) []byte { return append(dst, f.Kept) }
func (f *forgetful) DecodeKey(src []byte) (int, error) {
	f.Kept = src[0]
	return 1, nil
}

// greedy takes all that follows it for its own.
type greedy string

func (g greedy) AppendValue(dst []byte) []byte { return append(dst, g...) }
func (g *greedy) DecodeValue(src []byte) (int, error) {
	*g = greedy(src)
	return len(src), nil
}

// narrow holds each value that Map emits, but not their sum.
type narrow int

func (n narrow) AppendValue(dst []byte) []byte { return append(dst, byte(n)) }
func (n *narrow) DecodeValue(src []byte) (int, error) {
	*n = narrow(src[0])
	return 1, nil
}

// A recorder notes why a test would have ended.
type recorder struct {
	testing.TB
	message string
}

func (r *recorder) Fatalf(format string, args ...any) {
	r.message = fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func TestShakeNamesTheCause(t *testing.T) {
	calls := 0
	for name, c := range map[string]struct {
		shake func(testing.TB)
		want  string
	}{
		"average of averages": {combining(func(n int) float64 { return float64(n) }, func(a *float64, b float64) { *a = (*a + b) / 2 }), "Combine is not associative"},
		"sum of floats":       {combining(func(n int) float64 { return float64(n) / 10 }, func(a *float64, b float64) { *a += b }), "Combine is not associative"},
		"keeping the last":    {byRemainder(func(j *intJob) { j.Combine = func(a *int, b int) { *a = b } }), "Combine is not commutative"},

		"never equal": {comparing(func(a, b int) int { return cmp.Or(a-b, -1) }), "Compare is not a strict order: it says that"},
		"never more":  {comparing(func(a, b int) int { return min(a-b, 0) }), "Compare is not a strict order: it says that"},
		"overflow":    {comparing(func(a, b int) int { return int(int8(3 * (a - b))) }), "Compare is not a strict order: it is not transitive"},
		"tolerance":   {comparing(func(a, b int) int { return (a - b) / 2 }), "Compare is not a strict order: it is not transitive"},
		"in a group":  {grouping(partition.Hash[twoLevels, int](), func(_, _ []byte) int { return 1 }), "Compare is not a strict order"},

		"lossy key":     {shake(emitting(func(n int) (forgetful, int) { return forgetful{1, byte(n)}, n })), "forgetful does not round-trip: the key {Kept:1 Lost:1} comes back as {Kept:1 Lost:0}"},
		"lossy value":   {shake(emitting(func(n int) (int, forgetful) { return n, forgetful{1, byte(n)} })), "forgetful does not round-trip: the value"},
		"endless value": {shake(emitting(func(n int) (int, greedy) { return n, "ab" })), "greedy does not round-trip: the value ab is written as 2 bytes, and decoding takes 5"},
		"lossy sum":     {combining(func(n int) narrow { return narrow(n) }, reparto.Add[narrow]), "narrow does not round-trip: the combined value 330 comes back as 74"},
		"lossy result": {shake(reparto.Job[int, int, int, narrow]{
			Map:    emitting(func(n int) (int, int) { return n, n }).Map,
			Reduce: func(_ *intGroup, out *reparto.Output[narrow]) error { out.Write(256); return nil },
		}), "narrow does not round-trip: the result 256"},

		"split by the sorted field": {
			grouping(partition.ByKey[twoLevels, int](func(k twoLevels, n int) int { return int(k.Item) % n }), nil),
			"the partitioner could split a group",
		},
		"out of range": {
			byRemainder(func(j *intJob) {
				j.Partitioner = partition.ByKey[int, int](func(k, n int) int { return min(k, 2*n-2) })
			}),
			"the job fails with 2 reducers",
		},

		"state in Map": {shake(emitting(func(n int) (int, int) { calls++; return n, calls })), "when the job is run again"},
		"state in a map task": {byRemainder(func(j *intJob) {
			j.Map, j.SetupMap = nil, func(out *intEmitter) (func(int) error, error) {
				seen := 0
				return func(n int) error { seen++; out.Emit(n, seen); return nil }, nil
			}
		}), "with more map tasks"},
		"state in a reducer": {byRemainder(func(j *intJob) { j.SetupReduce = numberGroups }), "the results change with 2 reducers"},

		"an error":        {byRemainder(func(j *intJob) { j.Map = func(int, *intEmitter) error { return errors.New("no good") } }), "no good"},
		"no pairs":        {byRemainder(func(j *intJob) { j.Map = func(int, *intEmitter) error { return nil } }), "emits nothing"},
		"too few records": {func(t testing.TB) { repartotest.Shake(t, wordCount, []string{"a a b"}) }, "no key has three values"},
	} {
		t.Run(name, func(t *testing.T) {
			r := &recorder{TB: t}
			var shaking sync.WaitGroup
			shaking.Go(func() { c.shake(r) })
			if shaking.Wait(); !strings.Contains(r.message, c.want) {
				t.Errorf("the message is %q; want one with %q", r.message, c.want)
			}
		})
	}
}

func numberGroups(out *intOutput) (func(*intGroup) error, error) {
	seen := 0
	return func(g *intGroup) error {
		seen++
		out.Write(intPair{Key: g.Key(), Value: seen})
		return nil
	}, nil
}

func TestShakePassesCorrectJobs(t *testing.T) {
	type oddForms struct {
		When   time.Time
		Number decimal.Decimal
		Float  float64
		Absent reparto.Null[int]
		Empty  []int
	}
	summing := func(p partition.Partitioner[int, int]) func(testing.TB) {
		return byRemainder(func(j *intJob) { j.Combine, j.Partitioner = reparto.Add[int], p })
	}
	byValue := func(_, v, n int) int { return v % n }
	for name, shake := range map[string]func(testing.TB){
		"no Combine": byRemainder(func(*intJob) {}),
		"exact sum":  combining(func(n int) decimal.Decimal { return decimal.New(int64(n), 1) }, agg.Sum),
		"exact mean": combining(func(n int) agg.Mean { return agg.MeanOf(decimal.New(int64(n), 1)) }, (*agg.Mean).Merge),
		"top three":  combining(func(n int) []int { return []int{n} }, agg.Top(3, cmp.Compare[int])),
		"first": shake(reparto.Job[int, int, agg.Placed[int], reparto.Pair[int, agg.Placed[int]]]{
			Map: func(n int, out *reparto.Emitter[int, agg.Placed[int]]) error {
				out.Emit(n%5, agg.Placed[int]{At: out.Position(), Value: n})
				return nil
			},
			Combine: agg.First[int],
		}),
		"reversed":     comparing(func(a, b int) int { return b - a }),
		"with ties":    comparing(func(a, b int) int { return a/10 - b/10 }),
		"whole groups": grouping(partition.ByKey[twoLevels, int](func(k twoLevels, n int) int { return int(k.Group) % n }), func(a, b []byte) int { return bytes.Compare(b, a) }),
		"merged":       summing(partition.ByValue(partition.Merge, byValue)),
		"kept":         summing(partition.ByValue(partition.Keep, byValue)),
		"random":       summing(partition.Random[int, int](partition.Keep, 1)),
		"balanced":     summing(partition.Balanced[int, int]()),
		"ranges":       summing(partition.Ranges[int, int](1, 3)),
		"one reducer":  byRemainder(func(j *intJob) { j.SetupReduce, j.Reducers = numberGroups, 1 }),
		"forms that a codec does not keep": shake(emitting(func(n int) (oddForms, oddForms) {
			v := oddForms{time.Unix(int64(n), 0).In(time.FixedZone("CET", 3600)), decimal.New(150, 2), math.NaN(), reparto.Null[int]{Value: n}, []int{}}
			return v, v
		})),
		"a list that Reduce sorts": shake(reparto.Job[int, int, []int, []int]{
			Map:     emitting(func(n int) (int, []int) { return n % 5, []int{n} }).Map,
			Combine: func(a *[]int, b []int) { *a = append(*a, b...) },
			Reduce: func(g *reparto.Group[int, []int], out *reparto.Output[[]int]) error {
				out.Write(slices.Sorted(slices.Values(g.Value())))
				return nil
			},
		}),
		"a total for each task, and a side output": byRemainder(func(j *intJob) {
			side := reparto.NewSideOutput("seen", csv.Write[int]())
			j.Map, j.Combine, j.Sides = nil, reparto.Add[int], []reparto.Side{side}
			j.SetupMap = func(out *intEmitter) (func(int) error, error) {
				total := 0
				out.Cleanup(func() error { out.Emit(-1, total); return nil })
				return func(n int) error { total += n; out.Emit(n%5, n); side.Write(out, n); return nil }, nil
			}
		}),
	} {
		t.Run(name, func(t *testing.T) { shake(t) })
	}
}
