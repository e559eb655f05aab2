package reparto_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/reparto/reparto"
	"github.com/reparto/reparto/format/csv"
	"github.com/reparto/reparto/format/lines"
	"github.com/reparto/reparto/partition"
	"github.com/reparto/reparto/stats"
)

type (
	counted  = reparto.Pair[string, int]
	countJob = reparto.Job[string, string, int, counted]
	emitter  = reparto.Emitter[string, int]
)

func emitOne(line string, out *emitter) error {
	out.Emit(line, 1)
	return nil
}

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666)); err != nil {
		t.Fatal(err)
	}
	return path
}

// numbered has the lines 1 to n.
func numbered(t *testing.T, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintln(&b, i+1)
	}
	return write(t, filepath.Join(t.TempDir(), "in.txt"), b.String())
}

// tree returns the content of every file below dir, by its path from there.
func tree(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			name, _ := filepath.Rel(dir, path)
			files[filepath.ToSlash(name)] = read(t, path)
		}
		return err
	})
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		t.Fatal(err)
	}
	return files
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got error %v, want one with %q", err, part)
		}
	}
}

func collect[T any](t *testing.T, source reparto.Source[T], options *reparto.Options) []T {
	t.Helper()
	results, err := reparto.Collect(t.Context(), source, options)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

func failure[T any](t *testing.T, source reparto.Source[T], options *reparto.Options) error {
	_, err := reparto.Collect(t.Context(), source, options)
	return err
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got):\n%.2000s", diff)
	}
}

func TestABadJobFailsBeforeAnyInputIsOpened(t *testing.T) {
	absent := lines.Read("no such file")
	type funcKey struct{ F func() }
	for want, err := range map[string]error{
		"Map or SetupMap": failure(t, countJob{}.From(absent), nil),
		"has no Reduce":   failure(t, reparto.Job[string, string, int, int]{Map: emitOne}.From(absent), nil),
		"the key":         failure(t, reparto.Job[string, funcKey, int, int]{Map: func(string, *reparto.Emitter[funcKey, int]) error { return nil }}.From(absent), nil),
		"Grop":            failure(t, reparto.Job[[]pair, key, string, pair]{Map: emitAll, GroupBy: []string{"Grop"}}.From(reparto.Slice[[]pair](nil)), nil),
		"must ascend":     failure(t, countJob{Map: emitOne, Partitioner: partition.Ranges[string, int]("b", "a")}.From(absent), nil),
		"needs a Combine": failure(t, countJob{Map: emitOne, Partitioner: partition.Random[string, int](partition.Merge, 1)}.From(absent), nil),
		"from 1 to 65536": failure(t, countJob{Map: emitOne, Reducers: 1 << 20}.From(absent), nil),
		"go to a folder":  failure(t, countJob{Map: emitOne, Sides: []reparto.Side{reparto.NewSideOutput("odd", textLines{})}}.From(absent), nil),
		"does not exist":  failure(t, countJob{Map: emitOne}.From(absent), nil),
	} {
		wantError(t, err, want)
	}
}

func TestAFaultInUserCodeNamesTheFirstRecordThatCausesIt(t *testing.T) {
	source := lines.Read(numbered(t, 50_000))
	isBad := func(line string) bool { return len(line) == 5 && strings.HasSuffix(line, "777") }
	sentinel := errors.New("unlucky")
	mapWith := func(fail func() error) countJob {
		return countJob{Map: func(line string, _ *emitter) error {
			if isBad(line) {
				return fail()
			}
			return nil
		}}
	}
	jobs := map[string]countJob{
		"error in Map": mapWith(func() error { return sentinel }),
		"panic in Map": mapWith(func() error { panic(sentinel) }),
		"panic in Combine": {
			Map: func(line string, out *emitter) error {
				out.Emit("", 0)
				if isBad(line) {
					out.Emit("", 1)
				}
				return nil
			},
			Combine: func(_ *int, v int) {
				if v == 1 {
					panic(sentinel)
				}
			},
		},
	}
	for name, job := range jobs {
		t.Run(name, func(t *testing.T) {
			for workers := 1; workers < 6; workers++ {
				err := failure(t, job.From(source), &reparto.Options{Workers: workers, SplitSize: 3000})
				wantError(t, err, "in.txt:10777: ", "unlucky", `"10777"`)
				if name == "error in Map" && !errors.Is(err, sentinel) {
					t.Errorf("%v does not wrap Map's error", err)
				}
				if name != "error in Map" {
					wantError(t, err, "job_test.go")
				}
			}
		})
	}
}

