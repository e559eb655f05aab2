package writable

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"unsafe"
)

const mapClass = hadoopIO + "MapWritable"

// A MapWritable tags each key and value with a byte. These classes have the
// tags from firstTag up; a map declares any others at its start, from 1 up.
const firstTag = -127

var taggedClasses = []string{
	hadoopIO + "ArrayWritable", hadoopIO + "BooleanWritable", hadoopIO + "BytesWritable",
	hadoopIO + "FloatWritable", hadoopIO + "IntWritable", hadoopIO + "LongWritable",
	mapClass, hadoopIO + "MD5Hash", hadoopIO + "NullWritable",
	hadoopIO + "ObjectWritable", hadoopIO + "SortedMapWritable", hadoopIO + "Text",
	hadoopIO + "TwoDArrayWritable", hadoopIO + "VIntWritable", hadoopIO + "VLongWritable",
}

// mixedTypes are the types that an [Entry] is read as.
var mixedTypes = []any{
	"", int32(0), int64(0), 0.0, float32(0), false, []byte(nil),
	int8(0), int16(0), VInt(0), VLong(0), Null{}, Map(nil),
}

// entryOverhead is about what holding an entry costs, beyond its key and value.
const entryOverhead = 64

func appendMixedMap(s *state, dst []byte, p unsafe.Pointer) ([]byte, error) {
	if err := s.enter(); err != nil {
		return nil, err
	}
	defer s.leave()
	entries := *(*Map)(p)
	var declared []string
	body, err := appendCount(nil, len(entries))
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		for _, item := range [...]any{entry.Key, entry.Value} {
			c, p, err := unbox(item)
			if err != nil {
				return nil, err
			}
			tag := slices.Index(taggedClasses, c.class) + firstTag
			if tag < firstTag {
				if !slices.Contains(declared, c.class) {
					declared = append(declared, c.class)
				}
				tag = slices.Index(declared, c.class) + 1
			}
			if body, err = c.append(s, append(body, byte(tag)), p); err != nil {
				return nil, err
			}
		}
	}
	if len(declared) > math.MaxInt8 {
		return nil, fmt.Errorf("a MapWritable cannot hold %d classes", len(declared))
	}
	dst = append(dst, byte(len(declared)))
	for i := range declared {
		if dst, err = appendUTF(s, append(dst, byte(i+1)), unsafe.Pointer(&declared[i])); err != nil {
			return nil, err
		}
	}
	return append(dst, body...), nil
}

func unbox(item any) (*coder, unsafe.Pointer, error) {
	if item == nil {
		return nil, nil, errors.New("a MapWritable cannot hold nil: use writable.Null{}")
	}
	p := reflect.New(reflect.TypeOf(item))
	p.Elem().Set(reflect.ValueOf(item))
	c, err := classCoder(p.Type().Elem(), nil)
	return c, p.UnsafePointer(), err
}

func readMixedMap(s *state, src []byte, p unsafe.Pointer) ([]byte, error) {
	var entries Map
	rest, err := readEntries(s, src, [2]*coder{}, func(key, value reflect.Value) {
		entries = append(entries, Entry{key.Interface(), value.Interface()})
	})
	*(*Map)(p) = entries
	return rest, err
}

// readEntries reads a MapWritable whose keys and values have the wanted
// coders. A nil coder takes any of the mixedTypes.
func readEntries(s *state, src []byte, wanted [2]*coder, put func(key, value reflect.Value)) ([]byte, error) {
	if err := s.enter(); err != nil {
		return nil, err
	}
	defer s.leave()
	declared, src, err := readDeclared(s, src)
	if err != nil {
		return nil, err
	}
	n, src, err := readCount(src, 2)
	if err != nil {
		return nil, err
	}
	if err := s.spend(n, entryOverhead); err != nil {
		return nil, err
	}
	for range n {
		var entry [2]reflect.Value
		for i, want := range wanted {
			if len(src) == 0 {
				return nil, errShort
			}
			c, err := taggedCoder(int8(src[0]), declared, want)
			if err != nil {
				return nil, err
			}
			if err := s.spend(1, int(c.typ.Size())); err != nil {
				return nil, err
			}
			item := reflect.New(c.typ)
			if src, err = c.read(s, src[1:], item.UnsafePointer()); err != nil {
				return nil, err
			}
			entry[i] = item.Elem()
		}
		put(entry[0], entry[1])
	}
	return src, nil
}

