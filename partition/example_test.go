package partition_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/reparto/reparto"
	"github.com/reparto/reparto/partition"
)

// printParts prints the keys that each reducer gets.
func printParts[K any](partitioner partition.Partitioner[K, int], reducers int, keys ...K) {
	job := summing(partitioner) // it counts each key's records, and notes the reducer
	results, err := reparto.Collect(context.Background(), job.From(reparto.Slice(keys)), &reparto.Options{Reducers: reducers})
	if err != nil {
		log.Fatal(err)
	}
	parts := make([][]K, reducers)
	for _, result := range results {
		parts[result.Part] = append(parts[result.Part], result.Key)
	}
	fmt.Println(parts)
}

func ExampleRanges() {
	printParts(partition.Ranges[int, int](18, 65), 3, 70, 17, 18, 3, 64, 65)
	// Output: [[3 17] [18 64] [65 70]]
}

func ExampleBalanced() {
	printParts(partition.Balanced[string, int](), 2, "e", "a", "c", "a", "b", "a", "d", "a")
	// Output: [[a] [b c d e]]
}

func ExampleByKey() {
	byLength := partition.ByKey[string, int](func(word string, reducers int) int { return len(word) % reducers })
	printParts(byLength, 2, "one", "four", "two", "five")
	// Output: [[five four] [one two]]
}

func ExampleByDate() {
	byYear := partition.ByDate[int, int](partition.Year, func(year int) time.Time {
		return time.Date(year, time.January, 1, 0, 0, 0, 0, time.UTC)
	})
	printParts(byYear, 2, 1997, 1998, 1999, 2000)
	// Output: [[1998 2000] [1997 1999]]
}

// The pieces of each district are kept apart, so each result names its band.
func ExampleByValue() {
	type person struct {
		District string
		Age      int
	}
	bands := []string{"under 65", "65 and over"}
	job := reparto.Job[person, string, int, string]{
		Map: func(p person, out *reparto.Emitter[string, int]) error {
			out.Emit(p.District, p.Age)
			return nil
		},
		Reducers: len(bands),
		Partitioner: partition.ByValue(partition.Keep, func(_ string, age, _ int) int {
			return min(age/65, 1)
		}),
		Reduce: func(g *reparto.Group[string, int], out *reparto.Output[string]) error {
			people := 0
			for range g.Values() {
				people++
			}
			out.Write(fmt.Sprintf("%s, %s: %d", g.Key(), bands[out.Partition()], people))
			return nil
		},
	}
	people := reparto.Slice([]person{{"RETIRO", 70}, {"RETIRO", 8}, {"CENTRO", 30}, {"RETIRO", 41}})
	results, err := reparto.Collect(context.Background(), job.From(people), nil)
	fmt.Printf("%q %v\n", results, err)
	// Output: ["CENTRO, under 65: 1" "RETIRO, under 65: 2" "RETIRO, 65 and over: 1"] <nil>
}

func ExampleEvenCuts() {
	fmt.Println(partition.EvenCuts([]int64{9, 1, 4, 4, 5, 4}, 3))
	// Output: [1 4]
}
