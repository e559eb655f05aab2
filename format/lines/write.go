package lines

import (
	"io"

	"github.com/reparto/reparto/output"
)

// Write returns the format that writes each result as the line that appendLine makes of it.
func Write[T any](appendLine func(dst []byte, result T) []byte) output.Format[T] {
	return writer[T](appendLine)
}

type writer[T any] func(dst []byte, result T) []byte

func (appendLine writer[T]) NewEncoder() (output.Encoder[T], error) {
	return func(dst []byte, result *T) ([]byte, error) { return append(appendLine(dst, *result), '\n'), nil }, nil
}

func (writer[T]) NewWriter(w io.Writer) (io.WriteCloser, error) { return output.Plain(w), nil }
