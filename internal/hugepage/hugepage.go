// Package hugepage allocates large slices on huge pages where the system has
// them. Filling and searching such a slice then costs few page faults and TLB
// misses, which are otherwise a third of the time of a large sort.
package hugepage

import (
	"sync/atomic"
	"unsafe"
)

const (
	pageSize = 2 << 20
	// heapStep is how much the Go heap grows by, at the least. A smaller slice asks
	// for huge pages too, since what is allocated next will lie on them.
	heapStep  = 4 << 20
	leastSize = 64 << 10
)

// WhenLarge is called once, if it is set, at the next slice of a page or more.
var WhenLarge atomic.Pointer[func()]

// Make returns n zero elements, as make does.
func Make[T any](n int) []T {
	s := make([]T, n)
	if size := uintptr(n) * unsafe.Sizeof(s[0]); size >= leastSize {
		advise(uintptr(unsafe.Pointer(&s[0])), size)
		if notify := WhenLarge.Load(); size >= pageSize && notify != nil && WhenLarge.CompareAndSwap(notify, nil) {
			(*notify)()
		}
	}
	return s
}

// Filled is Make for a slice that will all be used, and may be read before it is
// written. A fresh page that is read first has to be mapped twice.
func Filled[T any](n int) []T {
	s := Make[T](n)
	var zero T
	for i := 0; i < n; i += 1 + 2048/max(int(unsafe.Sizeof(zero)), 1) {
		s[i] = zero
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
