package mem

import "unsafe"

// String views b as a string, which is valid until b changes.
func String(b []byte) string { return *(*string)(unsafe.Pointer(&b)) }

// Bytes views s as bytes, which must not be changed.
func Bytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }
