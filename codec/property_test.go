package codec_test

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/reparto/reparto/codec"
)

const trials = 1000

// A subject runs each property on one type.
type subject struct {
	name       string
	key, value func(*testing.T)
	decode     func(*testing.T, []byte)
	seed       func(*rand.Rand) []byte
}

func valueSubject[T any]() subject {
	c := must(codec.ForValue[T]())
	return subject{
		name:   reflect.TypeFor[T]().String(),
		value:  checkValues[T],
		decode: func(t *testing.T, src []byte) { checkDecode(t, c, src) },
		seed:   func(r *rand.Rand) []byte { return c.Append(nil, new(random[T](r))) },
	}
}

func keySubject[T any]() subject {
	s, c := valueSubject[T](), must(codec.ForKey[T]())
	asValue, prefixes := s.decode, allPrefixes(c)
	s.key = checkKeys[T]
	s.seed = func(r *rand.Rand) []byte { return c.Append(nil, new(random[T](r))) }
	s.decode = func(t *testing.T, src []byte) {
		asValue(t, src)
		checkDecode(t, c, src)
		for _, prefix := range prefixes {
			if n := prefix(src); n < 0 || n > len(src) {
				t.Fatalf("prefix of %x is %d bytes long", src, n)
			}
		}
	}
	return s
}

var subjects = []subject{
	keySubject[string](), keySubject[[]byte](), keySubject[int64](), keySubject[uint64](),
	keySubject[float32](), keySubject[float64](), keySubject[time.Time](), keySubject[struct{}](),
	keySubject[[]string](), keySubject[[]struct{}](), keySubject[[2][]byte](), keySubject[**string](),
	keySubject[codec.Null[string]](), keySubject[swapped](), keySubject[yearProvince](),
	keySubject[struct{ A, B string }](), keySubject[numbers](), keySubject[descending](),
	keySubject[mixed](), keySubject[embedsOwn](),
	valueSubject[tally](), valueSubject[tree](), valueSubject[map[string][]byte](),
}

func TestProperties(t *testing.T) {
	for _, s := range subjects {
		if s.key != nil {
			t.Run("key/"+s.name, s.key)
		}
		t.Run("value/"+s.name, s.value)
		t.Run("corrupt/"+s.name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(5, 6))
			for range trials / 4 {
				if src := s.seed(r); len(src) > 0 {
					s.decode(t, src[:r.IntN(len(src))])
					src[r.IntN(len(src))] = byte(edgy(r))
					s.decode(t, src)
				}
			}
		})
	}
}

// allPrefixes returns the prefix functions for 1, 2, ... fields of a plain struct.
func allPrefixes[T any](c *codec.Codec[T]) (prefixes []func([]byte) int) {
	t := reflect.TypeFor[T]()
	if t.Kind() != reflect.Struct || isTime(t) || isNull(t) || t == reflect.TypeFor[swapped]() {
		return nil
	}
	var names []string
	for i := range t.NumField() - 1 {
		names = append(names, t.Field(i).Name)
		prefixes = append(prefixes, must(c.Prefix(names...)))
	}
	return prefixes
}

// encode appends after other bytes, with a random amount of dirty spare capacity.
func encode[T any](t *testing.T, r *rand.Rand, c *codec.Codec[T], v *T) []byte {
	head := bytes.Repeat([]byte{0xAA}, r.IntN(100)+3)[:3]
	b, ok := bytes.CutPrefix(c.Append(head, v), []byte{0xAA, 0xAA, 0xAA})
	if !ok {
		t.Fatalf("Append(%+v) changed what dst held", *v)
	}
	return b
}

func checkKeys[T any](t *testing.T) {
	c, r := must(codec.ForKey[T]()), rand.New(rand.NewPCG(1, 2))
	d, prefixes := c.NewDecoder(), allPrefixes(c)
	for range trials {
		a := random[T](r)
		b := c.Clone(&a)
		x := encode(t, r, c, &a)
		mutate(r, at(&b), pick(r, 0.05, 0.3, 1), 0)
		y := encode(t, r, c, &b)
		if got, want := bytes.Compare(x, y), compare(at(&a), at(&b)); got != want {
			t.Fatalf("%+v and %+v compare as %d, but %x and %x as %d", a, b, want, x, y, got)
		}
		for i, prefix := range prefixes {
			if got, want := bytes.Compare(x[:prefix(x)], y[:prefix(y)]), compareFields(at(&a), at(&b), i+1); got != want {
				t.Fatalf("%d fields of %+v and %+v compare as %d, but their prefixes as %d", i+1, a, b, want, got)
			}
		}
		if n, err := d.Decode(x, &b); err != nil || n != len(x) || compare(at(&a), at(&b)) != 0 {
			t.Fatalf("Decode(%x) = %+v, %d, %v; want %+v", x, b, n, err, a)
		}
	}
}

func checkValues[T any](t *testing.T) {
	c, r := must(codec.ForValue[T]()), rand.New(rand.NewPCG(3, 4))
	d := c.NewDecoder()
	for range trials / 4 {
		want, got := random[T](r), random[T](r)
		src := encode(t, r, c, &want)
		if n, err := d.Decode(slices.Concat(src, []byte(text(r))), &got); err != nil || n != len(src) || !identical(at(&want), at(&got)) {
			t.Fatalf("Decode(%x) = %+v, %d, %v; want %+v", src, got, n, err, want)
		}
		clone := c.Clone(&got)
		mutate(r, at(&got), 0.5, 0)
		if again := encode(t, r, c, &clone); !bytes.Equal(again, src) {
			t.Fatalf("%+v encodes as %x, and its clone as %x", want, src, again)
		}
		if len(src) > 0 {
			if _, err := d.Decode(src[:r.IntN(len(src))], &got); err == nil {
				t.Fatalf("a truncation of %x decodes", src)
			}
		}
	}
}

// checkDecode requires that arbitrary bytes are refused, or give a value that
// survives a round trip.
func checkDecode[T any](t *testing.T, c *codec.Codec[T], src []byte) {
	var v, again T
	n, err := c.NewDecoder().Decode(src, &v)
	if err != nil {
		return
	}
	encoded := c.Append(nil, &v)
	if _, err := c.NewDecoder().Decode(encoded, &again); err != nil || n > len(src) || !bytes.Equal(c.Append(nil, &again), encoded) {
		t.Fatalf("%d bytes of %x decode as %T, whose encoding %x does not survive: %v", n, src, v, encoded, err)
	}
}

func FuzzDecode(f *testing.F) {
	r := rand.New(rand.NewPCG(7, 8))
	for i, s := range subjects {
		f.Add(uint8(i), s.seed(r))
	}
	f.Fuzz(func(t *testing.T, i uint8, src []byte) { subjects[int(i)%len(subjects)].decode(t, src) })
}
