package table

import (
	"math"
	"regexp"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/reparto/reparto/input"
	"github.com/reparto/reparto/internal/cell"
)

const (
	decimalFlag   = "--decimal"
	dateOrderFlag = "--date-order"
)

// prepareSample puts off reading the sample until a cell is ambiguous, which in
// most files none is.
func (s *source) prepareSample() {
	s.numbers = sync.OnceValue(func() []input.Clue { return s.proofs(decimalFlag, showsMark) })
	s.dates = sync.OnceValue(func() []input.Clue { return s.proofs(dateOrderFlag, showsOrder) })
}

func showsMark(text []byte) (cell.Shown, bool) {
	_, shown, ok := cell.TryNumber(text, cell.Point)
	return shown, ok
}

func showsOrder(text []byte) (cell.Shown, bool) {
	_, shown, ok := cell.TryDate(text, cell.DMY)
	return shown, ok
}

// code matches what numbers a section, such as 1.2.3.
var code = regexp.MustCompile(`^\d+(\.\d\d?){2,}$`)

// eachSampled visits the trimmed cells of the sample, if the format has one.
func (s *source) eachSampled(visit func(b *Batch, row, column int, text []byte)) {
	sampler, ok := s.reader.(Sampler)
	if !ok {
		return
	}
	sampler.Sample(func(b *Batch) {
		for column := range s.layout.Columns {
			for row := range b.Len() {
				visit(b, row, column, cell.Trim(b.Cell(row, column)))
			}
		}
	})
}

// proofs returns the first cell of each column of the sample that proves each
// reading. Columns of text or codes prove nothing: their 1.1 is no fraction.
func (s *source) proofs(flag string, shows func([]byte) (cell.Shown, bool)) []input.Clue {
	columns := make([]struct {
		clues         []input.Clue
		seen          cell.Shown
		values, texts int
		codes         bool
	}, len(s.layout.Columns))
	s.eachSampled(func(b *Batch, row, column int, text []byte) {
		c := &columns[column]
		shown, ok := shows(text)
		if ok {
			c.values++
		} else if !cell.Missing(text) && !slices.Contains(s.options.Missing, string(text)) {
			c.texts, c.codes = c.texts+1, c.codes || text[0]-'0' <= 9 && code.Match(text)
		}
		if shown &^= cell.Assumed | c.seen; shown != cell.Nothing {
			c.seen |= shown
			clue := input.Clue{Flag: flag, Reading: shown.Reading(), Column: s.columns[column], Text: string(text), Offset: b.Origin.Offset(row)}
			if !s.split {
				clue.Line = b.Origin.Line(row)
			}
			c.clues = append(c.clues, clue)
		}
	})
	var clues []input.Clue
	for _, c := range columns {
		if !c.codes && c.texts <= c.values {
			clues = append(clues, c.clues...)
		}
	}
	return clues
}

// guess returns the reading that the proofs give for a column: its own, else
// the file's, else the usual one. If the usual one is all there is to go on, it
// comes with the clue that makes it count.
func guess(proofs []input.Clue, flag, column, usual string) (string, []input.Clue) {
	if i := slices.IndexFunc(proofs, func(clue input.Clue) bool { return clue.Column == column }); i >= 0 {
		return proofs[i].Reading, proofs
	}
	if len(proofs) > 0 && !slices.ContainsFunc(proofs, func(clue input.Clue) bool { return clue.Reading == usual }) {
		return proofs[0].Reading, proofs
	}
	if len(proofs) > 0 || usual == "" {
		return usual, proofs
	}
	return usual, []input.Clue{{Flag: flag, Reading: usual, Offset: math.MaxInt64}}
}

func (s *source) usualMark() string {
	if s.layout.CommaSeparated {
		return cell.Point.String()
	}
	return ""
}

