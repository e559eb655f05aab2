package app_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

// TestAModuleOutsideTheRepository follows the start of docs/jobs.md to the letter.
func TestAModuleOutsideTheRepository(t *testing.T) {
	if testing.Short() || runtime.GOOS == "windows" {
		t.Skip("it links a program, and needs a shell")
	}
	t.Setenv("GOPROXY", "off")
	t.Setenv("GOSUMDB", "off")
	t.Setenv("GOWORK", "off")
	if out, err := exec.Command("go", "mod", "graph").CombinedOutput(); err != nil {
		t.Skipf("the module cache is not complete; run go mod download\n%s", out)
	}
	repository, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	page, err := os.ReadFile("../docs/jobs.md")
	if err != nil {
		t.Fatal(err)
	}
	first := func(language string) string {
		match := regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindSubmatch(page)
		if match == nil {
			t.Fatalf("the page has no %s block", language)
		}
		return string(match[1])
	}

	t.Chdir(t.TempDir())
	if err := os.Symlink(repository, "reparto"); err != nil {
		t.Fatal(err)
	}
	if err := os.Mkdir("sales", 0o700); err != nil {
		t.Fatal(err)
	}
	write(t, "sales/main.go", first("go"))
	var stderr strings.Builder
	cmd := exec.Command("sh", "-ec", first("sh"))
	cmd.Dir, cmd.Stderr = "sales", &stderr
	const want = "key,value\nnorth,8\nsouth,4\n"
	if got, err := cmd.Output(); err != nil || string(got) != want || first("text") != want {
		t.Errorf("got %q, and the page says %q; want %q\n%v\n%s", got, first("text"), want, err, &stderr)
	}
}
