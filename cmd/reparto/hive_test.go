//go:build linux

package main

import (
	"encoding/csv"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestAPartitionedFolderReadsBack(t *testing.T) {
	awkward := []string{
		"", "plain", "Plain", "two words", "León", "東京", "a/b", `a\b`, "../up", ".", "..", "end.", "_hidden", "a=b", "50%", "%41", "a+b",
		"a,b", `say "hi"`, "it's", "line\nbreak", "tab\there", "*", "?", "[x]", "{x}", "#1", "12:30", "a&b;c", "007", "7", "7.0", "2020-01-02",
		"NA", "NULL", "null", "__HIVE_DEFAULT_PARTITION__",
	}
	want := [][]string{{"id", "place", "note"}}
	for i := range 2 * len(awkward) {
		want = append(want, []string{strconv.Itoa(i), awkward[i%len(awkward)], awkward[i/2]})
	}
	var input strings.Builder
	if err := csv.NewWriter(&input).WriteAll(want); err != nil {
		t.Fatal(err)
	}
	duckdb := func(from string) string {
		return `duckdb -csv -nullvalue '' -c "select id, place, note from ` + from + `"`
	}
	// DuckDB is told of the quotes, since it would guess from a first file that has none.
	const cat = "reparto cat out/places -s id,place,note"
	for _, c := range []struct{ format, reader string }{
		{"csv", cat},
		{"parquet", cat},
		{"csv", duckdb("read_csv('out/places/*/part-*', hive_partitioning = true, header = true, all_varchar = true, quote = chr(34), escape = chr(34))")},
		{"parquet", duckdb("read_parquet('out/places/*/part-*', hive_partitioning = true)")},
	} {
		program, _, _ := strings.Cut(c.reader, " ")
		t.Run(program+"/"+c.format, func(t *testing.T) {
			if _, err := exec.LookPath(program); err != nil {
				t.Skip(program, "is not on PATH")
			}
			s := newSite(t)
			s.write("in.csv", input.String())
			s.run("reparto partition in.csv --by place --out-dir out/places --format " + c.format).succeeds()
			got, err := csv.NewReader(strings.NewReader(s.run(c.reader).succeeds())).ReadAll()
			if s.check(err); len(got) != len(want) {
				t.Errorf("%d rows, want %d", len(got), len(want))
			}
			for _, row := range want {
				if !slices.ContainsFunc(got, func(other []string) bool { return slices.Equal(row, other) }) {
					t.Errorf("the row %q did not come back", row)
				}
			}
		})
	}
}
