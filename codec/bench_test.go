package codec_test

import (
	"math/rand/v2"
	"testing"

	"github.com/reparto/reparto/codec"
)

// samples is too many for the branch predictor to learn their lengths.
const samples = 1 << 14

func word(r *rand.Rand) string {
	b := make([]byte, 2+r.IntN(17))
	for i := range b {
		b[i] = byte('a' + r.IntN(26))
	}
	return string(b)
}

func benchmark[T any](b *testing.B, name string, derive func() (*codec.Codec[T], error), gen func(*rand.Rand) T) {
	c, r := must(derive()), rand.New(rand.NewPCG(1, 2))
	values, encoded := make([]T, samples), make([][]byte, samples)
	for i := range values {
		values[i] = gen(r)
	}
	for i := range values {
		encoded[i] = c.Append(nil, &values[i])
	}
	b.Run("Append/"+name, func(b *testing.B) {
		buf := make([]byte, 0, 256)
		for i := range b.N {
			buf = c.Append(buf[:0], &values[i%samples])
		}
	})
	b.Run("Decode/"+name, func(b *testing.B) {
		d := c.NewDecoder()
		var v T
		for i := range b.N {
			if _, err := d.Decode(encoded[i%samples], &v); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func number(r *rand.Rand) int { return r.IntN(300) }

func randomYearProvince(r *rand.Rand) yearProvince { return yearProvince{1997 + r.IntN(30), word(r)} }

func BenchmarkKey(b *testing.B) {
	type pair struct{ A, B string }
	benchmark(b, "string", codec.ForKey[string], word)
	benchmark(b, "bytes", codec.ForKey[[]byte], func(r *rand.Rand) []byte { return []byte(word(r)) })
	benchmark(b, "int", codec.ForKey[int], number)
	benchmark(b, "int+string", codec.ForKey[yearProvince], randomYearProvince)
	benchmark(b, "string+string", codec.ForKey[pair], func(r *rand.Rand) pair { return pair{word(r), word(r)} })
	benchmark(b, "own", codec.ForKey[swapped], func(r *rand.Rand) swapped { return swapped{byte(number(r)), 1} })
}

func BenchmarkValue(b *testing.B) {
	benchmark(b, "int", codec.ForValue[int], number)
	benchmark(b, "float", codec.ForValue[float64], (*rand.Rand).Float64)
	benchmark(b, "int+string", codec.ForValue[yearProvince], randomYearProvince)
	benchmark(b, "own", codec.ForValue[tally], func(r *rand.Rand) tally { return tally{uint64(number(r))} })
}

func BenchmarkPrefix(b *testing.B) {
	c := must(codec.ForKey[yearProvince]())
	prefix, key := must(c.Prefix("Year")), c.Append(nil, &yearProvince{2020, "Soria"})
	for b.Loop() {
		prefix(key)
	}
}
