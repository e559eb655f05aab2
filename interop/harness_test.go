package interop

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/reparto/reparto"
	"github.com/reparto/reparto/format/seqfile"
	"github.com/reparto/reparto/input"
)

// A sample is some values of one type. Its files, named as Oracle.java
// describes, have each of them as both key and value.
type sample interface {
	write(t *testing.T, layout string) []byte
	check(t *testing.T, content []byte)
	hashes(name string) string
}

type typed[T any] struct {
	values    []T
	hash      func(T) int32
	partition func(T, int) int
}

var codecs = map[string]seqfile.Codec{
	"deflate": seqfile.Deflate, "gzip": seqfile.Gzip, "snappy": seqfile.Snappy, "zstd": seqfile.Zstd,
}

func (s typed[T]) write(t *testing.T, layout string) []byte {
	kind, codec, _ := strings.Cut(layout, "-")
	format := seqfile.Pairs[T, T]{Codec: codecs[codec], PerRecord: kind == "record"}
	encode, err := format.NewEncoder()
	must(t, err)
	var records []byte
	for _, v := range s.values {
		records, err = encode(records, &reparto.Pair[T, T]{Key: v, Value: v})
		must(t, err)
	}
	var file bytes.Buffer
	w, err := format.NewWriter(&file)
	must(t, err)
	_, err = w.Write(records)
	must(t, errors.Join(err, w.Close()))
	return file.Bytes()
}

func (s typed[T]) check(t *testing.T, content []byte) {
	size := int64(len(content))
	for _, step := range []int64{size, size/20 + 1} {
		count := 0
		to := receiver[reparto.Pair[T, T]](func(pairs []reparto.Pair[T, T]) {
			for _, got := range pairs {
				v := s.values[count%len(s.values)]
				if diff := cmp.Diff(reparto.Pair[T, T]{Key: v, Value: v}, got, cmpopts.EquateEmpty(), cmpopts.EquateNaNs()); diff != "" {
					t.Fatalf("record %d (-want +got):\n%s", count, diff)
				}
				count++
			}
		})
		for start := int64(0); start < size; start += step {
			request := input.Request{Start: start, End: min(start+step, size), BlockSize: 64 << 10}
			feed, err := seqfile.Pairs[T, T]{}.Open(input.NewFile("sample", content), request)
			must(t, err)
			must(t, drain(feed.Next, to))
		}
		if count != len(s.values) {
			t.Fatalf("read %d records in splits of %d bytes, want %d", count, step, len(s.values))
		}
	}
}

func (s typed[T]) hashes(name string) (lines string) {
	for _, v := range s.values {
		if s.hash != nil {
			lines += fmt.Sprintln(name, s.hash(v), s.partition(v, 7))
		}
	}
	return lines
}

// checkFile reads a file that Hadoop wrote. If it is not compressed, ours must
// also have the same bytes, but for the marker.
func checkFile(t *testing.T, path string) {
	t.Run(filepath.Base(path), func(t *testing.T) {
		name := strings.Split(filepath.Base(path), ".")
		theirs, err := os.ReadFile(path)
		must(t, err)
		s := samples[name[0]]
		s.check(t, theirs)
		if name[1] == "none" && name[0] != "many" { // its sync marks may lie elsewhere
			if diff := cmp.Diff(withoutMarker(theirs), withoutMarker(s.write(t, "none"))); diff != "" {
				t.Errorf("bytes (-Hadoop +ours):\n%s", diff)
			}
		}
	})
}

func withoutMarker(file []byte) []byte {
	const flagsAndMetadata = "\x00\x00\x00\x00\x00\x00"
	header, rest, _ := bytes.Cut(file, []byte(flagsAndMetadata))
	return append(bytes.Clone(header), rest[16:]...)
}

type receiver[T any] func([]T)

func (r receiver[T]) Records(records []T, _ input.Origin) error { r(records); return nil }
func (receiver[T]) Reject(bad *input.Error) error               { return bad }
func (receiver[T]) Clue(input.Clue)                             {}
func (receiver[T]) Count(string, int64)                         {}

func drain[T any](next func() (input.Block[T], error), to receiver[T]) error {
	for {
		block, err := next()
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

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
