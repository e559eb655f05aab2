package csv_test

import (
	"bytes"
	stdcsv "encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/charmap"

	"github.com/reparto/reparto/format/csv"
	"github.com/reparto/reparto/input"
	"github.com/reparto/reparto/internal/blocks/readtest"
	"github.com/reparto/reparto/table"
)

func cellsOf(r table.Row) []string { return r.AppendRecord(nil).Strings() }

// allColumns returns the format that reads every column of content.
func allColumns(f csv.Format, content []byte) (input.Format[table.Row], []string, error) {
	options := table.Options{Formats: []table.Format{f}}
	layout, err := table.Inspect(input.NewFile("in", content), options)
	return table.Rows(layout.Columns, true, options), layout.Columns, err
}

func readRows(f csv.Format, content []byte) (readtest.Result[[]string], []string, error) {
	format, columns, err := allColumns(f, content)
	if err != nil {
		return readtest.Result[[]string]{}, nil, err
	}
	result, err := readtest.Read(format, input.NewFile("in", content), input.Request{}, cellsOf)
	return result, columns, err
}

// checkAnyWay checks that blocks of this size, a stream, and splits that meet at
// cut all give what one block does.
func checkAnyWay(t *testing.T, f csv.Format, content []byte, want readtest.Result[[]string], size, cut int) {
	t.Helper()
	format, _, _ := allColumns(f, content)
	request := input.Request{BlockSize: size}
	check := func(how string, got readtest.Result[[]string], err error) {
		t.Helper()
		if got.Extent.End = want.Extent.End; err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s, blocks of %d, cut at %d, %.300q: %v\n got %.600s\nwant %.600s", how, size, cut, content, err, fmt.Sprint(got), fmt.Sprint(want))
		}
	}
	got, err := readtest.Read(format, input.NewFile("in", content), request, cellsOf)
	check("file", got, err)
	got, err = readtest.Read(format, input.NewStream("in", bytes.NewReader(content)), request, cellsOf)
	check("stream", got, err)
	if 0 < cut && cut < len(content) {
		got, _, err = readtest.Split(format, content, []int{cut}, request, cellsOf)
		check("splits", got, err)
	}
}

func randomTable(r *rand.Rand, rows int) []byte {
	tokens := []string{"a", "bc", "é", " ", ",", `"`, "\n", "x,y\n", strings.Repeat("z", 70)}
	width, end := 2+r.IntN(3), []string{"\n", "\r\n"}[r.IntN(2)]
	var text []byte
	for range rows {
		for column := range width {
			cell := "v"[min(column, 1):]
			for range r.IntN(4) {
				cell += tokens[r.IntN(len(tokens))]
			}
			if strings.ContainsAny(cell, ",\"\n") || r.IntN(4) == 0 {
				cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
			}
			text = append(append(text, ","[:min(column, 1)]...), cell...)
		}
		text = append(text, end...)
	}
	return text[:len(text)-r.IntN(2)*len(end)]
}

func checkAgainstStandard(t *testing.T, content []byte) readtest.Result[[]string] {
	t.Helper()
	got, _, err := readRows(csv.Format{Delimiter: ',', NoHeader: true, KeepFooter: true}, content)
	if err != nil || len(got.Rejects) > 0 {
		t.Fatalf("%.300q: %v %v", content, err, got.Rejects)
	}
	oracle := stdcsv.NewReader(bytes.NewReader(content))
	for i := 0; ; i++ {
		offset := oracle.InputOffset()
		want, err := oracle.Read()
		if err != nil && i == len(got.Records) {
			return got
		} else if err != nil || i == len(got.Records) {
			t.Fatalf("%.300q: got %d rows; at row %d encoding/csv has %q, %v", content, len(got.Records), i, want, err)
		}
		if line, _ := oracle.FieldPos(0); !slices.Equal(got.Records[i], want) || got.Lines[i] != int64(line) || got.Offsets[i] != offset {
			t.Fatalf("%.300q: row %d is %q at line %d, want %q at line %d", content, i, got.Records[i], got.Lines[i], want, line)
		}
	}
}

