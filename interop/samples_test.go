package interop

import (
	"math"
	"strconv"
	"strings"

	"github.com/reparto/reparto/writable"
)

type yearProvince struct{ Year, Province string }

func (yearProvince) JavaClass() string { return "oracle.YearProvince" }

func (k yearProvince) HashCode() int32 {
	return 163*writable.StringHashCode(k.Year) + writable.StringHashCode(k.Province)
}

type texts []string

func (texts) JavaClass() string { return "oracle.Texts" }

type station struct {
	Name     writable.UTF
	Readings writable.VInt
	Mean     float64
	Open     bool
	Founded  yearProvince
	Measures texts
}

func (station) JavaClass() string { return "oracle.Station" }

var minusZero = math.Copysign(0, -1)

// samples has the values that Samples.java lists.
var samples = map[string]sample{
	"text":      keys("", "BURGOS", "ÁVILA 𝄞", strings.Repeat("x", 128)),
	"bytes":     keys([]byte{}, []byte("ok"), []byte{0, 0xFF, 0x80}),
	"boolean":   keys(true, false),
	"byte":      keys[int8](0, math.MinInt8, math.MaxInt8),
	"short":     keys[int16](-1, math.MinInt16, math.MaxInt16),
	"int":       keys[int32](0, -1, 1997, math.MinInt32, math.MaxInt32),
	"long":      keys[int64](0, -1, 1<<40+5, math.MinInt64, math.MaxInt64),
	"vint":      keys[writable.VInt](0, 127, 128, -112, -113, math.MinInt32, math.MaxInt32),
	"vlong":     keys(vlongs()...),
	"float":     keys(7.2, float32(minusZero), float32(math.NaN()), float32(math.Inf(-1)), math.SmallestNonzeroFloat32),
	"double":    keys(7.2, minusZero, math.NaN(), math.Inf(1), math.MaxFloat64),
	"null":      keys(writable.Null{}, writable.Null{}),
	"array":     values(texts{}, texts{"co", "", "no2"}),
	"map":       values(map[string]float64{}, map[string]float64{"b": -2, "a": 0.5}),
	"custommap": values(map[yearProvince]texts{{"1997", "BURGOS"}: {"co"}}),
	"mixedmap": values(numbered("ñ", []byte{0xFF}, true, int16(2), int8(3), int64(4), writable.VInt(5),
		writable.VLong(6), float32(7.5), 8.5, writable.Null{}, numbered(9.0))),
	"key": typed[yearProvince]{
		values:    []yearProvince{{"1997", "BURGOS"}, {"2013", "LEÓN 𝄞"}},
		hash:      yearProvince.HashCode,
		partition: writable.PartitionCustom[yearProvince],
	},
	"station": values(station{"Ñ\x00€𝄞", 300, -1.5, true, yearProvince{"1997", "SORIA"}, texts{"co", "o3"}}),
	"many":    values(many()...),
}

func values[T any](all ...T) sample { return typed[T]{values: all} }

func keys[T writable.Key](all ...T) sample {
	return typed[T]{values: all, hash: writable.HashCode[T], partition: writable.Partition[T]}
}

func vlongs() []writable.VLong {
	all := []writable.VLong{math.MinInt64, math.MaxInt64}
	for n := writable.VLong(256); n != 0; n <<= 8 {
		all = append(all, n-1, n, -n, -n-1)
	}
	return all
}

func numbered(values ...any) (m writable.Map) {
	for i, value := range values {
		m = append(m, writable.Entry{Key: int32(i), Value: value})
	}
	return m
}

func many() (all []string) {
	for i := range 400 {
		count := 3 * i
		if i == 200 {
			count = 200_000
		}
		all = append(all, strings.Repeat(strconv.Itoa(i)+" ", count))
	}
	return all
}
