// Typed has the six workloads as a user would write them, with structs and the
// public API, to be timed beside the commands.
//
//	typed --job=users events.csv
package main

import (
	"flag"
	"log"
	"os"
	"strings"
)

var jobs = map[string]func(){
	"peak": peak, "census": census, "users": users, "median": median, "sort": sortEvents, "words": words,
}

func main() {
	flag.String("job", "", "the workload; it must be the first argument")
	for name, run := range jobs {
		if len(os.Args) > 1 && strings.TrimPrefix(os.Args[1], "--job=") == name {
			run()
		}
	}
	log.Fatal("the first argument must be --job=NAME")
}
