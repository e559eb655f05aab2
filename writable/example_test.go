package writable_test

import (
	"fmt"
	"log"

	"github.com/reparto/reparto/writable"
)

// YearProvince stands for a Java class whose write method calls
// Text.writeString twice.
type YearProvince struct{ Year, Province string }

func (YearProvince) JavaClass() string { return "com.example.YearProvince" }

// HashCode is needed only to fill the same part files as the Java job.
func (k YearProvince) HashCode() int32 {
	return 163*writable.StringHashCode(k.Year) + writable.StringHashCode(k.Province)
}

func Example() {
	codec, err := writable.NewCodec[YearProvince]()
	if err != nil {
		log.Fatal(err)
	}
	key := YearProvince{"1997", "BURGOS"}
	encoded, err := codec.Append(nil, &key)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%q goes to reducer %d\n", encoded, writable.PartitionCustom(key, 7))
	// Output: "\x041997\x06BURGOS" goes to reducer 6
}
