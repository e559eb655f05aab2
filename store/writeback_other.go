//go:build !linux

package store

import "os"

func startWriting(*os.File, int64, int64) {}
