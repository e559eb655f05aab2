package table

import (
	"fmt"
	"math"
	"strconv"
	"time"
	"unsafe"

	"github.com/reparto/reparto/decimal"
	"github.com/reparto/reparto/internal/cell"
	"github.com/reparto/reparto/internal/mem"
)

// A vector is one field of each record in a batch.
type vector[V any] struct {
	first  unsafe.Pointer
	stride uintptr
}

func (v vector[V]) at(row int) *V { return (*V)(unsafe.Add(v.first, uintptr(row)*v.stride)) }

// A target is a column of a batch, and the field that it is read into.
type target struct {
	workspace *workspace
	column    *column
	field     *field
	interner  *interner
	records   unsafe.Pointer
	size      uintptr
	unused    bool // takes the validity of a field that has no place for it
}

func valuesOf[V any](t *target) vector[V] {
	return vector[V]{unsafe.Add(t.records, t.field.value), t.size}
}

func (t *target) valid() vector[bool] {
	if t.field.valid == 0 {
		return vector[bool]{first: unsafe.Pointer(&t.unused)}
	}
	return vector[bool]{unsafe.Add(t.records, t.field.valid), t.size}
}

func (t *target) fail(row int, err error) { t.workspace.fail(t.column, row, err) }

func (t *target) mayBeMissing() bool { return t.field.zero || t.field.valid != 0 }

// hard returns the flags of the short numbers that readCell has to read.
func (t *target) hard() short {
	if t.mayBeMissing() {
		return t.column.unproven | isOther
	}
	return t.column.unproven | isOther | isEmpty
}

// A parser reads a trimmed cell that is not missing. If the cell is not of its
// kind at all, it says so by ok, and says why only if asked.
type parser[V any] func(t *target, row int, text []byte, why bool) (value V, ok bool, err error)

// readCell reads any cell into a field that is not text, and reports whether
// it found a value.
func readCell[V any](t *target, row int, parse parser[V]) bool {
	var value V
	var ok bool
	var err error
	c := t.column
	if text := c.trimmed(row); !c.missing(text) {
		value, ok, err = parse(t, row, text, t.field.text == 0)
		if !ok && t.field.text != 0 {
			*vector[string]{unsafe.Add(t.records, t.field.text), t.size}.at(row) = t.interner.make(c, row, t.fail)
		}
	} else if !t.mayBeMissing() {
		err = errMissing(text)
	}
	if err != nil {
		t.fail(row, err)
	}
	*valuesOf[V](t).at(row), *t.valid().at(row) = value, ok
	return ok && err == nil
}

func parseDecimal(t *target, row int, text []byte, why bool) (decimal.Decimal, bool, error) {
	if why {
		number, err := t.column.number(row, text)
		return number, err == nil, err
	}
	number, ok := t.column.tryNumber(row, text)
	return number, ok, nil
}

func readDecimals(t *target) {
	values, valid, hard := valuesOf[decimal.Decimal](t), t.valid(), t.hard()
	for row, s := range t.column.readNumbers() {
		if s&hard != 0 {
			readCell(t, row, parseDecimal)
			hard = t.hard()
			continue
		}
		*values.at(row), *valid.at(row) = s.decimal(), s&isEmpty == 0
	}
}

func parseFloat[F float32 | float64](t *target, row int, text []byte, why bool) (F, bool, error) {
	number, ok, err := parseDecimal(t, row, text, why)
	value := F(number.Float64())
	if math.IsInf(float64(value), 0) {
		err = fmt.Errorf("%s is too large for a %s; correct it", cell.Quote(text), t.field.kind.Kind())
	}
	return value, ok, err
}

func readFloats[F float32 | float64](t *target) {
	values, valid, hard := valuesOf[F](t), t.valid(), t.hard()
	for row, s := range t.column.readNumbers() {
		if s&hard != 0 {
			readCell(t, row, parseFloat[F])
			hard = t.hard()
			continue
		}
		*values.at(row), *valid.at(row) = F(s.float()), s&isEmpty == 0
	}
}

type integer interface {
	int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64
}

func fits[I integer](n int64) bool { return int64(I(n)) == n && (I(n) < 0) == (n < 0) }

