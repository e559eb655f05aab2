package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// checkDelta holds a delta-encoded page to the limit. The library allocates
// what such a page says inside, where a few bytes can claim gigabytes.
func (c *chunk) checkDelta(header *format.PageHeader, values int32) error {
	encoding := header.DataPageHeader.V.Encoding
	if header.Type == format.DataPageV2 {
		encoding = header.DataPageHeaderV2.V.Encoding
	}
	if encoding != format.DeltaBinaryPacked && encoding != format.DeltaLengthByteArray && encoding != format.DeltaByteArray {
		return nil
	}
	data, err := c.encodedValues(header)
	if err != nil || len(data) == 0 {
		return err
	}
	m := measurer{data: data}
	if m.skipDeltas(values); m.err != nil || encoding != format.DeltaByteArray {
		return m.err
	}
	// Those were the lengths that each value shares with the one before.
	shared, err := parquet.DeltaBinaryPacked.DecodeInt32(nil, data)
	size := int64(len(data))
	for _, n := range shared {
		size += int64(n)
	}
	if size > int64(c.maxPage) {
		return fmt.Errorf("it claims %d bytes, and the limit is %d", size, c.maxPage)
	}
	m.skipDeltas(values)
	return errors.Join(err, m.err, c.hold(&c.pageSize, max(c.pageSize, size)))
}

// encodedValues returns what follows the levels of the page that ends at nextPage.
func (c *chunk) encodedValues(header *format.PageHeader) (data []byte, err error) {
	size := int(header.CompressedPageSize)
	c.packed = slices.Grow(c.packed[:0], size)[:size]
	if _, err := c.file.ReadAt(c.packed, c.nextPage-int64(size)); err != nil {
		return nil, noEOF(err)
	}
	m, v2 := measurer{data: c.packed}, &header.DataPageHeaderV2.V
	if header.Type == format.DataPageV2 {
		m.advance(uint64(v2.RepetitionLevelsByteLength))
		m.advance(uint64(v2.DefinitionLevelsByteLength))
	}
	data = c.packed[m.at:]
	compressed := header.Type != format.DataPageV2 || !v2.IsCompressed.Valid || v2.IsCompressed.V
	for _, codec := range limitedCodecs {
		if size := max(0, int(header.UncompressedPageSize)); compressed && len(data) > 0 && codec.CompressionCodec() == c.metadata.Codec {
			c.plain = slices.Grow(c.plain[:0], size)[:size]
			data, err = codec.Decode(c.plain, data)
		}
	}
	if err != nil || header.Type == format.DataPageV2 {
		return data, errors.Join(err, m.err)
	}
	m = measurer{data: data}
	for _, level := range [...]byte{c.leaf.repetition, c.leaf.definition} {
		if level > 0 {
			if m.advance(4); m.err == nil {
				m.advance(uint64(binary.LittleEndian.Uint32(data[m.at-4:])))
			}
		}
	}
	return data[m.at:], m.err
}

// skipDeltas passes over a run of delta-encoded integers, of which there may be most.
func (m *measurer) skipDeltas(most int32) {
	perBlock, miniBlocks, count := m.varint(), m.varint(), m.varint()
	m.varint() // the first value
	if count > uint64(most) || miniBlocks == 0 || perBlock < miniBlocks || perBlock > 1<<30 {
		m.fail(errors.New("its values do not agree with its header"))
	}
	for left := int64(count) - 1; left > 0 && m.err == nil; {
		m.varint() // the least difference
		start := m.at
		m.advance(miniBlocks)
		for _, width := range m.data[start:m.at] {
			if left > 0 {
				// Some writers leave out the padding of the last one.
				m.advance(min(perBlock/miniBlocks*uint64(width)/8, uint64(len(m.data)-m.at)))
				left -= int64(perBlock / miniBlocks)
			}
		}
	}
}
