package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/reparto/reparto/input"
	"github.com/reparto/reparto/internal/logical"
)

const (
	encryptedMagic = "PARE"
	// A file ends with its footer's length and the magic number.
	trailerSize = 8
)

// open reads the footer.
func (r *reader) open(file *input.File) error {
	if r.file = file; file.Size < 0 {
		whole, err := file.Head(r.maxPage + 1)
		if err != nil {
			return err
		}
		if len(whole) > r.maxPage {
			return &input.Error{Offset: int64(r.maxPage), Err: fmt.Errorf(
				"a Parquet file is read from its end, and this stream is over %d bytes; save it as a plain file first", r.maxPage)}
		}
		r.file = input.NewFile(file.Name, whole)
	}
	footer, offset, err := r.readFooter()
	if err != nil {
		return err
	}
	if err := r.decodeFooter(footer); err != nil {
		return &input.Error{Offset: offset, Err: fmt.Errorf("the file's footer: %w", err)}
	}
	return nil
}

func (r *reader) readFooter() (footer []byte, offset int64, err error) {
	head, err := r.file.Head(len(magic))
	switch {
	case err != nil:
		return nil, 0, err
	case string(head) == encryptedMagic:
		return nil, 0, &input.Error{Err: errors.New("the file is encrypted; decrypt it first")}
	case string(head) != magic:
		return nil, 0, &input.Error{Err: errors.New("not a Parquet file: it does not start with PAR1")}
	}
	var trailer [trailerSize]byte
	end := r.file.Size - trailerSize
	if end >= 0 {
		if _, err := r.file.ReadAt(trailer[:], end); err != nil {
			return nil, 0, err
		}
	}
	if string(trailer[4:]) != magic {
		return nil, 0, &input.Error{Offset: r.file.Size, Err: errors.New("the file does not end with PAR1; it was cut short")}
	}
	size := int64(binary.LittleEndian.Uint32(trailer[:]))
	if limit := min(end, int64(r.maxPage)); size > limit {
		return nil, 0, &input.Error{Offset: end, Err: fmt.Errorf("the footer claims %d bytes, and can have %d at most", size, limit)}
	}
	footer = make([]byte, size)
	_, err = r.file.ReadAt(footer, end-size)
	return footer, end - size, err
}

func (r *reader) decodeFooter(footer []byte) (err error) {
	defer recoverTo(&err)
	var outline struct {
		Schema []format.SchemaElement `thrift:"2,required"`
	}
	if _, err := decodeStruct(footer, &outline); err != nil {
		return err
	}
	if err := checkDepth(outline.Schema); err != nil {
		return err
	}
	r.parquet, err = parquet.OpenFile(r.file, r.file.Size, parquet.SkipMagicBytes(true), parquet.SkipPageIndex(true),
		parquet.SkipBloomFilters(true), parquet.ReadBufferSize(64<<10), parquet.FileCompressionCodecs(limitedCodecs(r.maxPage)...))
	if err != nil {
		return err
	}
	for _, column := range r.parquet.Root().Columns() {
		field, err := newNode(column)
		if err != nil {
			return err
		}
		field.flat = column.Leaf() && !column.Repeated()
		r.fields = append(r.fields, field)
	}
	return r.listGroups()
}

// recoverTo turns the library's panic over a damaged file into an error.
func recoverTo(err *error) {
	if reason := recover(); reason != nil {
		*err = fmt.Errorf("%v", reason)
	}
}

// checkDepth goes ahead of the library, which recurses first and counts after.
func checkDepth(schema []format.SchemaElement) error {
	var left []int32 // children still to come, in each open group
	for _, element := range schema {
		for len(left) > 0 && left[len(left)-1] == 0 {
			left = left[:len(left)-1]
		}
		if len(left) > logical.MaxDepth {
			return logical.ErrTooDeep
		}
		if len(left) > 0 {
			left[len(left)-1]--
		}
		left = append(left, element.NumChildren.V)
	}
	return nil
}