func TestAgainstEncodingCSVAtEveryBoundary(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	f := csv.Format{Delimiter: ',', NoHeader: true, KeepFooter: true}
	for range 12 {
		content := randomTable(r, 1+r.IntN(6))
		want := checkAgainstStandard(t, content)
		for at := 1; at <= len(content); at++ {
			checkAnyWay(t, f, content, want, at, at)
		}
	}
	for range 4 { // longer than the sample
		content := randomTable(r, 4000)
		checkAnyWay(t, f, content, checkAgainstStandard(t, content), 1+r.IntN(30_000), r.IntN(len(content)))
	}
}

// checkAnyText checks that no line goes missing, however the text is cut.
func checkAnyText(t *testing.T, content []byte, size, cut uint16) {
	t.Helper()
	got, _, err := readRows(csv.Format{}, content)
	if err != nil || bytes.HasPrefix(content, []byte("\xFF\xFE")) || bytes.HasPrefix(content, []byte("\xFE\xFF")) {
		return
	}
	checkAnyWay(t, csv.Format{}, content, got, int(size)+1, int(cut)%(len(content)+1))
	if bytes.Contains(content, []byte{'"'}) {
		return
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(string(content), "\uFEFF"))
	seen := int64(len(got.Records) + len(got.Rejects))
	for _, n := range got.Counts {
		seen += n
	}
	if lines := int64(len(slices.Collect(strings.Lines(text)))); seen != lines-1 && (seen != lines || len(got.Records) > 0) {
		t.Fatalf("%q has %d lines, and %d are accounted for", content, lines, seen)
	}
}

func TestMessyText(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	tokens := []string{"a,1\n", "a,1\n", "b", ",", "\n", "\r", "\r\n", " ", "k,v\n", "Source: me", ";", "\uFEFF", "total,2\n", `"`, `""`, `"x"`}
	for round := range 2500 {
		content := []byte("k,v\n"[:round%2*4])
		for range r.IntN(25) {
			content = append(content, tokens[r.IntN(len(tokens))]...)
		}
		checkAnyText(t, content, uint16(r.IntN(20)), uint16(r.Uint32()))
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte("A title\n\nk;v\r\na; \"1\"\"\n\" \n;\nb;\"2\nc;3\n\nSource: me"), uint16(3), uint16(20))
	f.Add([]byte("sep=|\nk|k|\n1|2|\ntotal|2|"), uint16(0), uint16(9))
	f.Fuzz(checkAnyText)
}

