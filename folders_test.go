package reparto_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/reparto/reparto"
	"github.com/reparto/reparto/format/lines"
)

func TestFoldersKeepInputOrderWhetherOpenOrNot(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var records []string
	want := map[string]string{"_SUCCESS": ""}
	builders := map[string]*strings.Builder{}
	for i := range 30_000 {
		folder := strings.Repeat("x", r.IntN(2)*17) + strconv.Itoa(r.IntN(1+r.IntN(8)))
		records = append(records, fmt.Sprintf("%s %0*d", folder, 200, i))
		if builders[folder] == nil {
			builders[folder] = &strings.Builder{}
		}
		builders[folder].WriteString(records[i] + "\n")
	}
	for folder, b := range builders {
		want["k="+folder+"/part-m-00000"] = b.String()
	}
	source := lines.Read(write(t, filepath.Join(t.TempDir(), "in.txt"), strings.Join(records, "\n")))
	// The memory decides whether none, some or all of the files are kept open.
	for _, options := range []reparto.Options{{Memory: 1 << 20}, {Memory: 200 << 20, SplitSize: 5000}, {Memory: 4 << 30, SplitSize: 3 << 20}} {
		out := filepath.Join(t.TempDir(), "out")
		options.Workers = 3
		sink := reparto.Folders(out, "k", func(s string) string { return strings.Fields(s)[0] }, textLines{})
		if _, err := reparto.Run(t.Context(), source, sink, &options); err != nil {
			t.Fatal(err)
		}
		same(t, tree(t, out), want)
	}
}
