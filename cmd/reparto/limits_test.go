//go:build linux

package main

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
)

// memoryCap makes a command crash if it takes over 768 MiB.
const memoryCap = "ulimit -d 786432; export GOMAXPROCS=2; "

// numbered joins n copies of a pattern that takes their numbers.
func numbered(n int, pattern, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(pattern, i)
	}
	return strings.Join(parts, separator)
}

func nested(depth int, open, core, end string) string {
	return strings.Repeat(open, depth) + core + strings.Repeat(end, depth)
}

// avroFile holds one row, whose bytes are given, of a record with these fields.
func avroFile(fields, row string) string {
	sized := func(text string) string { return string(binary.AppendVarint(nil, int64(len(text)))) + text }
	const one, none, sync = "\x02", "\x00", "0123456789abcdef"
	schema := `{"type":"record","name":"row","fields":[` + fields + `]}`
	return "Obj\x01" + one + sized("avro.schema") + sized(schema) + none + sync + one + sized(row) + sync
}

func TestEachLimitIsReachedAndThenRefused(t *testing.T) {
	const cat = "reparto cat in"
	for _, limit := range []struct {
		name, command string
		input         func(n int) string
		allowed       int
		refused       []int
		status        int
		says          string
	}{
		{"CSV columns", cat, func(n int) string {
			return numbered(n, "c%d", ",") + "\n" + numbered(n, "%d", ",") + "\n"
		}, 16384, []int{16385, 1e6}, 1, "16384"},
		{"JSON keys", cat, func(n int) string {
			return "{" + numbered(n, `"c%d":1`, ",") + "}\n"
		}, 16384, []int{16385, 1e6}, 1, "16384"},
		{"JSON arrays", cat, func(n int) string {
			return `{"a":` + nested(n-1, "[", "1", "]") + "}\n"
		}, 100, []int{101, 5e6}, 1, "100 deep"},
		{"JSON objects", cat, func(n int) string {
			return nested(n, `{"a":`, "1", "}") + "\n"
		}, 100, []int{101, 1e6}, 1, "100 deep"},
		{"Avro values", cat, func(n int) string {
			return avroFile(`{"name":"next","type":["null","row"]}`, strings.Repeat("\x02", n-1)+"\x00")
		}, 100, []int{102, 5e6}, 1, "100 deep"},
		{"Avro schema", cat, func(n int) string {
			return avroFile(`{"name":"a","type":`+nested(n-1, `{"type":"array","items":`, `"int"`, "}")+"}", "\x00")
		}, 100, []int{5000, 5e5}, 1, "schema"},
		{"brackets", `reparto cat <(printf 'a,b\n1,2\n') -s "$(cat in)"`, func(n int) string {
			return nested(n, "(", "a", ")")
		}, 1000, []int{1001, 9000}, 2, "1000 deep"},
		{"operators", `reparto cat <(printf 'a,b\n1,2\n') -s "$(cat in)"`, func(n int) string {
			return "a" + strings.Repeat("+a", n)
		}, 999, []int{1001, 4000}, 2, "1000 deep"},
		{"operands", `reparto cat <(printf 'a,b\n1,2\n') -s "$(cat in)"`, func(n int) string {
			return "coalesce(a" + strings.Repeat(",a+a", n) + ")"
		}, 1000, []int{4000, 20000}, 2, "it has more than"},
		{"reducers", `reparto distinct <(printf 'a,b\n1,2\n') -r "$(cat in)"`, func(n int) string {
			return fmt.Sprint(n)
		}, 65536, []int{65537, 1e9}, 2, "65536"},
	} {
		t.Run(limit.name, func(t *testing.T) {
			s := newSite(t)
			s.write("in", limit.input(limit.allowed))
			if got := s.run(memoryCap + limit.command).succeeds(); strings.Count(got, "\n") != 2 {
				t.Errorf("want a header and a row, got %.200q", got)
			}
			for _, n := range limit.refused {
				s.write("in", limit.input(n))
				s.run(memoryCap+limit.command+" -o out/result.csv").fails(limit.status, limit.says)
			}
			s.wantNothing()
		})
	}
}

func (s site) wantNothing() {
	s.Helper()
	if s.wantTidy(); len(s.glob("out/*")) > 0 {
		s.Errorf("a failed run wrote %v", s.glob("out/*"))
	}
}

// These inputs never end, so only a refusal can end the run.
func TestAnEndlessRecordIsRefused(t *testing.T) {
	for name, command := range map[string]string{
		"CSV":        `reparto cat < <(printf 'a,b\n1,2\n3,'; yes xxxxxxx | tr -d '\n')`,
		"open quote": `reparto cat < <(printf 'a,b\n1,2\n3,"'; yes 4,5)`,
		"JSON":       `reparto cat < <(printf '{"a":1}\n{"a":2}\n{"a":"'; yes xxxxxxx | tr -d '\n')`,
		"text":       `reparto words < <(printf 'a\nb\n'; yes xxxxxxx | tr -d '\n')`,
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			if testing.Short() {
				s.run(memoryCap+command+" --max-record 1MiB -o out/result.csv").fails(1, ":3", "limit")
			} else {
				s.run(memoryCap+command+" -o out/result.csv").fails(1, ":3", "limit", "64 MiB")
			}
			s.wantNothing()
		})
	}
}

func TestARecordJustWithinTheLimitIsRead(t *testing.T) {
	if testing.Short() {
		t.Skip("takes 64 MiB")
	}
	s := newSite(t)
	s.write("in.csv", "a,b\n1,2\n3,"+strings.Repeat("x", 64<<20-10)+"\n")
	s.run(memoryCap + "reparto cat in.csv --memory 512MiB | cmp - in.csv").succeeds()
}

func TestEndlessPartitionFoldersAreRefused(t *testing.T) {
	s := newSite(t)
	s.run(memoryCap+"reparto partition --by key --out-dir out/result < <(echo key,text; seq -f %.0f,x inf)").fails(1, "100000", "limit on folders")
	s.wantNothing()
}
