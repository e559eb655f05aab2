package logical

import (
	"fmt"
	"strings"

	"github.com/reparto/reparto/input"
	"github.com/reparto/reparto/table"
)

// A batch is sent once it has this many rows, or this many bytes.
const (
	BatchRows  = 256
	BatchBytes = 1 << 20
)

// MaxDepth is how deep the values in a file may nest.
const MaxDepth = 100

// ErrTooDeep is the error for nesting past MaxDepth.
var ErrTooDeep = fmt.Errorf("values nest more than %d deep", MaxDepth)

// TooLong returns the error for a record that is over the limit.
func TooLong(limit int) error {
	return fmt.Errorf("the record is longer than the limit of %d bytes", limit)
}

// Rows gathers the rows of a binary file into batches, and is their Origin.
type Rows struct {
	table.Batch
	width        int
	offset, line int64
	bytes        int
	one          [1]*table.Batch
}

// Start readies r for rows of width cells. The first is at this offset and line.
func (r *Rows) Start(width int, offset, line int64) {
	r.Reset(width)
	r.width, r.offset, r.line, r.bytes = width, offset, line, 0
}

// End ends a row whose cells came to size bytes, and sends the batch if it is full.
func (r *Rows) End(size int, to input.Receiver[*table.Batch]) error {
	r.EndRow()
	if r.bytes += size; r.Len() < BatchRows && r.bytes < BatchBytes {
		return nil
	}
	return r.Flush(to)
}

// Flush sends the rows that are held.
func (r *Rows) Flush(to input.Receiver[*table.Batch]) error {
	n := int64(r.Len())
	if n == 0 {
		return nil
	}
	r.Origin, r.one[0] = r, &r.Batch
	err := to.Records(r.one[:], nil)
	r.Start(r.width, r.offset+n, r.line+n)
	return err
}

// Offset implements [input.Origin].
func (r *Rows) Offset(i int) int64 { return r.offset + int64(i) }

// Line implements [input.Origin].
func (r *Rows) Line(i int) int64 { return r.line + int64(i) }

// Text shows a row's cells with tabs between them.
func (r *Rows) Text(i int) string {
	cells := make([]string, r.width)
	for column := range cells {
		cells[column] = string(r.Cell(i, column))
	}
	return strings.Join(cells, "\t")
}
