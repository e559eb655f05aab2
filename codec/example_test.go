package codec_test

import (
	"bytes"
	"fmt"
	"log"
	"slices"

	"github.com/reparto/reparto/codec"
)

// Keys are sorted and grouped without being decoded.
func Example() {
	type Peak struct {
		Year     int
		Level    float64 `key:"desc"`
		Province string
	}
	c, err := codec.ForKey[Peak]()
	if err != nil {
		log.Fatal(err)
	}
	year, err := c.Prefix("Year")
	if err != nil {
		log.Fatal(err)
	}

	var keys [][]byte
	for _, p := range []Peak{{2021, 0.4, "Soria"}, {2020, -1, "León"}, {2020, 2.5, "Burgos"}} {
		keys = append(keys, c.Append(nil, &p))
	}
	slices.SortFunc(keys, bytes.Compare)

	d := c.NewDecoder()
	for _, key := range keys {
		var p Peak
		if _, err := d.Decode(key, &p); err != nil {
			log.Fatal(err)
		}
		fmt.Printf("group %x: %v\n", key[:year(key)], p)
	}
	// Output:
	// group f907e4: {2020 2.5 Burgos}
	// group f907e4: {2020 -1 León}
	// group f907e5: {2021 0.4 Soria}
}
