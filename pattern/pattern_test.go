package pattern_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/reparto/reparto"
	"github.com/reparto/reparto/pattern"
	"github.com/reparto/reparto/stats"
)

type row struct {
	Key      string
	Rank, ID int
}

func keyOf(r row) string { return r.Key }

func randomRows(r *rand.Rand, sizes ...int) []row {
	rows, keys := make([]row, sizes[r.IntN(len(sizes))]), []int{2, 20, 2000}[r.IntN(3)]
	for i := range rows {
		k := r.IntN(keys)
		rows[i] = row{strings.Repeat("\x00", k%2) + strings.TrimLeft(strconv.Itoa(k), "0"), r.IntN(9) - 4, i}
	}
	return rows
}

func eachSeed(t *testing.T, test func(t *testing.T, r *rand.Rand, options *reparto.Options)) {
	for seed := range uint64(30) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 3))
			test(t, r, &reparto.Options{
				Workers: 1 + r.IntN(4), Reducers: 1 + r.IntN(4), TempDir: t.TempDir(),
				Memory: []int64{1, 50 << 10, 0}[r.IntN(3)], SplitSize: []int{2000, 0}[r.IntN(2)],
			})
		})
	}
}

func check[T comparable](t *testing.T, source reparto.Source[T], options *reparto.Options, want []T) *stats.Run {
	t.Helper()
	var got []T
	run, err := reparto.Run(t.Context(), source, reparto.Each(func(v T) error { got = append(got, v); return nil }), options)
	if err != nil {
		t.Fatal(err)
	}
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("result %d is %v, want %v", i, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("%d results, want %d", len(got), len(want))
	}
	return run
}

func sortedByKey(rows []row) []row {
	return slices.SortedStableFunc(slices.Values(rows), func(a, b row) int { return strings.Compare(a.Key, b.Key) })
}

func TestSortCountAndDistinct(t *testing.T) {
	eachSeed(t, func(t *testing.T, r *rand.Rand, options *reparto.Options) {
		rows := randomRows(r, 0, 1, 50, 3000)
		in, sorted := pattern.By(reparto.Slice(rows), keyOf), sortedByKey(rows)
		check(t, pattern.Sort(in), options, sorted)

		var firsts []row
		var counts []reparto.Pair[string, int64]
		for i, row := range sorted {
			if i == 0 || row.Key != sorted[i-1].Key {
				firsts, counts = append(firsts, row), append(counts, reparto.Pair[string, int64]{Key: row.Key})
			}
			counts[len(counts)-1].Value++
		}
		check(t, pattern.Count(in), options, counts)
		check(t, pattern.Distinct(in), options, firsts)
	})
}

func topOf(rows []row, n int, group func(row) string, compare func(a, b int) int) (want []row) {
	taken := map[string]int{}
	for _, r := range slices.SortedStableFunc(slices.Values(rows), func(a, b row) int {
		return cmp.Or(strings.Compare(group(a), group(b)), compare(a.Rank, b.Rank))
	}) {
		if taken[group(r)]++; taken[group(r)] <= n {
			want = append(want, r)
		}
	}
	return want
}

func byRank(r row) pattern.Ranked[string, int] {
	return pattern.Ranked[string, int]{Group: r.Key, Rank: r.Rank}
}

func TestTop(t *testing.T) {
	type lowest struct {
		N int `key:"desc"`
	}
	eachSeed(t, func(t *testing.T, r *rand.Rand, options *reparto.Options) {
		rows, n := randomRows(r, 0, 1, 50, 3000), []int{1, 2, 7, 400}[r.IntN(4)]
		check(t, pattern.Top(n, pattern.By(reparto.Slice(rows), byRank)), options,
			topOf(rows, n, keyOf, func(a, b int) int { return b - a }))
		check(t, pattern.Top(n, pattern.By(reparto.Slice(rows), func(r row) pattern.Ranked[struct{}, lowest] {
			return pattern.Ranked[struct{}, lowest]{Rank: lowest{r.Rank}}
		})), options, topOf(rows, n, func(row) string { return "" }, cmp.Compare[int]))
	})
}

func TestTopShufflesLittle(t *testing.T) {
	r, rows := rand.New(rand.NewPCG(1, 1)), make([]row, 50_000)
	for i := range rows {
		rows[i] = row{strconv.Itoa(i % 10), r.IntN(1e6), i}
	}
	run := check(t, pattern.Top(3, pattern.By(reparto.Slice(rows), byRank)), &reparto.Options{Workers: 2},
		topOf(rows, 3, keyOf, func(a, b int) int { return b - a }))
	if shuffled := run.Stages[0].Reducers[0].Records; shuffled > 1000 {
		t.Errorf("%d of %d rows were shuffled", shuffled, len(rows))
	}
}

