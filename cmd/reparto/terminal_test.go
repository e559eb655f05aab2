//go:build linux

package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
)

// A screen is the user's side of a terminal.
type screen struct {
	*os.File
	site
	shown string
}

// onTerminal connects the process's output to a terminal, and its input too if typed.
func (p *process) onTerminal(typed bool) *screen {
	user, terminal, err := pty.Open()
	if err != nil {
		p.Skip("no pseudo-terminal:", err)
	}
	p.Cleanup(func() { _, _ = user.Close(), terminal.Close() })
	p.check(pty.Setsize(user, &pty.Winsize{Rows: 24, Cols: 80}))
	if p.Stdout, p.Stderr = terminal, terminal; typed {
		p.Stdin, p.SysProcAttr.Setctty = terminal, true
	}
	return &screen{File: user, site: p.site}
}

// until reads the screen until it has shown a match of the pattern.
func (s *screen) until(pattern string) {
	s.Helper()
	giveUp := time.AfterFunc(patience, func() { panic("the terminal never showed " + pattern) })
	defer giveUp.Stop()
	for buffer := make([]byte, 4096); !regexp.MustCompile(pattern).MatchString(s.shown); {
		n, err := s.Read(buffer)
		s.check(err)
		s.shown = strings.ReplaceAll(s.shown+string(buffer[:n]), "\r\n", "\n")
	}
}

const towns = "town,people\nÁvila,57000\nValladolid,300000\n"

func TestATerminalGetsAnAlignedTableAndAPipeGetsCSV(t *testing.T) {
	s := newSite(t)
	s.write("in.csv", towns)
	p := s.command("reparto cat in.csv")
	screen := p.onTerminal(false)
	p.start().succeeds()
	screen.until("2 written")
	if !strings.Contains(screen.shown, "\nÁvila        57000\nValladolid  300000\n") {
		t.Errorf("the terminal shows\n%s", screen.shown)
	}
	if got := s.run("reparto cat in.csv").succeeds(); got != towns {
		t.Errorf("the pipe got %q", got)
	}
}

func TestAWaitForTypedInputIsAnnounced(t *testing.T) {
	for keys, status := range map[string]int{towns + "\x04": 0, "\x03": 130} {
		p := newSite(t).command("exec reparto cat")
		screen := p.onTerminal(true)
		p.start()
		screen.until("Reading from the terminal.*Ctrl-D")
		_, err := screen.WriteString(keys)
		p.check(err)
		if p.fails(status); status == 0 {
			screen.until("Valladolid +300000")
		}
	}
}

func TestOnlyATerminalShowsProgress(t *testing.T) {
	s := newSite(t)
	shuffled, _ := rows(manyRows)
	const count = "reparto group -a 'count() as n'"
	// The piped run starts first and ends last, so its work is the longer.
	piped, watched := s.command(count), s.command(count)
	screen := watched.onTerminal(false)
	pipedInput, watchedInput := piped.feed(shuffled), watched.feed(shuffled)
	screen.until(`\rmap +[\d.]+ [kM]?B`)
	s.check(watchedInput.Close())
	watched.succeeds()
	screen.until(`\r +\r(?s:.*)100000\nrows: 100,000 read`)

	s.check(pipedInput.Close())
	if got := piped.succeeds(); got != "n\n100000\n" {
		t.Errorf("the pipe got %q", got)
	}
	if said := piped.stderr.String(); !regexp.MustCompile(`^rows: 100,000 read[^\r\n]*\n$`).MatchString(said) {
		t.Errorf("want only the last line, got %q", said)
	}
}
