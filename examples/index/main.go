// Index lists, for each word, the files that have it.
package main

import (
	"path/filepath"
	"strings"
	"unicode"

	"github.com/reparto/reparto"
	"github.com/reparto/reparto/app"
)

type posting struct{ Word, File string }

type entry struct {
	Word  string
	Count int
	Files []string
}

func isNoLetter(r rune) bool { return !unicode.IsLetter(r) }

func main() {
	app.Main(reparto.Job[string, posting, int, entry]{
		Map: func(line string, out *reparto.Emitter[posting, int]) error {
			file := filepath.ToSlash(out.File())
			for word := range strings.FieldsFuncSeq(strings.ToLower(line), isNoLetter) {
				out.Emit(posting{word, file}, 1)
			}
			return nil
		},
		Combine: reparto.Add[int],
		GroupBy: []string{"Word"},
		Reduce: func(word *reparto.Group[posting, int], out *reparto.Output[entry]) error {
			e := entry{Word: word.Key().Word}
			for p, count := range word.All() {
				e.Count, e.Files = e.Count+count, append(e.Files, p.File)
			}
			out.Write(e)
			return nil
		},
	})
}
