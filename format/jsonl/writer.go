package jsonl

import (
	"bytes"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/reparto/reparto/output"
	"github.com/reparto/reparto/table"
)

// Records is the [table.Output] that writes each row as an object. A cell that
// is plainly a JSON number is one, and 02134 and 12e45 are not. An empty cell is
// null, and any other is a string.
func (Format) Records(columns []string) output.Format[table.Record] { return records(columns) }

type records []string

func (columns records) NewEncoder() (output.Encoder[table.Record], error) {
	leads, seen := make([][]byte, len(columns)), map[string]bool{}
	for i, name := range columns {
		if seen[name] {
			return nil, fmt.Errorf("jsonl: two columns are named %q; rename one", name)
		}
		lead, err := jsontext.AppendQuote([]byte{','}, name)
		if err != nil {
			return nil, fmt.Errorf("jsonl: the column %q: %w", name, err)
		}
		if i == 0 {
			lead[0] = '{'
		}
		leads[i], seen[name] = append(lead, ':'), true
	}
	return func(dst []byte, record *table.Record) (_ []byte, err error) {
		if cells := bytes.Count(*record, []byte{table.Gap}) + 1; cells != len(leads) {
			return dst, fmt.Errorf("a row has %d cells for %d columns", cells, len(leads))
		}
		line, rest := dst, []byte(*record)
		for _, lead := range leads {
			var text []byte
			text, rest, _ = bytes.Cut(rest, []byte{table.Gap})
			if line, err = appendValue(append(line, lead...), text); err != nil {
				return dst, err
			}
		}
		return append(line, '}', '\n'), nil
	}, nil
}

func appendValue(dst, text []byte) ([]byte, error) {
	if len(text) == 0 {
		return append(dst, "null"...), nil
	}
	if digits := bytes.TrimPrefix(text, []byte("-")); len(digits) > 0 && digits[0]-'0' < 10 {
		// The scan needs something to stop at, and slack after that.
		padded := append(append(dst, text...), "\n\n\n\n\n\n\n\n\n"...)
		end := len(dst) + len(text)
		if at, ok := skipNumber(padded, end-len(digits)); ok && at == end && plainly(digits) {
			return padded[:end], nil
		}
		dst = padded[:len(dst)]
	}
	return jsontext.AppendQuote(dst, text)
}

// plainly tells 1.5e3 and 1e-07 from a code or hash such as 12e45.
func plainly(number []byte) bool {
	return !bytes.ContainsAny(number, "eE") || bytes.ContainsAny(number, ".+-")
}

func (records) NewWriter(w io.Writer) (io.WriteCloser, error) { return output.Plain(w), nil }
