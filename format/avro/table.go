package avro

import (
	"bytes"
	"fmt"
	"sync"

	"github.com/reparto/reparto/input"
	"github.com/reparto/reparto/internal/logical"
	"github.com/reparto/reparto/table"
)

// Format reads and writes container files as rows. The columns are the fields
// of the file's record, or "value" alone if its schema is no record. A nested
// value is JSON text, and bytes that are not UTF-8 are \x and their hex digits.
type Format struct {
	// Codec compresses the files that are written.
	Codec Codec
	// TempDir is where rows wait until their types are known. The default is the
	// system's temporary folder.
	TempDir string
}

// Name implements [table.Format].
func (Format) Name() string { return "avro" }

// Detect implements [table.Format].
func (Format) Detect(_ string, head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) }

// Open implements [table.Format].
func (Format) Open(file *input.File, request input.Request) (table.Reader, error) {
	h, err := readHeader(file)
	if err != nil {
		return nil, err
	}
	root, _, err := compile(h.schema.Root())
	if err != nil {
		return nil, &input.Error{Err: fmt.Errorf("the file's schema: %w", err)}
	}
	r := &reader{columns: []string{"value"}, fields: []*node{root}}
	if root.wire == wireRecord {
		r.columns, r.fields = columnNames(root), root.members
	}
	for i, spelling := range logical.Spellings(h.spellings, len(r.fields)) {
		if field := r.fields[i]; field.wire == wireUnion {
			for _, branch := range field.members {
				branch.typ.Spelling = spelling
			}
		}
	}
	r.feed = feed[*table.Batch]{file: file, header: h, request: request, decode: r.decodeRows}
	return r, nil
}

// columnNames undoes what the writer did to names that Avro does not allow.
func columnNames(record *node) []string {
	names := make([]string, len(record.names))
	for i, field := range record.source.Fields {
		var ok bool
		if names[i], ok = field.Props[columnProperty].(string); !ok {
			names[i] = field.Name
		}
	}
	return names
}

type reader struct {
	feed[*table.Batch]
	columns []string
	fields  []*node
	skipped []bool // nil if all are read
}

func (r *reader) Layout() table.Layout { return table.Layout{Columns: r.columns, Typed: true} }

func (r *reader) Select(columns []int) {
	r.skipped = make([]bool, len(r.fields))
	for i := range r.skipped {
		r.skipped[i] = true
	}
	for _, i := range columns {
		r.skipped[i] = false
	}
}

type rowBuffer struct {
	logical.Rows
	cell []byte
}

var rowBuffers = sync.Pool{New: func() any { return new(rowBuffer) }}

func (r *reader) decodeRows(b *block, to input.Receiver[*table.Batch]) error {
	rows := rowBuffers.Get().(*rowBuffer)
	defer rowBuffers.Put(rows)
	rows.Start(len(r.fields), b.recordOffset(0), b.line)
	w := walker{cursor: newCursor(b.data), limit: maxRecord(r.request)}
	for range b.count {
		size := 0
		w.spend(int64(len(r.fields)) + 1)
		for i, field := range r.fields {
			if r.skipped != nil && r.skipped[i] {
				w.skip(field, 1)
				rows.Append(nil)
				continue
			}
			rows.cell = w.appendCell(rows.cell[:0], w.branch(field), 1)
			if size += len(rows.cell); size > w.limit {
				return &input.Error{Line: rows.Line(rows.Len()), Offset: b.offset, Err: logical.TooLong(w.limit)}
			}
			rows.Append(rows.cell)
		}
		if w.err != nil {
			break
		}
		if err := rows.End(size, to); err != nil {
			return err
		}
	}
	if err := b.end(&w.cursor); err != nil {
		return err
	}
	return rows.Flush(to)
}