func readDeclared(s *state, src []byte) (declared map[int8]string, rest []byte, err error) {
	if len(src) == 0 {
		return nil, nil, errShort
	}
	n, src := int8(src[0]), src[1:]
	if n < 0 {
		return nil, nil, fmt.Errorf("a map claims to hold %d classes", n)
	}
	declared = make(map[int8]string, n)
	for range n {
		if len(src) == 0 {
			return nil, nil, errShort
		}
		tag, class := int8(src[0]), ""
		if src, err = readUTF(s, src[1:], unsafe.Pointer(&class)); err != nil {
			return nil, nil, err
		}
		declared[tag] = class
	}
	return declared, src, nil
}

func taggedCoder(tag int8, declared map[int8]string, want *coder) (*coder, error) {
	class, ok := declared[tag]
	if i := int(tag) - firstTag; 0 <= i && i < len(taggedClasses) {
		class, ok = taggedClasses[i], true
	}
	switch {
	case !ok:
		return nil, fmt.Errorf("a map uses the class number %d without declaring it", tag)
	case want != nil && want.class != class:
		return nil, fmt.Errorf("a map holds the class %q where %v needs %s", class, want.typ, want.class)
	case want != nil:
		return want, nil
	}
	for _, example := range mixedTypes {
		if c, err := coderFor(reflect.TypeOf(example), nil); err != nil || c.class == class {
			return c, err
		}
	}
	return nil, fmt.Errorf("a map holds the class %q, which can only be read into a Go map of a type that stands for it", class)
}

func mapCoder(t reflect.Type, parents []reflect.Type) (coder, error) {
	var wanted [2]*coder
	var err error
	if wanted[0], err = classCoder(t.Key(), parents); err != nil {
		return coder{}, err
	}
	if t.Elem() != reflect.TypeFor[any]() {
		if wanted[1], err = classCoder(t.Elem(), parents); err != nil {
			return coder{}, err
		}
	}
	c := coder{class: mapClass}
	c.append = func(s *state, dst []byte, p unsafe.Pointer) ([]byte, error) {
		entries, err := sortedEntries(s, reflect.NewAt(t, p).Elem())
		if err != nil {
			return nil, err
		}
		return appendMixedMap(s, dst, unsafe.Pointer(&entries))
	}
	c.read = func(s *state, src []byte, p unsafe.Pointer) ([]byte, error) {
		m := reflect.MakeMap(t)
		reflect.NewAt(t, p).Elem().Set(m)
		return readEntries(s, src, wanted, m.SetMapIndex)
	}
	return c, nil
}

// sortedEntries orders a Go map by encoded key, so that its bytes do not vary.
func sortedEntries(s *state, m reflect.Value) (Map, error) {
	type sortable struct {
		Entry
		encoded []byte
	}
	all := make([]sortable, 0, m.Len())
	for key, value := range m.Seq2() {
		entry := Entry{key.Interface(), value.Interface()}
		c, p, err := unbox(entry.Key)
		if err != nil {
			return nil, err
		}
		encoded, err := c.append(s, nil, p)
		if err != nil {
			return nil, err
		}
		all = append(all, sortable{entry, encoded})
	}
	slices.SortFunc(all, func(a, b sortable) int { return bytes.Compare(a.encoded, b.encoded) })
	entries := make(Map, len(all))
	for i := range all {
		entries[i] = all[i].Entry
	}
	return entries, nil
}
