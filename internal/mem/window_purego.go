//go:build !(amd64 || arm64) || purego || race || asan || msan

package mem

// HasWindow reports whether s is at most [Width] bytes long and [Window] may be
// called on it. In this build only a string that fills its window has one.
func HasWindow(s string) bool { return len(s) == Width }

// Window returns the bytes of s, read-only. [HasWindow] must hold.
func Window(s string) *[Width]byte { return (*[Width]byte)(Bytes(s)) }

// Spare returns the start of b's spare capacity, which must be [Width] bytes or more.
func Spare(b []byte) *[Width]byte { return (*[Width]byte)(b[len(b):cap(b)]) }
