package store

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriting has the system begin to put a stretch of a file on disk.
func startWriting(file *os.File, offset, size int64) {
	if conn, err := file.SyscallConn(); err == nil {
		// It is only a hint: Sync reports any failure.
		_ = conn.Control(func(fd uintptr) { _ = unix.SyncFileRange(int(fd), offset, size, unix.SYNC_FILE_RANGE_WRITE) })
	}
}
