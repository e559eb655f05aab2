package codec

import (
	"fmt"
	"reflect"
	"sync"
	"unsafe"

	"github.com/reparto/reparto/internal/mem"
)

// Key is implemented by a type, or a pointer to it, that has its own ordered
// encoding. The encoding is at least one byte long and self-delimiting: src may
// continue past it, and DecodeKey returns how many bytes it took. DecodeKey is
// called on a zero value, and must copy what it keeps of src. AppendKey is
// cheapest to call when it has a value receiver.
type Key interface {
	AppendKey(dst []byte) []byte
	DecodeKey(src []byte) (n int, err error)
}

// Value is like [Key], but its encoding need not be ordered. [ForValue] prefers
// Value to Key. A type that implements only Value cannot be part of a key.
type Value interface {
	AppendValue(dst []byte) []byte
	DecodeValue(src []byte) (n int, err error)
}

// A Codec encodes values of type T. It is safe for concurrent use.
type Codec[T any] struct {
	plan    plan
	strings int     // how many string operations the plan has
	fields  []field // of a struct key
	key     bool
	raw     bool // the encoding is one string or []byte, as it is
	bytes   bool // it is one []byte, after its length
	shares  bool
	fixed   bool

	// Append and Decode let their argument stay on the caller's stack. Code
	// that might store its address is given a copy in the heap instead.
	copyIn, copyOut bool
	copies          sync.Pool
}

// ForKey returns the order-preserving codec of T.
func ForKey[T any]() (*Codec[T], error) { return derive[T](true) }

// ForValue returns the compact codec of T.
func ForValue[T any]() (*Codec[T], error) { return derive[T](false) }

func derive[T any](key bool) (*Codec[T], error) {
	t := reflect.TypeFor[T]()
	b := builder{key: key, elems: map[reflect.Type]*plan{}}
	p, err := b.root(t)
	if err != nil {
		role := "value"
		if key {
			role = "key"
		}
		return nil, fmt.Errorf("%v cannot be a %s: %w", t, role, err)
	}
	return &Codec[T]{
		plan: p, strings: b.strings, fields: b.fields,
		key: key, shares: shares(t), fixed: fixed(t),
		raw:    len(p) == 1 && (p[0].code == opKeyLastString || p[0].code == opKeyLastBytes),
		bytes:  len(p) == 1 && p[0].code == opBytes,
		copyIn: b.copyIn, copyOut: b.copyOut,
		copies: sync.Pool{New: func() any { return new(T) }},
	}, nil
}

// Append appends the encoding of *v to dst. It may overwrite dst's spare
// capacity, and is fastest when there are some 64 bytes of it.
//
// It panics if *v is cyclic or nested past the limit, or if a MarshalBinary or
// GobEncode method fails.
func (c *Codec[T]) Append(dst []byte, v *T) []byte {
	if c.raw {
		return mem.AppendString(dst, *(*string)(unsafe.Add(unsafe.Pointer(v), c.plan[0].offset)))
	}
	if c.bytes {
		return appendBytes(dst, *(*[]byte)(unsafe.Add(unsafe.Pointer(v), c.plan[0].offset)))
	}
	if c.copyIn {
		return c.appendCopy(dst, v)
	}
	return c.plan.append(dst, mem.NoEscape(unsafe.Pointer(v)), 0)
}

// AppendEach appends the encodings of values, and sets ends[i] to the length of
// dst after value i. It stops early once that passes limit, and returns how many
// it took. It is quicker than calling Append for each.
func (c *Codec[T]) AppendEach(dst []byte, values []T, ends []uint32, limit int) (_ []byte, n int) {
	if len(values) == 0 {
		return dst, 0
	}
	if c.copyIn {
		dst = c.appendCopy(dst, &values[0])
		ends[0] = uint32(len(dst))
		return dst, 1
	}
	if c.bytes {
		for ; n < len(values) && (n == 0 || len(dst) <= limit); n++ {
			dst = appendBytes(dst, *(*[]byte)(unsafe.Add(unsafe.Pointer(&values[n]), c.plan[0].offset)))
			ends[n] = uint32(len(dst))
		}
		return dst, n
	}
	s := series{stride: unsafe.Sizeof(values[0]), ends: ends[:len(values)], limit: limit}
	dst = c.plan.appendSeries(dst, unsafe.Pointer(&values[0]), 0, &s)
	return dst, s.done
}

// appendCopy also shows escape analysis that what *v refers to reaches the
// heap, which every path of Append relies on.
func (c *Codec[T]) appendCopy(dst []byte, v *T) []byte {
	var zero T
	held := c.copies.Get().(*T)
	*held = *v
	dst = c.plan.append(dst, unsafe.Pointer(held), 0)
	*held = zero
	c.copies.Put(held)
	return dst
}

// Shares reports whether a plain copy of a T can share mutable memory with the
// original, through a slice, map or pointer. Strings, times and types with a
// marker method Immutable() never do.
func (c *Codec[T]) Shares() bool { return c.shares }

// Fixed reports whether T holds no pointers at all, not even in a string.
func (c *Codec[T]) Fixed() bool { return c.fixed }

// View sets views[i] to the encoding of values[i], if a T is one string or
// []byte that is its own encoding, and reports whether it is. Nothing is copied,
// so a view is valid only while its value's bytes are unchanged.
func (c *Codec[T]) View(views []string, values []T) bool {
	if !c.raw {
		return false
	}
	views, offset := views[:len(values)], c.plan[0].offset
	for i := range values {
		views[i] = *(*string)(unsafe.Add(unsafe.Pointer(&values[i]), offset))
	}
	return true
}

// Clone returns a deep copy of *v that shares no mutable memory with it.
// Unless T is [Codec.Fixed], it uses reflection and is slow.
func (c *Codec[T]) Clone(v *T) T {
	if c.fixed {
		return *v
	}
	clone := *v
	cloner{}.detach(reflect.ValueOf(&clone).Elem())
	return clone
}

// A Decoder decodes values of type T. It is not safe for concurrent use.
type Decoder[T any] struct {
	decoder
	plan plan
	held *T // see Codec.copyOut
}

// NewDecoder returns a Decoder for use by one goroutine.
func (c *Codec[T]) NewDecoder() *Decoder[T] {
	d := &Decoder[T]{plan: c.plan, decoder: decoder{previous: make([]string, c.strings)}}
	if c.copyOut {
		d.held = new(T)
	}
	return d
}

// SetLasting says whether the sources that follow are never changed. If so,
// decoded strings point into them, and are not copies.
func (d *Decoder[T]) SetLasting(lasting bool) { d.lasting = lasting }

// Decode overwrites *v with the value at the start of src, and returns the
// length of its encoding. A key codec must be given exactly one whole key.
// After an error, *v is unspecified.
func (d *Decoder[T]) Decode(src []byte, v *T) (n int, err error) {
	return d.DecodeEach(src, unsafe.Slice(v, 1))
}

// DecodeEach is Decode for values that follow one another.
func (d *Decoder[T]) DecodeEach(src []byte, values []T) (n int, err error) {
	if d.reset(src); d.held == nil && len(values) > 0 {
		n = d.runSeries(&d.plan, src, 0, mem.NoEscape(unsafe.Pointer(&values[0])), unsafe.Sizeof(values[0]), len(values))
	} else {
		for i := 0; i < len(values) && n >= 0; i++ {
			n = d.run(d.plan, src, n, unsafe.Pointer(d.held))
			values[i] = *d.held
		}
	}
	if n < 0 {
		return 0, d.failure(reflect.TypeFor[T]())
	}
	return n, nil
}
