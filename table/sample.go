package table

import (
	"math"
	"regexp"
	"slices"
	"sync"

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
