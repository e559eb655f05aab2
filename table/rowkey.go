package table

import (
	"encoding/binary"
	"slices"

	"github.com/reparto/reparto/decimal"
	"github.com/reparto/reparto/internal/cell"
	"github.com/reparto/reparto/internal/mem"
	"github.com/reparto/reparto/internal/scan"
)

// AppendKey appends the key of a cell, as [AppendTextKey] describes it, reading
// a number or date as its file writes them.
// Files that read one spelling in two ways would not agree on its key, and so fail the run.
func (r Row) AppendKey(dst []byte, i int) []byte {
	if c := &r.batch.columns[i]; !c.keyed {
		c.keyed = true
	}
	return r.AppendSortKey(dst, i)
}

// AppendSortKey is AppendKey for a key that only orders rows, so that files may differ.
func (r Row) AppendSortKey(dst []byte, i int) []byte {
	c := &r.batch.columns[i]
	span := c.spans[r.n]
	if n := int(span.End - span.Start); isPlainText(c.text, span) {
		dst = slices.Grow(dst, n+16)
		putShifted(dst[len(dst):cap(dst)], c.text, span)
		return dst[:len(dst)+n+1]
	}
	text := c.text[span.Start:span.End]
	if len(text) > 0 && len(text) <= 8 && text[0]-'1' < 9 {
		if s := c.short(r.n); s&(c.unproven|scan.Other|scan.Empty|scan.HasComma|scan.ThreeAfterComma) == 0 {
			return append(decimal.New(s.Digits(), s.Places()).AppendKey(append(dst, keyNumber)), byte(s.Places()))
		}
	}
	if text = cell.Trim(text); mayBeValue(text) {
		if len(text) < 10 || text[4] != '-' || text[7] != '-' { // no number has two dashes
			if number, ok := c.tryNumber(r.n, withoutPercent(text)); ok {
				return appendTypedNumber(dst, number, text)
			}
		}
		if date, ok := c.tryDate(r.n, text); ok {
			return appendTypedDate(dst, date, text)
		}
	}
	return appendText(dst, text)
}

// Key returns what [Row.AppendKey] appends, as a string to keep. It is quicker
// where most rows need one, since it makes those of many rows at once.
func (r Row) Key(i int) string {
	c := &r.batch.columns[i]
	if len(c.keys) == 0 {
		c.makeKeys()
	}
	if key := c.keys[r.n]; key != "" {
		return key
	}
	c.decoded = r.AppendKey(c.decoded[:0], i)
	return c.arena.Make(c.decoded)
}

func (c *column) makeKeys() {
	text, spans, size := c.text, c.spans, 16
	for _, span := range spans {
		size += int(span.End-span.Start) + 1
	}
	c.keys = slices.Grow(c.keys, len(spans))[:len(spans)]
	keys, room := c.keys, make([]byte, size)
	for row, span := range spans {
		at, n := span.Start, span.End-span.Start
		if !startsText(uint32(scan.Word(text, at))) || n == 0 || !endsText(text, span) {
			keys[row] = ""
			continue
		}
		putShifted(room, text, span)
		keys[row], room = mem.String(room[:n+1]), room[n+1:]
	}
}

// isPlainText reports whether a cell is surely no number or date, and has nothing to trim.
func isPlainText(text []byte, span scan.Span) bool {
	return startsText(uint32(scan.Word(text, span.Start))) && span.End > span.Start && endsText(text, span)
}

func startsText(first uint32) bool { return startsWord[byte(first)] && !startsDate(first) }

// endsText takes a visible ASCII character, or a letter of two bytes.
func endsText(text []byte, span scan.Span) bool {
	return text[span.End-1]-'!' <= '~'-'!' || span.End-span.Start > 1 && text[span.End-2]-0xC3 < 0xE0-0xC3
}

// putShifted writes the key of plain text, and up to 15 bytes after it.
func putShifted(room, text []byte, span scan.Span) {
	n := span.End - span.Start
	for at := uint32(0); at < n; at += 16 {
		out := (*[16]byte)(room[at:])
		binary.LittleEndian.PutUint64(out[:], scan.Word(text, span.Start+at)+eachByte)
		binary.LittleEndian.PutUint64(out[8:], scan.Word(text, span.Start+at+8)+eachByte)
	}
	room[n] = 0
}
