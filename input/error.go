package input

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// An Error is a fault at one place in a file.
// It reads "FILE:LINE: column NAME: what was found, what to do".
type Error struct {
	File   string // filled in by the engine if empty
	Line   int64  // as in [Origin.Line]; if 0, Offset is shown
	Offset int64
	Column string // empty if the whole record is at fault
	Record string // the record's text, for the file of rejects
	Err    error
}

func (e *Error) Error() string {
	var b strings.Builder
	b.WriteString(e.File)
	if e.Line > 0 {
		b.WriteString(":" + strconv.FormatInt(e.Line, 10))
	} else {
		b.WriteString(": offset " + strconv.FormatInt(e.Offset, 10))
	}
	return b.String() + ": " + e.Reason()
}

// Reason is the message without the file and line.
func (e *Error) Reason() string {
	if e.Column == "" {
		return e.Err.Error()
	}
	return "column " + e.Column + ": " + e.Err.Error()
}

func (e *Error) Unwrap() error { return e.Err }

// InFile makes sure that an error from reading a file names it.
func InFile(name string, err error) error {
	if placed, ok := errors.AsType[*Error](err); ok {
		if placed.File == "" {
			placed.File = name
		}
		return err
	}
	if err == nil || strings.Contains(err.Error(), name+":") {
		return err
	}
	return fmt.Errorf("%s: %w", name, err)
}
