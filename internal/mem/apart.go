package mem

// Apart keeps the small objects that a goroutine is about to allocate out of the
// cache lines of those allocated before. A worker calls it when it starts:
// otherwise state that it writes for every record may lie beside state that
// another reads for every record, which can cost half as much time again.
func Apart() {
	const gap, largestUnaligned = 128, 480
	for size := 8; size <= largestUnaligned; size += 8 << min(size/32, 1) {
		for range (gap + size - 1) / size {
			_, _ = allocate(size)
		}
	}
}

// allocate makes an object of each kind that the runtime keeps in spans of its own.
//
//go:noinline
func allocate(size int) ([]byte, []*byte) { return make([]byte, size), make([]*byte, size/8) }
