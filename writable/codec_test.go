package writable_test

import (
	"bytes"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/reparto/reparto/writable"
)

// The bytes and hash codes are compared with Hadoop's in package interop.

type key struct{ Year, Province string }

func (key) JavaClass() string { return "example.Key" }

type everything struct {
	Key    key
	Name   writable.UTF
	Small  writable.VInt
	Large  writable.VLong
	Short  int16
	Flag   bool
	Raw    []byte
	Nested [][]string
	Typed  map[key]int64
	Loose  map[string]any
	Mixed  writable.Map
}

func (everything) JavaClass() string { return "example.Everything" }

var full = everything{
	key{"1997", "ÁVILA"}, "\x00𝄞", -113, math.MinInt64, -2, true, []byte{0xFF},
	[][]string{{"a"}, {"", "b"}}, map[key]int64{{"a", "b"}: 1, {"c", "d"}: 2},
	map[string]any{"n": int8(1), "b": []byte("x")}, writable.Map{{Key: 0.5, Value: writable.Null{}}},
}

func codecOf[T any](t testing.TB) *writable.Codec[T] {
	t.Helper()
	c, err := writable.NewCodec[T]()
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func encode[T any](t testing.TB, value T) []byte {
	t.Helper()
	encoded, err := codecOf[T](t).Append(nil, &value)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

func refusal[T any]() error {
	_, err := writable.NewCodec[T]()
	return err
}

func decodeError[T any](t *testing.T, src string) error {
	return codecOf[T](t).Decode([]byte(src), new(T))
}

func appendError[T any](t *testing.T, value T) error {
	_, err := codecOf[T](t).Append(nil, &value)
	return err
}

func TestRefusedTypes(t *testing.T) {
	type tree struct{ Children []tree }
	wantError(t, refusal[int](), "use int32")
	wantError(t, refusal[struct{ N uint64 }](), ".N: no Writable holds a uint64")
	wantError(t, refusal[struct{ A string }](), "JavaClass")
	wantError(t, refusal[map[string]writable.UTF](), "JavaClass")
	wantError(t, refusal[struct{ a string }](), "unexported field a")
	wantError(t, refusal[*key](), "no Writable holds")
	wantError(t, refusal[tree](), "contains itself")
}

func TestBadBytes(t *testing.T) {
	wantError(t, decodeError[int32](t, "12345"), "1 of its 5 bytes are left over")
	wantError(t, decodeError[string](t, "\xff"), "length of -1")
	wantError(t, decodeError[[]byte](t, "\x7f\xff\xff\xff"), "length of 2147483647")
	wantError(t, decodeError[[]string](t, "\x7f\xff\xff\xff"), "length of 2147483647")
	wantError(t, decodeError[writable.VInt](t, "\x8c\x80\x00\x00\x00"), "too large for a VInt")
	wantError(t, decodeError[[]writable.UTF](t, "\x00\x00\x00\x01\x00\x01\xc3"), "writeUTF")
	wantError(t, decodeError[writable.Map](t, "\x00\x00\x00\x00\x01\x05\x05"), "class number 5")
	wantError(t, decodeError[writable.Map](t, string(encode(t, map[key]bool{{}: true}))), "example.Key")
	wantError(t, decodeError[map[string]int32](t, string(encode(t, map[string]int64{"": 1}))), "LongWritable")
	const mapInMap = "\x00\x00\x00\x00\x01\x89\x87"
	wantError(t, decodeError[writable.Map](t, strings.Repeat(mapInMap, 1000)), "nest more than")
}

func TestBadValues(t *testing.T) {
	cycle := writable.Map{{Key: ""}}
	wantError(t, appendError(t, cycle), "nil")
	cycle[0].Value = cycle
	wantError(t, appendError(t, cycle), "nest more than")
	wantError(t, appendError(t, writable.Map{{Key: "n", Value: 1}}), "use int32")
	wantError(t, appendError(t, everything{Name: writable.UTF(make([]byte, 40_000))}), "field Name: 80000 bytes")
	wantError(t, appendError(t, everything{Name: "\xff"}), "UTF-8")
}

func TestEveryTruncationFails(t *testing.T) {
	encoded := encode(t, full)
	for n := range encoded {
		if decodeError[everything](t, string(encoded[:n])) == nil {
			t.Errorf("%d of %d bytes were accepted", n, len(encoded))
		}
	}
}

func TestLimitCoversSmallElementsThatTakeMoreInMemory(t *testing.T) {
	c := codecOf[[][]string](t)
	c.Limit = 10_000
	half := make([]string, 400)
	if err := c.Decode(encode(t, [][]string{half}), new([][]string)); err != nil {
		t.Error(err)
	}
	wantError(t, c.Decode(encode(t, [][]string{half, half}), new([][]string)), "record limit")
}

func TestDecodedValuesCanBeKept(t *testing.T) {
	c, src := codecOf[everything](t), encode(t, full)
	var value everything
	if err := c.Decode(src, &value); err != nil {
		t.Fatal(err)
	}
	kept := value
	kept.Raw = bytes.Clone(kept.Raw)
	clear(src)
	if err := c.Decode(encode(t, everything{Key: key{"x", "y"}, Nested: [][]string{{"z"}}}), &value); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(kept, full) {
		t.Errorf("got %v, want %v", kept, full)
	}
}

func TestMapBytesDoNotVary(t *testing.T) {
	m := map[int32]bool{}
	var ordered writable.Map
	for i := range int32(100) {
		m[i], ordered = true, append(ordered, writable.Entry{Key: i, Value: true})
	}
	if !bytes.Equal(encode(t, m), encode(t, ordered)) {
		t.Error("a Go map is not written in the order of its keys")
	}
}

func TestNoAllocationPerValue(t *testing.T) {
	c, value, buf := codecOf[key](t), &key{"1997", "BURGOS"}, make([]byte, 0, 64)
	allocs := testing.AllocsPerRun(1000, func() {
		encoded, _ := c.Append(buf, value)
		if c.Decode(encoded, value) != nil || writable.Partition(value.Province, 4) > 3 {
			t.Fail()
		}
	})
	if allocs > 0 {
		t.Errorf("%v allocations", allocs)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(encode(f, full))
	f.Add(encode(f, everything{}))
	f.Fuzz(func(t *testing.T, src []byte) {
		var value, again everything
		c := codecOf[everything](t)
		if c.Decode(src, &value) != nil {
			return
		}
		first := encode(t, value)
		if err := c.Decode(first, &again); err != nil || !bytes.Equal(first, encode(t, again)) {
			t.Errorf("%v does not survive a round trip: %v", value, err)
		}
	})
}

func BenchmarkDecode(b *testing.B) {
	value := key{"1997", "BURGOS"}
	c, src := codecOf[key](b), encode(b, value)
	b.SetBytes(int64(len(src)))
	for b.Loop() {
		if err := c.Decode(src, &value); err != nil {
			b.Fatal(err)
		}
	}
}
