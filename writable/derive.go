package writable

import (
	"fmt"
	"reflect"
	"slices"
	"sync"
	"unsafe"
)

// A coder writes and reads the value of one Go type that p points to.
type coder struct {
	typ    reflect.Type
	class  string // empty if the type can only be a field or an element
	append func(s *state, dst []byte, p unsafe.Pointer) ([]byte, error)
	read   func(s *state, src []byte, p unsafe.Pointer) (rest []byte, err error)
}

var coders sync.Map // reflect.Type to *coder

// classCoder is coderFor where the bytes have to name a class.
func classCoder(t reflect.Type, parents []reflect.Type) (*coder, error) {
	c, err := coderFor(t, parents)
	if err == nil && c.class == "" {
		return nil, fmt.Errorf("%v has no Java class: give it a method JavaClass() string", t)
	}
	return c, err
}

func coderFor(t reflect.Type, parents []reflect.Type) (*coder, error) {
	if known, ok := coders.Load(t); ok {
		return known.(*coder), nil
	}
	if slices.Contains(parents, t) {
		return nil, fmt.Errorf("%v contains itself", t)
	}
	c, err := derive(t, append(parents, t))
	if err != nil {
		return nil, err
	}
	c.typ = t
	if custom, ok := reflect.New(t).Interface().(Custom); ok {
		c.class = custom.JavaClass()
	}
	coders.Store(t, &c)
	return &c, nil
}

func derive(t reflect.Type, parents []reflect.Type) (coder, error) {
	switch t {
	case reflect.TypeFor[VInt]():
		return variable[int32]("VIntWritable"), nil
	case reflect.TypeFor[VLong]():
		return variable[int64]("VLongWritable"), nil
	case reflect.TypeFor[Text]():
		return coder{class: hadoopIO + "Text", append: appendText[[]byte], read: readText}, nil
	case reflect.TypeFor[UTF]():
		return coder{append: appendUTF, read: readUTF}, nil
	case reflect.TypeFor[Map]():
		return coder{class: mapClass, append: appendMixedMap, read: readMixedMap}, nil
	}
	switch t.Kind() {
	case reflect.String:
		return coder{class: hadoopIO + "Text", append: appendText[string], read: readString}, nil
	case reflect.Bool:
		return coder{class: hadoopIO + "BooleanWritable", append: append8, read: readBool}, nil
	case reflect.Int8:
		return coder{class: hadoopIO + "ByteWritable", append: append8, read: read8}, nil
	case reflect.Int16:
		return coder{class: hadoopIO + "ShortWritable", append: append16, read: read16}, nil
	case reflect.Int32:
		return coder{class: hadoopIO + "IntWritable", append: append32, read: read32}, nil
	case reflect.Int64:
		return coder{class: hadoopIO + "LongWritable", append: append64, read: read64}, nil
	case reflect.Float32:
		return coder{class: hadoopIO + "FloatWritable", append: appendFloat, read: read32}, nil
	case reflect.Float64:
		return coder{class: hadoopIO + "DoubleWritable", append: appendDouble, read: read64}, nil
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			return coder{class: hadoopIO + "BytesWritable", append: appendBytes, read: readBytes}, nil
		}
		return arrayCoder(t, parents)
	case reflect.Map:
		return mapCoder(t, parents)
	case reflect.Struct:
		return structCoder(t, parents)
	case reflect.Int:
		return coder{}, fmt.Errorf("%v has no fixed width: use int32 for Java's int, or int64 for its long", t)
	default:
		return coder{}, fmt.Errorf("no Writable holds a %v", t)
	}
}

func structCoder(t reflect.Type, parents []reflect.Type) (coder, error) {
	type field struct {
		*coder
		name   string
		offset uintptr
	}
	var fields []field
	for f := range t.Fields() {
		if !f.IsExported() {
			return coder{}, fmt.Errorf("%v has the unexported field %s", t, f.Name)
		}
		c, err := coderFor(f.Type, parents)
		if err != nil {
			return coder{}, fmt.Errorf("%v.%s: %w", t, f.Name, err)
		}
		fields = append(fields, field{c, f.Name, f.Offset})
	}
	var c coder
	if len(fields) == 0 {
		c.class = hadoopIO + "NullWritable"
	}
	c.append = func(s *state, dst []byte, p unsafe.Pointer) (_ []byte, err error) {
		for _, f := range fields {
			if dst, err = f.append(s, dst, unsafe.Add(p, f.offset)); err != nil {
				return nil, fmt.Errorf("field %s: %w", f.name, err)
			}
		}
		return dst, nil
	}
	c.read = func(s *state, src []byte, p unsafe.Pointer) (_ []byte, err error) {
		for _, f := range fields {
			if src, err = f.read(s, src, unsafe.Add(p, f.offset)); err != nil {
				return nil, fmt.Errorf("field %s: %w", f.name, err)
			}
		}
		return src, nil
	}
	return c, nil
}

func arrayCoder(t reflect.Type, parents []reflect.Type) (coder, error) {
	element, err := coderFor(t.Elem(), parents)
	if err != nil {
		return coder{}, err
	}
	size := int(t.Elem().Size())
	c := coder{class: hadoopIO + "ArrayWritable"}
	c.append = func(s *state, dst []byte, p unsafe.Pointer) ([]byte, error) {
		if err := s.enter(); err != nil {
			return nil, err
		}
		defer s.leave()
		slice := *(*[]Null)(p) // every slice has the same header
		first := unsafe.Pointer(unsafe.SliceData(slice))
		dst, err := appendCount(dst, len(slice))
		for i := 0; i < len(slice)*size && err == nil; i += size {
			dst, err = element.append(s, dst, unsafe.Add(first, i))
		}
		return dst, err
	}
	c.read = func(s *state, src []byte, p unsafe.Pointer) ([]byte, error) {
		if err := s.enter(); err != nil {
			return nil, err
		}
		defer s.leave()
		// An element that takes memory takes at least a byte of src.
		n, src, err := readCount(src, min(size, 1))
		if err != nil {
			return nil, err
		}
		if err := s.spend(n, size); err != nil {
			return nil, err
		}
		slice := reflect.NewAt(t, p).Elem()
		slice.SetZero()
		slice.Grow(n)
		slice.SetLen(n)
		first := slice.UnsafePointer()
		for i := 0; i < n*size && err == nil; i += size {
			src, err = element.read(s, src, unsafe.Add(first, i))
		}
		return src, err
	}
	return c, nil
}
