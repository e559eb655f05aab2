package parquet

import (
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/reparto/reparto/input"
)

// A chunk yields the values of one leaf in one row group, as text.
type chunk struct {
	*reader
	leaf, field *node
	source      *parquet.FileColumnChunk
	failure     *error // shared by the chunks of a row group; the first one stays

	pages            *parquet.FilePages
	pageAt, nextPage int64
	end              int64
	unread           int64 // values that no page has given yet

	page                     parquet.Page
	at, count                int // among the page's values, nulls included
	definitions, repetitions []byte

	// A page is either indexes into the dictionary, which is spelled once,
	dictionary []byte
	entries    []uint32 // where each starts, and the last ends
	indexes    []int32
	// or values.
	values   parquet.ValueReader
	buffer   [64]parquet.Value
	buffered []parquet.Value
	text     []byte
}

func (r *reader) openChunk(group int, leaf, field *node, failure *error) *chunk {
	metadata := &r.parquet.Metadata().RowGroups[group].Columns[leaf.column].MetaData
	c := &chunk{reader: r, leaf: leaf, field: field, failure: failure, unread: metadata.NumValues}
	c.source = r.parquet.RowGroups()[group].ColumnChunks()[leaf.column].(*parquet.FileColumnChunk)
	c.nextPage, c.end = chunkRange(metadata)
	c.pageAt = min(max(c.nextPage, 0), r.file.Size)
	return c
}

func (c *chunk) close() {
	parquet.Release(c.page)
	if c.pages != nil {
		_ = c.pages.Close() // it only returns buffers
	}
}

func (c *chunk) fail(err error) {
	if *c.failure == nil {
		*c.failure = &input.Error{Offset: c.pageAt, Column: c.field.name, Err: err}
	}
}

// more reports whether a value is left, and loads its page.
func (c *chunk) more() bool {
	for c.at == c.count {
		if c.unread == 0 || *c.failure != nil {
			return false
		}
		if err := c.load(); err != nil {
			c.at, c.count = 0, 0
			c.fail(fmt.Errorf("the page cannot be read: %w", err))
		}
	}
	return true
}

// levels returns those of the next value, or zeros at the end.
func (c *chunk) levels() (definition, repetition byte) {
	if !c.more() {
		return 0, 0
	}
	if c.leaf.definition > 0 {
		definition = c.definitions[c.at]
	}
	if c.leaf.repetition > 0 {
		repetition = c.repetitions[c.at]
	}
	return definition, repetition
}

// next returns the text of the next value, which is valid until the call after.
func (c *chunk) next() []byte {
	if c.at == c.count && !c.more() {
		c.fail(errors.New("it has fewer values than the row group has rows"))
		return nil
	}
	c.at++
	if c.values != nil {
		return c.nextValue()
	}
	if c.leaf.definition > 0 && c.definitions[c.at-1] != c.leaf.definition {
		return nil
	}
	index := c.indexes[0]
	c.indexes = c.indexes[1:]
	return c.dictionary[c.entries[index]:c.entries[index+1]]
}

func (c *chunk) nextValue() []byte {
	var err error
	if len(c.buffered) == 0 {
		if err = c.fill(); len(c.buffered) == 0 {
			c.fail(fmt.Errorf("the page has fewer values than it claims: %w", err))
			return nil
		}
	}
	if c.text, err = appendValue(c.text[:0], &c.leaf.typ, c.buffered[0]); err != nil {
		c.fail(err)
	}
	c.buffered = c.buffered[1:]
	return c.text
}

func (c *chunk) fill() (err error) {
	defer recoverTo(&err)
	n, err := c.values.ReadValues(c.buffer[:])
	c.buffered = c.buffer[:n]
	return err
}

// load reads the next data page.
func (c *chunk) load() (err error) {
	defer recoverTo(&err)
	if err := c.checkHeaders(); err != nil {
		return err
	}
	if c.pages == nil {
		c.pages = c.source.PagesFrom(c.file)
	}
	parquet.Release(c.page)
	if c.page, err = c.pages.ReadPage(); err != nil {
		c.page = nil
		return noEOF(err)
	}
	c.at, c.count, c.buffered = 0, int(c.page.NumValues()), nil
	c.definitions, c.repetitions = c.page.DefinitionLevels(), c.page.RepetitionLevels()
	if c.unread -= int64(c.count); c.unread < 0 {
		return errors.New("it has more values than the footer says")
	}
	if c.leaf.definition > 0 && len(c.definitions) < c.count || c.leaf.repetition > 0 && len(c.repetitions) < c.count {
		return errors.New("it has fewer levels than values")
	}
	if c.page.Dictionary() == nil {
		c.values = c.page.Values()
		return nil
	}
	return c.loadIndexes()
}

func (c *chunk) loadIndexes() (err error) {
	data := c.page.Data()
	c.values, c.indexes = nil, data.Int32()
	if int64(len(c.indexes)) < c.page.NumValues()-c.page.NumNulls() {
		return errors.New("it has fewer values than it claims")
	}
	if c.entries != nil {
		return nil
	}
	dictionary := c.page.Dictionary()
	c.entries = make([]uint32, 1, dictionary.Len()+1)
	for i := range int32(dictionary.Len()) {
		if c.dictionary, err = appendValue(c.dictionary, &c.leaf.typ, dictionary.Index(i)); err != nil {
			return err
		}
		if len(c.dictionary) > c.maxPage {
			return fmt.Errorf("the text of its dictionary is over the limit of %d bytes", c.maxPage)
		}
		c.entries = append(c.entries, uint32(len(c.dictionary)))
	}
	return nil
}

// checkHeaders holds the pages up to the next data page to the limit, before
// the library allocates what they claim.
func (c *chunk) checkHeaders() error {
	for {
		if c.nextPage < 0 || c.nextPage >= c.end || c.end > c.file.Size {
			return errors.New("it lies outside its column, or the file")
		}
		c.pageAt = c.nextPage
		header, size, err := c.readHeader()
		if err != nil {
			return err
		}
		c.nextPage += int64(size) + int64(header.CompressedPageSize)
		values := max(header.DataPageHeader.V.NumValues, header.DataPageHeaderV2.V.NumValues, header.DictionaryPageHeader.V.NumValues)
		width := 8
		if t := c.source.Type(); t.Kind() == parquet.FixedLenByteArray {
			width = max(width, t.Length())
		}
		claimed := max(int64(header.CompressedPageSize), int64(header.UncompressedPageSize), int64(values)*int64(width))
		switch {
		case header.CompressedPageSize < 0 || c.nextPage > c.end:
			return errors.New("it runs past the end of its column")
		case claimed > int64(c.maxPage):
			return fmt.Errorf("it claims %d bytes, and the limit is %d", claimed, c.maxPage)
		case header.Type != format.DictionaryPage:
			return nil
		}
	}
}

// readHeader reads ever more until it has a whole header: statistics make some long.
func (c *chunk) readHeader() (header format.PageHeader, size int, err error) {
	limit := min(c.end-c.pageAt, int64(c.maxPage))
	for room := int64(256); ; room *= 16 {
		data := make([]byte, min(room, limit))
		if _, err := c.file.ReadAt(data, c.pageAt); err != nil {
			return header, 0, err
		}
		if size, err = decodeStruct(data, &header); !errors.Is(err, io.ErrUnexpectedEOF) || room >= limit {
			return header, size, noEOF(err)
		}
	}
}

// noEOF keeps the end of a page from being taken for that of the input.
func noEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
