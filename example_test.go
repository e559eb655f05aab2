package reparto_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/reparto/reparto"
	"github.com/reparto/reparto/agg"
	"github.com/reparto/reparto/decimal"
	"github.com/reparto/reparto/format/csv"
)

type Sale struct {
	Shop, Item string
	Units      int
}

type Total = reparto.Pair[string, int]

var sales = reparto.Slice([]Sale{
	{"north", "tea", 3}, {"south", "tea", 4}, {"north", "rice", 5}, {"south", "salt", 1},
})

var unitsByShop = reparto.Job[Sale, string, int, Total]{
	Map: func(s Sale, out *reparto.Emitter[string, int]) error {
		out.Emit(s.Shop, s.Units)
		return nil
	},
	Combine: reparto.Add[int],
}

func printCSV[T any](source reparto.Source[T]) {
	if _, err := reparto.Run(context.Background(), source, reparto.Stream(os.Stdout, csv.Write[T]()), nil); err != nil {
		log.Fatal(err)
	}
}

// printFolder runs source into a new folder, and prints its part files.
func printFolder[T any](source reparto.Source[T], sink func(dir string) reparto.Sink[T]) {
	temp, err := os.MkdirTemp("", "")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(temp)
	dir := filepath.Join(temp, "out")
	if _, err := reparto.Run(context.Background(), source, sink(dir), nil); err != nil {
		fmt.Println(err)
	}
	top, _ := filepath.Glob(filepath.Join(dir, "part-*"))
	below, _ := filepath.Glob(filepath.Join(dir, "*", "part-*"))
	for _, path := range append(top, below...) {
		content, _ := os.ReadFile(path)
		fmt.Println(filepath.ToSlash(path[len(dir)+1:]), strings.Fields(string(content)))
	}
}

func Example() {
	wordCount := reparto.Job[string, string, int, reparto.Pair[string, int]]{
		Map: func(line string, out *reparto.Emitter[string, int]) error {
			for word := range strings.FieldsSeq(line) {
				out.Emit(word, 1)
			}
			return nil
		},
		Combine: reparto.Add[int],
	}
	text := reparto.Slice([]string{"the sea", "the wide sea"})
	fmt.Println(reparto.Collect(context.Background(), wordCount.From(text), nil))
	// Output: [{sea 2} {the 2} {wide 1}] <nil>
}

func ExampleJob_secondarySort() {
	type key struct {
		Shop  string
		Units int `key:"desc"`
	}
	bestSeller := reparto.Job[Sale, key, string, Sale]{
		Map: func(s Sale, out *reparto.Emitter[key, string]) error {
			out.Emit(key{s.Shop, s.Units}, s.Item)
			return nil
		},
		GroupBy: []string{"Shop"},
		Reduce: func(shop *reparto.Group[key, string], out *reparto.Output[Sale]) error {
			out.Write(Sale{shop.Key().Shop, shop.Value(), shop.Key().Units})
			return nil
		},
	}
	printCSV(bestSeller.From(sales))
	// Output:
	// shop,item,units
	// north,rice,5
	// south,tea,4
}

func ExampleJob_compare() {
	job := unitsByShop
	job.Compare = func(a, b []byte) int { return bytes.Compare(b, a) }
	printCSV(job.From(sales))
	// Output:
	// key,value
	// south,5
	// north,8
}

func ExampleJob_mean() {
	meanUnits := reparto.Job[Sale, string, agg.Mean, string]{
		Map: func(s Sale, out *reparto.Emitter[string, agg.Mean]) error {
			out.Emit(s.Shop, agg.MeanOf(decimal.FromInt(int64(s.Units))))
			return nil
		},
		Combine: (*agg.Mean).Merge,
		Reduce: func(shop *reparto.Group[string, agg.Mean], out *reparto.Output[string]) error {
			mean, _ := shop.Value().Value()
			out.Write(shop.Key() + " " + mean.String())
			return nil
		},
	}
	fmt.Println(reparto.Collect(context.Background(), meanUnits.From(sales), nil))
	// Output: [north 4 south 2.5] <nil>
}

