//go:build linux

// These tests run the built command as a user does, from a shell, and use
// Linux to starve it, signal it and give it a terminal.
package main

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// patience only ends a test that hangs.
const patience = 2 * time.Minute

func TestMain(m *testing.M) {
	bin, err := os.MkdirTemp("", "reparto-bin-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(bin)
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", bin, ".").CombinedOutput(); err != nil {
		log.Panicf("%v\n%s", err, out)
	}
	if err := os.Setenv("PATH", bin+":"+os.Getenv("PATH")); err != nil {
		log.Panic(err)
	}
	m.Run()
}

// A site is a folder to run commands in. Their temporary files go to tmp/, and
// their output to out/.
type site struct {
	*testing.T
	dir string
}

func newSite(t *testing.T) site {
	s := site{t, t.TempDir()}
	s.check(os.Mkdir(s.path("tmp"), 0o777))
	s.check(os.Mkdir(s.path("out"), 0o777))
	return s
}

func (s site) path(name string) string { return filepath.Join(s.dir, name) }

func (s site) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s site) write(name, content string) {
	s.Helper()
	s.check(os.MkdirAll(filepath.Dir(s.path(name)), 0o777))
	s.check(os.WriteFile(s.path(name), []byte(content), 0o666))
}

// files returns the content of the file at name, or of each file below it.
func (s site) files(name string) map[string]string {
	s.Helper()
	files := map[string]string{}
	if _, err := os.Stat(s.path(name)); os.IsNotExist(err) {
		return files
	}
	s.check(filepath.WalkDir(s.path(name), func(path string, entry fs.DirEntry, err error) error {
		var content []byte
		if err == nil && !entry.IsDir() {
			content, err = os.ReadFile(path)
		}
		files[strings.TrimPrefix(path, s.path(name))] = string(content)
		return err
	}))
	return files
}

func (s site) glob(pattern string) []string {
	paths, err := filepath.Glob(s.path(pattern))
	s.check(err)
	return paths
}

// leftovers are the temporary folders and the drafts of outputs.
func (s site) leftovers() []string { return append(s.glob("tmp/*"), s.glob("out/.*")...) }

func (s site) wantTidy() {
	s.Helper()
	if left := s.leftovers(); len(left) > 0 {
		s.Fatalf("left behind: %v", left)
	}
}

