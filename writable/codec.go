package writable

import (
	"errors"
	"fmt"
	"reflect"
	"unsafe"
)

// A Codec turns a T into a Writable's bytes and back. It is for one goroutine.
type Codec[T any] struct {
	// Limit is how many bytes the arrays and maps of one decoded value may take
	// in memory. It starts at 64 MiB.
	Limit int

	coder *coder
	state state
}

// NewCodec returns a codec for T, or says why T stands for no Java class.
func NewCodec[T any]() (*Codec[T], error) {
	c, err := classCoder(reflect.TypeFor[T](), nil)
	if err != nil {
		return nil, fmt.Errorf("writable: %w", err)
	}
	return &Codec[T]{Limit: 64 << 20, coder: c}, nil
}

// Class returns the full name of T's Java class.
func (c *Codec[T]) Class() string { return c.coder.class }

// Append appends what the Writable's write method would.
func (c *Codec[T]) Append(dst []byte, value *T) ([]byte, error) {
	c.state.depth = 0
	return c.coder.append(&c.state, dst, unsafe.Pointer(value))
}

// Decode sets value from the whole of src. A []byte or [Text] points into src,
// unless it is inside an array or map. Everything else is the caller's to keep.
func (c *Codec[T]) Decode(src []byte, value *T) error {
	c.state.depth, c.state.budget = 0, c.Limit
	rest, err := c.coder.read(&c.state, src, unsafe.Pointer(value))
	switch {
	case err != nil:
		return fmt.Errorf("reading %s: %w", c.coder.class, err)
	case len(rest) > 0:
		return fmt.Errorf("reading %s: %d of its %d bytes are left over", c.coder.class, len(rest), len(src))
	}
	return nil
}

const (
	maxDepth  = 64
	chunkSize = 16 << 10
)

var (
	errShort  = errors.New("its bytes end too soon")
	errDeep   = fmt.Errorf("arrays and maps nest more than %d deep", maxDepth)
	errBudget = errors.New("its elements would take more memory than the record limit allows")
)

// state is what the coders of one value share.
type state struct {
	depth  int    // how many arrays and maps enclose the place being coded
	budget int    // bytes that arrays and maps may still allocate
	chunk  []byte // strings are carved from it, and it is never reused
}

func (s *state) enter() error {
	if s.depth++; s.depth > maxDepth {
		return errDeep
	}
	return nil
}

func (s *state) leave() { s.depth-- }

// spend takes n elements of a size from the budget.
func (s *state) spend(n, size int) error {
	if size > 0 && n > s.budget/size {
		return errBudget
	}
	s.budget -= n * size
	return nil
}

func (s *state) keep(text []byte) string {
	if len(text) == 0 || len(text) > chunkSize/8 {
		return string(text)
	}
	if len(text) > len(s.chunk) {
		s.chunk = make([]byte, chunkSize)
	}
	kept := unsafe.String(&s.chunk[0], copy(s.chunk, text))
	s.chunk = s.chunk[len(text):]
	return kept
}
