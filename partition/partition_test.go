package partition_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reparto/reparto"
	"github.com/reparto/reparto/partition"
	"github.com/reparto/reparto/stats"
)

// A placed is a group's sum, and the reducer that made it.
type placed[K any] struct {
	Part int
	Key  K
	Sum  int
}

// summing counts the records of each key.
func summing[K any](p partition.Partitioner[K, int]) reparto.Job[K, K, int, placed[K]] {
	return reparto.Job[K, K, int, placed[K]]{
		Map: func(key K, out *reparto.Emitter[K, int]) error {
			out.Emit(key, 1)
			return nil
		},
		Partitioner: p,
		Reduce: func(g *reparto.Group[K, int], out *reparto.Output[placed[K]]) error {
			result := placed[K]{Part: out.Partition(), Key: g.Key()}
			for n := range g.Values() {
				result.Sum += n
			}
			out.Write(result)
			return nil
		},
	}
}

func run[T any](t *testing.T, source reparto.Source[T], options reparto.Options) (results []T, first stats.Stage) {
	t.Helper()
	options.TempDir = t.TempDir()
	account, err := reparto.Run(t.Context(), source, reparto.Each(func(result T) error {
		results = append(results, result)
		return nil
	}), &options)
	if err != nil {
		t.Fatal(err)
	}
	return results, account.Stages[0]
}

func loads(stage stats.Stage) (records []int64) {
	for _, reducer := range stage.Reducers {
		records = append(records, reducer.Records)
	}
	return records
}

func numbers(n int, of func(i int) int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = of(i)
	}
	return all
}

func prints(t *testing.T, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Errorf("got %s, want %s", text, want)
	}
}

func TestWhereEachKeyGoes(t *testing.T) {
	for name, c := range map[string]struct {
		partitioner partition.Partitioner[int, int]
		want        string
	}{
		"Ranges":           {partition.Ranges[int, int](0, 7), "[{0 -1 1} {1 0 2} {1 5 1} {2 7 1}]"},
		"Ranges, no limit": {partition.Ranges[int, int](), "[{0 -1 1} {0 0 2} {0 5 1} {0 7 1}]"},
		"Balanced":         {partition.Balanced[int, int](), "[{0 -1 1} {1 0 2} {2 5 1} {2 7 1}]"},
		"ByKey":            {partition.ByKey[int, int](func(k, n int) int { return (k + n) % n }), "[{2 -1 1} {0 0 2} {2 5 1} {1 7 1}]"},
		"ByValue":          {partition.ByValue(partition.Keep, func(k, v, n int) int { return (k + v) % n }), "[{0 -1 1} {0 5 1} {1 0 2} {2 7 1}]"},
	} {
		t.Run(name, func(t *testing.T) {
			got, _ := run(t, summing(c.partitioner).From(reparto.Slice([]int{7, 0, -1, 5, 0})), reparto.Options{Reducers: 3})
			prints(t, got, c.want)
		})
	}
}

func TestNoGroupIsSplit(t *testing.T) {
	type key struct{ Group, Item int }
	var keys []key
	for i := range 20_000 {
		keys = append(keys, key{i % 4000, i})
	}
	for name, p := range map[string]partition.Partitioner[key, int]{
		"zero":     {},
		"Hash":     partition.Hash[key, int](),
		"Balanced": partition.Balanced[key, int](),
		"Ranges":   partition.Ranges[key, int](key{1000, 9000}, key{2000, 9000}, key{3000, 9000}),
	} {
		job := summing(p)
		job.GroupBy = []string{"Group"}
		got, stage := run(t, job.From(reparto.Slice(keys)), reparto.Options{Reducers: 4})
		if slices.ContainsFunc(got, func(g placed[key]) bool { return g.Sum != 5 }) || len(got) != 4000 {
			t.Errorf("%s: %d groups, or some not whole", name, len(got))
		}
		if slices.Max(loads(stage)) > 5500 {
			t.Errorf("%s is uneven: %v", name, loads(stage))
		}
	}
}

func TestByDate(t *testing.T) {
	for _, c := range []struct {
		period         partition.Period
		date           string
		reducers, want int
	}{
		{partition.Year, "1997-06-01T00:00:00Z", 10, 7},
		{partition.Year, "1998-01-01T00:30:00+01:00", 10, 7},
		{partition.Month, "2020-01-31T23:59:59Z", 12, 0},
		{partition.Month, "1905-12-01T00:00:00Z", 12, 11},
		{partition.Month, "2021-02-01T00:00:00Z", 24, 13},
		{partition.Day, "1970-01-03T23:59:59Z", 7, 2},
		{partition.Day, "1969-12-31T00:00:01Z", 7, 6},
		{partition.Day, "1970-01-01T00:30:00+01:00", 7, 6},
	} {
		job := summing(partition.ByDate[string, int](c.period, func(key string) time.Time {
			date, _ := time.Parse(time.RFC3339, key)
			return date
		}))
		if got, _ := run(t, job.From(reparto.Slice([]string{c.date})), reparto.Options{Reducers: c.reducers}); got[0].Part != c.want {
			t.Errorf("%+v: got %d", c, got[0].Part)
		}
	}
}

