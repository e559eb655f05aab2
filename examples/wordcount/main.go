// Wordcount counts the words of text files.
package main

import (
	"github.com/reparto/reparto"
	"github.com/reparto/reparto/app"
)

type count = reparto.Pair[string, int]

var job = reparto.Job[string, string, int, count]{
	Map: func(word string, out *reparto.Emitter[string, int]) error {
		out.Emit(word, 1)
		return nil
	},
	Combine: reparto.Add[int],
}

func main() {
	app.MainFunc(func(in *app.Inputs) (reparto.Source[count], error) {
		return job.From(app.Words(in, in.Args...)), nil
	})
}
