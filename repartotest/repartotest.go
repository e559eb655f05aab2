// Package repartotest tests jobs on slices, with the real engine.
//
// [Map], [Reduce] and [Run] return what a part of a job, or all of it, makes of
// some records. [Shake] also looks for the faults that show only on large inputs
// or on a cluster. Each ends the test if the job fails. Side outputs are dropped.
package repartotest

import (
	"io"
	"math"
	"path/filepath"
	"testing"

	"github.com/reparto/reparto"
	"github.com/reparto/reparto/codec"
	"github.com/reparto/reparto/output"
	"github.com/reparto/reparto/partition"
)

// Map returns the pairs that the job's Map emits, in that order and not combined.
func Map[I, K, V, O any](t testing.TB, job reparto.Job[I, K, V, O], records []I) []reparto.Pair[K, V] {
	t.Helper()
	pairCodec, err := codec.ForValue[reparto.Pair[K, V]]()
	check(t, err)
	var pairs []reparto.Pair[K, V]
	Run(t, reparto.Job[I, K, V, struct{}]{
		Name: job.Name, Map: job.Map, SetupMap: job.SetupMap, SetupBatch: job.SetupBatch, Sides: job.Sides,
		// A partitioner sees each pair as it is emitted, before any codec does.
		Partitioner: partition.ByValue(partition.Keep, func(key K, value V, _ int) int {
			pairs = append(pairs, pairCodec.Clone(&reparto.Pair[K, V]{Key: key, Value: value}))
			return 0
		}),
		Reduce: func(*reparto.Group[K, V], *reparto.Output[struct{}]) error { return nil },
	}, records)
	return pairs
}

// Reduce returns the job's results had its Map emitted these pairs. They may be
// in any order: they are partitioned, combined, sorted and grouped as in a run.
func Reduce[I, K, V, O any](t testing.TB, job reparto.Job[I, K, V, O], pairs []reparto.Pair[K, V]) []O {
	t.Helper()
	return Run(t, withoutMap(job), pairs)
}

// Run returns the job's results, in the order that one file would have them.
// It uses one worker, and so one map task.
func Run[I, K, V, O any](t testing.TB, job reparto.Job[I, K, V, O], records []I) []O {
	t.Helper()
	results, err := collect(t, job.From(reparto.Slice(records)), reparto.Options{})
	check(t, err)
	return results
}

func withoutMap[I, K, V, O any](job reparto.Job[I, K, V, O]) reparto.Job[reparto.Pair[K, V], K, V, O] {
	return reparto.Job[reparto.Pair[K, V], K, V, O]{
		Name: job.Name,
		Map: func(pair reparto.Pair[K, V], out *reparto.Emitter[K, V]) error {
			out.Emit(pair.Key, pair.Value)
			return nil
		},
		Combine: job.Combine, AnyOrder: job.AnyOrder, GroupBy: job.GroupBy, Compare: job.Compare,
		Partitioner: job.Partitioner, Reducers: job.Reducers,
		Reduce: job.Reduce, SetupReduce: job.SetupReduce, ParallelReduce: job.ParallelReduce,
		Sides: job.Sides,
	}
}

// collect writes to a folder, since a job with side outputs can write nowhere else.
func collect[O any](t testing.TB, source reparto.Source[O], options reparto.Options) ([]O, error) {
	options.Workers, options.TempDir = max(options.Workers, 1), t.TempDir()
	var results []O
	sink := reparto.Dir(filepath.Join(options.TempDir, "out"), checkedResults[O]{})
	_, err := reparto.Run(t.Context(), source, sink.Preview(math.MaxInt/2, &results), &options)
	return results, err
}

// checkedResults is a format that writes nothing. Results reach the test through
// their codec, so it refuses those that would arrive changed.
type checkedResults[O any] struct{}

func (checkedResults[O]) NewEncoder() (output.Encoder[O], error) {
	results, err := codec.ForValue[O]()
	return func(dst []byte, result *O) ([]byte, error) {
		return dst, roundTrip(results, "result", *result, following)
	}, err
}

func (checkedResults[O]) NewWriter(w io.Writer) (io.WriteCloser, error) { return output.Plain(w), nil }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}
