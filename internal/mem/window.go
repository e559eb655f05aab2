//go:build (amd64 || arm64) && !purego && !race && !asan && !msan

package mem

import "unsafe"

// pageSize divides the page size of every supported system.
const pageSize = 4096

// HasWindow reports whether s is at most [Width] bytes long and [Window] may be
// called on it. An empty string has no window, since it may point anywhere.
func HasWindow(s string) bool {
	return uint(len(s)-1) < Width && uintptr(unsafe.Pointer(unsafe.StringData(s)))%pageSize <= pageSize-Width
}

// Window returns s followed by arbitrary bytes, read-only. [HasWindow] must hold.
//
//go:nocheckptr
func Window(s string) *[Width]byte { return (*[Width]byte)(unsafe.Pointer(unsafe.StringData(s))) }

// Spare returns the start of b's spare capacity, which must be [Width] bytes or more.
func Spare(b []byte) *[Width]byte {
	return (*[Width]byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(b)), len(b)))
}
