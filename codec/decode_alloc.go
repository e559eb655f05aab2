package codec

import (
	"math"
	"reflect"
	"unsafe"
)

// This file decodes the types that need memory: pointers, slices and maps.

// nested is run, one level deeper. It passes on a failed position.
func (d *decoder) nested(p *plan, src []byte, pos int, v unsafe.Pointer) int {
	if pos < 0 || d.depth == maxDepth {
		return failed
	}
	d.depth++
	pos = d.run(*p, src, pos, v)
	d.depth--
	return pos
}

func (d *decoder) pointer(o *op, src []byte, pos int, v *unsafe.Pointer) int {
	present, pos := flag(src, pos)
	if !present {
		*v = nil
		return pos
	}
	*v = reflect.New(o.typ.Elem()).UnsafePointer()
	return d.nested(o.elem, src, pos, *v)
}

// count reads the length of a slice or map. Elements that have an encoding take
// a byte each at least, so all the lengths in src add up to no more than its
// own. That bounds what corrupt lengths can allocate, however they nest.
func (d *decoder) count(src []byte, pos int, encoded bool) (n int, present bool, end int) {
	u, pos := uvarint(src, pos)
	if u == 0 {
		return 0, false, pos
	}
	if u--; u > math.MaxInt || encoded && int(u) > min(d.elements, len(src)-pos) {
		return 0, false, failed
	}
	if encoded {
		d.elements -= int(u)
	}
	return int(u), true, pos
}

func (d *decoder) slice(o *op, src []byte, pos int) (sliceHeader, int) {
	n, present, pos := d.count(src, pos, o.size > 0)
	if !present {
		return sliceHeader{}, pos
	}
	s := sliceHeader{reflect.MakeSlice(o.typ, n, n).UnsafePointer(), n, n}
	for i := 0; i < n && pos >= 0 && len(*o.elem) > 0; i++ {
		pos = d.nested(o.elem, src, pos, unsafe.Add(s.data, uintptr(i)*o.size))
	}
	return s, pos
}

func (d *decoder) keySlice(o *op, src []byte, pos int) (sliceHeader, int) {
	more, pos := flag(src, pos)
	if !more {
		return sliceHeader{}, pos
	}
	s := new(sliceHeader)
	for grower := reflect.NewAt(o.typ, unsafe.Pointer(s)).Elem(); more; more, pos = flag(src, pos) {
		if s.len == s.cap {
			grower.Grow(4)
		}
		if pos = d.run(*o.elem, src, pos, unsafe.Add(s.data, uintptr(s.len)*o.size)); pos < 0 {
			break
		}
		s.len++
	}
	return *s, pos
}

func (d *decoder) makeMap(o *op, src []byte, pos int) (unsafe.Pointer, int) {
	encoded := len(*o.keys)+len(*o.elem) > 0
	n, present, pos := d.count(src, pos, encoded)
	if !present {
		return nil, pos
	}
	if !encoded && n > 1 {
		return nil, failed
	}
	m := reflect.MakeMapWithSize(o.typ, n)
	key, value := reflect.New(o.typ.Key()), reflect.New(o.typ.Elem())
	for range n {
		pos = d.nested(o.keys, src, pos, key.UnsafePointer())
		if pos = d.nested(o.elem, src, pos, value.UnsafePointer()); pos < 0 {
			break
		}
		m.SetMapIndex(key.Elem(), value.Elem())
	}
	return m.UnsafePointer(), pos
}