// summary shows the columns, the rows, the lines of bad rows, and the counts.
func summary(result readtest.Result[[]string], columns []string) string {
	parts := []string{strings.Join(columns, "|")}
	for _, record := range result.Records {
		parts = append(parts, strings.Join(record, "|"))
	}
	for _, bad := range result.Rejects {
		parts = append(parts, fmt.Sprintf("bad:%d", bad.Line))
	}
	for _, kind := range []string{"lines above", "rows of units", "blank", "repeated", "notes", "further"} {
		for name, n := range result.Counts {
			if strings.HasPrefix(name, "skipped: "+kind) {
				parts = append(parts, fmt.Sprintf("%s:%d", kind, n))
			}
		}
	}
	return strings.Join(parts, " / ")
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for _, test := range []struct {
		name, text, want string
		format           csv.Format
	}{
		{name: "empty"},
		{name: "only blank lines", text: "\n \n", want: " / lines above:2"},
		{name: "only a header", text: "k,v", want: "k|v"},
		{name: "semicolons and decimal commas", text: "k;v\na;1,5\nb;2,25\n", want: "k|v / a|1,5 / b|2,25"},
		{name: "a comma in every row", text: "k;v, in euros\na;1,5\n", want: "k|v, in euros / a|1,5"},
		{name: "tabs", text: "k\tv\n\"a\"\t\n\t\"b\"\n", want: "k|v / a| / |b"},
		{name: "bars", text: "k|v\na,b|1\n", want: "k|v / a,b|1"},
		{name: "one column", text: "name\nfirst\nsecond;third\nname\n\"\"\n", want: "name / first / second;third / name / "},
		{name: "one column of decimal commas", text: "total sales\n1,5\n2,5\n", want: "total sales / 1,5 / 2,5"},
		{name: "one column of names", text: "Full name\nSmith, John\nDoe, Jane\n", want: "Full name / Smith, John / Doe, Jane"},
		{name: "one column with a comma in its name", text: "price, eur\n1\n2\n", want: "price, eur / 1 / 2"},
		{name: "sep line", text: "sep=:\nk:v\na,b:1\n", want: "k|v / a,b|1 / lines above:1"},
		{name: "BOM, CR", text: "\uFEFFk,v\ra,1\rb,2", want: "k|v / a|1 / b|2"},
		{name: "quoted CRLF", text: "k,v\r\n\"a\r\nb\",1\r\n", want: "k|v / a\r\nb|1"},
		{name: "title", text: "Report\nk,v\na,1\n", want: "k|v / a|1 / lines above:1"},
		{name: "title with a comma", text: "Sales, 2020\nk;v\na;1,5\nb;2,5\n", want: "k|v / a|1,5 / b|2,5 / lines above:1"},
		{name: "title with the separator", text: "Sales, 2020\n\nk,v\na,1\n", want: "k|v / a|1 / lines above:2"},
		{name: "title above text", text: "List of staff,,\nk,v,w\na,b,c\n", want: "k|v|w / a|b|c / lines above:1"},
		{name: "title above years", text: "Sales\nk;2019;2020\na;1;2\n", want: "k|2019|2020 / a|1|2 / lines above:1"},
		{name: "title above one column", text: "Annual sales\n\nv\n1\n", want: "v / 1 / lines above:2"},
		{name: "export details", text: "From:,2020-01-01\nBy:,me\n\nk,v,w\na,1,2\n", want: "k|v|w / a|1|2 / lines above:3"},
		{name: "padded export details", text: "Report,Sales,\nFrom,2020-01-01,\n,,\nk,v,w\na,1,2\n", want: "k|v|w / a|1|2 / lines above:3"},
		{name: "export details above two columns", text: "Report,Sales\nFrom,2020-01-01\n\nk,v\na,1\n", want: "k|v / a|1 / lines above:3"},
		{name: "group names", text: ",Air,,Water\nk,a,b,c\nx,1,2,3\n", want: "k|a|b|c / x|1|2|3 / lines above:1"},
		{name: "no title: unnamed column", text: "a,,c\nx,y,z\np,q,r\n", want: "a|c2|c / x|y|z / p|q|r"},
		{name: "no title: index column", text: ",v\nx,y\np,q\n", want: "c1|v / x|y / p|q"},
		{name: "no title: blank row below the header", text: ",v\n\nx,1\np,2\n", want: "c1|v / x|1 / p|2 / blank:1"},
		{name: "no title: text after a blank row", text: "k,v\na,1\n\nb,oops\nc,3\n", want: "k|v / a|1 / b|oops / c|3 / blank:1"},
		{name: "no title: text below a blank row", text: "k,v\n\nb,oops\nc,3\n", want: "k|v / b|oops / c|3 / blank:1"},
		{name: "no title: long rows", text: "k,v\na,1,2\nb,3,4\n", want: "k|v / bad:2 / bad:3"},
		{name: "code fence", text: "```csv\nk,v\na,b\n```\n", want: "k|v / a|b / lines above:1 / notes:1"},
		{name: "units", text: "k,v,w\n,(mg/m3),-\na,1,2\n", want: "k|v|w / a|1|2 / rows of units:1"},
		{name: "no units", text: "k,v\n,oops\na,1\n", want: "k|v / |oops / a|1"},
		{name: "skip", text: "a,b\nk,v\nx,y\n", format: csv.Format{Skip: 1}, want: "k|v / x|y / lines above:1"},
		{name: "skip nothing", text: "Two words,\nk,v\nx,1\n", format: csv.Format{Skip: csv.NoTitle}, want: "Two words|c2 / k|v / x|1"},
		{name: "no header", text: "a;1,5\nb;2,5\n", format: csv.Format{NoHeader: true}, want: "c1|c2 / a|1,5 / b|2,5"},
		{name: "same names", text: " v ,v,v_1,,c4\n1,2,3,4,5\n", want: "v_2|v_3|v_1|c4_1|c4 / 1|2|3|4|5"},
		{name: "trailing separators", text: "k,v,\na,1,\nb,2\nc,3,,\"\"\n", want: "k|v / a|1 / b|2 / c|3"},
		{name: "trailing separators below the header", text: "k,v\na,1,\nb,,\nc,3,4\n", want: "k|v / a|1 / b| / bad:4"},
		{name: "blank rows", text: "k,v\n\na,1\n,\n \u00A0, \n,,,\n,2\n\x1A", want: "k|v / a|1 / |2 / blank:5"},
		{name: "joined files", text: "k,v\na,1\n\uFEFFk,v\r\nb,2\nk,v\nk,3\n", want: "k|v / a|1 / b|2 / k|3 / repeated:2"},
		{name: "blanks around quotes", text: "k, v\n \"a,b\" , \"1\"\"\"\n", want: "k|v / a,b|1\""},
		{name: "a quote in a bare cell", text: "k,v\n1,5\"\n2,a \"b\" c\n", want: "k|v / 1|5\" / 2|a \"b\" c"},
		{name: "text after a quote", text: "k,v\n\"a\"b,1\nc,2\n", want: "k|v / c|2 / bad:2"},
		{name: "unclosed quote", text: "k,v\na,1\n\"b,2\nc,3\n", want: "k|v / a|1 / c|3 / bad:3"},
		{name: "quote closed by a later row", text: "k,v\n\"b,2\nc,3\n\"d\",4\ne,5\n", want: "k|v / c|3 / d|4 / e|5 / bad:2"},
		{name: "broken cell of many lines", text: "k,v\na,1\nb,\"x\ny\nz\" w\ne,5\n", want: "k|v / a|1 / e|5 / bad:3 / further:2"},
		{name: "short and long rows", text: "k,v\na\nb,2\nc,3,4\nd,5\n", want: "k|v / b|2 / d|5 / bad:2 / bad:4"},
		{name: "cut short", text: "k,v\na,1\nPUENTE DE VAL", want: "k|v / a|1 / bad:3"},
		{name: "notes", text: "k;v\na;1\n;\nNotes:;\nAll made up;\n\n* really\n", want: "k|v / a|1 / blank:2 / notes:3"},
		{name: "note with the separator", text: "k,v\na,1\n\nSource: INE, 2020\n", want: "k|v / a|1 / blank:1 / notes:1"},
		{name: "no note: empty cells", text: "k,v\na,1\n\nb,\n#2,\nSan Juan del Puerto,\n", want: "k|v / a|1 / b| / #2| / San Juan del Puerto| / blank:1"},
		{name: "no note: in the middle", text: "k,v\na,1\nSource: me\nb,2\n", want: "k|v / a|1 / b|2 / bad:3"},
		{name: "totals", text: "k,v\na,1\nb,2.5\nTotal,3.5\nSource: me\n", want: "k|v / a|1 / b|2.5 / notes:2"},
		{name: "no totals", text: "k,v\na,1\nb,2\ntotal,7\n", want: "k|v / a|1 / b|2 / total|7"},
		{name: "totals kept", text: "k,v\na,1\nb,2\nTotal,3\n", format: csv.Format{KeepFooter: true}, want: "k|v / a|1 / b|2 / Total|3"},
		{name: "UTF-16", text: "\xFF\xFEk\x00\t\x00\xF1\x00\n\x00a\x00\t\x001\x00", want: "k|ñ / a|1"},
		{name: "windows-1252", text: "a\xF1o;v\n\"\x80\"\"\";\xD1\n\xA0;\n", format: csv.Format{Encoding: "latin1"}, want: "año|v / €\"|Ñ / blank:1"},
		{name: "not UTF-8", text: "k,v\n\xD1,1\nb,2\n", want: "k|v / b|2 / bad:2"},
	} {
		t.Run(test.name, func(t *testing.T) {
			result, columns, err := readRows(test.format, []byte(test.text))
			if got := summary(result, columns); err != nil || got != test.want {
				t.Fatalf("got  %q, %v\nwant %q", got, err, test.want)
			}
			for at := 1; at <= len(test.text); at++ {
				checkAnyWay(t, test.format, []byte(test.text), result, at, at)
			}
		})
	}
}

