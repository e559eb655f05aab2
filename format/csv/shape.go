package csv

import (
	"bytes"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strconv"

	"golang.org/x/text/encoding/charmap"

	"github.com/reparto/reparto/input"
	"github.com/reparto/reparto/internal/blocks"
	"github.com/reparto/reparto/internal/scan"
)

const (
	// sampleSize is how much of a file is looked at to find its shape, unless
	// that holds no whole row.
	sampleSize = 64 << 10
	// patientSize is how far to look for a second row.
	patientSize = 4 << 20
)

// A shape is what the start of a file says about the rest.
type shape struct {
	syntax  scan.Syntax
	charset *charmap.Charmap
	names   []string
	header  []string // the header's cells before they were made distinct; nil if there is none
	padding int      // 1 if rows end in a separator

	titles       int    // the lines above the header, or above the first row
	units        int    // the lines that give units, below the header
	start, lines int    // the offset of the first row, and the lines above it
	sample       []byte // the first lines from there on

	// Rows that may be blank or repeat the header show it in their first bytes.
	suspect                [256]bool
	headerWord, headerMask uint64
}

func (f Format) findShape(text *blocks.Text, request input.Request) (*shape, error) {
	for size := sampleSize; ; size *= 4 {
		head, whole, err := text.Head(size)
		if err != nil {
			return nil, err
		}
		if err := f.refuseBinary(head); err != nil {
			return nil, err
		}
		if len(head) == text.Start {
			return &shape{syntax: scan.Syntax{Separator: scan.NoSeparator}, start: text.Start}, nil
		}
		lines := wholeLines(head, whole)
		start, separators := f.preamble(lines, min(text.Start, len(lines)))
		best := f.bestReading(lines, start, separators, text.Charset)

		tooLong := len(head)-start > blocks.MaxRecord(request)
		if whole || len(best.rows) > 1 || len(best.rows) == 1 && (tooLong || size >= patientSize) {
			s, err := f.shapeOf(best, lines, text.Charset)
			if err == nil {
				s.start = min(s.start, len(head)) // the file may lack its last line end
			}
			return s, err
		}
		if tooLong {
			return nil, blocks.TooLong(request, lineAt(lines, best.end), int64(best.end), best.end < len(lines))
		}
	}
}

func lineAt(text []byte, at int) int64 { return int64(scan.CountLines(text[:at])) + 1 }

// wholeLines cuts a last line that may go on, and ends one that does not.
func wholeLines(head []byte, whole bool) []byte {
	if !whole {
		head = bytes.TrimSuffix(head, []byte{'\r'})
	}
	end := bytes.LastIndexAny(head, "\r\n") + 1
	if whole && end < len(head) {
		return append(slices.Clip(head), '\n')
	}
	return head[:end]
}

// preamble passes the lines to skip and a sep= line. It returns where the rest
// starts, and the separators that it may have, the likeliest to be meant first.
func (f Format) preamble(lines []byte, start int) (int, []byte) {
	next := func(at int) int { return scan.After(lines, at+bytes.IndexAny(lines[at:], "\r\n")) }
	separators := []byte("\t;|,")
	if line := bytes.TrimPrefix(lines[start:], []byte{'"'}); len(line) > 5 && bytes.EqualFold(line[:4], []byte("sep=")) {
		rest := bytes.TrimLeft(line[5:], `" `+string(line[4:5]))
		if (Format{Delimiter: rune(line[4])}).Check() == nil && (rest[0] == '\r' || rest[0] == '\n') {
			separators = line[4:5]
			if f.Skip <= 0 {
				start = next(start)
			}
		}
	}
	for skipped := 0; skipped < f.Skip && start < len(lines); skipped++ {
		start = next(start)
	}
	if f.Delimiter != 0 {
		separators = []byte{byte(f.Delimiter)}
	}
	return start, separators
}

var signatures = [][2]string{
	{"PK\x03\x04", "a zip archive or an Excel workbook; save or extract the table as CSV"},
	{"\xD0\xCF\x11\xE0", "an Excel workbook or another Office file; save the table as CSV"},
	{"%PDF-", "a PDF document; get the table as CSV"},
}

