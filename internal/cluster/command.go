package cluster

import (
	"bufio"
	"io"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A Command is a cluster's own client, such as spark-submit, while it runs.
// Ctrl-C does not reach it, so that it can be stopped in good order.
type Command struct {
	// Ended is closed once the process has, and Err is then set.
	Ended chan struct{}
	Err   error

	process *os.Process
	last    []string
}

const (
	linesKept = 12
	// Patience is how long a cluster's client gets to stop an application.
	Patience = time.Minute
)

// Start starts cmd, and gives watch each line that it prints.
func Start(cmd *exec.Cmd, watch func(line string)) (*Command, error) {
	reader, writer := io.Pipe()
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = writer, writer, 5*time.Second
	detach(cmd)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	c := &Command{Ended: make(chan struct{}), process: cmd.Process}
	go func() {
		c.Err = cmd.Wait()
		_ = writer.Close()
	}()
	go func() {
		defer close(c.Ended)
		for lines := bufio.NewReader(reader); ; {
			line, err := lines.ReadString('\n')
			if line = strings.TrimRight(line, "\r\n"); line != "" {
				watch(line)
				c.keep(line)
			}
			if err != nil {
				return
			}
		}
	}()
	return c, nil
}

func (c *Command) keep(line string) {
	isDetail := strings.HasPrefix(line, "\t") // a Java stack, or Hadoop's counters
	if !isDetail && !strings.Contains(line, " INFO ") && !slices.Contains(c.last, line) {
		c.last = append(c.last[max(0, len(c.last)+1-linesKept):], line)
	}
}

// LastWords is the end of what an ended command printed, less its chatter.
func (c *Command) LastWords() string { return strings.Join(c.last, "\n") }

// Stop asks the process and its children to end, and makes them if they do not.
func (c *Command) Stop() {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		select {
		case <-c.Ended:
			return
		default:
			signalAll(c.process, signal)
		}
		select {
		case <-c.Ended:
		case <-time.After(Patience):
		}
	}
	<-c.Ended
}

// FileURL names a file of this machine in a form that a list with commas can hold.
func FileURL(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	return strings.ReplaceAll(address.String(), ",", "%2C")
}

// Settings returns flag and "name=value" for each property, the later maps winning.
func Settings(flag string, properties ...map[string]string) (args []string) {
	all := map[string]string{}
	for _, some := range properties {
		maps.Copy(all, some)
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		args = append(args, flag, name+"="+all[name])
	}
	return args
}