func TestAFaultInReduceNamesTheKey(t *testing.T) {
	for want, reduce := range map[string]func(*reparto.Group[string, int]) error{
		"unlucky":        func(*reparto.Group[string, int]) error { return errors.New("unlucky") },
		"panic: unlucky": func(*reparto.Group[string, int]) error { panic("unlucky") },
		"only once":      func(g *reparto.Group[string, int]) error { g.Value(); g.Value(); return nil },
	} {
		job := countJob{Map: emitOne, Reduce: func(g *reparto.Group[string, int], _ *reparto.Output[counted]) error {
			if g.Key() == "b" {
				return reduce(g)
			}
			return nil
		}}
		wantError(t, failure(t, job.From(reparto.Slice([]string{"a", "b", "c"})), nil), `key "b"`, want)
	}
}

func TestRejectedRecordsAreWrittenInInputOrder(t *testing.T) {
	in, rejects := numbered(t, 30_000), filepath.Join(t.TempDir(), "bad.csv")
	job := countJob{Combine: reparto.Add[int], Map: func(line string, out *emitter) error {
		if !strings.HasSuffix(line, "0") {
			return reparto.Reject("n", errors.New("not round"))
		}
		return emitOne("round", out)
	}}
	wantError(t, failure(t, job.From(lines.Read(in)), nil), "in.txt:1: column n: not round")

	got := collect(t, job.From(lines.Read(in)), &reparto.Options{Rejects: rejects, SplitSize: 2000, Workers: 4, Memory: 1 << 20})
	same(t, got, []counted{{Key: "round", Value: 3000}})
	want := []string{"file,line,column,reason,record"}
	for n := 1; n <= 30_000; n++ {
		if n%10 != 0 {
			want = append(want, fmt.Sprintf("%s,%d,n,not round,%d", in, n, n))
		}
	}
	same(t, read(t, rejects), strings.Join(want, "\n")+"\n")
}

func TestSetupCleanupAndCounters(t *testing.T) {
	job := reparto.Job[string, string, int, string]{
		SetupMap: func(out *emitter) (func(string) error, error) {
			sums := map[string]int{}
			out.Cleanup(func() error {
				for key, sum := range sums {
					out.Emit(key, sum)
				}
				return nil
			})
			return func(line string) error {
				n, err := strconv.Atoi(line)
				sums[strconv.Itoa(len(line))] += n
				out.Count("lines", 1)
				return err
			}, nil
		},
		SetupReduce: func(out *reparto.Output[string]) (func(*reparto.Group[string, int]) error, error) {
			running := 0
			out.Cleanup(func() error { out.Write("end"); return nil })
			return func(g *reparto.Group[string, int]) error {
				for sum := range g.Values() {
					running += sum
				}
				out.Write(fmt.Sprint(g.Key(), " ", running))
				return nil
			}, nil
		},
	}
	var got strings.Builder
	run, err := reparto.Run(t.Context(), job.From(lines.Read(numbered(t, 1000))), reparto.Stream(&got, textLines{}), &reparto.Options{Workers: 3, SplitSize: 100})
	if err != nil {
		t.Fatal(err)
	}
	same(t, got.String(), "1 45\n2 4950\n3 499500\n4 500500\nend\n")
	same(t, []int64{run.Counters["lines"], run.Read, run.Written}, []int64{1000, 1000, 5})
}

func TestCancellationStopsEachPhase(t *testing.T) {
	const n = 200_000
	in := numbered(t, n)
	for _, phase := range []string{"map", "reduce"} {
		ctx, cancel := context.WithCancel(t.Context())
		var calls atomic.Int64
		step := func(now string) {
			if now == phase {
				calls.Add(1)
				cancel()
			}
		}
		job := reparto.Job[string, string, int, string]{
			Map:    func(line string, out *emitter) error { step("map"); return emitOne(line, out) },
			Reduce: func(*reparto.Group[string, int], *reparto.Output[string]) error { step("reduce"); return nil },
		}
		dir := t.TempDir()
		_, err := reparto.Run(ctx, job.From(lines.Read(in)), reparto.Dir(filepath.Join(dir, "out"), textLines{}), &reparto.Options{Workers: 2, SplitSize: 64 << 10})
		if !errors.Is(err, context.Canceled) || calls.Load() > n/2 || len(tree(t, dir)) > 0 {
			t.Errorf("%s: error %v after %d calls, leaving %v", phase, err, calls.Load(), tree(t, dir))
		}
		cancel()
	}
}

