package input

import (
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
	if e.Column != "" {
		b.WriteString(": column " + e.Column)
	}
	return b.String() + ": " + e.Err.Error()
}

func (e *Error) Unwrap() error { return e.Err }