// The results of one job are the source of the next.
func ExampleJob_From() {
	large := reparto.MapOnly[Total, string]{
		Map: func(t Total, out *reparto.Output[string]) error {
			if t.Value > 5 {
				out.Write(t.Key)
			}
			return nil
		},
	}
	printCSV(large.From(unitsByShop.From(sales)))
	// Output:
	// value
	// north
}

func ExampleWith() {
	returns := reparto.Slice([]string{"north", "north"})
	net := unitsByShop.From(sales, reparto.With(returns, func(shop string, out *reparto.Emitter[string, int]) error {
		out.Emit(shop, -1)
		return nil
	}))
	printCSV(net)
	// Output:
	// key,value
	// north,6
	// south,5
}

func ExampleRun() {
	ctx := context.Background()
	sink := reparto.Stream(os.Stdout, csv.Write[Total]())
	run, err := reparto.Run(ctx, unitsByShop.From(sales), sink, &reparto.Options{Reducers: 2, Memory: 64 << 20})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(run.Written, "results from", len(run.Stages[0].Reducers), "reducers")
	// Output:
	// key,value
	// north,8
	// south,5
	// 2 results from 2 reducers
}

func ExampleReject() {
	job := unitsByShop
	job.Map = func(s Sale, out *reparto.Emitter[string, int]) error {
		if s.Item == "salt" {
			return reparto.Reject("item", errors.New("it is not for sale"))
		}
		out.Emit(s.Shop, s.Units)
		return nil
	}
	_, err := reparto.Collect(context.Background(), job.From(sales), nil)
	fmt.Println(err)
	// Output: slice:4: column item: it is not for sale
}

func ExampleFolders() {
	printFolder(sales, func(dir string) reparto.Sink[Sale] {
		return reparto.Folders(dir, "shop", func(s Sale) string { return s.Shop }, csv.Write[Sale]())
	})
	// Output:
	// shop=north/part-m-00000 [shop,item,units north,tea,3 north,rice,5]
	// shop=south/part-m-00000 [shop,item,units south,tea,4 south,salt,1]
}

func ExampleNewSideInput() {
	priceList := reparto.Slice([]Total{{Key: "tea", Value: 200}, {Key: "rice", Value: 100}, {Key: "salt", Value: 50}})
	prices := reparto.NewSideInput(priceList, func(list []Total) (map[string]int, error) {
		byItem := map[string]int{}
		for _, price := range list {
			byItem[price.Key] = price.Value
		}
		return byItem, nil
	})
	takings := reparto.Job[Sale, string, int, Total]{
		Sides: []reparto.Side{prices},
		Map: func(s Sale, out *reparto.Emitter[string, int]) error {
			out.Emit(s.Shop, s.Units*prices.Get(out)[s.Item])
			return nil
		},
		Combine: reparto.Add[int],
	}
	printCSV(takings.From(sales))
	// Output:
	// key,value
	// north,1100
	// south,850
}

func ExampleNewSideOutput() {
	small := reparto.NewSideOutput("small", csv.Write[Sale]())
	job := unitsByShop
	job.Sides = []reparto.Side{small}
	job.Map = func(s Sale, out *reparto.Emitter[string, int]) error {
		if s.Units < 2 {
			small.Write(out, s)
		}
		out.Emit(s.Shop, s.Units)
		return nil
	}
	printFolder(job.From(sales), func(dir string) reparto.Sink[Total] { return reparto.Dir(dir, csv.Write[Total]()) })
	// Output:
	// part-r-00000 [key,value north,8 south,5]
	// _small/part-m-00000 [shop,item,units south,salt,1]
}

// Each task keeps a sum of its own, and emits it once.
func ExampleTask_Cleanup() {
	job := reparto.Job[Sale, string, int, Total]{
		SetupMap: func(out *reparto.Emitter[string, int]) (func(Sale) error, error) {
			units := 0
			out.Cleanup(func() error {
				out.Emit("all", units)
				return nil
			})
			return func(s Sale) error {
				units += s.Units
				return nil
			}, nil
		},
		Combine: reparto.Add[int],
	}
	printCSV(job.From(sales))
	// Output:
	// key,value
	// all,13
}
