//go:build unix

// Package docs checks the manual against the code.
package docs

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func eachPage(t *testing.T, check func(t *testing.T, path, text string)) {
	for _, pattern := range []string{"*.md", "../*.md", "../examples/*.md"} {
		for _, path := range must(filepath.Glob(pattern)) {
			t.Run(path, func(t *testing.T) { check(t, path, string(must(os.ReadFile(path)))) })
		}
	}
}

func blocks(text, language string) (found []string) {
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func goTool(t *testing.T, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir = ".."
	if said, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("go %s: %v\n%s", strings.Join(args, " "), err, said)
	}
}

// In a console block, each command follows "$ ", and its standard output follows it.
func TestCommandsPrintWhatIsShown(t *testing.T) {
	bin := t.TempDir()
	goTool(t, "build", "-o", bin, "./cmd/reparto")
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	eachPage(t, func(t *testing.T, _, text string) {
		dir := t.TempDir()
		if err := os.CopyFS(filepath.Join(dir, "examples/data"), os.DirFS("../examples/data")); err != nil {
			t.Fatal(err)
		}
		for _, step := range strings.Split("\n"+strings.Join(blocks(text, "console"), ""), "\n$ ")[1:] {
			command, want, _ := strings.Cut(step, "\n")
			var stderr bytes.Buffer
			cmd := exec.CommandContext(t.Context(), "bash", "-c", command)
			cmd.Dir, cmd.Stderr = dir, &stderr
			if got, err := cmd.Output(); err != nil || strings.TrimRight(string(got), "\n") != strings.TrimRight(want, "\n") {
				t.Errorf("$ %s\n%s%s(%v), want\n%s", command, got, &stderr, err, want)
			}
		}
	})
}

var indentation = regexp.MustCompile(`[ \t]+`)

func squeeze(code string) string { return indentation.ReplaceAllString(code, "") }

// A Go block is a program, or else is quoted from a file that is compiled.
func TestCodeCompiles(t *testing.T) {
	var sources strings.Builder
	err := filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, ".go") {
			sources.WriteString(squeeze(string(must(os.ReadFile(path)))))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	eachPage(t, func(t *testing.T, _, text string) {
		for i, code := range blocks(text, "go") {
			if !strings.Contains(code, "package main\n") {
				if !strings.Contains(sources.String(), squeeze(code)) {
					t.Errorf("no Go file has\n%s", code)
				}
				continue
			}
			program := filepath.Join(t.TempDir(), "block"+strconv.Itoa(i)+".go")
			if err := os.WriteFile(program, []byte(code), 0o600); err != nil {
				t.Fatal(err)
			}
			goTool(t, "vet", program)
		}
	})
}

func TestLinksLeadSomewhere(t *testing.T) {
	link, punctuation := regexp.MustCompile(`\]\(([^):#]*)(#[^)]*)?\)`), regexp.MustCompile(`[^\pL\d\n #-]`)
	code := regexp.MustCompile("(?s)```.*?```|`[^`]*`")
	eachPage(t, func(t *testing.T, path, text string) {
		for _, match := range link.FindAllStringSubmatch(code.ReplaceAllString(text, ""), -1) {
			target := path
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Error(err)
			} else if anchor := match[2]; anchor != "" {
				headings := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(string(must(os.ReadFile(target)))), ""), " ", "-")
				if !strings.Contains(headings, "#-"+anchor[1:]+"\n") {
					t.Errorf("%s has no heading %s", target, anchor)
				}
			}
		}
	})
}
