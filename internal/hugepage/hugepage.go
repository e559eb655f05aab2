// Package hugepage allocates large slices on huge pages where the system has
// them. Filling and searching such a slice then costs few page faults and TLB
// misses, which are otherwise a third of the time of a large sort.
package hugepage

import "unsafe"

const pageSize = 2 << 20

// Make returns n zero elements, as make does.
func Make[T any](n int) []T {
	s := make([]T, n)
	if size := uintptr(n) * unsafe.Sizeof(s[0]); size >= pageSize {
		advise(uintptr(unsafe.Pointer(&s[0])), size)
	}
	return s
}

// Grow returns s with room for n more elements, at least doubled if it moves.
func Grow[T any](s []T, n int) []T {
	if cap(s)-len(s) >= n {
		return s
	}
	return append(Make[T](max(2*cap(s), len(s)+n))[:0], s...)
}