// listGroups checks the row counts, which a job that reads no column relies on.
func (r *reader) listGroups() error {
	var next rowGroup
	for index, group := range r.parquet.Metadata().RowGroups {
		if group.NumRows == 0 {
			continue
		}
		if group.NumRows < 0 || group.NumRows > math.MaxInt32 || len(group.Columns) == 0 {
			return fmt.Errorf("row group %d claims %d rows of %d columns", index, group.NumRows, len(group.Columns))
		}
		for _, field := range r.fields {
			for _, leaf := range field.leaves {
				if values := group.Columns[leaf.column].MetaData.NumValues; values < group.NumRows || leaf.repetition == 0 && values != group.NumRows {
					return fmt.Errorf("row group %d claims %d rows, and %d values of %q", index, group.NumRows, values, field.name)
				}
			}
		}
		start, _ := chunkRange(&group.Columns[0].MetaData)
		next.index, next.start, next.rows = index, min(max(start, next.start), r.file.Size-1), group.NumRows
		r.groups = append(r.groups, next)
		next.first += group.NumRows
	}
	return nil
}

func chunkRange(m *format.ColumnMetaData) (start, end int64) {
	if start = m.DictionaryPageOffset; start == 0 {
		start = m.DataPageOffset
	}
	return start, start + m.TotalCompressedSize
}

// decodeStruct decodes the Thrift struct that starts data, and returns its length.
func decodeStruct(data []byte, into any) (int, error) {
	m := measurer{data: data}
	if m.skipStruct(0); m.err != nil {
		return 0, m.err
	}
	return m.at, thrift.Unmarshal(new(thrift.CompactProtocol), data[:m.at], into)
}

// A measurer passes over Thrift's compact protocol. The library believes any
// length and follows any nesting, so it sees only what a measurer has passed.
type measurer struct {
	data    []byte
	at      int
	structs int // in lists, each of which costs the library hundreds of bytes
	err     error
}

func (m *measurer) fail(err error) {
	if m.at = len(m.data); m.err == nil {
		m.err = err
	}
}

func (m *measurer) advance(n uint64) {
	if n > uint64(len(m.data)-m.at) {
		m.fail(io.ErrUnexpectedEOF)
		return
	}
	m.at += int(n)
}

func (m *measurer) byte() byte {
	if m.advance(1); m.err != nil {
		return 0
	}
	return m.data[m.at-1]
}

func (m *measurer) varint() uint64 {
	v, n := binary.Uvarint(m.data[m.at:])
	if n <= 0 {
		m.fail(io.ErrUnexpectedEOF)
		return 0
	}
	m.at += n
	return v
}

func (m *measurer) skipStruct(depth int) {
	for head := m.byte(); head != 0; head = m.byte() {
		if head>>4 == 0 {
			m.varint() // the field's number
		}
		if kind := thrift.Type(head & 0xF); kind != thrift.TRUE && kind != thrift.FALSE {
			m.skip(kind, depth+1)
		}
	}
}

func (m *measurer) skip(kind thrift.Type, depth int) {
	if depth > logical.MaxDepth {
		m.fail(logical.ErrTooDeep)
	}
	switch kind {
	case thrift.TRUE, thrift.FALSE, thrift.I8:
		m.advance(1)
	case thrift.I16, thrift.I32, thrift.I64:
		m.varint()
	case thrift.DOUBLE:
		m.advance(8)
	case thrift.BINARY:
		m.advance(m.varint())
	case thrift.STRUCT:
		m.skipStruct(depth)
	case thrift.LIST, thrift.SET:
		m.skipList(depth)
	default:
		m.fail(fmt.Errorf("no field of Parquet's has the Thrift type %d", kind))
	}
}

func (m *measurer) skipList(depth int) {
	head := m.byte()
	count, kind := uint64(head>>4), thrift.Type(head&0xF)
	if count == 0xF {
		count = m.varint()
	}
	for ; count > 0 && m.err == nil; count-- {
		if m.skip(kind, depth+1); kind == thrift.STRUCT {
			m.structs++
		}
		// Real footers spend over 8 bytes on each.
		if m.structs > 1<<16+m.at/8 {
			m.fail(errors.New("its lists hold far more than their bytes can describe"))
		}
	}
}