func TestPiecesAreMergedOrKept(t *testing.T) {
	for pieces, want := range map[partition.Pieces]map[int][]int{
		partition.Merge: {0: {18}, 1: {27}},
		partition.Keep:  {0: {3, 15}, 1: {7, 20}},
	} {
		job := summing(partition.ByValue(pieces, func(_, value, _ int) int { return value / 5 }))
		job.Combine, job.Map = reparto.Add[int], func(n int, out *reparto.Emitter[int, int]) error {
			out.Emit(min(n%3, 1), n)
			return nil
		}
		results, stage := run(t, job.From(reparto.Slice(numbers(10, func(i int) int { return i }))), reparto.Options{Reducers: 2})
		got := map[int][]int{}
		for _, r := range results {
			got[r.Key] = append(got[r.Key], r.Sum)
		}
		prints(t, loads(stage), "[5 5]")
		if !maps.EqualFunc(got, want, slices.Equal) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestRandomIsEvenAndDependsOnTheSeedAlone(t *testing.T) {
	const n = 40_000
	spread := func(pieces partition.Pieces, seed uint64, options reparto.Options) ([]placed[int], []int64) {
		job := summing(partition.Random[int, int](pieces, seed))
		job.Combine, job.Reducers = reparto.Add[int], 4
		results, stage := run(t, job.From(reparto.Slice(make([]int, n))), options)
		return results, loads(stage)
	}
	kept, want := spread(partition.Keep, 1, reparto.Options{Workers: 1})
	if len(kept) != 4 || slices.Max(want) > n/4*104/100 {
		t.Errorf("one key is spread as %v, in %d pieces", want, len(kept))
	}
	merged, got := spread(partition.Merge, 1, reparto.Options{Workers: 3, SplitSize: 999, Memory: 64 << 10})
	if len(merged) != 1 || merged[0].Sum != n || !slices.Equal(got, want) {
		t.Errorf("merged: %v from %v; want %d from %v", merged, got, n, want)
	}
	if _, other := spread(partition.Keep, 2, reparto.Options{}); slices.Equal(other, want) {
		t.Errorf("another seed gives %v too", other)
	}
}

func TestRefusals(t *testing.T) {
	always := func(part int) partition.Partitioner[string, int] {
		return partition.ByKey[string, int](func(string, int) int { return part })
	}
	for want, p := range map[string]partition.Partitioner[string, int]{
		"chose 3 for the key RETIRO, and the reducers are 0 to 2": always(3),
		"chose -1 for the key RETIRO":                             always(-1),
		"the range limits must ascend":                            partition.Ranges[string, int]("b", "b"),
		"1 range limits make 2 reducers, and the job asks for 3":  partition.Ranges[string, int]("b"),
		"needs a Combine":                                         partition.Random[string, int](partition.Merge, 0),
	} {
		job := summing(p)
		job.Reducers = 3
		if _, err := reparto.Collect(t.Context(), job.From(reparto.Slice([]string{"RETIRO"})), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestByKeyCannotSplitAGroup(t *testing.T) {
	type Place struct{ Region, Town string }
	type key struct {
		Day time.Time
		Place
		Age int
	}
	noon := time.Date(2020, 1, 1, 12, 0, 0, 0, time.UTC)
	keys := []key{{noon, Place{"north", "a"}, 1}, {noon.In(time.FixedZone("", 3600)), Place{"north", "bb"}, 2}}
	turn := 0
	for name, c := range map[string]struct {
		choose func(key) int
		whole  bool
	}{
		"the group":      {func(k key) int { return len(k.Region) + k.Day.UTC().Hour() }, true},
		"a later field":  {func(k key) int { return k.Age }, false},
		"an inner field": {func(k key) int { return len(k.Town) }, false},
		"a time's zone":  {func(k key) int { return k.Day.Hour() }, false},
		"turns":          {func(key) int { turn++; return turn }, false},
	} {
		for _, region := range []string{"Region", "Place.Region"} {
			job := summing(partition.ByKey[key, int](func(k key, n int) int { return c.choose(k) % n }))
			job.GroupBy, job.Reducers = []string{"Day", region}, 4
			got, err := reparto.Collect(t.Context(), job.From(reparto.Slice(keys)), &reparto.Options{Workers: 1})
			if c.whole && (err != nil || len(got) != 1 || got[0].Sum != 2) {
				t.Errorf("by %s: got %v, %v; want one group of 2", name, got, err)
			}
			if !c.whole && (err == nil || !strings.Contains(err.Error(), "could split a group")) {
				t.Errorf("by %s: got %v, %v; want a refusal", name, got, err)
			}
		}
	}
}
