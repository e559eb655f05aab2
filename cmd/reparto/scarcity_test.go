//go:build linux

package main

import (
	"fmt"
	"maps"
	"os/exec"
	"strings"
	"testing"
)

// onSmallDisk runs a command that sees a folder, with its content, on a disk of
// 1 MB. What the command leaves there is then copied to the real folder.
func (s site) onSmallDisk(folder, command string) *process {
	if exec.Command("unshare", "-rm", "mount", "-t", "tmpfs", "none", s.path(folder)).Run() != nil {
		s.Skip("cannot mount a tmpfs in a private namespace")
	}
	s.write("small.sh", fmt.Sprintf(`set -e
		mv %[1]s before; mkdir %[1]s
		mount -t tmpfs -o size=1m none %[1]s; cp -R before/. %[1]s
		status=0; %[2]s || status=$?
		cp -R %[1]s after; umount %[1]s; rm -r before %[1]s; mv after %[1]s
		exit $status`, folder, command))
	return s.run("unshare -rm bash small.sh")
}

func TestAFullDiskIsNamedAndLeavesTheEarlierOutput(t *testing.T) {
	for name, fill := range map[string]func(s site, job string, to output){
		"spill":  func(s site, job string, _ output) { s.onSmallDisk("tmp", job).fails(1, "no space left", "--tmp") },
		"output": func(s site, job string, to output) { s.onSmallDisk("out", job).fails(1, "no space left", to.path) },
		"quota":  func(s site, job string, _ output) { s.run("ulimit -f 500; "+job).fails(1, "file too large") },
	} {
		t.Run(name, func(t *testing.T) {
			eachOutput(t, func(s site, to output, _ string) {
				earlier := s.files(to.path)
				fill(s, spillingSort+"in.csv --overwrite "+to.String(), to)
				if !maps.Equal(s.files(to.path), earlier) {
					s.Error("the earlier output changed")
				}
				s.wantTidy()
			})
		})
	}
}

func TestAFullStandardOutputIsAnError(t *testing.T) {
	s := newSite(t)
	s.write("in.csv", header+"1,a\n")
	for _, format := range []string{"csv", "table", "jsonl", "seq", "avro", "parquet"} {
		s.run("reparto cat in.csv >/dev/full --format "+format).fails(1, "no space left")
	}
	s.run("reparto inspect in.csv >/dev/full").fails(1, "no space left")
	s.wantTidy()
}

func TestFewOpenFilesAreEnough(t *testing.T) {
	const files, limit = 200, "ulimit -n 32; "
	s := newSite(t)
	shuffled, sorted := rows(manyRows / 2)
	lines := strings.SplitAfter(strings.TrimPrefix(shuffled, header), "\n")
	each := len(lines) / files
	for i := range files {
		s.write(fmt.Sprintf("in/%03d.csv", i), header+strings.Join(lines[i*each:(i+1)*each], ""))
	}

	s.run(limit + spillingSort + "in -o out/one.csv").succeeds()
	s.wantTable("out/one.csv", sorted)

	s.run(limit + spillingSort + fmt.Sprint("in --out-dir out/parts -r ", files)).succeeds()
	s.wantTable("out/parts", sorted)

	s.run(limit + fmt.Sprintf("reparto partition in --workers 2 --memory 1MiB --by 'round(key / %d) as lot' --out-dir out/lots", each)).succeeds()
	if got := len(s.glob("out/lots/lot=*")); got != files+1 {
		t.Errorf("%d folders, want %d", got, files+1)
	}
	s.run(limit + spillingSort + "out/lots -s key,text -o out/back.csv").succeeds()
	s.wantTable("out/back.csv", sorted)

	// A machine with many cores has no more files to spare.
	s.run("ulimit -n 256; reparto sort -k key --workers 128 in --out-dir out/wide -r 200").succeeds()
	s.wantTable("out/wide", sorted)
	s.wantTidy()
}