// refuseBinary lets through the odd control character, such as a NUL that pads
// a cell, but not the many kinds that binary data has.
func (f Format) refuseBinary(head []byte) error {
	refuse := func(what string) error {
		return &input.Error{Line: 1, Err: errors.New("the file is " + what)}
	}
	for _, signature := range signatures {
		if bytes.HasPrefix(head, []byte(signature[0])) {
			return refuse(signature[1])
		}
	}
	head = head[:min(len(head), 512)]
	var kinds uint32
	var nuls [2]int
	for i, c := range head {
		if c < ' ' {
			kinds |= 1 << c
			if c == 0 {
				nuls[i%2]++
			}
		}
	}
	for i, name := range []string{"utf-16be", "utf-16le"} {
		if nuls[i] > len(head)/4 && nuls[i] > 1 && nuls[1-i] <= nuls[i]/8 {
			return refuse("not UTF-8, and may be UTF-16; pass --encoding " + name)
		}
	}
	kinds &^= 1<<'\t' | 1<<'\n' | 1<<'\v' | 1<<'\f' | 1<<'\r' | 1<<0x1B | uint32(1)<<f.Delimiter
	if bits.OnesCount32(kinds) >= 4 || len(head) > 0 && head[0] == 0 {
		return refuse("binary, not text; if it holds a table, name its format with --input-format")
	}
	return nil
}

func (f Format) shapeOf(r reading, lines []byte, charset *charmap.Charmap) (*shape, error) {
	s := &shape{syntax: r.syntax, charset: charset, start: r.end}
	if len(r.rows) == 0 {
		if r.end < len(lines) {
			return nil, &input.Error{Line: lineAt(lines, r.end), Offset: int64(r.end), Err: errUnclosed}
		}
		s.titles = scan.CountLines(lines)
		s.lines = s.titles
		s.markSuspects()
		return s, nil
	}

	first := r.rows[r.first]
	s.titles, s.start = scan.CountLines(lines[:first.start]), first.start
	fail := func(err error) (*shape, error) {
		return nil, &input.Error{Line: int64(s.titles + 1), Offset: int64(first.start), Err: err}
	}
	if r.width > MaxColumns {
		return fail(fmt.Errorf("the row has more than %d columns, which is the limit; check the separator, or name it with --delimiter", MaxColumns))
	}
	cells := make([]string, r.width)
	if !f.NoHeader {
		if first.broken {
			return fail(errAfterQuote)
		}
		if f.Skip == 0 && isData(r.rows[r.first:]) {
			return fail(errors.New("this row looks like data, not column names; pass --no-header if it is data, or --skip " +
				strconv.Itoa(s.titles) + " if it is the header"))
		}
		for i := range cells {
			cells[i] = string(first.cells[i])
		}
		s.header, s.start = cells, first.end
		if below := r.rows[r.first+1:]; f.Skip == 0 && len(below) > 0 && below[0].start == first.end && isUnits(below) {
			s.start = below[0].end
			s.units = scan.CountLines(lines[first.end:s.start])
		}
	}
	s.names = distinctNames(cells)
	if last := r.rows[min(r.first+1, len(r.rows)-1)]; len(last.cells) == r.width+1 {
		s.padding = 1
	}
	s.lines, s.sample = scan.CountLines(lines[:s.start]), lines[s.start:]
	s.markSuspects()
	s.markHeader(lines[first.start:first.end])
	return s, nil
}

// distinctNames calls an unnamed third column c3, and two columns named v,
// v_1 and v_2. Neither keeps the name, since a job that asks for it may mean either.
func distinctNames(cells []string) []string {
	uses := make(map[string]int, len(cells))
	for _, name := range cells {
		uses[name]++
	}
	names, numbered := slices.Clone(cells), map[string]int{}
	for i, name := range cells {
		if name != "" && uses[name] == 1 {
			continue
		}
		if name == "" {
			name = "c" + strconv.Itoa(i+1)
		}
		for names[i] = name; uses[names[i]] > 0; {
			numbered[name]++
			names[i] = name + "_" + strconv.Itoa(numbered[name])
		}
		uses[names[i]] = 1
	}
	return names
}

func (s *shape) markSuspects() {
	for _, c := range []byte{s.syntax.Separator, ' ', '\t', '\r', '\n', '\v', '\f', 0x1A, 0xA0, 0xC2, 0xE2, 0xE3, 0xEF} {
		s.suspect[c] = true
	}
	s.headerWord = 1 // which nothing matches under an empty mask
}

func (s *shape) markHeader(line []byte) {
	if len(s.header) < 2 {
		return // in one column, the name may well be a value too
	}
	s.headerWord = 0
	for i, c := range bytes.TrimRight(line[:min(8, len(line))], "\r\n") {
		s.headerWord |= uint64(c) << (8 * i)
		s.headerMask |= 0xFF << (8 * i)
	}
}
