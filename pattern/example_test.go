package pattern_test

import (
	"context"
	"fmt"
	"log"

	"github.com/reparto/reparto"
	"github.com/reparto/reparto/pattern"
)

type Order struct {
	Shop  string
	Units int
}

type Shop struct{ Name, Town string }

var (
	orders = reparto.Slice([]Order{{"south", 4}, {"north", 3}, {"west", 9}, {"north", 5}})
	shops  = reparto.Slice([]Shop{{"north", "Burgos"}, {"south", "Ávila"}})

	ordersByShop = pattern.By(orders, func(o Order) string { return o.Shop })
	shopsByName  = pattern.By(shops, func(s Shop) string { return s.Name })
)

func resultsOf[T any](source reparto.Source[T]) []T {
	results, err := reparto.Collect(context.Background(), source, nil)
	if err != nil {
		log.Fatal(err)
	}
	return results
}

func ExampleCount() {
	fmt.Println(resultsOf(pattern.Count(ordersByShop)))
	// Output: [{north 2} {south 1} {west 1}]
}

func ExampleDistinct() {
	fmt.Println(resultsOf(pattern.Distinct(ordersByShop)))
	// Output: [{north 3} {south 4} {west 9}]
}

func ExampleSort() {
	fmt.Println(resultsOf(pattern.Sort(pattern.By(orders, func(o Order) int { return o.Units }))))
	// Output: [{north 3} {south 4} {north 5} {west 9}]
}

func ExampleTop() {
	largest := pattern.Top(1, pattern.By(orders, func(o Order) pattern.Ranked[string, int] {
		return pattern.Ranked[string, int]{Group: o.Shop, Rank: o.Units}
	}))
	fmt.Println(resultsOf(largest))
	// Output: [{north 5} {south 4} {west 9}]
}

func ExampleJoin() {
	for _, row := range resultsOf(pattern.Join(pattern.Left, ordersByShop, shopsByName)) {
		fmt.Println(row.Key, row.Left.Value.Units, row.Right.Or(Shop{Town: "unknown"}).Town)
	}
	// Output:
	// north 3 Burgos
	// north 5 Burgos
	// south 4 Ávila
	// west 9 unknown
}

func ExampleBroadcastJoin() {
	for _, row := range resultsOf(pattern.BroadcastJoin(pattern.Inner, ordersByShop, shopsByName)) {
		fmt.Println(row.Left.Value.Units, row.Right.Value.Town)
	}
	// Output:
	// 4 Ávila
	// 3 Burgos
	// 5 Burgos
}
