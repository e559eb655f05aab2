//go:build linux

package main

import (
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"
)

// signalAtRandom runs a job again and again, with and without an earlier output,
// until the signal has stopped it so many times. It calls stopped after each,
// and wants the output as it was, or the new one whole.
func (s site) signalAtRandom(to output, sorted string, signal syscall.Signal, times int, stopped func(*process)) {
	if testing.Short() {
		times /= 5
	}
	job := "exec " + spillingSort + "in.csv --overwrite " + to.String()
	var span time.Duration
	finish := func() {
		begun := time.Now()
		s.run(job).succeeds()
		span = time.Since(begun)
		s.wantTable(to.path, sorted)
		s.wantTidy()
	}
	finish()
	whole := s.files(to.path)

	random := rand.New(rand.NewPCG(3, uint64(signal)))
	outcomes := map[string]int{}
	for done, tries := 0, 0; done < times; tries++ {
		if tries > 20*times {
			s.Fatalf("only %d of %d signals came before the job's end", done, tries)
		}
		outcome := "earlier"
		if s.writeEarlier(to); tries%3 == 2 {
			outcome = "absent"
			s.check(os.RemoveAll(s.path(to.path)))
		}
		before := s.files(to.path)
		changed := s.watch(to.path)
		p := s.run(job)
		if tries%5 == 4 { // chance seldom finds the moment of publishing
			s.await("the output to change", changed)
		} else {
			time.Sleep(time.Duration(random.Float64() * 1.1 * float64(span)))
		}
		s.check(p.Process.Signal(signal))
		p.status()
		if after := s.files(to.path); maps.Equal(after, whole) {
			outcome = "new"
		} else if p.status() == 0 || !maps.Equal(after, before) {
			s.Fatalf("after %v the output is neither as it was nor the new one", p.ProcessState)
		}
		if p.status() == 0 {
			s.wantTidy()
			span -= span / 10
			continue
		}
		done++
		outcomes[outcome]++
		if stopped(p); len(s.leftovers()) > 0 {
			finish()
		}
	}
	s.Logf("%d times %v; the output was %v", times, signal, outcomes)
}

// watch returns a test of whether a file or folder has since been made, changed or replaced.
func (s site) watch(name string) func() bool {
	before, _ := os.Stat(s.path(name))
	return func() bool {
		now, _ := os.Stat(s.path(name))
		if before == nil || now == nil {
			return before != now
		}
		return !os.SameFile(before, now) || !before.ModTime().Equal(now.ModTime())
	}
}

func TestAKillLeavesOneWholeOutputAndALaterRunTidiesUp(t *testing.T) {
	eachOutput(t, func(s site, to output, sorted string) {
		var left int
		s.signalAtRandom(to, sorted, syscall.SIGKILL, 25, func(p *process) {
			p.fails(-1)
			left += len(s.leftovers())
		})
		s.Logf("later runs removed %d temporary folders and drafts", left)
	})
}

func TestCtrlCLeavesOneWholeOutputAndNothingElse(t *testing.T) {
	eachOutput(t, func(s site, to output, sorted string) {
		s.signalAtRandom(to, sorted, syscall.SIGINT, 10, func(p *process) {
			p.wantInterrupted()
			s.wantTidy()
		})
	})
}

// feed starts a process whose standard input has this much, and stays open.
func (p *process) feed(data string) io.WriteCloser {
	p.Helper()
	stdin, err := p.StdinPipe()
	p.check(err)
	p.start()
	_, err = io.WriteString(stdin, data)
	p.check(err)
	return stdin
}

func TestTemporaryFilesArePrivateAndOutliveOnlyAKill(t *testing.T) {
	shuffled, _ := rows(manyRows)
	eachOutput(t, func(s site, to output, sorted string) {
		job := "exec " + spillingSort + "--overwrite " + to.String()
		p := s.command(job)
		p.feed(shuffled)
		s.awaitSpill()
		s.check(p.Process.Kill())
		p.fails(-1)
		for _, path := range s.leftovers() {
			info, err := os.Stat(path)
			if s.check(err); info.Mode().Perm() != 0o700 {
				s.Errorf("%s has the mode %v", path, info.Mode())
			}
		}
		// A kill can also come between making a folder and locking it.
		s.check(os.Mkdir(s.path("tmp/reparto-run-123"), 0o700))
		s.run(job + " in.csv").succeeds()
		s.wantTable(to.path, sorted)
		s.wantTidy()
	})
}

