package expr

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/reparto/reparto/table"
)

// No key of package table starts with one of these bytes.
const (
	markBand       = 0xFE // then a bucket's place in two bytes, and the key of its label
	markDescending = 0xFF // then a key with every bit inverted
)

// A Key is a list of values in a form that sorts as they do: empty first, then
// numbers by value, dates by time, and text by bytes.
type Key []byte

// AppendKey adds the value of x to a key.
func (e *Env) AppendKey(dst Key, x *Expr) Key {
	if x.kind == kindCell {
		return e.row.AppendKey(dst, x.cell)
	}
	return e.appendKey(dst, x.eval(e))
}

func (e *Env) appendKey(dst Key, v Value) Key {
	switch {
	case v.Kind == kindCell:
		return e.row.AppendKey(dst, int(v.At))
	case v.Kind == Number:
		return table.AppendNumberKey(dst, v.Number)
	case v.Kind == Date && v.At == 0 && v.day().Number.Equal(v.Number):
		return table.AppendTimeKey(dst, v.wall())
	case v.Kind == kindText:
		if t := e.textAt(v); t.band > 0 {
			dst = append(dst, markBand, byte(t.band>>8), byte(t.band))
		} else if t.reading.Kind != Missing && v.At >= 0 { // a restored cell sorts as its file had it
			return e.appendKey(dst, t.reading)
		}
	}
	return table.AppendTextKey(dst, e.text(v))
}

// Reverse makes the key's last value, which begins at start, sort in descending order.
func (k Key) Reverse(start int) Key {
	Invert(k[start:])
	return slices.Insert(k, start, markDescending)
}

// Invert reverses the order of keys.
func Invert(key []byte) {
	for i := range key {
		key[i] = ^key[i]
	}
}

// IsEmpty reports whether the first value is missing or empty.
func (k Key) IsEmpty() bool { return k[0] == emptyKey[0] }

var emptyKey = table.AppendTextKey(nil, nil)

// CutText appends the first value as it was typed, and returns the others.
func (k Key) CutText(dst []byte) (text []byte, rest Key, err error) {
	switch {
	case len(k) == 0:
		return dst, nil, errors.New("a key is too short")
	case k[0] == markBand && len(k) > 3:
		k = k[3:]
	case k[0] == markDescending:
		ascending := Key(bytes.Clone(k[1:]))
		Invert(ascending)
		text, rest, err = ascending.CutText(dst)
		return text, k[len(k)-len(rest):], err
	}
	return table.AppendKeyText(dst, k)
}

// String shows the values, for messages and reports.
func (k Key) String() string {
	var values []string
	for len(k) > 0 {
		text, rest, err := k.CutText(nil)
		if err != nil {
			break
		}
		values, k = append(values, string(text)), rest
	}
	return strings.Join(values, ", ")
}
