package logical

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/reparto/reparto/internal/frame"
	"github.com/reparto/reparto/internal/scratch"
	"github.com/reparto/reparto/output"
	"github.com/reparto/reparto/table"
)

// spoolMemory is how much a Spool holds before it writes to its file.
const spoolMemory = 1 << 20

// Encoder returns the encoder of the records that a Spool of this width takes.
func Encoder(width int) output.Encoder[table.Record] {
	return func(dst []byte, record *table.Record) ([]byte, error) {
		if err := CheckWidth(*record, width); err != nil {
			return dst, err
		}
		return frame.Append(dst, *record), nil
	}
}

// CheckWidth returns an error unless the record has a cell for each column.
func CheckWidth(record table.Record, width int) error {
	if cells := bytes.Count(record, []byte{table.Gap}) + 1; cells != width {
		return fmt.Errorf("a row has %d cells for %d columns", cells, width)
	}
	return nil
}

// A Spool holds a table's rows until it has seen them all, and so knows the
// type of each column.
type Spool struct {
	dir     string
	finish  func(*Spool) error
	surveys []survey
	cells   [][]byte

	held   []byte
	folder *scratch.Folder
	file   *os.File
}

// NewSpool returns a spool that keeps its file in dir, or in the system's
// temporary folder if that is empty. Its Close calls finish.
func NewSpool(dir string, width int, finish func(*Spool) error) *Spool {
	return &Spool{dir: cmp.Or(dir, os.TempDir()), finish: finish, surveys: make([]survey, width), cells: make([][]byte, width)}
}

// Write takes records from an [Encoder].
func (s *Spool) Write(p []byte) (int, error) {
	err := frame.Each(p, func(record []byte) error {
		for i, cell := range s.split(record) {
			s.surveys[i].add(cell)
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	if s.held = append(s.held, p...); len(s.held) < spoolMemory {
		return len(p), nil
	}
	if err := s.spill(); err != nil {
		return 0, fmt.Errorf("holding rows until their types are known: %w", err)
	}
	return len(p), nil
}

func (s *Spool) spill() (err error) {
	if s.folder == nil {
		if s.folder, err = scratch.New(s.dir); err != nil {
			return err
		}
		if s.file, err = os.OpenFile(filepath.Join(s.folder.Path, "rows"), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600); err != nil {
			return err
		}
	}
	if _, err = s.file.Write(s.held); err == nil {
		s.held = s.held[:0]
	}
	return err
}

func (s *Spool) split(record []byte) [][]byte {
	column, start := 0, 0
	for i, c := range record {
		if c == table.Gap {
			s.cells[column], column, start = record[start:i], column+1, i+1
		}
	}
	s.cells[column] = record[start:]
	return s.cells
}

// Types returns the type of each column.
func (s *Spool) Types() []Type {
	types := make([]Type, len(s.surveys))
	for i := range types {
		types[i] = s.surveys[i].result()
	}
	return types
}

// Replay gives the cells of each row to use, which must not keep them.
func (s *Spool) Replay(use func(cells [][]byte) error) error {
	var source io.Reader = bytes.NewReader(s.held)
	if s.file != nil {
		if _, err := s.file.Seek(0, io.SeekStart); err != nil {
			return err
		}
		source = io.MultiReader(s.file, source)
	}
	r := bufio.NewReaderSize(source, 64<<10)
	var record []byte
	for {
		size, err := binary.ReadVarint(r)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		record = slices.Grow(record[:0], int(size))[:size]
		if _, err := io.ReadFull(r, record); err != nil {
			return err
		}
		if err := use(s.split(record)); err != nil {
			return err
		}
	}
}

// Close finishes the output and removes the spool's file.
func (s *Spool) Close() error {
	if s.finish == nil {
		return nil
	}
	err := s.finish(s)
	s.finish, s.held = nil, nil
	if s.file != nil {
		err = errors.Join(err, s.file.Close())
	}
	if s.folder != nil {
		err = errors.Join(err, s.folder.Remove())
	}
	return err
}

// MarshalSpellings returns the value of [SpellingKey] for columns of these types.
func MarshalSpellings(types []Type) ([]byte, error) {
	spellings := make([]Spelling, len(types))
	for i, t := range types {
		spellings[i] = t.Spelling
	}
	return json.Marshal(spellings, json.OmitZeroStructFields(true))
}

// Spellings reads the value of [SpellingKey]. Tools copy metadata into files
// with other columns, so one that does not fit gives the default spellings.
func Spellings(value []byte, width int) []Spelling {
	var spellings []Spelling
	if len(value) > 256*width || json.Unmarshal(value, &spellings) != nil || len(spellings) != width {
		return make([]Spelling, width)
	}
	return spellings
}