func TestTheFooterOfALongFile(t *testing.T) {
	content := []byte("k,v\n" + strings.Repeat("a,1\n", 20_000) + "Total,20000\n\nSource: me\n")
	got, _, err := readRows(csv.Format{}, content)
	if err != nil || len(got.Records) != 20_000 || got.Counts["skipped: notes and totals below the table"] != 2 {
		t.Fatalf("got %d rows, %v, %v", len(got.Records), got.Counts, err)
	}
	for _, size := range []int{997, len(content) - 20, 1 << 20} {
		checkAnyWay(t, csv.Format{}, content, got, size, len(content)-15)
	}
}

func TestRefusals(t *testing.T) {
	noise := make([]byte, 1000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for text, want := range map[string]string{
		string(noise):                        "binary",
		"PK\x03\x04\x14\x00":                 "Excel",
		"k\x00,\x00v\x00\n\x00":              "--encoding utf-16le",
		"\nBURGOS\t0.9\nLEON\t1.3\n":         "in:2: this row looks like data",
		"a,1\nb,2\na,3\n":                    "--no-header",
		"\"k,v\na,1\n":                       "in:1: a quote opens",
		"\"k\"x,v\na,1\n":                    "in:1: text follows",
		strings.Repeat("c,", 20_000) + "c\n": "16384 columns",
		"k,a\xF1o\n1,2\n":                    "--encoding windows-1252",
	} {
		if _, _, err := readRows(csv.Format{}, []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
	for _, f := range []csv.Format{{Delimiter: '"'}, {Delimiter: '§'}, {Skip: -2}, {Encoding: "klingon"}} {
		if f.Check() == nil {
			t.Errorf("%+v passed", f)
		}
	}
}

func TestAHeaderLongerThanTheSample(t *testing.T) {
	names := make([]string, csv.MaxColumns)
	for i := range names {
		names[i] = fmt.Sprint("column", i)
	}
	got, columns, err := readRows(csv.Format{}, []byte(strings.Join(names, ";")+"\n"+strings.Repeat("1,5;", len(names))+"\n"))
	if err != nil || !slices.Equal(columns, names) || len(got.Records) != 1 {
		t.Fatalf("got %d columns, %d rows, %v", len(columns), len(got.Records), err)
	}
}

func TestRealFiles(t *testing.T) {
	dir := os.Getenv("REPARTO_TESTDATA")
	if dir == "" {
		t.Skip("REPARTO_TESTDATA is not set")
	}
	for _, test := range []struct {
		name, encoding string
		separator      rune
		titles, footer int
	}{
		{name: "eurovoc_es.csv", separator: ';'},
		{name: "ine_48254_poblacion.csv", separator: ';'},
		{name: "ine_defunciones_2020.csv", separator: ';', titles: 6, footer: 6},
		{name: "sepe_gastos_prestaciones_2010.csv", encoding: "windows-1252", separator: ';', titles: 1},
		{name: "us_ks_1033.csv", separator: ','},
	} {
		content, err := os.ReadFile(filepath.Join(dir, "open-data", test.name))
		if err != nil {
			t.Fatal(err)
		}
		f := csv.Format{Encoding: test.encoding}
		got, _, err := readRows(f, content)
		if err != nil {
			t.Fatal(err)
		}
		checkAnyWay(t, f, content, got, 4099, len(content)/2)

		text := content
		if test.encoding != "" {
			text, _ = charmap.Windows1252.NewDecoder().Bytes(content)
		}
		oracle := stdcsv.NewReader(bytes.NewReader(text))
		oracle.Comma, oracle.LazyQuotes = test.separator, true
		want, err := oracle.ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		sameLineEnds := cmp.Comparer(func(a, b []string) bool {
			return slices.EqualFunc(a, b, func(a, b string) bool {
				return strings.ReplaceAll(a, "\r\n", "\n") == strings.ReplaceAll(b, "\r\n", "\n")
			})
		})
		if diff := cmp.Diff(want[test.titles+1:len(want)-test.footer], got.Records, sameLineEnds); diff != "" {
			t.Errorf("%s: %s", test.name, diff)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	options := table.Options{Formats: []table.Format{csv.Format{NoHeader: true}}}
	for name, content := range map[string]string{
		"narrow":      strings.Repeat("17,2024-08-06T23:07:27,u5c4898af,/p/18188,57.82\n", 100_000),
		"wide":        strings.Repeat(strings.Repeat("123,", 199)+"4\n", 5000),
		"long quoted": strings.Repeat(`1,"`+strings.Repeat("He said \"\"no\"\", and left the room without another word.\n", 40)+"\",2\n", 2000),
		"padded":      strings.Repeat(" 17, \"a\", 57.82,\n", 100_000),
		"small file":  strings.Repeat("17,2024-08-06T23:07:27,u5c4898af,/p/18188,57.82\n", 100),
	} {
		b.Run(name, func(b *testing.B) {
			readtest.Bench(b, table.Rows([]string{"c1", "c2"}, false, options), []byte(content), nil)
		})
	}
}