func TestCtrlCEndsAWaitForInput(t *testing.T) {
	shuffled, _ := rows(manyRows)
	for _, job := range []string{spillingSort, spillingSort + "-r 2", "reparto cat", "reparto words", "reparto join - in.csv --on key"} {
		for _, input := range []string{"", shuffled} {
			s := newSite(t)
			s.write("in.csv", header)
			p := s.command("exec " + job + " -o out/result.csv")
			p.feed(input)
			time.Sleep(100 * time.Millisecond) // likely to be waiting by now
			s.check(p.Process.Signal(os.Interrupt))
			p.wantInterrupted()
			if left := append(s.glob("tmp/*"), s.glob("out/*")...); len(left) > 0 {
				t.Errorf("%s left %v", job, left)
			}
		}
	}
}

// wantInterrupted allows for a signal that came before the program could catch
// it. A shell reports that as 130 too.
func (p *process) wantInterrupted() {
	p.Helper()
	if p.status(); p.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGINT {
		p.fails(130, "interrupted")
	}
}

func TestCtrlCEndsAWaitForTheReaderOfTheOutput(t *testing.T) {
	s := newSite(t)
	shuffled, _ := rows(manyRows)
	s.write("in.csv", shuffled)
	p := s.command("exec " + spillingSort + "in.csv")
	p.Stdout = nil
	pager, err := p.StdoutPipe()
	s.check(err)
	p.start()
	_, err = io.CopyN(io.Discard, pager, 100)
	s.check(err)
	time.Sleep(100 * time.Millisecond) // likely to have filled the pipe by now
	s.check(p.Process.Signal(os.Interrupt))
	p.fails(130, "interrupted")
	s.wantTidy()
}

func TestAClosedPipeEndsTheRunQuietly(t *testing.T) {
	s := newSite(t)
	shuffled, _ := rows(manyRows)
	s.write("in.csv", shuffled)
	for _, job := range []string{"reparto sort -k key --memory 1MiB in.csv", "reparto cat in.csv", "reparto cat --format table in.csv", "reparto cat < <(cat in.csv; yes 1,x)"} {
		p := s.run(job + " | head -n 1")
		if got := p.succeeds(); !strings.HasPrefix(strings.TrimSpace(got), "key") || p.stderr.Len() > 0 {
			t.Errorf("%s printed %q and %q", job, got, &p.stderr)
		}
		s.wantTidy()
	}
}

func TestASecondRunAtOneOutputIsRefusedAndHarmsNothing(t *testing.T) {
	shuffled, _ := rows(manyRows)
	eachOutput(t, func(s site, to output, sorted string) {
		first := s.command("exec reparto sort -k key --memory 1MiB --overwrite " + strings.TrimPrefix(to.String(), "-r 3"))
		stdin := first.feed(shuffled)
		s.awaitSpill()
		s.run(spillingSort+"in.csv --overwrite "+to.String()).fails(1, to.path, "another run")
		s.run(spillingSort + "in.csv >/dev/null").succeeds() // it sweeps the same temporary folder
		s.check(stdin.Close())
		first.succeeds()
		s.wantTable(to.path, sorted)
		s.wantTidy()
	})
}

func TestOfRunsThatRaceForANewOutputOneWins(t *testing.T) {
	eachOutput(t, func(s site, to output, sorted string) {
		s.check(os.RemoveAll(s.path(to.path)))
		var racers []*process
		for range 4 {
			racers = append(racers, s.run(spillingSort+"in.csv "+to.String()))
		}
		var winners int
		for _, p := range racers {
			if p.status() == 0 {
				winners++
			} else {
				p.fails(1, to.path, "choose another")
			}
		}
		if winners != 1 {
			s.Errorf("%d runs succeeded", winners)
		}
		s.wantTable(to.path, sorted)
		s.wantTidy()
	})
}
