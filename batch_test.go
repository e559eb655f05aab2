package reparto_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/reparto/reparto"
	"github.com/reparto/reparto/format/lines"
	"github.com/reparto/reparto/partition"
)

type listJob = reparto.Job[string, []byte, int, string]

// pairOf gives some lines no pair, and rejects others.
func pairOf(key []byte, line string, at reparto.Position) (_ []byte, value int, ok bool, err error) {
	n, _ := strconv.Atoi(line)
	if n%997 == 0 {
		return key, 0, false, reparto.Reject("n", errors.New("unlucky"))
	}
	return strconv.AppendInt(key[:0], int64(n%300), 10), int(at.Offset), n%7 != 0 || n > 5000, nil
}

func byRecord(line string, out *reparto.Emitter[[]byte, int]) error {
	key, value, ok, err := pairOf(nil, line, out.Position())
	if ok {
		out.Emit(key, value)
	}
	return err
}

func byBatch(*reparto.Emitter[[]byte, int]) (func(*reparto.Batch[string, []byte, int]), error) {
	return func(b *reparto.Batch[string, []byte, int]) {
		for i, line := range slices.Backward(b.Records) {
			var ok bool
			var err error
			if b.Keys[i], b.Values[i], ok, err = pairOf(b.Keys[i], line, b.Position(i)); !ok {
				b.Drop(i, err)
				b.Drop(i, errors.New("only the first call counts"))
			}
		}
	}, nil
}

func TestBatchesGiveWhatRecordsDo(t *testing.T) {
	source := lines.Read(numbered(t, 10_000))
	for name, job := range map[string]listJob{
		"in order":  {},
		"any order": {AnyOrder: true},
		"combined":  {Combine: reparto.Add[int]},
		"at random": {Partitioner: partition.Random[[]byte, int](partition.Keep, 1), Reducers: 3},
	} {
		t.Run(name, func(t *testing.T) {
			job.Reduce = func(g *reparto.Group[[]byte, int], out *reparto.Output[string]) error {
				values := slices.Collect(g.Values())
				if job.AnyOrder {
					slices.Sort(values)
				}
				out.Write(fmt.Sprint(string(g.Key()), values))
				return nil
			}
			plain, batched := job, job
			plain.Map, plain.AnyOrder, batched.SetupBatch = byRecord, false, byBatch
			wantError(t, failure(t, batched.From(source), nil), "in.txt:997: column n: unlucky")

			rejects := filepath.Join(t.TempDir(), "plain.csv")
			want := collect(t, plain.From(source), &reparto.Options{Rejects: rejects})
			for _, options := range []reparto.Options{{}, {Workers: 3, SplitSize: 900, Memory: 100 << 10}} {
				options.Rejects = filepath.Join(t.TempDir(), "batched.csv")
				same(t, collect(t, batched.From(source), &options), want)
				same(t, read(t, options.Rejects), read(t, rejects))
			}
		})
	}
}

func TestAPanicInABatchNamesItsStart(t *testing.T) {
	job := countJob{SetupBatch: func(*emitter) (func(*reparto.Batch[string, string, int]), error) {
		return func(*reparto.Batch[string, string, int]) { panic("unlucky") }, nil
	}}
	source := lines.Read(numbered(t, 3))
	wantError(t, failure(t, job.From(source), nil), "in.txt:1: ", "records from here on", "unlucky", "batch_test.go")
	job.Map = emitOne
	wantError(t, failure(t, job.From(source), nil), "both SetupBatch and a Map")
}
