package logical

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strconv"
	"time"

	"github.com/reparto/reparto/internal/cell"
	"github.com/reparto/reparto/internal/mem"
)

const (
	// NarrowDigits is the precision of a decimal that fits an int64.
	NarrowDigits = 18
	// wideDigits is the greatest precision that Spark, Hive and DuckDB read.
	wideDigits = 38
	// floatDigits is how many digits a float64 always keeps.
	floatDigits = 15
	// microPlaces is the scale of the timestamps that every reader takes.
	microPlaces = 6
)

// A survey finds the type of a column from all its cells. A type qualifies only
// if every cell would read back exactly as it is.
type survey struct {
	seen   bool
	not    uint8 // a bit for each Kind that some cell rules out
	whole  int   // the most digits before a point
	places []int // as in Spelling, with -1 where no cell says
	stamp  stamp // the first timestamp
}

func (s *survey) add(cell []byte) {
	const typed = 1<<Bool | 1<<Int | 1<<Double | 1<<Decimal | 1<<Date | 1<<Timestamp
	if len(cell) == 0 || s.not&typed == typed {
		return
	}
	s.not |= ^s.kindsOf(cell)
	s.seen = true
}

// kindsOf returns a bit for each Kind that can hold the cell.
func (s *survey) kindsOf(cell []byte) (kinds uint8) {
	if whole, fraction, ok := splitNumber(cell); ok {
		return s.kindsOfNumber(cell, whole, fraction)
	}
	if at, ok := parseStamp(cell); ok {
		if at.dateOnly {
			return 1 << Date
		}
		if !s.seen {
			s.stamp = at
		}
		if at.space == s.stamp.space && at.local == s.stamp.local && s.spell(at.fraction) {
			return 1 << Timestamp
		}
		return 0
	}
	switch {
	case string(cell) == "true" || string(cell) == "false":
		return 1 << Bool
	case isFloat(cell):
		return 1 << Double
	}
	return 0
}

func (s *survey) kindsOfNumber(cell, whole, fraction []byte) (kinds uint8) {
	s.whole = max(s.whole, len(whole))
	if len(whole)+len(fraction) <= wideDigits && s.spell(fraction) {
		kinds = 1 << Decimal
	}
	if len(fraction) == 0 && (len(whole) <= NarrowDigits || isInt(cell)) {
		kinds |= 1 << Int
	}
	short := len(whole)+len(fraction) <= floatDigits && len(fraction) <= 9
	if s.not&(1<<Double) == 0 && significant(fraction) == len(fraction) && (short || isFloat(cell)) {
		kinds |= 1 << Double
	}
	return kinds
}

// spell notes how many places a fraction has. It reports false if another cell
// wrote such a fraction otherwise, as 1.10 and 1.1 do.
func (s *survey) spell(fraction []byte) bool {
	needed := significant(fraction)
	for len(s.places) <= needed {
		s.places = append(s.places, -1)
	}
	if s.places[needed] < 0 {
		s.places[needed] = len(fraction)
	}
	return s.places[needed] == len(fraction)
}

func (s *survey) result() Type {
	scale := 0
	for i, places := range s.places {
		s.places[i] = max(places, i)
		scale = max(scale, places)
	}
	if s.whole+scale > wideDigits {
		s.not |= 1 << Decimal
	}
	if !s.seen {
		return Type{}
	}
	for _, kind := range []Kind{Bool, Int, Decimal, Double, Date, Timestamp} {
		switch {
		case s.not&(1<<kind) != 0:
		case kind == Decimal:
			t := Type{Kind: kind, Scale: scale, Precision: NarrowDigits, Spelling: Spelling{Places: s.places}}
			if s.whole+scale > NarrowDigits {
				t.Precision = wideDigits
			}
			return t
		case kind == Timestamp:
			return Type{Kind: kind, Scale: microPlaces, Local: s.stamp.local, Spelling: Spelling{Places: s.places, Space: s.stamp.space}}
		default:
			return Type{Kind: kind}
		}
	}
	return Type{}
}

