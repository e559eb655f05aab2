// Tally sums a column by key, with parameters that let tests steer it.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/reparto/reparto"
	"github.com/reparto/reparto/app"
)

type row struct {
	Name string
	N    int
}

var (
	scale  = flag.Int("scale", 1, "multiply each number by this")
	double = flag.Bool("double", false, "and by 2")
	suffix = flag.String("o", "", "add this to each name; the standard flags have the letter too")
	wait   = flag.Bool("wait", false, "stay in Map until the run is cancelled")
)

var job = reparto.Job[row, string, int, reparto.Pair[string, int]]{
	Map: func(r row, out *reparto.Emitter[string, int]) error {
		if *wait {
			fmt.Fprintln(os.Stderr, "waiting")
			<-out.Context().Done()
		}
		if r.N < 0 {
			return reparto.Reject("n", errors.New("it is negative"))
		}
		if *double {
			r.N *= 2
		}
		out.Count("names seen", 1)
		out.Emit(r.Name+*suffix, r.N**scale)
		return nil
	},
	Combine: reparto.Add[int],
}

func main() {
	app.MainFunc(func(in *app.Inputs) (none reparto.Source[reparto.Pair[string, int]], _ error) {
		if *scale == 0 {
			return none, errors.New("--scale cannot be 0")
		}
		return job.From(app.Read[row](in, in.Args...)), nil
	})
}
