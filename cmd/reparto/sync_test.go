//go:build linux

package main

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// No crash can be staged, so this watches the system calls.
func TestOutputIsSyncedBeforeItIsPublished(t *testing.T) {
	if exec.Command("strace", "-o", "/dev/null", "true").Run() != nil {
		t.Skip("needs strace")
	}
	for command, written := range map[string][]string{
		"cat -o":                       {""},
		"sort -k key -r 2 --out-dir":   {"", "/_SUCCESS", "/part-r-00000", "/part-r-00001"},
		"partition --by key --out-dir": {"", "/_SUCCESS", "/key=1", "/key=1/part-m-00000"},
	} {
		s := newSite(t)
		s.write("in.csv", header+"1,a\n")
		for range 2 { // the second replaces the first
			s.run("strace -fy -e trace=fsync,/^rename -o calls reparto " + command + " out/result in.csv --overwrite").succeeds()
			calls := s.files("calls")[""]
			before, after, _ := strings.Cut(calls, " rename")
			synced := func(calls, path string) bool {
				return regexp.MustCompile(`fsync\(\d+<.*` + path + ">").MatchString(calls)
			}
			for _, path := range written {
				if !synced(before, "/new"+path) {
					t.Errorf("%s: result%s was not synced before the rename:\n%s", command, path, calls)
				}
			}
			if !synced(after, "/out") {
				t.Errorf("%s: the rename was not synced:\n%s", command, calls)
			}
		}
	}
}
