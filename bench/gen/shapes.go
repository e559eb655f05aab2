package main

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
)

// Each of these has a text column k and a number column v, in an awkward shape.

// wide has 200 columns.
func wide(r *rand.Rand) (string, func([]byte, int) []byte) {
	header := "k"
	for i := range 198 {
		header += ",c" + strconv.Itoa(i)
	}
	return header + ",v\n", func(b []byte, _ int) []byte {
		b = fmt.Appendf(b, "k%d", r.IntN(1000))
		for range 199 {
			b = strconv.AppendInt(append(b, ','), int64(r.IntN(1000)), 10)
		}
		return append(b, '\n')
	}
}

// quoted has kilobytes of text in each row, with separators, quotes and line ends inside.
func quoted(r *rand.Rand) (string, func([]byte, int) []byte) {
	pieces := []string{"lorem ipsum ", "dolor sit amet, ", "consectetur ", "\"\"adipiscing\"\" ", "elit.\n", "señal "}
	return "k,note,v\n", func(b []byte, _ int) []byte {
		b = fmt.Appendf(b, `k%d,"`, r.IntN(1000))
		for range r.IntN(400) {
			b = append(b, pieces[r.IntN(len(pieces))]...)
		}
		return fmt.Appendf(b, "\",%d\n", r.IntN(1000))
	}
}

// prefix has a million long keys that differ only at the end.
func prefix(r *rand.Rand) (string, func([]byte, int) []byte) {
	start := "https://example.org/" + strings.Repeat("section/", 10)
	return keyed(r, func(int) string { return fmt.Sprintf("%sitem-%07d", start, r.IntN(1_000_000)) })
}

func equal(r *rand.Rand) (string, func([]byte, int) []byte) {
	return keyed(r, func(int) string { return "always-the-same" })
}

func ascending(r *rand.Rand) (string, func([]byte, int) []byte) {
	return keyed(r, func(i int) string { return fmt.Sprintf("key%012d", i) })
}

func descending(r *rand.Rand) (string, func([]byte, int) []byte) {
	return keyed(r, func(i int) string { return fmt.Sprintf("key%012d", 999_999_999_999-i) })
}

func keyed(r *rand.Rand, key func(i int) string) (string, func([]byte, int) []byte) {
	return "k,v\n", func(b []byte, i int) []byte { return fmt.Appendf(b, "%s,%d\n", key(i), r.IntN(1000)) }
}

// stations has the shape of the One Billion Row Challenge: some 400 names, and temperatures.
func stations(r *rand.Rand) (string, func([]byte, int) []byte) {
	names := make([]string, 413)
	for i := range names {
		name := []rune{'A' + r.Int32N(26)}
		for range 2 + r.IntN(7) + r.IntN(2)*r.IntN(12) {
			name = append(name, []rune("aeioubcdfglmnprstvé")[r.IntN(19)])
		}
		names[i] = string(name) + "x"
	}
	return "k;v\n", func(b []byte, _ int) []byte {
		b = append(append(b, names[r.IntN(len(names))]...), ';')
		return append(strconv.AppendFloat(b, float64(r.IntN(900)-400)/10, 'f', 1, 64), '\n')
	}
}
