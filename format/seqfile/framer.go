package seqfile

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"sync"

	"github.com/reparto/reparto/input"
)

// A unit is a record, a sync mark or a compressed block. A span is a run of
// whole units whose lengths have been checked.
type span struct {
	data   []byte
	offset int64 // in the file
	before int64 // records between the request's start and this span
}

var spans = sync.Pool{New: func() any { return new(span) }}

// A framer cuts one request's part of a file into spans. It follows the lengths
// from unit to unit, so data that looks like a sync mark cannot mislead it.
type framer struct {
	*header
	file    *input.File
	request input.Request

	source  io.Reader // nil until the first span
	atMark  bool      // source ends at a sync mark, not at the file's end
	drained bool
	pending []byte // read from source, but in no span yet
	offset  int64  // of pending
	records int64
}

func newFramer(file *input.File, request input.Request) (*framer, error) {
	request.MaxRecord = cmp.Or(request.MaxRecord, input.DefaultMaxRecord)
	request.BlockSize = max(request.BlockSize, 1)
	h, err := readHeader(file, request.MaxRecord)
	return &framer{header: h, file: file, request: request}, err
}

func (f *framer) errorAt(offset int64, err error) *input.Error {
	return &input.Error{File: f.file.Name, Offset: offset, Err: err}
}

func (f *framer) start() (err error) {
	f.offset = f.size
	if f.file.Size < 0 {
		f.source = f.file.Reader()
		_, err = io.CopyN(io.Discard, f.source, f.size)
		return err
	}
	end := cmp.Or(f.request.End, f.file.Size)
	if f.request.Start > 0 {
		if f.offset, err = f.findMark(f.request.Start, end); err != nil {
			return err
		}
		if f.offset == end {
			f.source = bytes.NewReader(nil)
			return nil
		}
	}
	// The next split starts at this same mark. If it is only data that looks
	// like one, a unit crosses it and this split fails.
	if end, err = f.findMark(end, f.file.Size); err != nil {
		return err
	}
	f.source, f.atMark = io.NewSectionReader(f.file, f.offset, end-f.offset), end < f.file.Size
	return nil
}

// findMark returns where the first sync mark in [from, to) starts, or else to.
func (f *framer) findMark(from, to int64) (int64, error) {
	const step = 128 << 10
	var buf []byte
	for from = max(from, f.size); from < to; from += step {
		size := int(min(step, to-from)) + markSize - 1
		buf = grow(buf, size, size)
		n, err := f.file.ReadAt(buf[:size], from)
		if err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
		if i := bytes.Index(buf[:n], f.mark); i >= 0 {
			return from + int64(i), nil
		}
	}
	return to, nil
}

// next returns the next span, or io.EOF.
func (f *framer) next() (*span, error) {
	if f.source == nil {
		if err := f.start(); err != nil {
			return nil, err
		}
	}
	s := spans.Get().(*span)
	s.data, s.offset, s.before = append(s.data[:0], f.pending...), f.offset, f.records
	for want := f.request.BlockSize; ; {
		if err := f.fill(s, want); err != nil {
			return nil, err
		}
		whole, need, err := f.walk(s.data)
		switch {
		case whole > 0: // a fault after them waits for the next call
			f.pending = append(f.pending[:0], s.data[whole:]...)
			f.offset += int64(whole)
			s.data = s.data[:whole]
			return s, nil
		case err != nil:
			return nil, f.errorAt(f.offset, err)
		case !f.drained:
			want = need
		case len(s.data) == 0:
			spans.Put(s)
			return nil, io.EOF
		case f.atMark:
			return nil, f.errorAt(f.offset, errors.New("a record runs across a sync mark: the file is corrupt, or holds its own marker as data and must be read as one split"))
		default:
			return nil, f.errorAt(f.offset, errors.New("the file ends inside a record: it is truncated or corrupt"))
		}
	}
}

// fill reads until s holds want bytes. Memory follows the bytes that arrive,
// not the length that was claimed.
func (f *framer) fill(s *span, want int) error {
	for len(s.data) < want && !f.drained {
		s.data = grow(s.data, min(want, len(s.data)+1<<20), want)
		n, err := f.source.Read(s.data[len(s.data):min(want, cap(s.data))])
		s.data = s.data[:len(s.data)+n]
		if f.drained = errors.Is(err, io.EOF); err != nil && !f.drained {
			return f.errorAt(f.offset+int64(len(s.data)), err)
		}
	}
	return nil
}

// walk counts the records of the whole units at the start of data, and returns
// their size. The unit after them is faulty, or has at least need bytes.
func (f *framer) walk(data []byte) (whole, need int, err error) {
	if f.blocks {
		return f.walkBlocks(data)
	}
	return f.walkRecords(data)
}

var errMark = errors.New("a sync mark is missing or wrong: the file is corrupt")

func (f *framer) walkRecords(data []byte) (whole, need int, err error) {
	for {
		rest := data[whole:]
		if len(rest) < prefixSize {
			return whole, prefixSize, nil
		}
		size, keySize := int(int32(be.Uint32(rest))), int(int32(be.Uint32(rest[4:])))
		switch {
		case size == -1 && len(rest) < markSize:
			return whole, markSize, nil
		case size == -1 && !bytes.HasPrefix(rest, f.mark):
			return whole, 0, errMark
		case size == -1:
			whole += markSize
		case keySize < 0 || keySize > size:
			return whole, 0, errors.New("the lengths of a record and its key do not agree: the file is corrupt")
		case size > f.request.MaxRecord:
			return whole, 0, tooLong("record", f.request.MaxRecord)
		case len(rest)-prefixSize < size:
			return whole, prefixSize + size, nil
		default:
			whole += prefixSize + size
			f.records++
		}
	}
}

// A compressed block has a sync mark, a count of records, and four compressed
// parts: the keys' lengths, the keys, the values' lengths and the values.
const blockParts = 4

func (f *framer) walkBlocks(data []byte) (whole, need int, err error) {
	for {
		c := cursor{data: data[whole:]}
		if mark := c.take(int64(markSize)); c.err == nil && !bytes.Equal(mark, f.mark) {
			return whole, 0, errMark
		}
		count := c.vlong()
		need = len(c.data) + 1
		for i := 0; i < blockParts && c.err == nil; i++ {
			size := c.vlong()
			if size > int64(f.request.MaxRecord-c.at) {
				return whole, 0, tooLong("compressed block", f.request.MaxRecord)
			}
			need = max(need, c.at+int(size))
			c.take(size)
		}
		switch {
		case errors.Is(c.err, errShort):
			return whole, need, nil
		case c.err != nil:
			return whole, 0, c.err
		case count < 0 || count > int64(c.at)*placesPerByte:
			return whole, 0, errCount
		}
		whole += c.at
		f.records += count
	}
}