func parseInteger[I integer](t *target, row int, text []byte, why bool) (I, bool, error) {
	number, ok, err := parseDecimal(t, row, text, why)
	if n, whole := number.Int64(); whole && fits[I](n) {
		return I(n), ok, err
	}
	if !number.Round(0).Equal(number) {
		return 0, true, fmt.Errorf("%s is not a whole number; correct it", cell.Quote(text))
	}
	if n, err := strconv.ParseUint(number.String(), 10, 64); err == nil && uint64(I(n)) == n && I(n) > 0 {
		return I(n), true, nil
	}
	return 0, true, fmt.Errorf("%s is out of range for %s; correct it", cell.Quote(text), t.field.kind.Kind())
}

func readIntegers[I integer](t *target) {
	if t.field.year {
		readRuns(t, parseYear[I])
		return
	}
	values, valid, hard := valuesOf[I](t), t.valid(), t.hard()|anyMark
	for row, s := range t.column.readNumbers() {
		if s&hard != 0 || !fits[I](s.digits()) {
			readCell(t, row, parseInteger[I])
			continue
		}
		*values.at(row), *valid.at(row) = I(s.digits()), s&isEmpty == 0
	}
}

func parseYear[I integer](t *target, row int, text []byte, why bool) (I, bool, error) {
	year, err := t.column.year(row, text)
	if err != nil && !why {
		return 0, false, nil
	}
	return I(year), err == nil, err
}

func parseTime(t *target, row int, text []byte, why bool) (time.Time, bool, error) {
	if date, ok := t.column.tryDate(row, text); ok || !why {
		if !ok {
			return time.Time{}, false, nil
		}
		return date.Time(), true, nil
	}
	_, err := t.column.date(row, text)
	return time.Time{}, false, err
}

func readTimes(t *target) {
	t.column.usualOrder = t.field.usualOrder
	readRuns(t, parseTime)
}

// readRuns reads dates. They tend to come in order, so it parses a cell only
// if it differs from the one above.
func readRuns[V any](t *target, parse parser[V]) {
	const none = math.MaxUint32
	values, valid, text := valuesOf[V](t), t.valid(), t.column.text
	var above0, above1, above2 uint64
	length := uint32(none)
	for row, span := range t.column.spans {
		n := span.End - span.Start
		mask := &keep[min(n, 24)]
		w0, w1, w2 := wordAt(text, span.Start)&mask[0], wordAt(text, span.Start+8)&mask[1], wordAt(text, span.Start+16)&mask[2]
		if (w0^above0)|(w1^above1)|(w2^above2)|uint64(n^length) == 0 {
			*values.at(row), *valid.at(row) = *values.at(row - 1), true
			continue
		}
		if above0, above1, above2, length = w0, w1, w2, n; !readCell(t, row, parse) || n > 24 {
			length = none
		}
	}
}

func parseBool(t *target, _ int, text []byte, why bool) (value, ok bool, err error) {
	var buffer [16]byte
	switch string(cell.Fold(buffer[:0], text)) {
	case "true", "t", "yes", "y", "1", "verdadero", "si", "s":
		return true, true, nil
	case "false", "f", "no", "n", "0", "falso":
		return false, true, nil
	}
	if why {
		err = t.column.explain(text, fmt.Errorf("%s is neither true nor false; write true, false, yes, no, 1 or 0", cell.Quote(text)))
	}
	return false, false, err
}

func readBools(t *target) {
	for row := range t.column.spans {
		readCell(t, row, parseBool)
	}
}

func readStrings(t *target) {
	values := valuesOf[string](t)
	t.interner.read(t.column, values, t.fail)
	if t.field.valid != 0 {
		valid := t.valid()
		for row := range t.column.spans {
			*valid.at(row) = *values.at(row) != ""
		}
	}
}

func readBytes(t *target) {
	values, valid, c := valuesOf[[]byte](t), t.valid(), t.column
	t.workspace.makeUTF8(c)
	for row := range c.spans {
		text := cell.Trim(c.raw(row))
		*values.at(row), *valid.at(row) = text[:len(text):len(text)], len(text) > 0
	}
}

func readUnmarshalers(t *target) {
	values, valid, c := valuesOf[byte](t), t.valid(), t.column
	t.workspace.makeUTF8(c)
	for row := range c.spans {
		text := cell.Trim(c.raw(row))
		if len(text) == 0 && t.mayBeMissing() {
			continue
		}
		*valid.at(row) = true
		if err := mem.Rebind(t.field.unmarshaler, unsafe.Pointer(values.at(row))).UnmarshalText(text[:len(text):len(text)]); err != nil {
			t.fail(row, fmt.Errorf("%s: %w", cell.Quote(text), err))
		}
	}
}