func (s site) await(what string, happened func() bool) {
	s.Helper()
	for begun := time.Now(); !happened(); time.Sleep(time.Millisecond) {
		if time.Since(begun) > patience {
			s.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (s site) awaitSpill() {
	s.Helper()
	s.await("a spill", func() bool { return len(s.glob("tmp/*/*")) > 0 })
}

// A process is a shell script. One that starts with exec gets its signals itself.
type process struct {
	*exec.Cmd
	site
	stdout, stderr strings.Builder
}

func (s site) command(script string) *process {
	ctx, cancel := context.WithTimeout(s.Context(), patience)
	s.Cleanup(cancel)
	p := &process{Cmd: exec.CommandContext(ctx, "bash", "-o", "pipefail", "-c", "umask 022; "+script), site: s}
	p.Dir, p.Stdout, p.Stderr = s.dir, &p.stdout, &p.stderr
	p.Env = append(os.Environ(), "TMPDIR="+s.path("tmp"))
	p.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	p.Cancel = func() error { return syscall.Kill(-p.Process.Pid, syscall.SIGKILL) }
	return p
}

func (p *process) start() *process {
	p.Helper()
	p.check(p.Start())
	return p
}

func (s site) run(script string) *process {
	s.Helper()
	return s.command(script).start()
}

// status waits for the end. It is negative if a signal was the cause.
func (p *process) status() int {
	if p.ProcessState == nil {
		_ = p.Wait()
	}
	return p.ProcessState.ExitCode()
}

// succeeds returns standard output.
func (p *process) succeeds() string {
	p.Helper()
	if p.status() != 0 {
		p.Fatalf("%.200s: %v\n%.1000s", p.Args[len(p.Args)-1], p.ProcessState, &p.stderr)
	}
	return p.stdout.String()
}

// fails wants this status, and a short message that has each of the phrases.
func (p *process) fails(status int, phrases ...string) {
	p.Helper()
	ok := p.status() == status && p.stderr.Len() < 600
	for _, phrase := range phrases {
		ok = ok && strings.Contains(p.stderr.String(), phrase)
	}
	if !ok {
		p.Fatalf("%.200s: want status %d and %q, got %v\n%.1000s", p.Args[len(p.Args)-1], status, phrases, p.ProcessState, &p.stderr)
	}
}

const (
	header = "key,text\n"
	// spillingSort sorts rows by key, in much less memory than manyRows take.
	spillingSort = "reparto sort -q -k key --memory 1MiB --workers 2 "
	manyRows     = 100_000
)

// rows returns a table with the keys 0 to n-1, shuffled and in order.
func rows(n int) (shuffled, sorted string) {
	random := rand.New(rand.NewPCG(1, 2))
	lines := make([]string, n)
	for key := range lines {
		lines[key] = fmt.Sprintf("%d,x%016x%016x\n", key, random.Uint64(), random.Uint64())
	}
	sorted = header + strings.Join(lines, "")
	random.Shuffle(n, func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	return header + strings.Join(lines, ""), sorted
}

// wantTable wants the file at name, or the parts there end to end, to be this table.
func (s site) wantTable(name, want string) {
	s.Helper()
	files := s.files(name)
	var parts string
	for i := range len(files) {
		parts += strings.TrimPrefix(files[fmt.Sprintf("/part-r-%05d", i)], header)
	}
	if got := cmp.Or(files[""], header+parts); got != want {
		s.Fatalf("%s has %d bytes that differ from the %d wanted:\n%.200s", name, len(got), len(want), got)
	}
}

// An output is a flag and the path that it takes.
type output struct{ flag, path string }

func (o output) String() string { return o.flag + " " + o.path }

// eachOutput runs a test for a file and for a folder, at a site that has
// manyRows in in.csv and an earlier output.
func eachOutput(t *testing.T, test func(s site, to output, sorted string)) {
	shuffled, sorted := rows(manyRows)
	for name, to := range map[string]output{"file": {"-o", "out/result.csv"}, "folder": {"-r 3 --out-dir", "out/result"}} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.write("in.csv", shuffled)
			s.writeEarlier(to)
			test(s, to, sorted)
		})
	}
}

// writeEarlier gives a folder more parts than the new output has, so that a mixture shows.
func (s site) writeEarlier(to output) {
	s.check(os.RemoveAll(s.path(to.path)))
	if to.flag == "-o" {
		s.write(to.path, "earlier\n")
		return
	}
	for i := range 5 {
		s.write(fmt.Sprintf("%s/part-r-%05d", to.path, i), "earlier\n")
	}
	s.write(to.path+"/_SUCCESS", "")
}

func TestExitStatuses(t *testing.T) {
	s := newSite(t)
	s.write("good.csv", "a,b\nx,1\nx,2\n")
	s.write("bad.csv", "a,b\nx,1\nx,two\n")
	if got := s.run("reparto group -g a -a 'sum(b) as n' good.csv").succeeds(); got != "a,n\nx,3\n" {
		t.Errorf("got %q", got)
	}
	s.run("reparto --help").succeeds()
	s.run("reparto group -a 'sum(b)' bad.csv").fails(1, "bad.csv:3", "two")
	s.run("reparto cat absent.csv").fails(1, "absent.csv")
	s.run("reparto cat good.csv -o bad.csv").fails(1, "--overwrite")
	s.run("reparto gruop").fails(2, "gruop")
	s.run("reparto cat --colour good.csv").fails(2, "--colour")
	s.run("reparto group -a 'sum(b' good.csv").fails(2, "sum(b")
}
