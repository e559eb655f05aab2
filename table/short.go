package table

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"
	"unsafe"

	"github.com/reparto/reparto/decimal"
	"github.com/reparto/reparto/internal/blocks"
)

// The loops in this file read a cell as machine words, with no branch on what
// is in it: a mispredicted branch costs more than all the arithmetic.

// A short is a cell of up to eight bytes read as a number: its digits above
// bit 16, the number of places in bits 8 to 10, and flags below.
type short int64

const (
	hasPoint short = 1 << iota
	hasComma
	threePlacesAfterPoint // so the mark may part thousands instead
	threePlacesAfterComma
	isEmpty
	isOther // no short number: only package cell can say what it is

	anyMark = hasPoint | hasComma | threePlacesAfterPoint | threePlacesAfterComma
)

func (s short) digits() int64            { return int64(s >> 16) }
func (s short) places() int              { return int(s >> 8 & 7) }
func (s short) decimal() decimal.Decimal { return decimal.New(s.digits(), s.places()) }

// float is correctly rounded, since both operands are exact.
func (s short) float() float64 {
	return float64(s.digits()) / powersOfTen[s.places()]
}

var powersOfTen = [8]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7}

const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

// raise[n], as a factor, moves the first n bytes of a word to its top.
var raise = [16]uint64{0, 1 << 56, 1 << 48, 1 << 40, 1 << 32, 1 << 24, 1 << 16, 1 << 8, 1}

// keep[n] masks the first n bytes of four words.
var keep = func() (masks [33][4]uint64) {
	for n := range masks {
		for i := range n {
			masks[n][i/8] |= 0xFF << (i % 8 * 8)
		}
	}
	return masks
}()

// wordAt loads eight bytes, which may reach into the slack after a batch's text.
func wordAt(text []byte, at uint32) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(text)), at))[:])
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// notDigits sets the top bit of each byte that is over 9.
func notDigits(word uint64) uint64 { return (word + 0x76*eachByte | word) & highBits }

// valueOf returns the number whose digits are the bytes of word, the first lowest.
func valueOf(word uint64) uint64 {
	word = word * (10<<8 + 1) >> 8 & 0x00FF00FF00FF00FF
	word = word * (100<<16 + 1) >> 16 & 0x0000FFFF0000FFFF
	return word * (10000<<32 + 1) >> 32
}

// readNaturals reads cells of digits alone, and reports whether all were that, or empty.
func readNaturals(dst []short, text []byte, spans []blocks.Span) bool {
	var others uint64
	for i, span := range spans[:len(dst)] {
		n := span.End - span.Start
		word := (wordAt(text, span.Start) ^ '0'*eachByte) * raise[n&15]
		others |= notDigits(word) | uint64((n+7)>>4)
		dst[i] = short(valueOf(word)<<16) | short(uint64(n)-1)>>63&isEmpty
	}
	return others == 0
}

// markFlags gives the flags of a number with a point, by its places.
var markFlags = [8]short{0, hasPoint, hasPoint, threePlacesAfterPoint, hasPoint, hasPoint, hasPoint, hasPoint}

// readShorts reads cells of digits, with perhaps a minus sign and a decimal mark.
func readShorts(dst []short, text []byte, spans []blocks.Span) {
	for i, span := range spans[:len(dst)] {
		n := uint64(span.End - span.Start)
		word := wordAt(text, span.Start) ^ '0'*eachByte
		minus := -bit(byte(word) == '-'^'0')
		word = word &^ (minus & 0xFF) * raise[n&15]

		mark := notDigits(word) >> 7 // the lowest bit of its byte
		places := mark * 0x0706050403020100 >> 56 & 7
		markByte := mark<<8 - mark
		flags := markFlags[places] << bit(word>>1&mark != mark)
		other := mark&(mark-1) | mark>>56 | (word|mark<<1)&markByte ^ mark*('.'^'0') | (n+7)>>4 | minus&bit(n == 1)

		before := mark - bit(mark != 0)
		digits := valueOf(word&before<<8|word&^(before|markByte)) ^ minus - minus
		dst[i] = short(digits<<16|places<<8|bit(n == 0)*uint64(isEmpty)|bit(other != 0)*uint64(isOther)) | flags
	}
}

// readNumbers reads the batch's cells as short numbers.
func (c *column) readNumbers() []short {
	shorts := slices.Grow(c.shorts[:0], len(c.spans))[:len(c.spans)]
	c.shorts = shorts
	if c.signedOrMarked = c.signedOrMarked || !readNaturals(shorts, c.text, c.spans); c.signedOrMarked {
		readShorts(shorts, c.text, c.spans)
	}
	for _, missing := range c.source.options.Missing {
		if len(missing) <= 8 {
			for row := range shorts {
				if string(c.raw(row)) == missing {
					shorts[row] = isOther
				}
			}
		}
	}
	return shorts
}

// isASCII reports whether a cell of a batch's text is.
func isASCII(text []byte, span blocks.Span) bool {
	var all uint64
	at := span.Start
	for ; span.End-at > 16; at += 16 {
		all |= wordAt(text, at) | wordAt(text, at+8)
	}
	mask := &keep[span.End-at]
	return (all|wordAt(text, at)&mask[0]|wordAt(text, at+8)&mask[1])&highBits == 0
}

// isUTF8 reports whether a cell of a batch's text is valid. It is quickest for
// short cells whose letters take one or two bytes.
func isUTF8(text []byte, span blocks.Span) bool {
	if n := span.End - span.Start; n < 16 {
		lo, hi := wordAt(text, span.Start)&keep[n][0], wordAt(text, span.Start+8)&keep[n][1]
		if lo, hi := lo&highBits^leads(lo)^follows(lo, leads(lo)<<8), hi&highBits^leads(hi)^follows(hi, leads(hi)<<8|leads(lo)>>56); lo|hi == 0 {
			return true
		}
	} else if isASCII(text, span) {
		return true
	}
	return utf8.Valid(text[span.Start:span.End])
}

// leads marks the bytes that start a letter of two.
func leads(word uint64) uint64 {
	return word & (word << 1) &^ (word << 2) & (word&(0x1E*eachByte) + 0x7E*eachByte) & highBits
}

// follows returns expected if those bytes all continue a letter, and otherwise
// a mask that cancels nothing.
func follows(word, expected uint64) uint64 {
	return expected | expected&^(word&^(word<<1))>>1
}
