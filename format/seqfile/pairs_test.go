package seqfile

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/reparto/reparto"
	"github.com/reparto/reparto/input"
	"github.com/reparto/reparto/writable"
)

func TestEveryWayOfReadingAgrees(t *testing.T) {
	records := randomPairs(600, 8000)
	eachLayout(t, func(t *testing.T, format pairs) {
		content := write(t, format, records...)
		if other, _ := tryWrite(format, records, 7); !bytes.Equal(content, other) {
			t.Error("the bytes depend on where writes end")
		}
		want, err := readSplits(format, content, len(content), 1<<20)
		must(t, err)
		if len(want) != len(records) {
			t.Fatalf("read %d of %d records", len(want), len(records))
		}
		for i, p := range want {
			if p.record != records[i] || p.line != int64(i+1) || i > 0 && p.offset <= want[i-1].offset {
				t.Fatalf("record %d is wrong, or has line %d and offset %d", i, p.line, p.offset)
			}
		}

		stream := input.NewStream("s", iotest.DataErrReader(iotest.HalfReader(bytes.NewReader(content))))
		if got, _, err := read(format, stream, input.Request{BlockSize: 5000}); err != nil || !slices.Equal(got, want) {
			t.Errorf("a stream differs: %v", err)
		}
		h, err := readHeader(input.NewFile("f", content), 1<<20)
		must(t, err)
		after := int(h.size) + 1
		mark := after + bytes.Index(content[after:], h.mark)
		if mark < after {
			t.Fatal("the file has no second section")
		}
		for i, step := range []int{30_000, mark - 1, mark, mark + 1, mark + markSize} {
			if got, err := readSplits(format, content, step, 1+i*i*999); err != nil || !slices.Equal(got, want) {
				t.Errorf("splits of %d bytes differ: %v", step, err)
			}
		}
	})
}

func TestSplitsOfAFewBytes(t *testing.T) {
	eachLayout(t, func(t *testing.T, format pairs) {
		for _, n := range []int{0, 3} {
			got, err := readSplits(format, write(t, format, randomPairs(n, 10)...), 1, 1)
			if err != nil || len(got) != n {
				t.Errorf("read %d of %d records: %v", len(got), n, err)
			}
		}
	})
}

func TestOffsetsGrowWhenABlockHasMoreRecordsThanBytes(t *testing.T) {
	type empty = reparto.Pair[writable.Null, writable.Null]
	format := Pairs[writable.Null, writable.Null]{Codec: Zstd}
	content := write(t, format, make([]empty, blockSize/2+10)...)
	got, err := readSplits(format, content, 50, 1)
	if err != nil || len(got) != blockSize/2+10 {
		t.Fatalf("read %d records: %v", len(got), err)
	}
	for i := 1; i < len(got); i++ {
		if got[i].offset <= got[i-1].offset {
			t.Fatalf("offset %d follows %d", got[i].offset, got[i-1].offset)
		}
	}
}

func TestNestedFileHasAnotherMarker(t *testing.T) {
	inner := string(write(t, pairs{}, randomPairs(100, 8000)...))
	got, err := readSplits(pairs{}, write(t, pairs{}, pair{Key: 1, Value: inner}, pair{Key: 2, Value: inner}), 10_000, 4096)
	if err != nil || len(got) != 2 || got[1].record.Value != inner {
		t.Errorf("read %d records: %v", len(got), err)
	}
}

func TestWriterRefusesItsOwnMarker(t *testing.T) {
	records := randomPairs(100, 8000)
	records = append(records, pair{Key: 0, Value: string(write(t, pairs{}, records...))})
	if _, err := tryWrite(pairs{}, records, 1); err == nil || !strings.Contains(err.Error(), "sync marker") {
		t.Errorf("got %v", err)
	}
}

func TestMarkInDataIsNeverMisread(t *testing.T) {
	// What follows the false mark is a well-formed record.
	encode, err := pairs{}.NewEncoder()
	must(t, err)
	blank := bytes.Repeat([]byte("?"), markSize)
	value, err := encode(bytes.Clone(blank), &pair{Key: 666, Value: "forged"})
	must(t, err)
	content := write(t, pairs{}, pair{Key: 1, Value: string(value)}, pair{Key: 2, Value: "b"})
	h, err := readHeader(input.NewFile("f", content), 1<<20)
	must(t, err)
	content = bytes.Replace(content, blank, h.mark, 1)

	for step := 1; step <= len(content); step++ {
		got, err := readSplits(pairs{}, content, step, 1)
		if step <= bytes.Index(content, h.mark) {
			wantError(t, err, "runs across a sync mark")
		} else if err != nil || len(got) != 2 || got[1].record != (pair{Key: 2, Value: "b"}) {
			t.Fatalf("splits of %d: got %v, %v", step, got, err)
		}
	}
}

func TestOtherClassesAreNamed(t *testing.T) {
	_, err := Pairs[int32, string]{}.Open(input.NewFile("f", write(t, pairs{})), input.Request{})
	wantError(t, err, "org.apache.hadoop.io.LongWritable")
}

func TestBadOptionsFailEarly(t *testing.T) {
	for _, format := range []pairs{{PerRecord: true}, {Codec: bzip}, {Codec: -1}} {
		if _, err := format.NewEncoder(); err == nil {
			t.Errorf("%+v was accepted", format)
		}
	}
}

func TestWriteErrorIsReported(t *testing.T) {
	r, w := io.Pipe()
	r.Close()
	out, err := pairs{}.NewWriter(w)
	must(t, err)
	if err := out.Close(); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func TestBadValueIsRejectedAlone(t *testing.T) {
	content := write(t, pairs{}, pair{Key: 1, Value: "one"}, pair{Key: 2, Value: "two"}, pair{Key: 3, Value: "three"})
	content = bytes.Replace(content, []byte("\x03two"), []byte("\x09two"), 1)
	feed, err := pairs{}.Open(input.NewFile("f", content), input.Request{BlockSize: 1000})
	must(t, err)
	var got []string
	must(t, drain(feed, receiver[pair]{
		records: func(records []pair, origin input.Origin) {
			for i, r := range records {
				if origin.Line(i) != r.Key {
					t.Errorf("record %d has line %d", r.Key, origin.Line(i))
				}
				got = append(got, origin.Text(i))
			}
		},
		reject: func(bad *input.Error) error {
			got = append(got, bad.Record, bad.Error())
			return nil
		},
	}))
	want := []string{
		"1\tone", "2\t\\x0974776f",
		"f: offset 106: column value: reading org.apache.hadoop.io.Text: it claims a length of 9 where 3 bytes are left",
		"3\tthree",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func BenchmarkRead(b *testing.B) {
	records := randomPairs(200_000, 30)
	for name, format := range map[string]pairs{
		"none": {}, "snappy": {Codec: Snappy}, "zstd": {Codec: Zstd}, "deflate": {Codec: Deflate},
		"record deflate": {Codec: Deflate, PerRecord: true},
	} {
		b.Run(name, func(b *testing.B) {
			content := write(b, format, records...)
			b.SetBytes(int64(len(content)))
			b.ReportAllocs()
			for b.Loop() {
				feed, err := format.Open(input.NewFile("f", content), input.Request{BlockSize: 256 << 10})
				must(b, err)
				must(b, drain(feed, receiver[pair]{records: func([]pair, input.Origin) {}}))
			}
		})
	}
}
