package cluster

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/reparto/reparto/engine"
)

func TestScriptKeepsArgumentsAndStreamsApart(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a shell")
	}
	r := run{Options: engine.Options{Args: []string{"", "two words", "it's", `$HOME "x" \ * ;`, "a\nb", "\xff"}}}
	dir := t.TempDir()
	for name, content := range map[string]string{
		Script:      string(r.script()),
		programName: "#!/bin/sh\necho stray; cat; printf '[%s]' \"$@\" >&4; cat <&3 >&4\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.Command("/bin/sh", filepath.Join(dir, Script), mapRole)
	cmd.Stdin = strings.NewReader("input")
	got, err := cmd.Output()
	if want := "[" + strings.Join(r.Args, "][") + "]input"; string(got) != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
