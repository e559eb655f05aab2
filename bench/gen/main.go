// Gen writes a made-up benchmark input to standard output.
//
//	go run ./bench/gen -kind air -mb 1000 > air.csv
//
// The same kind, size and seed always give the same bytes.
package main

import (
	"bufio"
	"flag"
	"fmt"
	"log"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
)

// A kind returns its header line and a function that appends row i.
type kind func(r *rand.Rand) (header string, row func(b []byte, i int) []byte)

var kinds = map[string]kind{
	"air": air, "census": census, "events": events, "text": text, "pages": pages,
	"wide": wide, "quoted": quoted, "prefix": prefix, "equal": equal,
	"sorted": ascending, "reversed": descending, "stations": stations,
}

func main() {
	name := flag.String("kind", "air", fmt.Sprint("one of ", slices.Sorted(maps.Keys(kinds))))
	mb := flag.Float64("mb", 100, "size in megabytes")
	seed := flag.Uint64("seed", 1, "random seed")
	flag.Parse()
	k, ok := kinds[*name]
	if !ok {
		log.Fatalf("unknown kind %q", *name)
	}
	header, row := k(rand.New(rand.NewPCG(*seed, 0)))
	w := bufio.NewWriterSize(os.Stdout, 1<<20)
	_, _ = w.WriteString(header) // Flush reports any error
	var b []byte
	for i, n := 0, 0; float64(n) < *mb*1e6; i++ {
		b = row(b[:0], i)
		n += len(b)
		_, _ = w.Write(b)
	}
	if err := w.Flush(); err != nil {
		log.Fatal(err)
	}
}
