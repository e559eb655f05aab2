package app_test

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func inFolderWithInput(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "in.csv", "name,n\nb,1\na,2\nb,10\n")
	write(t, "old.csv", "old\n")
}

func TestABuiltProgram(t *testing.T) {
	if testing.Short() {
		t.Skip("it links a program")
	}
	tally := filepath.Join(t.TempDir(), "tally")
	if out, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", filepath.Dir(tally), "./testdata/tally").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	const sums, bad = "key,value\na,2\nb,11\n", "name,n\na,1\nb,-1\n"
	for _, c := range []struct {
		args, stdin    string
		status         int
		stdout, stderr string // all of the first, and a part of the second
		file, holds    string
	}{
		{args: "in.csv", stdout: sums, stderr: "names seen: 3\nrows: 3 read, 0 skipped, 2 written"},
		{args: "in.csv -", stdin: "n;name\n5;a\n", stdout: "key,value\na,7\nb,11\n", stderr: "4 read"},
		{args: "-q", stdin: `{"name":"a","n":4}`, stdout: "key,value\na,4\n"},

		{args: "-q --scale 3 --double in.csv", stdout: "key,value\na,12\nb,66\n"},
		{args: "-q in.csv --scale=3", stdout: "key,value\na,6\nb,33\n"},
		{args: "-q -o x in.csv", stdout: "key,value\nax,2\nbx,11\n"},

		{args: "-q --format jsonl in.csv", stdout: `{"key":"a","value":2}` + "\n" + `{"key":"b","value":11}` + "\n"},
		{args: "-q -d : --encoding windows-1252", stdin: "name:n\n\xf1:1\n", stdout: "key,value\nñ,1\n"},
		{args: "-q -r 3 --workers 2 --memory 1MiB in.csv", stdout: sums},
		{args: "-q --output out.tsv in.csv", file: "out.tsv", holds: "key\tvalue\na\t2\nb\t11\n"},
		{args: "-q --out-dir out in.csv", file: "out/part-r-00000", holds: sums},
		{args: "-q --output old.csv --overwrite in.csv", file: "old.csv", holds: sums},
		{args: "--rejects bad.csv", stdin: bad, stdout: "key,value\na,1\n", stderr: "rejected rows: 1", file: "bad.csv", holds: "it is negative"},

		{args: "--output old.csv in.csv", status: 1, stderr: "--overwrite", file: "old.csv", holds: "old\n"},
		{args: "--output old.csv --overwrite", stdin: bad, status: 1, stderr: "it is negative", file: "old.csv", holds: "old\n"},
		{args: "missing.csv", status: 1, stderr: "missing.csv"},
		{args: "--output out.csv", stdin: "name,m\na,1\n", status: 1, stderr: `no column "N"`},

		{args: "--scale many in.csv", status: 2, stderr: "--scale"},
		{args: "--scale 0 in.csv", status: 2, stderr: "--scale cannot be 0"},
		{args: "--unknown", status: 2, stderr: "--help"},
		{args: "-r 0 in.csv", status: 2, stderr: "--reducers must be"},
	} {
		t.Run(c.args, func(t *testing.T) {
			inFolderWithInput(t)
			var stderr strings.Builder
			cmd := exec.Command(tally, strings.Fields(c.args)...)
			cmd.Stdin, cmd.Stderr = strings.NewReader(c.stdin), &stderr
			stdout, err := cmd.Output()
			if cmd.ProcessState.ExitCode() != c.status || string(stdout) != c.stdout || !strings.Contains(stderr.String(), c.stderr) || c.stderr == "" && stderr.Len() > 0 {
				t.Errorf("got %v, %q, %q\nwant status %d, %q, %q", err, stdout, &stderr, c.status, c.stdout, c.stderr)
			}
			if content, err := os.ReadFile(c.file); !strings.Contains(string(content), c.holds) {
				t.Errorf("%s holds %q (%v); want %q", c.file, content, err, c.holds)
			}
		})
	}
	t.Run("help", func(t *testing.T) {
		help, err := exec.Command(tally, "--help").Output()
		for _, want := range []string{"[FILE...]", "multiply each number by this", "--delimiter", "--out-dir", "--memory"} {
			if err != nil || !strings.Contains(string(help), want) {
				t.Fatalf("no %q in the help (%v):\n%s", want, err, help)
			}
		}
	})
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) { checkSignal(t, tally, signal) })
	}
}

func checkSignal(t *testing.T, tally string, signal os.Signal) {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot be sent a signal")
	}
	inFolderWithInput(t)
	cmd := exec.CommandContext(t.Context(), tally, "--wait", "--out-dir", "out", "--tmp", ".", "in.csv")
	stderr, err := cmd.StderrPipe()
	if err != nil || cmd.Start() != nil {
		t.Fatal("the program did not start: ", err)
	}
	if line, err := bufio.NewReader(stderr).ReadString('\n'); line != "waiting\n" {
		t.Fatalf("got %q, %v", line, err)
	}
	if err := cmd.Process.Signal(signal); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("got %v, want status 130", err)
	}
	if left, err := os.ReadDir("."); err != nil || len(left) != 2 {
		t.Errorf("the folder has %v, and had two files (%v)", left, err)
	}
}
