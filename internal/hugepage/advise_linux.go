package hugepage

import "golang.org/x/sys/unix"

// advise rounds outwards, because a page that is only partly advised stays small.
func advise(start, size uintptr) {
	first, end := start&^(pageSize-1), (start+size+heapStep-1)&^(heapStep-1)
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, first, end-first, unix.MADV_HUGEPAGE) // only a hint
}