// Inspect returns the layout of a file, without consuming a stream. The columns
// include the file's labels, and the decisions include the format and what the
// first rows of each column hold.
func Inspect(file *input.File, options Options) (Layout, error) {
	if err := options.check(); err != nil {
		return Layout{}, err
	}
	s, err := options.open(file, input.Request{BlockSize: 1 << 20, MaxRecord: input.DefaultMaxRecord})
	if err != nil {
		return Layout{}, err
	}
	layout := s.layout
	layout.Columns = s.columns
	layout.Decisions = slices.Concat([]Decision{{"format", s.format.Name(), "--input-format"}}, layout.Decisions)
	if file.Compression != "" {
		layout.Decisions = slices.Insert(layout.Decisions, 0, Decision{What: "compression", Value: file.Compression})
	}
	if ender, ok := s.reader.(interface{ Ending() Decision }); ok {
		layout.Decisions = append(layout.Decisions, ender.Ending())
	}

	tallies := make([]tally, len(s.layout.Columns))
	s.eachSampled(func(_ *Batch, _, column int, text []byte) { tallies[column].add(text, options.Missing) })
	_, sampled := s.reader.(Sampler)
	for i, name := range s.columns {
		decision := Decision{What: "column " + name}
		if i >= len(tallies) {
			decision.Value = "from a folder's name"
		} else if sampled {
			decision.Value, decision.Flag = tallies[i].describe(s, name)
		}
		layout.Decisions = append(layout.Decisions, decision)
	}
	return layout, nil
}

// A tally counts the kinds of cell in one column of the sample.
type tally struct {
	numbers, dates, texts int
	marks, orders         cell.Shown
	garbled               bool
}

func (t *tally) add(text []byte, missing []string) {
	if cell.Missing(text) || slices.Contains(missing, string(text)) {
		return
	}
	if _, shown, ok := cell.TryNumber(text, cell.Point); ok {
		t.numbers, t.marks = t.numbers+1, t.marks|shown
	} else if _, shown, ok := cell.TryDate(text, cell.DMY); ok {
		t.dates, t.orders = t.dates+1, t.orders|shown
	} else {
		t.texts++
		t.garbled = t.garbled || !utf8.Valid(text)
	}
}

func (t *tally) describe(s *source, column string) (value, flag string) {
	reading := func(given string, proofs []input.Clue, usual string) string {
		if given == "" {
			given, _ = guess(proofs, flag, column, usual)
		}
		return given
	}
	switch {
	case t.garbled:
		return "text that is not UTF-8", "--encoding"
	case t.numbers+t.dates+t.texts == 0:
		return "empty so far", ""
	case t.texts > t.numbers+t.dates:
		return "text", ""
	case t.numbers >= t.dates && t.marks == cell.Nothing:
		value = "whole numbers"
	case t.numbers >= t.dates:
		value, flag = map[string]string{
			"point": "numbers like 1,234.5", "comma": "numbers like 1.234,5", "": "numbers whose decimal mark is undecided",
		}[reading(s.options.Decimal, s.numbers(), s.usualMark())], decimalFlag
	case t.orders == cell.Nothing:
		value = "dates"
	default:
		value, flag = map[string]string{
			"dmy": "dates, day first", "mdy": "dates, month first", "": "dates whose order is undecided",
		}[reading(s.options.DateOrder, s.dates(), "")], dateOrderFlag
	}
	if t.contradicts(flag, s.options) {
		value += ", and some that " + flag + " forbids"
	}
	if t.texts > 0 {
		value += ", and some text"
	}
	return value, flag
}

// contradicts reports whether a cell proves another reading than the flag gives.
func (t *tally) contradicts(flag string, options *Options) bool {
	if flag == decimalFlag {
		return t.marks&map[string]cell.Shown{"point": cell.ProvesComma, "comma": cell.ProvesPoint}[options.Decimal] != 0
	}
	return flag == dateOrderFlag && t.orders&map[string]cell.Shown{"dmy": cell.ProvesMDY, "mdy": cell.ProvesDMY}[options.DateOrder] != 0
}
