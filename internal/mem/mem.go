// Package mem gathers the unsafe tricks of the per-record path.
//
// Short strings of random length defeat the branch predictor inside memmove.
// The functions here move a fixed number of bytes instead, reading past the end
// of the source when that stays inside its page and so cannot fault. With the
// purego tag, under the race detector or a sanitizer, and on processors other
// than amd64 and arm64, nothing is read out of bounds and results are the same.
package mem

import (
	"encoding/binary"
	"unsafe"
)

// Width is the number of bytes in a [Window].
const Width = 32

// Append is append(dst, src...), but may overwrite dst's spare capacity.
// It is fastest when that is at least [Width] bytes. Src may lie in dst or in
// that capacity, but not in both.
func Append(dst, src []byte) []byte { return AppendString(dst, String(src)) }

// AppendString is [Append] for a string.
func AppendString(dst []byte, s string) []byte {
	if HasWindow(s) && cap(dst)-len(dst) >= Width {
		Move(Spare(dst), Window(s))
		return dst[:len(dst)+len(s)]
	}
	return append(dst, s...)
}

// Move copies a window without calling memmove. Dst may overlap the part of src
// that does not matter, or start before it.
func Move(dst, src *[Width]byte) {
	*(*[16]byte)(dst[:]) = *(*[16]byte)(src[:])
	*(*[16]byte)(dst[16:]) = *(*[16]byte)(src[16:])
}

// Load16 returns the first 16 bytes of b as little-endian words, zero padded.
func Load16(b []byte) (lo, hi uint64) {
	s := String(b[:min(len(b), 16)])
	if HasWindow(s) {
		w, m := Window(s), Mask(len(s))
		return Word(w, 0) & Word(m, 0), Word(w, 1) & Word(m, 1)
	}
	var padded [Width]byte
	copy(padded[:], s)
	return Word(&padded, 0), Word(&padded, 1)
}

// IsASCII tests the first n bytes of a window.
func IsASCII(w *[Width]byte, n int) bool {
	text, mask := (*[4]uint64)(unsafe.Pointer(w)), (*[4]uint64)(unsafe.Pointer(Mask(n)))
	return (text[0]&mask[0]|text[1]&mask[1]|text[2]&mask[2]|text[3]&mask[3])&0x8080808080808080 == 0
}

// Word returns the i'th little-endian word of w.
func Word(w *[Width]byte, i int) uint64 { return binary.LittleEndian.Uint64(w[8*i:]) }

var masks = func() (m [2 * Width]byte) {
	for i := range Width {
		m[i] = 0xFF
	}
	return m
}()

// Mask returns a read-only window of n bytes of ones and then zeros, for n up to [Width].
func Mask(n int) *[Width]byte { return (*[Width]byte)(masks[Width-n:]) }

// NoEscape hides p from escape analysis. The result may point into the stack,
// so it must never be stored in the heap or given to unknown code.
// The directives keep the stack from moving while the address is only a number.
//
//go:nosplit
//go:nocheckptr
func NoEscape(p unsafe.Pointer) unsafe.Pointer {
	address := uintptr(p)
	return *(*unsafe.Pointer)(unsafe.Pointer(&address))
}

// Rebind returns an interface with the dynamic type of model, which must be a
// pointer type, and the value p.
func Rebind[I any](model I, p unsafe.Pointer) I {
	(*[2]unsafe.Pointer)(unsafe.Pointer(&model))[1] = p
	return model
}
