package input_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/reparto/reparto/input"
)

const member = "k,v\na,1\n"

// members returns member in each compression. Go has no writer of bzip2.
func members(t *testing.T) map[string][]byte {
	t.Helper()
	var gzipped bytes.Buffer
	w := gzip.NewWriter(&gzipped)
	_, _ = io.WriteString(w, member)
	encoder, err := zstd.NewWriter(nil)
	if w.Close() != nil || err != nil {
		t.Fatal(err)
	}
	return map[string][]byte{
		"gzip":  gzipped.Bytes(),
		"zstd":  encoder.EncodeAll([]byte(member), nil),
		"bzip2": []byte("\x42\x5A\x68\x39\x31\x41\x59\x26\x53\x59\x52\x45\x39\x27\x00\x00\x03\x59\x80\x00\x10\x00\x04\x20\x00\x20\x08\x01\x00\x20\x00\x22\x18\x68\x30\x02\x50\x39\x61\x77\x24\x53\x85\x09\x05\x24\x53\x92\x70"),
	}
}

func readStored(t *testing.T, stored []byte) (content, compression string, err error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "in.csv")
	if err := os.WriteFile(path, stored, 0o666); err != nil {
		t.Fatal(err)
	}
	file, err := input.Ref{Path: path, Size: int64(len(stored))}.Open(t.Context(), nil)
	if err != nil {
		return "", "", err
	}
	defer file.Close()
	all, err := io.ReadAll(file.Reader())
	return string(all), file.Compression, err
}

func TestJoinedMembers(t *testing.T) {
	for name, stored := range members(t) {
		if got, compression, err := readStored(t, bytes.Repeat(stored, 3)); got != strings.Repeat(member, 3) || compression != name || err != nil {
			t.Errorf("%s: got %q in %s, %v", name, got, compression, err)
		}
	}
}

func TestAFileCutShortIsAnError(t *testing.T) {
	const signature = 10
	for name, stored := range members(t) {
		twice := bytes.Repeat(stored, 2)
		for size := signature; size < len(twice); size++ {
			if got, _, err := readStored(t, twice[:size]); size != len(stored) && (err == nil || !strings.Contains(err.Error(), name)) {
				t.Errorf("%s cut to %d of %d bytes: got %q, %v", name, size, len(twice), got, err)
			}
		}
	}
}