// splitNumber returns the digits on each side of the point, if the cell is a
// number as a decimal spells it: no plus, leading zero, exponent or negative
// zero. A lone zero before the point is no digit.
func splitNumber(cell []byte) (whole, fraction []byte, ok bool) {
	negative := cell[0] == '-'
	if negative {
		cell = cell[1:]
	}
	n := countDigits(cell)
	if whole = cell[:n]; n == 0 || n > 1 && whole[0] == '0' {
		return nil, nil, false
	}
	if n < len(cell) {
		if fraction = cell[n+1:]; cell[n] != '.' || len(fraction) == 0 || countDigits(fraction) < len(fraction) {
			return nil, nil, false
		}
	}
	if whole[0] == '0' {
		return nil, fraction, !negative || significant(fraction) > 0
	}
	return whole, fraction, true
}

func countDigits(text []byte) int {
	for i, c := range text {
		if !isDigit(c) {
			return i
		}
	}
	return len(text)
}

func isInt(cell []byte) bool {
	_, err := strconv.ParseInt(mem.String(cell), 10, 64)
	return err == nil
}

func isFloat(text []byte) bool {
	var spelled [40]byte
	v, err := strconv.ParseFloat(mem.String(text), 64)
	return err == nil && bytes.Equal(cell.AppendFloat(spelled[:0], v, 64), text)
}

// A stamp is a date, or a date and a time that is in UTC or in no zone.
type stamp struct {
	micros                 int64
	fraction               []byte
	dateOnly, space, local bool
}

func parseStamp(cell []byte) (s stamp, ok bool) {
	const date, both = len(time.DateOnly), len(time.DateTime)
	if len(cell) < date || cell[4] != '-' {
		return s, false
	}
	layout := time.DateOnly
	if s.dateOnly = len(cell) == date; !s.dateOnly {
		cell, ok = bytes.CutSuffix(cell, []byte("Z"))
		if len(cell) < both || cell[date+3] != ':' || !isDigit(cell[date+1]) {
			return s, false
		}
		s.local, s.space, layout = !ok, cell[date] == ' ', "2006-01-02T15:04:05"
		if s.space {
			layout = time.DateTime
		}
		if len(cell) > both {
			if s.fraction = cell[both+1:]; cell[both] != '.' || len(s.fraction) > 9 || significant(s.fraction) > microPlaces {
				return s, false
			}
		}
	}
	at, err := time.Parse(layout, mem.String(cell))
	s.micros = at.UnixMicro()
	return s, err == nil && at.Year() > 0
}

// Int returns the integer that stores a cell of a Bool, Int, Date, Timestamp or
// narrow Decimal column. The cell is one that the type was found from.
func (t *Type) Int(cell []byte) int64 {
	switch t.Kind {
	case Bool:
		if cell[0] == 't' {
			return 1
		}
		return 0
	case Date:
		at, _ := parseStamp(cell)
		return at.micros / (secondsPerDay * 1e6)
	case Timestamp:
		at, _ := parseStamp(cell)
		return at.micros
	default:
		_, lo := t.unscaled(cell)
		return int64(lo)
	}
}

// Float returns the value of a cell of a Double column.
func Float(cell []byte) float64 {
	v, _ := strconv.ParseFloat(mem.String(cell), 64)
	return v
}

// AppendUnscaled appends the 16 big-endian bytes that store a cell of a Decimal column.
func (t *Type) AppendUnscaled(dst, cell []byte) []byte {
	hi, lo := t.unscaled(cell)
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, hi), lo)
}

func (t *Type) unscaled(cell []byte) (hi, lo uint64) {
	push := func(digit byte) {
		over, tens := bits.Mul64(lo, 10)
		var carry uint64
		lo, carry = bits.Add64(tens, uint64(digit), 0)
		hi = hi*10 + over + carry
	}
	padding := t.Scale
	for i, c := range cell {
		if isDigit(c) {
			push(c - '0')
		} else if c == '.' {
			padding -= len(cell) - i - 1
		}
	}
	for range padding {
		push(0)
	}
	if cell[0] == '-' {
		var borrow uint64
		lo, borrow = bits.Sub64(0, lo, 0)
		hi = -hi - borrow
	}
	return hi, lo
}
