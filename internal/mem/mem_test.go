package mem

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"strings"
	"testing"
)

// checkEnds tries every short slice near either end of buf.
func checkEnds(t *testing.T, buf []byte) {
	_, _ = rand.NewChaCha8([32]byte{}).Read(buf)
	var arena Strings
	for n := range 2 * Width {
		for gap := range Width + 2 {
			for _, src := range [][]byte{buf[gap : gap+n], buf[len(buf)-gap-n : len(buf)-gap]} {
				padded := append(bytes.Clone(src), make([]byte, 16)...)
				if lo, hi := Load16(src); lo != binary.LittleEndian.Uint64(padded) || hi != binary.LittleEndian.Uint64(padded[8:]) {
					t.Fatalf("Load16(%x) = %x, %x", src, lo, hi)
				}
				backing := bytes.Repeat([]byte{'x'}, 4*Width)
				if got := Append(backing[:2:2+gap], src); string(got) != "xx"+string(src) {
					t.Fatalf("Append(xx, %x) = %x", src, got)
				}
				if len(bytes.Trim(backing[2+gap:], "x")) > 0 {
					t.Fatalf("Append wrote past a spare capacity of %d", gap)
				}
				if got := arena.Make(src); got != string(src) {
					t.Fatalf("Make(%x) = %x", src, got)
				}
			}
		}
	}
}

func TestShortSlices(t *testing.T) {
	checkEnds(t, make([]byte, 200))
	if lo, hi := Load16(nil); lo|hi != 0 || Append(nil, nil) != nil {
		t.Error("nil is not treated as empty")
	}
}

func TestAppendOverlapping(t *testing.T) {
	for _, from := range []int{0, 3, 40, 41, 50} {
		buf := []byte(strings.Repeat("0123456789abcdefg", 5))
		want := string(buf[:40]) + string(buf[from:from+30])
		if got := Append(buf[:40], buf[from:from+30]); string(got) != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestStringsAreKept(t *testing.T) {
	var arena Strings
	var got, want []string
	r, buf := rand.NewChaCha8([32]byte{}), make([]byte, 2*maxCarved)
	for range 5000 {
		b := buf[:r.Uint64()%uint64(len(buf))>>(r.Uint64()%8)]
		_, _ = r.Read(b)
		got, want = append(got, arena.Make(b)), append(want, string(b))
	}
	for i := range want {
		if got[i] != want[i] {
			t.Fatalf("string %d became %x, want %x", i, got[i], want[i])
		}
	}
	if n := testing.AllocsPerRun(1000, func() { got[0] = arena.Make(buf[:40]) }); n > 0 {
		t.Errorf("%v allocations for each string", n)
	}
}

func BenchmarkShortSlices(b *testing.B) {
	const count = 1 << 14
	r, text := rand.New(rand.NewPCG(1, 2)), make([]byte, 1<<16)
	var words [count][]byte
	for i := range words {
		words[i] = text[r.IntN(len(text)-20):][:1+r.IntN(20)]
	}
	dst := make([]byte, 0, 64)
	b.Run("Append", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			dst = Append(dst[:0], words[i%count])
		}
	})
	b.Run("builtin", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			dst = append(dst[:0], words[i%count]...)
		}
	})
	b.Run("Load16", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			Load16(words[i%count])
		}
	})
}
