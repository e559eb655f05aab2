package seqfile

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/reparto/reparto/input"
)

func TestTruncation(t *testing.T) {
	records := randomPairs(3, 20)
	eachLayout(t, func(t *testing.T, format pairs) {
		content := write(t, format, records...)
		// The format cannot show a cut between two records or blocks.
		ends := []int{len(write(t, format))}
		for n := 1; n < len(records) && (format.Codec == None || format.PerRecord); n++ {
			ends = append(ends, len(write(t, format, records[:n]...)))
		}
		for size := range len(content) {
			whole, clean := slices.BinarySearch(ends, size)
			if clean {
				continue
			}
			for _, file := range []*input.File{input.NewFile("f", content[:size]), input.NewStream("f", bytes.NewReader(content[:size]))} {
				_, _, err := read(format, file, input.Request{BlockSize: 64})
				if offset := wantError(t, err, "truncated"); whole > 0 && offset != int64(ends[whole-1]) {
					t.Fatalf("cut at %d: %v, want offset %d", size, err, ends[whole-1])
				}
			}
		}
	})
}

func TestDamageNeverLosesRecordsSilently(t *testing.T) {
	eachLayout(t, func(t *testing.T, format pairs) {
		content := write(t, format, randomPairs(3, 20)...)
		for i := range content {
			content[i] ^= 0x81
			got, err := readSplits(format, content, len(content), 64)
			if err != nil {
				wantError(t, err, "offset")
			} else if len(got) != 3 {
				t.Errorf("with byte %d changed, read %d records", i, len(got))
			}
			content[i] ^= 0x81
		}
	})
}

func TestBadHeaders(t *testing.T) {
	good := string(write(t, pairs{Codec: Gzip}, pair{}))
	for want, content := range map[string]string{
		"not a SequenceFile": "key,value\n",
		"version 4":          strings.Replace(good, "SEQ\x06", "SEQ\x04", 1),
		"compress.LzopCodec": strings.Replace(good, "Gzip", "Lzop", 1),
		"record limit":       "SEQ\x06\x8c\x7f\xff\xff\xff" + strings.Repeat("x", 20_000),
		"negative":           "SEQ\x06\xff",
	} {
		_, err := pairs{}.Open(input.NewFile("f", []byte(content)), input.Request{MaxRecord: 10_000})
		wantError(t, err, want)
	}
}

func TestLongMetadata(t *testing.T) {
	metadata := appendSized(appendSized([]byte("Text\x00\x00\x00\x00\x00\x01"), "note"), strings.Repeat("x", 50_000))
	content := bytes.Replace(write(t, pairs{}, pair{Key: 1, Value: "a"}), []byte("Text\x00\x00\x00\x00\x00\x00"), metadata, 1)
	got, _, err := read(pairs{}, input.NewStream("f", bytes.NewReader(content)), input.Request{})
	if err != nil || len(got) != 1 {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestReadErrorIsReported(t *testing.T) {
	broken := errors.New("broken")
	stream := io.MultiReader(bytes.NewReader(write(t, pairs{}, randomPairs(100, 200)...)), iotest.ErrReader(broken))
	if _, _, err := read(pairs{}, input.NewStream("f", stream), input.Request{}); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}

func TestRecordLimit(t *testing.T) {
	const limit = 200_000
	huge, fits := pair{Key: 1, Value: strings.Repeat("x", 80*limit)}, pair{Key: 1, Value: strings.Repeat("x", limit-32)}
	eachLayout(t, func(t *testing.T, format pairs) {
		request := input.Request{BlockSize: 4096, MaxRecord: limit}
		wantRefusal(t, write(t, format, huge), request)
		got, _, err := read(format, input.NewFile("f", write(t, format, fits)), request)
		if err != nil || len(got) != 1 || got[0].record != fits {
			t.Errorf("a record within the limit: %v", err)
		}
	})
}

// Unlike ours, Hadoop's zstd frames do not say how much they hold.
func TestRecordLimitWithUnsizedFrames(t *testing.T) {
	content, err := os.ReadFile("../../interop/testdata/many.block-zstd.seq")
	must(t, err)
	wantRefusal(t, content, input.Request{MaxRecord: 200_000})
}

// wantRefusal bounds the sum of all allocations, which includes a buffer's
// earlier sizes and the codec's tables.
func wantRefusal(t *testing.T, content []byte, request input.Request) {
	t.Helper()
	runtime.GC() // twice, to empty the pools
	runtime.GC()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := readRows(input.NewFile("f", content), request)
	runtime.ReadMemStats(&after)
	wantError(t, err, "record limit")
	if total := after.TotalAlloc - before.TotalAlloc; total > uint64(10*request.MaxRecord) {
		t.Errorf("allocated %d bytes", total)
	}
}

func FuzzRead(f *testing.F) {
	paths, _ := filepath.Glob("../../interop/testdata/*.seq")
	for _, path := range paths {
		content, err := os.ReadFile(path)
		must(f, err)
		f.Add(content, uint16(len(content)/2))
	}
	f.Fuzz(func(t *testing.T, content []byte, cut uint16) {
		read := func(requests ...input.Request) (all []string, err error) {
			for _, request := range requests {
				request.MaxRecord = 1 << 16
				rows, err := readRows(input.NewFile("f", content), request)
				if err != nil {
					wantError(t, err, "offset")
					return nil, err
				}
				for _, row := range rows {
					if len(row.Strings()) != 2 {
						t.Fatalf("%q is not two cells", row)
					}
					all = append(all, string(row))
				}
			}
			return all, nil
		}
		whole, wholeErr := read(input.Request{BlockSize: 1 << 10})
		middle := int64(cut) + 1
		split, splitErr := read(input.Request{End: middle}, input.Request{Start: middle, End: middle + int64(len(content))})
		if splitErr == nil && (wholeErr != nil || !slices.Equal(whole, split)) {
			t.Errorf("split: %q; whole: %q, %v", split, whole, wholeErr)
		}
	})
}