// inScratch emits a key and a value that the next record overwrites.
func inScratch[K any](rows []row, key func(scratch []byte) K) pattern.Keyed[row, K, []byte] {
	return pattern.Keyed[row, K, []byte]{
		Source: reparto.Slice(rows),
		SetupMap: func(_ *reparto.Task, emit func(K, []byte)) (func(row) error, error) {
			var k, v []byte
			return func(r row) error {
				k, v = append(k[:0], r.Key...), strconv.AppendInt(v[:0], int64(r.ID), 10)
				emit(key(k), v)
				return nil
			}, nil
		},
	}
}

func asIs(key []byte) []byte { return key }

func writeBoth(out *reparto.Output[[]byte]) func(pattern.Joined[[]byte, []byte, []byte]) error {
	var line []byte
	return func(row pattern.Joined[[]byte, []byte, []byte]) error {
		line = append(append(append(line[:0], row.Left.Value...), ','), row.Right.Value...)
		out.Write(line)
		return nil
	}
}

func TestTopWithTiesAgainstSorting(t *testing.T) {
	type row struct{ Group, Rank, ID int }
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 9))
		rows, n, groups, ranks := make([]row, 3000), 1+r.IntN(9), 1+r.IntN(300), 1+r.IntN(30)
		for i := range rows {
			rows[i] = row{r.IntN(groups), r.IntN(ranks) + i/500*int(seed%2), i}
		}
		var want, group []row
		for _, x := range slices.SortedStableFunc(slices.Values(rows), func(a, b row) int { return cmp.Or(a.Group-b.Group, b.Rank-a.Rank) }) {
			if len(group) > 0 && group[0].Group != x.Group {
				group = nil
			}
			if group = append(group, x); len(group) <= n || x.Rank == group[n-1].Rank {
				want = append(want, x)
			}
		}
		got, err := reparto.Collect(t.Context(), pattern.TopWithTies(n, pattern.By(reparto.Slice(rows), func(x row) pattern.Ranked[int, int] {
			return pattern.Ranked[int, int]{Group: x.Group, Rank: x.Rank}
		})), &reparto.Options{Workers: 1 + r.IntN(3), SplitSize: 4096, Memory: 64 << (10 + r.IntN(10))})
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("seed %d: %d rows, want %d; %v", seed, len(got), len(want), err)
		}
	}
}

func TestNoAllocationPerRecord(t *testing.T) {
	rows := make([]row, 200_000)
	for i := range rows {
		rows[i] = row{Key: strconv.Itoa(i / 2), ID: i}
	}
	in := inScratch(rows, asIs)
	for name, source := range map[string]reparto.Source[[]byte]{
		"sort":     pattern.Sort(in),
		"distinct": pattern.Distinct(in),
		"top": pattern.Top(1, inScratch(rows, func(k []byte) pattern.Ranked[[]byte, []byte] {
			return pattern.Ranked[[]byte, []byte]{Group: k[:1], Rank: k}
		})),
		"join":      pattern.JoinFunc(pattern.Full, in, in, writeBoth),
		"broadcast": pattern.BroadcastJoinFunc(pattern.Left, in, inScratch(rows[:10], asIs), writeBoth),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := reparto.Run(t.Context(), source, reparto.Each(func([]byte) error { return nil }), &reparto.Options{Workers: 1})
		runtime.ReadMemStats(&after)
		if n := after.Mallocs - before.Mallocs; err != nil || n > uint64(len(rows)/4) {
			t.Errorf("%s: %d allocations for %d records, error %v", name, n, len(rows), err)
		}
	}
}

func TestBadArguments(t *testing.T) {
	rows := reparto.Slice([]row{{}})
	in := pattern.By(rows, keyOf)
	for want, err := range map[string]error{
		"at least 1":          failure(t, pattern.Top(0, pattern.By(rows, byRank))),
		"job distinct: the k": failure(t, pattern.Distinct(pattern.By(rows, func(row) map[int]int { return nil }))),
		"kind of a join":      failure(t, pattern.Join(9, in, in)),
		"Join has the others": failure(t, pattern.BroadcastJoin(pattern.Full, in, in)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func failure[T any](t *testing.T, source reparto.Source[T]) error {
	_, err := reparto.Collect(t.Context(), source, nil)
	return err
}
