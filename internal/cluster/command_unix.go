//go:build unix

package cluster

import (
	"os"
	"os/exec"
	"syscall"
)

func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func signalAll(process *os.Process, signal syscall.Signal) { _ = syscall.Kill(-process.Pid, signal) }
