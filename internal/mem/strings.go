package mem

import "github.com/reparto/reparto/internal/hugepage"

// A kept string keeps its whole chunk alive, so chunks are small.
const (
	chunkSize = 4096
	maxCarved = chunkSize / 8
)

// Strings makes strings with one allocation for many. Its chunks are never
// reused, so each string is the caller's to keep. The zero value is ready to
// use. It must not be copied after use, nor used concurrently.
type Strings struct {
	chunk *[chunkSize]byte
	free  int
}

// Make returns a copy of b.
func (a *Strings) Make(b []byte) string {
	if len(b) > maxCarved || len(b) == 0 {
		return string(b)
	}
	if a.free < len(b)+Width {
		a.chunk, a.free = (*[chunkSize]byte)(hugepage.Make[byte](chunkSize)), chunkSize
	}
	room := a.chunk[chunkSize-a.free:]
	a.free -= len(b)
	if s := String(b); HasWindow(s) {
		Move((*[Width]byte)(room), Window(s))
	} else {
		copy(room, s)
	}
	return String(room[:len(b)])
}
