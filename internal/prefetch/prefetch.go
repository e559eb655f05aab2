// Package prefetch asks for memory before it is needed. Many cache misses are
// then under way at once, where otherwise each would wait for the last.
package prefetch

import "unsafe"

// Each loads the start of what each pointer points to, and its end if that may
// be in another cache line. No branch depends on the loads, so they overlap.
// Prefetch instructions would not do: processors drop most of a burst of them.
func Each[T any](pointers []*T) {
	all := unsafe.Slice((**byte)(unsafe.Pointer(unsafe.SliceData(pointers))), len(pointers))
	var last uintptr
	if size := unsafe.Sizeof(*pointers[0]); size > 0 && 64%size != 0 {
		last = size - 1
	}
	load(all, last)
}

// The sum keeps the loads from being optimised away.
//
//go:noinline
func load(pointers []*byte, last uintptr) (sum byte) {
	for _, p := range pointers {
		sum += *p + *(*byte)(unsafe.Add(unsafe.Pointer(p), last))
	}
	return sum
}
