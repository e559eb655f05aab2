package table

import "github.com/reparto/reparto/input"

// A Batch is up to a few hundred rows of one file, as a [Reader] yields them.
// A format fills it row by row: one Append for each column of its layout, in
// order, then EndRow.
type Batch struct {
	// Origin places the rows in their file.
	Origin input.Origin

	data  []byte
	ends  []uint32
	width int
	rows  int
}

// Reset empties the batch, for rows of width cells.
func (b *Batch) Reset(width int) {
	b.data, b.ends, b.width, b.rows = b.data[:0], append(b.ends[:0], 0), width, 0
}

// Append copies the row's next cell. An empty cell is a missing value.
func (b *Batch) Append(cell []byte) {
	b.data = append(b.data, cell...)
	b.ends = append(b.ends, uint32(len(b.data)))
}

// EndRow ends a row.
func (b *Batch) EndRow() { b.rows++ }

// Len is the number of rows.
func (b *Batch) Len() int { return b.rows }

// Cell returns the text of a cell.
func (b *Batch) Cell(row, column int) []byte {
	i := row*b.width + column
	return b.data[b.ends[i]:b.ends[i+1]]
}
