//go:build !unix

package cluster

import (
	"os"
	"os/exec"
	"syscall"
)

func detach(*exec.Cmd) {}

func signalAll(process *os.Process, _ syscall.Signal) { _ = process.Kill() }
