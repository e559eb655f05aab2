package table

import (
	"encoding/binary"

	"github.com/reparto/reparto/codec"
	"github.com/reparto/reparto/decimal"
	"github.com/reparto/reparto/internal/mem"
	"github.com/reparto/reparto/internal/scan"
)

// AppendKeys does [Row.AppendKey] for cell i of many rows, which are those of one
// reparto.Batch. It takes only the cells that are quick to read and cannot be
// bad, and appends the indexes of the other rows to rest.
func AppendKeys[K ~[]byte](keys []K, rows []Row, i int, rest []int) []int {
	c := &rows[0].batch.columns[i]
	c.keyed = true
	spans := c.spans[rows[0].n:][:len(rows)]
	for row := appendPlainKeys(keys, c.text, spans); row < len(spans); row += 1 + appendPlainKeys(keys[row+1:], c.text, spans[row+1:]) {
		rest = append(rest, row)
	}
	return rest
}

// appendPlainKeys goes on for as long as it can, and makes no call, so that it runs in registers.
func appendPlainKeys[K ~[]byte](keys []K, text []byte, spans []scan.Span) int {
	keys = keys[:len(spans)]
	for row, span := range spans {
		key, n := &keys[row], int(span.End-span.Start)
		if n >= mem.Width || cap(*key)-len(*key) < mem.Width || !startsText(text, span) || !endsText(text, span) {
			return row
		}
		room := mem.Spare(*key)
		binary.LittleEndian.PutUint64(room[:], scan.Word(text, span.Start)+eachByte)
		binary.LittleEndian.PutUint64(room[8:], scan.Word(text, span.Start+8)+eachByte)
		binary.LittleEndian.PutUint64(room[16:], scan.Word(text, span.Start+16)+eachByte)
		binary.LittleEndian.PutUint64(room[24:], scan.Word(text, span.Start+24)+eachByte)
		room[n%mem.Width] = 0
		*key = (*key)[:len(*key)+n+1]
	}
	return len(spans)
}

// Numbers is to [Row.Number] as [AppendKeys] is to Row.AppendKey.
func Numbers(numbers []codec.Null[decimal.Decimal], rows []Row, i int, rest []int) []int {
	c := &rows[0].batch.columns[i]
	c.short(0)
	shorts, others := c.shorts[rows[0].n:][:len(rows)], c.unproven|scan.Other
	numbers = numbers[:len(shorts)]
	for row, s := range shorts {
		if s&others != 0 {
			rest = append(rest, row)
			continue
		}
		numbers[row].Value, numbers[row].Valid = decimal.New(s.Digits(), s.Places()), s&scan.Empty == 0
	}
	return rest
}
