package seqfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/reparto/reparto"
	"github.com/reparto/reparto/input"
	"github.com/reparto/reparto/output"
)

// Files are exchanged with Hadoop itself in package interop.

type (
	pair  = reparto.Pair[int64, string]
	pairs = Pairs[int64, string]
)

func eachLayout(t *testing.T, test func(*testing.T, pairs)) {
	t.Run("none", func(t *testing.T) { test(t, pairs{}) })
	for codec := Deflate; codec <= Zstd; codec++ {
		name := strings.TrimPrefix(codecClasses[codec], codecPackage)
		t.Run("block "+name, func(t *testing.T) { test(t, pairs{Codec: codec}) })
		t.Run("record "+name, func(t *testing.T) { test(t, pairs{Codec: codec, PerRecord: true}) })
	}
}

func randomPairs(n, longest int) []pair {
	r := rand.New(rand.NewPCG(1, 2))
	all := make([]pair, n)
	for i := range all {
		var text []byte
		for size := r.IntN(longest); len(text) < size; {
			text = fmt.Appendf(text, "%x %s", r.Uint32(), strings.Repeat("ñ", r.IntN(min(20, longest))))
		}
		all[i] = pair{Key: r.Int64(), Value: string(text)}
	}
	return all
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tryWrite gives the writer perWrite records at a time.
func tryWrite[T any](format output.Format[T], records []T, perWrite int) ([]byte, error) {
	encode, err := format.NewEncoder()
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	w, err := format.NewWriter(&file)
	var buf []byte
	for i := 0; i < len(records) && err == nil; i++ {
		if buf, err = encode(buf, &records[i]); err == nil && (i%perWrite == 0 || i == len(records)-1) {
			_, err = w.Write(buf)
			buf = buf[:0]
		}
	}
	if err == nil {
		err = w.Close()
	}
	return file.Bytes(), err
}

func write[T any](t testing.TB, format output.Format[T], records ...T) []byte {
	t.Helper()
	content, err := tryWrite(format, records, 100)
	must(t, err)
	return content
}

type receiver[T any] struct {
	records func([]T, input.Origin)
	reject  func(*input.Error) error
}

func (r receiver[T]) Records(records []T, origin input.Origin) error {
	r.records(records, origin)
	return nil
}

func (r receiver[T]) Reject(bad *input.Error) error {
	if r.reject == nil {
		return bad
	}
	return r.reject(bad)
}

func (receiver[T]) Clue(input.Clue)     {}
func (receiver[T]) Count(string, int64) {}

func drain[T any](feed input.Feed[T], to receiver[T]) error {
	for {
		block, err := feed.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = block(to)
		}
		if err != nil {
			return err
		}
	}
}

type placed[T any] struct {
	record       T
	offset, line int64
}

// read runs a few blocks at once. It returns the records before the first error.
func read[T any](format input.Format[T], file *input.File, request input.Request) (all []placed[T], lines int64, err error) {
	feed, err := format.Open(file, request)
	for err == nil {
		var found [3][]placed[T]
		var errs [3]error
		var running sync.WaitGroup
		for i := range found {
			var block input.Block[T]
			if block, errs[i] = feed.Next(); errs[i] != nil {
				break
			}
			running.Go(func() {
				errs[i] = block(receiver[T]{records: func(records []T, origin input.Origin) {
					for j, r := range records {
						found[i] = append(found[i], placed[T]{r, origin.Offset(j), origin.Line(j)})
					}
				}})
			})
		}
		running.Wait()
		for i := 0; i < len(found) && err == nil; i++ {
			all, err = append(all, found[i]...), errs[i]
		}
	}
	if err == io.EOF {
		return all, feed.Extent().Lines, nil
	}
	return all, 0, err
}

// readSplits reads a file in parts of step bytes, and numbers lines throughout.
func readSplits[T any](format input.Format[T], content []byte, step, blockSize int) (all []placed[T], err error) {
	var before int64
	for start := 0; start < len(content); start += step {
		request := input.Request{Start: int64(start), End: int64(min(start+step, len(content))), BlockSize: blockSize, MaxRecord: 4 << 20}
		part, lines, err := read(format, input.NewFile("f", content), request)
		for _, p := range part {
			p.line += before
			all = append(all, p)
		}
		if err != nil {
			return all, err
		}
		before += lines
	}
	return all, nil
}

// wantError returns the offset of the error.
func wantError(t *testing.T, err error, text string) int64 {
	t.Helper()
	bad, ok := errors.AsType[*input.Error](err)
	if !ok || !strings.Contains(err.Error(), text) {
		t.Fatalf("got %v, want an *input.Error with %q", err, text)
	}
	return bad.Offset
}
