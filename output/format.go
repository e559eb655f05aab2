// Package output is what a file format implements so that jobs can write it.
package output

import "io"

// A Format writes records of type T in two steps. Workers encode records in
// parallel; then one writer per file gets those bytes in order, and adds what
// the file needs around them. A Format is safe for concurrent use.
type Format[T any] interface {
	// NewEncoder returns an encoder for one goroutine. It fails if the format
	// cannot hold a T, and is first called before any input is read.
	NewEncoder() (Encoder[T], error)
	// NewWriter starts a file on w. Each Write holds whole encoded records, and
	// the file's bytes must not depend on where one Write ends and the next
	// begins. Close finishes the file, but does not close w.
	NewWriter(w io.Writer) (io.WriteCloser, error)
}

// An Encoder appends one record to dst. It keeps nothing of the record.
type Encoder[T any] func(dst []byte, record *T) ([]byte, error)

// Plain is the writer of a format whose files are only their encoded records.
func Plain(w io.Writer) io.WriteCloser { return plain{w} }

type plain struct{ io.Writer }

func (plain) Close() error { return nil }