func TestMapOnlyKeepsInputOrder(t *testing.T) {
	dir := t.TempDir()
	var want []string
	for file, size := range []int{3, 0, 40_000, 1, 1, 1, 9000, 2} {
		var content strings.Builder
		for i := range size {
			fmt.Fprintf(&content, "%d:%d\n", file, i)
		}
		want = append(want, read(t, write(t, filepath.Join(dir, fmt.Sprint(file)), content.String())))
	}
	for workers := 1; workers < 6; workers++ {
		options := &reparto.Options{Workers: workers, SplitSize: 1000, Memory: 1}
		same(t, collect(t, lines.Read(dir), options), strings.Fields(strings.Join(want, "")))
		same(t, runToFolder(t, lines.Read(dir), options), want)
	}
}

func TestChainsInputsAndSides(t *testing.T) {
	dir := t.TempDir()
	stop := reparto.NewSideFile(write(t, filepath.Join(dir, "stop"), "the"), io.ReadAll)
	var mapped atomic.Int64
	counts := countJob{Combine: reparto.Add[int], Sides: []reparto.Side{stop}, Map: func(word string, out *emitter) error {
		if mapped.Add(1); word != string(stop.Get(out)) {
			out.Emit(word, 1)
		}
		return nil
	}}.From(reparto.Slice(strings.Fields("the cat the dog the cat emu")))
	distinct := reparto.NewSideInput(counts, func(all []counted) (int, error) { return len(all), nil })
	rare := reparto.NewSideOutput("rare", textLines{})
	final := reparto.Job[counted, string, string, string]{
		Sides: []reparto.Side{distinct, rare},
		Map: func(c counted, out *reparto.Emitter[string, string]) error {
			if out.Emit(c.Key, fmt.Sprint(c.Value, "/", distinct.Get(out))); c.Value == 1 {
				rare.Write(out, c.Key)
			}
			return nil
		},
		Reduce: func(g *reparto.Group[string, string], out *reparto.Output[string]) error {
			out.Write(fmt.Sprint(g.Key(), slices.Collect(g.Values())))
			rare.Write(out, g.Key()[:1])
			return nil
		},
	}.From(counts, reparto.With(reparto.Slice([]int{7}), func(n int, out *reparto.Emitter[string, string]) error {
		out.Emit("cat", strconv.Itoa(n))
		return nil
	}))

	var first []string
	out := filepath.Join(dir, "out")
	run, err := reparto.Run(t.Context(), final, reparto.Dir(out, textLines{}).Preview(2, &first), nil)
	if err != nil {
		t.Fatal(err)
	}
	same(t, tree(t, out), map[string]string{
		"_SUCCESS": "", "part-r-00000": "cat[2/3 7]\ndog[1/3]\nemu[1/3]\n",
		"_rare/part-m-00000": "dog\nemu\n", "_rare/part-r-00000": "c\nd\ne\n",
	})
	same(t, first, []string{"cat[2/3 7]", "dog[1/3]"})
	same(t, []int{int(mapped.Load()), len(run.Stages)}, []int{7, 2})
	same(t, run.Stages[0].Reducers[0].Heaviest[0], stats.Key{Name: "cat", Records: 2})
}

func TestBadRecordsOfASideInputAreRejectedOnce(t *testing.T) {
	dir := t.TempDir()
	type row struct{ N int }
	in, extra := write(t, filepath.Join(dir, "in.csv"), "n\n1\n2\nthree\n"), write(t, filepath.Join(dir, "extra.csv"), "n\nten\n20\n")
	side := reparto.NewSideInput(csv.Read[row](extra), func(all []row) (int, error) { return all[0].N, nil })
	add := reparto.MapOnly[row, row]{Sides: []reparto.Side{side}, Map: func(r row, out *reparto.Output[row]) error {
		out.Write(row{r.N + side.Get(out)})
		return nil
	}}
	twice := add.From(add.From(csv.Read[row](in)))
	wantError(t, failure(t, twice, nil), "extra.csv:2: column n")

	var got strings.Builder
	rejects := filepath.Join(dir, "rejects.csv")
	run, err := reparto.Run(t.Context(), twice, reparto.Stream(&got, csv.Write[row]()), &reparto.Options{Rejects: rejects})
	if err != nil {
		t.Fatal(err)
	}
	same(t, got.String(), "n\n41\n42\n")
	same(t, []int64{run.Read, run.Counters[stats.Rejected]}, []int64{5, 2})
	same(t, regexp.MustCompile(`\w+\.csv,\d`).FindAllString(read(t, rejects), -1), []string{"in.csv,4", "extra.csv,2"})
}

