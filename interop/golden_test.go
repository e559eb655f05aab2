package interop

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var layouts = []string{
	"none",
	"record-deflate", "record-gzip", "record-snappy", "record-zstd", "record-bzip2",
	"block-deflate", "block-gzip", "block-snappy", "block-zstd", "block-bzip2",
}

// goldenFiles has every type, every layout, and one file of several blocks.
func goldenFiles() []string {
	paths := []string{filepath.Join("testdata", "many.block-zstd.seq")}
	for name := range samples {
		for _, layout := range layouts {
			if name == "text" || name != "many" && layout == "none" {
				paths = append(paths, filepath.Join("testdata", name+"."+layout+".seq"))
			}
		}
	}
	return paths
}

func TestGoldenFiles(t *testing.T) {
	for _, path := range goldenFiles() {
		checkFile(t, path)
	}
}

func TestGoldenHashes(t *testing.T) {
	checkHashes(t, filepath.Join("testdata", "hashes.txt"))
}

func checkHashes(t *testing.T, path string) {
	theirs, err := os.ReadFile(path)
	must(t, err)
	var ours string
	for _, name := range slices.Sorted(maps.Keys(samples)) {
		ours += samples[name].hashes(name)
	}
	if diff := cmp.Diff(string(theirs), ours); diff != "" {
		t.Errorf("hash codes and partitions (-Hadoop +ours):\n%s", diff)
	}
}
