package clustertest

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const (
	local       = "local"
	standInName = "stand-in"
	standInLog  = "STAND_IN_LOG"
	patience    = 15 * time.Minute
)

func onCluster() bool { return os.Getenv("REPARTO_CLUSTER") != "" }

// A site is a folder with the usual files, in which commands run on one engine.
type site struct {
	*testing.T
	engine string
	dir    string
	env    []string
	stdin  string
	log    string // the stand-in's
}

func newSite(t *testing.T, engine string) *site {
	s := &site{T: t, engine: engine, dir: t.TempDir(), log: t.TempDir()}
	for name, content := range usualFiles() {
		s.write(name, content)
	}
	if s.env = os.Environ(); !onCluster() || engine == standInName {
		self, err := os.Executable()
		s.check(err)
		home := t.TempDir()
		s.check(os.Mkdir(filepath.Join(home, "bin"), 0o700))
		s.check(os.WriteFile(filepath.Join(home, "bin/spark-submit"), []byte("#!/bin/sh\nexec '"+self+"' stand-in \"$@\"\n"), 0o700))
		s.check(os.WriteFile(filepath.Join(home, "core-site.xml"), []byte("<configuration><property><name>a</name></property></configuration>"), 0o600))
		s.env = []string{"PATH=/usr/bin:/bin", "SPARK_HOME=" + home, "HADOOP_CONF_DIR=" + home, standInLog + "=" + s.log}
	}
	s.env = append(s.env, "TMPDIR="+s.dir, "AWS_EC2_METADATA_DISABLED=true", "GORACE=atexit_sleep_ms=0")
	t.Cleanup(func() {
		for _, pattern := range []string{".reparto-*", "reparto-run-*"} {
			if left, _ := filepath.Glob(s.path(pattern)); left != nil {
				t.Errorf("left behind: %v", left)
			}
		}
	})
	return s
}

// onStandIn runs a test of what does not depend on the kind of cluster.
func onStandIn(t *testing.T, test func(s *site)) {
	if runtime.GOOS != "linux" {
		t.Skip("tasks run on Linux")
	}
	t.Parallel()
	test(newSite(t, standInName))
}

// onEach runs a test on each cluster at once.
func onEach(t *testing.T, test func(s *site)) {
	t.Run(standInName, func(t *testing.T) { onStandIn(t, test) })
	onReal(t, test)
}

func onReal(t *testing.T, test func(s *site)) {
	if onCluster() {
		t.Cleanup(func() { checkNothingStaged(t) })
	}
	for _, engine := range []string{"hadoop", "spark"} {
		t.Run(engine, func(t *testing.T) {
			if !onCluster() {
				t.Skip("needs scripts/with-cluster")
			}
			t.Parallel()
			test(newSite(t, engine))
		})
	}
}

func (s *site) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) path(name string) string { return filepath.Join(s.dir, name) }

func (s *site) write(name, content string) {
	s.check(os.MkdirAll(filepath.Dir(s.path(name)), 0o700))
	s.check(os.WriteFile(s.path(name), []byte(content), 0o600))
}

// flag is the engine as --engine names it.
func (s *site) flag() string { return strings.Replace(s.engine, standInName, "spark", 1) }

// An outcome is all that a user sees of a command.
type outcome struct {
	Status         int
	Stdout, Stderr string
	Files          map[string]string // those whose paths start with "out"
}

func (s *site) command(args ...string) *exec.Cmd {
	if args[0] != "library" {
		args = append(slices.Clip(args), "--engine", s.flag())
		if !slices.Contains(args, "--split-size") {
			args = append(args, "--split-size", strconv.Itoa(splitSize))
		}
	} else {
		args = append(slices.Clip(args), s.flag(), s.dir)
	}
	self, err := os.Executable()
	s.check(err)
	ctx, cancel := context.WithTimeout(s.Context(), patience)
	s.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, self, args...)
	cmd.Dir, cmd.Env, cmd.Stdin = s.dir, s.env, strings.NewReader(s.stdin)
	cmd.Stdout, cmd.Stderr = new(bytes.Buffer), new(bytes.Buffer)
	return cmd
}

func (s *site) run(args ...string) outcome {
	cmd := s.command(args...)
	return s.outcome(cmd, cmd.Run())
}

// varying is what differs from run to run: times, and a panic's stack.
var varying = regexp.MustCompile(`, in [\d.]+ s\n|(?s)\ngithub\.com/.*`)

func (s *site) outcome(cmd *exec.Cmd, err error) outcome {
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		s.check(err)
	}
	o := outcome{Status: cmd.ProcessState.ExitCode(), Stdout: cmd.Stdout.(*bytes.Buffer).String(), Files: map[string]string{}}
	o.Stderr = varying.ReplaceAllString(cmd.Stderr.(*bytes.Buffer).String(), "")
	s.check(fs.WalkDir(os.DirFS(s.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.HasPrefix(name, "out") {
			return err
		}
		content, err := os.ReadFile(s.path(name))
		o.Files[name] = string(content)
		return err
	}))
	return o
}

// locally runs a command on the embedded engine, and removes its output.
func (s *site) locally(args ...string) outcome {
	here := *s
	here.engine = local
	o := here.run(args...)
	outputs, _ := filepath.Glob(s.path("out*"))
	for _, path := range outputs {
		s.check(os.RemoveAll(path))
	}
	return o
}

func (s *site) compare(want, got outcome) {
	s.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		s.Fatalf("the embedded engine (-) and %s (+) differ:\n%.3000s\nstandard error:\n%s", s.engine, diff, got.Stderr)
	}
}

// same checks that a command succeeds as it does locally, in so many applications.
func (s *site) same(applications int, args ...string) outcome {
	s.Helper()
	want := s.locally(args...)
	if want.Status != 0 {
		s.Fatalf("locally: %s", want.Stderr)
	}
	before := s.applications()
	s.compare(want, s.run(args...))
	s.checkRan(before, applications)
	return want
}

// sameFailure checks that a command fails as it does locally, with these words.
func (s *site) sameFailure(words string, args ...string) {
	s.Helper()
	want := s.locally(args...)
	s.checkFailed(want, words)
	s.compare(want, s.run(args...))
}

func (s *site) checkFailed(o outcome, words string) {
	s.Helper()
	if o.Status == 0 || !strings.Contains(o.Stderr, words) || len(o.Files) > 0 {
		s.Fatalf("status %d, %d files, and %q; want a failure that says %q", o.Status, len(o.Files), o.Stderr, words)
	}
}

// checkParts wants four part files, some with results and one without.
func (s *site) checkParts(o outcome) {
	s.Helper()
	var lines []int
	for name, content := range o.Files {
		if strings.HasPrefix(name, "out/part-r-") {
			lines = append(lines, strings.Count(content, "\n"))
		}
	}
	if slices.Sort(lines); len(lines) != 4 || lines[0] > 1 || lines[2] <= lines[0] {
		s.Errorf("the parts have %v lines", lines)
	}
}

// await waits for a condition.
func (s *site) await(what string, done func() bool) {
	s.Helper()
	for deadline := time.Now().Add(patience / 3); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("gave up waiting for %s", what)
		}
	}
}
