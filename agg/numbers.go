package agg

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"unsafe"

	"github.com/reparto/reparto/decimal"
)

// NumbersLimit is a good CombineLimit for a job whose values are [Numbers].
const NumbersLimit = 8192

// Numbers packs decimals on their way to [Quantiles], which is much faster than
// shuffling each by itself. Map emits [NumberOf], Combine is Merge, and the job
// sets a CombineLimit, so that no value grows without end.
type Numbers struct {
	// Three words stay in registers. With data, the others are its length and
	// capacity. Without, they are one number's digits and its scale plus one, or 0.
	data *byte
	a, b int64
}

func numbersIn(packed []byte) Numbers {
	return Numbers{unsafe.SliceData(packed), int64(len(packed)), int64(cap(packed))}
}

// NumberOf returns the Numbers that has only x.
func NumberOf(x decimal.Decimal) Numbers {
	if digits, scale, small := x.Parts(); small {
		return Numbers{nil, digits, int64(scale) + 1}
	}
	return numbersIn(slices.Clip(x.AppendValue(nil)))
}

func (n Numbers) appendTo(packed []byte) []byte {
	switch {
	case n.data != nil:
		return append(packed, unsafe.Slice(n.data, n.a)...)
	case n.b > 0:
		return decimal.New(n.a, int(n.b-1)).AppendValue(packed)
	}
	return packed
}

func (n Numbers) packed() []byte {
	if n.data == nil {
		return n.appendTo(make([]byte, 0, 32))
	}
	return unsafe.Slice(n.data, n.b)[:n.a]
}

// Merge adds the numbers of other. Copies of n that were made before must not be used again.
func (n *Numbers) Merge(other Numbers) {
	const longest = 1 + binary.MaxVarintLen64 // of a small decimal's encoding
	if n.data != nil && n.b-n.a >= longest && other.data == nil && other.b > 0 {
		n.a = int64(len(decimal.New(other.a, int(other.b-1)).AppendValue(unsafe.Slice(n.data, n.b)[:n.a])))
		return
	}
	packed := n.packed()
	if cap(packed)-len(packed) < longest { // grow fast: each move also leaves garbage
		packed = slices.Grow(packed, min(3*len(packed), 16<<10)+longest)
	}
	*n = numbersIn(other.appendTo(packed))
}

// Immutable spares Emit a deep copy: what [NumberOf] returns shares no memory.
func (Numbers) Immutable() {}

// AppendValue implements codec.Value.
func (n Numbers) AppendValue(dst []byte) []byte {
	packed := n.packed()
	return append(binary.AppendUvarint(dst, uint64(len(packed))), packed...)
}

// DecodeValue implements codec.Value.
func (n *Numbers) DecodeValue(src []byte) (int, error) {
	size, start := binary.Uvarint(src)
	if start <= 0 || size > uint64(len(src)-start) {
		return 0, io.ErrUnexpectedEOF
	}
	*n = numbersIn(slices.Clip(bytes.Clone(src[start:][:size])))
	return start + int(size), nil
}

// AddAll adds packed numbers.
func (q *Quantiles) AddAll(numbers Numbers) {
	var x decimal.Decimal
	for rest := numbers.packed(); len(rest) > 0; {
		size, err := x.DecodeValue(rest)
		if err != nil {
			q.err = err
			return
		}
		q.Add(x)
		rest = rest[size:]
	}
}
