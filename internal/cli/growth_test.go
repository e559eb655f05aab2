//go:build unix

package cli

import (
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// numbered repeats a pattern n times, with its number in place of #.
func numbered(n int, pattern, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.ReplaceAll(pattern, "#", strconv.Itoa(i))
	}
	return strings.Join(parts, separator)
}

// wide makes a table of n columns, with a row for each pattern.
func wide(separator string, patterns ...string) func(n int) string {
	return func(n int) string {
		text := numbered(n, "col#", separator) + "\n"
		for _, pattern := range patterns {
			text += numbered(n, pattern, separator) + "\n"
		}
		return text
	}
}

// long makes a table whose last cell repeats a text to n bytes.
func long(quote, text string) func(n int) string {
	return func(n int) string { return "a,b\n1,2\n3," + quote + strings.Repeat(text, n/len(text)) + quote + "\n" }
}

// deepAvro makes a file whose one row is n arrays, one inside another, around some text.
func deepAvro(n int) string {
	sized := func(text string) string { return string(binary.AppendVarint(nil, int64(len(text)))) + text }
	const one, none, sync = "\x02", "\x00", "0123456789abcdef"
	schema := `{"type":"record","name":"row","fields":[{"name":"a","type":` +
		strings.Repeat(`{"type":"array","items":`, n) + `"string"` + strings.Repeat("}", n) + "}]}"
	row := strings.Repeat(one, n) + sized(strings.Repeat("x", n<<16)) + strings.Repeat(none, n)
	return "Obj\x01" + one + sized("avro.schema") + sized(schema) + none + sync + one + sized(row) + sync
}

// Eight times the input may take sixteen times the allocations, where growth by
// the square would take 64. Work that allocates nothing meets a cap on processor
// time instead, which is over ten times what any case needs.
func TestGrowthBelowTheLimits(t *testing.T) {
	const columns, record = 16384, 8 << 20
	short := func(int) string { return "a,b\n1,2\n" }
	for name, c := range map[string]struct {
		command string // N is the size, and the files are in and arg
		in, arg func(n int) string
		n       int
	}{
		"a long cell":        {command: "sort -k b in", in: long("", "x"), n: record},
		"a cell of lines":    {command: "cat - < <(cat in)", in: long(`"`, "a,b\n"), n: record},
		"a cell of quotes":   {command: "group -g 'fold(b)' in", in: long(`"`, `""`), n: record},
		"a cell of digits":   {command: "distinct in", in: long("", "1"), n: record},
		"a long word":        {command: "words in", in: long("", "x"), n: record},
		"columns":            {command: "distinct in", in: wide(",", "#", "#"), n: columns},
		"joined columns":     {command: "join in in --on col1 --how full", in: wide(",", "#"), n: columns},
		"ambiguous numbers":  {command: "distinct in", in: wide(";", "0,5", "1.500"), n: columns},
		"ambiguous dates":    {command: "distinct in", in: wide(",", "25/12/2020", "01/02/2020"), n: columns},
		"converted numbers":  {command: "cat in --format jsonl", in: wide(";", "0,5", "1.500"), n: columns},
		"names in two cases": {command: "cat in arg", in: wide(",", "#"), arg: func(n int) string { return strings.ToUpper(wide(",", "#")(n)) }, n: columns},
		"columns of Parquet": {command: "cat in -o out.parquet && reparto cat out.parquet", in: wide(",", "#"), n: columns / 4},
		"columns of Avro":    {command: "cat in -o out.avro && reparto cat out.avro", in: wide(",", "#"), n: columns / 4},
		"JSON keys":          {command: "cat in", in: func(n int) string { return "{" + numbered(n, `"c#":1`, ",") + "}\n" }, n: columns},
		"deep JSON": {command: "cat in --format jsonl", n: 48, in: func(n int) string {
			return `{"a":` + strings.Repeat(`[{"a":`, n) + `"` + strings.Repeat("x", n<<17) + `"` + strings.Repeat("}]", n) + "}\n"
		}},
		"deep Avro": {command: "cat in", in: deepAvro, n: 96},
		"deep calls": {command: `cat in -s "$(cat arg)"`, in: short, n: 960, arg: func(n int) string {
			return strings.Repeat("abs(", n) + "a" + strings.Repeat(")", n)
		}},
		"a long sum": {command: `group in -a "$(cat arg)"`, in: short, n: 960, arg: func(n int) string { return "sum(" + numbered(n, "a", "+") + ")" }},
		"aggregates": {command: `group in -a "$(cat arg)"`, in: short, n: 1200, arg: func(n int) string { return numbered(n, "sum(a+#)", ",") }},
		"reducers":   {command: "distinct in -r $N", in: func(n int) string { return "a\n" + numbered(n, "#", "\n") }, n: 65536},
		"part files": {command: "sort -k a in -r $N --out-dir out", in: func(n int) string { return "a\n" + numbered(n, "#", "\n") }, n: 512},
		"folders":    {command: "partition --by a in --out-dir out && reparto group out", in: func(n int) string { return "a,b\n" + numbered(n, "#,1", "\n") }, n: 512},
	} {
		t.Run(name, func(t *testing.T) {
			allocated := func(n int) (total int) {
				dir := t.TempDir()
				for name, content := range map[string]func(int) string{"in": c.in, "arg": c.arg} {
					if content == nil {
						continue
					}
					if err := os.WriteFile(filepath.Join(dir, name), []byte(content(n)), 0o600); err != nil {
						t.Fatal(err)
					}
				}
				var stderr strings.Builder
				cmd := exec.Command("bash", "-c", "ulimit -t 15; reparto() { measured \"$@\" -q --workers 2; }; reparto "+c.command)
				cmd.Dir, cmd.Stderr, cmd.Env = dir, &stderr, append(os.Environ(), fmt.Sprint("N=", n))
				if err := cmd.Run(); err != nil {
					t.Fatalf("size %d: %v\n%.500s", n, err, &stderr)
				}
				for line := range strings.FieldsSeq(stderr.String()) {
					bytes, err := strconv.Atoi(line)
					if err != nil {
						t.Fatal(err)
					}
					total += bytes
				}
				return total
			}
			small, large := allocated(c.n/8), allocated(c.n)
			if t.Logf("%d bytes, and then %d", small, large); small == 0 || large > 16*small {
				t.Errorf("eight times the input allocates %d times as much", large/max(small, 1))
			}
		})
	}
}