func TestFoldersTakeAnyTextAndReadBack(t *testing.T) {
	out := filepath.Join(t.TempDir(), "a", "out")
	values := []string{"../../x", "b/c", "", "plain", "50%", "dot.", "plain"}
	sink := reparto.Folders(out, "k", func(s string) string { return s }, textLines{})
	if _, err := reparto.Run(t.Context(), reparto.Slice(values), sink, &reparto.Options{SplitSize: 1}); err != nil {
		t.Fatal(err)
	}
	same(t, tree(t, filepath.Dir(out)), map[string]string{
		"out/_SUCCESS": "", "out/k=..%2F..%2Fx/part-m-00000": "../../x\n", "out/k=b%2Fc/part-m-00000": "b/c\n",
		"out/k=__HIVE_DEFAULT_PARTITION__/part-m-00000": "\n", "out/k=plain/part-m-00000": "plain\nplain\n",
		"out/k=50%25/part-m-00000": "50%\n", "out/k=dot%2E/part-m-00000": "dot.\n",
	})
}

func TestTooManyFoldersAreRefusedBeforeAnyIsMade(t *testing.T) {
	dir := t.TempDir()
	sink := reparto.Folders(filepath.Join(dir, "out"), "n", func(s string) string { return s }, textLines{})
	_, err := reparto.Run(t.Context(), lines.Read(numbered(t, 100_001)), sink, nil)
	wantError(t, err, "more than 100000 values")
	same(t, len(tree(t, dir)), 0)
}

func TestCombineNeverAliasesTheCallersMemory(t *testing.T) {
	job := reparto.Job[string, string, []byte, reparto.Pair[string, []byte]]{
		SetupMap: func(out *reparto.Emitter[string, []byte]) (func(string) error, error) {
			var reused []byte
			return func(line string) error {
				reused = append(reused[:0], line...)
				out.Emit(line[len(line)-1:], reused)
				return nil
			}, nil
		},
		Combine: func(acc *[]byte, v []byte) {
			if string(v) < string(*acc) {
				*acc = append((*acc)[:0], v...)
			}
		},
	}
	for _, memory := range []int64{0, 200 << 10} {
		for digit, p := range collect(t, job.From(lines.Read(numbered(t, 9999))), &reparto.Options{Memory: memory, SplitSize: 500}) {
			same(t, string(p.Value), []string{"10", "1", "1002", "1003", "1004", "1005", "1006", "1007", "1008", "1009"}[digit])
		}
	}
}

func TestAHugeGroupStreamsInOrderAndMayBeLeftEarly(t *testing.T) {
	job := reparto.Job[string, bool, string, int]{
		Map: func(line string, out *reparto.Emitter[bool, string]) error {
			out.Emit(false, line)
			out.Emit(true, line)
			return nil
		},
		Reduce: func(g *reparto.Group[bool, string], out *reparto.Output[int]) error {
			n := 0
			for line := range g.Values() {
				if n++; line != strconv.Itoa(n) || !g.Key() && n == 10 {
					break
				}
			}
			out.Write(n)
			return nil
		},
	}
	var got []int
	run, err := reparto.Run(t.Context(), job.From(lines.Read(numbered(t, 300_000))), reparto.Each(func(n int) error {
		got = append(got, n)
		return nil
	}), &reparto.Options{Memory: 1 << 20, Workers: 3})
	if err != nil || run.Stages[0].SpilledBytes == 0 {
		t.Fatalf("error %v, or nothing spilled", err)
	}
	same(t, got, []int{10, 300_000})
	same(t, run.Stages[0].Reducers[0].Records, 600_000)
}

func TestStringsOfAGroupMayBeKept(t *testing.T) {
	type key struct {
		Plain, Escaped string
		Reversed       string `key:"desc"`
	}
	pairOf := func(line string) reparto.Pair[key, string] {
		return reparto.Pair[key, string]{Key: key{line[:1], "\x00"[:len(line)%2] + line, line}, Value: "v" + line}
	}
	for _, groupBy := range [][]string{nil, {"Plain"}} {
		job := reparto.Job[string, key, string, int]{
			Map: func(line string, out *reparto.Emitter[key, string]) error {
				out.Emit(pairOf(line).Key, pairOf(line).Value)
				return nil
			},
			GroupBy: groupBy,
			SetupReduce: func(out *reparto.Output[int]) (func(*reparto.Group[key, string]) error, error) {
				var kept []reparto.Pair[key, string]
				out.Cleanup(func() error {
					out.Write(len(slices.DeleteFunc(kept, func(p reparto.Pair[key, string]) bool { return p != pairOf(p.Value[1:]) })))
					return nil
				})
				return func(g *reparto.Group[key, string]) error {
					for k, v := range g.All() {
						kept = append(kept, reparto.Pair[key, string]{Key: k, Value: v})
					}
					return nil
				}, nil
			},
		}
		for _, memory := range []int64{0, 1 << 20} {
			same(t, collect(t, job.From(lines.Read(numbered(t, 60_000))), &reparto.Options{Memory: memory}), []int{60_000})
		}
	}
}
