package partition_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reparto/reparto"
	"github.com/reparto/reparto/format/lines"
	"github.com/reparto/reparto/partition"
)

// bestFullest is the least that the fullest of some ranges of keys can hold.
// For a given capacity, filling each range in turn needs the fewest.
func bestFullest(counts map[string]int, parts int) int {
	var sorted []int
	total := 0
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		sorted, total = append(sorted, counts[key]), total+counts[key]
	}
	for capacity := max(total/parts, slices.Max(sorted)); ; capacity++ {
		used, load := 1, 0
		for _, n := range sorted {
			if load += n; load > capacity {
				used, load = used+1, n
			}
		}
		if used <= parts {
			return capacity
		}
	}
}

func asFiles(t *testing.T, keys []string) string {
	dir := t.TempDir()
	for i, share := range [][]string{keys[:10], keys[10 : len(keys)/3], keys[len(keys)/3:]} {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(i)), asLines(share), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func asStream(t *testing.T, keys []string) string {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	stdin := os.Stdin
	os.Stdin = r
	t.Cleanup(func() { os.Stdin = stdin; r.Close() })
	go func() {
		defer w.Close()
		_, _ = w.Write(asLines(keys)) // what is not read shows in the counts
	}()
	return "-"
}

func asLines(keys []string) (text []byte) {
	for _, key := range keys {
		text = append(append(text, key...), '\n')
	}
	return text
}

// manyKeys returns several times as many keys as the sample holds.
func manyKeys(key func(i int) uint64) (keys []string, counts map[string]int) {
	counts = map[string]int{}
	for i := range 240_000 {
		keys = append(keys, fmt.Sprintf("%07d", key(i)))
		counts[keys[i]]++
	}
	return keys, counts
}

func TestBalancedIsWithin5PercentOfTheBestRanges(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	mild, steep := rand.NewZipf(r, 1.01, 1, 999_999), rand.NewZipf(r, 1.3, 1, 999_999)
	for _, shape := range []struct {
		name string
		key  func(i int) uint64
	}{
		{"uniform", func(int) uint64 { return r.Uint64N(1e6) }},
		{"sorted", func(i int) uint64 { return uint64(i) }},
		{"Zipf", func(int) uint64 { return mild.Uint64() }},
		{"steep Zipf", func(int) uint64 { return steep.Uint64() }},
		{"scattered Zipf", func(int) uint64 { return (mild.Uint64() + 1) * 618_031 % 1e6 }},
	} {
		if testing.Short() && shape.name != "Zipf" {
			continue
		}
		keys, counts := manyKeys(shape.key)
		best := bestFullest(counts, 8)
		for from, path := range map[string]func(*testing.T, []string) string{"files": asFiles, "a stream": asStream} {
			t.Run(shape.name+" from "+from, func(t *testing.T) {
				results, stage := run(t, summing(partition.Balanced[string, int]()).From(lines.Read(path(t, keys))), reparto.Options{Reducers: 8})
				parts := make([]int64, 8)
				for i, r := range results {
					if r.Sum != counts[r.Key] || i > 0 && (r.Key <= results[i-1].Key || r.Part < results[i-1].Part) {
						t.Fatalf("result %d, %v, is out of order or does not have %d records", i, r, counts[r.Key])
					}
					parts[r.Part] += int64(r.Sum)
				}
				if len(results) != len(counts) || !slices.Equal(parts, loads(stage)) {
					t.Errorf("%d of %d keys, in parts of %v that are reported as %v", len(results), len(counts), parts, loads(stage))
				}
				excess := 100 * (float64(slices.Max(parts))/float64(best) - 1)
				if t.Logf("the fullest part is %.1f%% over the best", excess); excess < 0 || excess > 5 {
					t.Errorf("the parts are %v, and the fullest could have %d", parts, best)
				}
			})
		}
	}
}

func TestBalancedLimitsDoNotDependOnTheRun(t *testing.T) {
	keys, _ := manyKeys(func(i int) uint64 { return uint64(i) * 7919 % 5000 })
	job, dir := summing(partition.Balanced[string, int]()), asFiles(t, keys)
	want, _ := run(t, job.From(lines.Read(dir)), reparto.Options{Reducers: 8, Workers: 1})
	for _, combine := range []func(*int, int){nil, reparto.Add[int]} {
		for _, options := range []reparto.Options{{Workers: 4, SplitSize: 9999}, {Workers: 2, Memory: 256 << 10}} {
			if testing.Short() && options.Memory > 0 {
				continue
			}
			job.Combine, options.Reducers = combine, 8
			if got, _ := run(t, job.From(lines.Read(dir)), options); !slices.Equal(got, want) {
				t.Errorf("the parts differ with %+v", options)
			}
		}
	}
}

func TestBalancedWithFewKeysOrACompare(t *testing.T) {
	job := summing(partition.Balanced[int, int]())
	for want, keys := range map[string][]int{"[]": nil, "[{0 4 2}]": {4, 4}, "[{0 4 1} {1 5 1}]": {5, 4}} {
		got, _ := run(t, job.From(reparto.Slice(keys)), reparto.Options{Reducers: 8})
		prints(t, got, want)
	}
	job.Compare = func(a, b []byte) int { return bytes.Compare(b, a) }
	got, _ := run(t, job.From(reparto.Slice([]int{2, 1, 4, 3})), reparto.Options{Reducers: 2})
	prints(t, got, "[{0 4 1} {0 3 1} {1 2 1} {1 1 1}]")
}

func TestAllWorkersCombineAHotKey(t *testing.T) {
	const n, workers, hot = 100_000, 4, 0
	// Each worker waits at its first hot record until all have one.
	var started sync.WaitGroup
	started.Add(workers)
	patience, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	go func() { started.Wait(); cancel() }()
	var mapping, late atomic.Int64

	job := summing(partition.Hash[int, int]())
	job.Map, job.SetupMap = nil, func(out *reparto.Emitter[int, int]) (func(int) error, error) {
		mapping.Add(1)
		out.Cleanup(func() error { mapping.Add(-1); return nil })
		meet := sync.OnceFunc(func() { started.Done(); <-patience.Done() })
		return func(key int) error {
			if key == hot {
				meet()
			}
			out.Emit(key, 1)
			return nil
		}, nil
	}
	job.Combine = func(acc *int, n int) {
		if *acc += n; mapping.Load() == 0 {
			late.Add(1)
		}
	}
	keys := numbers(n, func(i int) int { return i % 2 * i })
	results, stage := run(t, job.From(reparto.Slice(keys)), reparto.Options{Reducers: 4, Workers: workers, SplitSize: 32 << 10})

	if errors.Is(patience.Err(), context.DeadlineExceeded) {
		t.Error("some worker never had the hot key")
	}
	if len(results) != n/2+1 || results[0].Sum != n/2 {
		t.Fatalf("%d results, the first %v", len(results), results[0])
	}
	if late.Load() > n/100 {
		t.Errorf("%d of the hot key's %d values were left for its reducer to combine", late.Load(), n/2)
	}
	reducer, other := stage.Reducers[results[0].Part], stage.Reducers[(results[0].Part+1)%4]
	if reducer.Bytes > other.Bytes*11/10 {
		t.Errorf("its reducer got %d bytes, and another %d", reducer.Bytes, other.Bytes)
	}
	prints(t, reducer.Heaviest[0], "{0 50000}")
}

func liveHeap() int64 {
	var memory runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties the pools
	runtime.ReadMemStats(&memory)
	return int64(memory.HeapAlloc)
}

func TestAGroupLargerThanMemoryStreams(t *testing.T) {
	type value struct {
		N       int
		Padding []byte
	}
	const n, padding, budget = 64 << 10, 1 << 10, 4 << 20
	for name, p := range map[string]partition.Partitioner[string, value]{"Hash": {}, "Balanced": partition.Balanced[string, value]()} {
		before, filler := liveHeap(), make([]byte, padding)
		job := reparto.Job[int, string, value, int]{
			Map: func(i int, out *reparto.Emitter[string, value]) error {
				out.Emit("one", value{i, filler})
				return nil
			},
			Partitioner: p,
			Reduce: func(g *reparto.Group[string, value], out *reparto.Output[int]) error {
				seen := 0
				for v := range g.Values() {
					if v.N != seen {
						return fmt.Errorf("value %d came in place of %d", v.N, seen)
					}
					if seen++; seen%(n/2) == 0 {
						if held := liveHeap() - before; held > n*padding/4 {
							return fmt.Errorf("%d bytes are held, of a group of %d", held, n*padding)
						}
					}
				}
				out.Write(seen)
				return nil
			},
		}
		got, stage := run(t, job.From(reparto.Slice(numbers(n, func(i int) int { return i }))), reparto.Options{Reducers: 2, Workers: 2, Memory: budget})
		if !slices.Equal(got, []int{n}) || stage.SpilledBytes == 0 {
			t.Errorf("%s: got %v, with %d bytes spilled", name, got, stage.SpilledBytes)
		}
	}
}
