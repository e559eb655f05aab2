package pattern

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"github.com/reparto/reparto"
	"github.com/reparto/reparto/codec"
)

// held is a list of values that can be read many times. What exceeds the task's
// memory is in a file.
type held[V any] struct {
	task    *reparto.Task
	codec   *codec.Codec[V]
	decoder *codec.Decoder[V]
	value   V
	limit   int

	file    *os.File
	spilled []chunk
	read    []byte

	last      []byte // the values after those in the file
	lastCount int
}

type chunk struct{ size, count int }

func newHeld[V any](task *reparto.Task, values *codec.Codec[V]) *held[V] {
	const smallest, largest = 16 << 10, 1 << 30
	limit := int(min(max(task.Memory()/2, smallest), largest)) // the other half is for reading back
	return &held[V]{task: task, codec: values, decoder: values.NewDecoder(), limit: limit}
}

func (h *held[V]) add(value V) (err error) {
	h.last, h.lastCount = h.codec.Append(h.last, &value), h.lastCount+1
	if len(h.last) < h.limit {
		return nil
	}
	if h.file == nil {
		if h.file, err = h.task.TempFile(); err != nil {
			return err
		}
	}
	_, err = h.file.Write(h.last)
	h.spilled = append(h.spilled, chunk{len(h.last), h.lastCount})
	h.last, h.lastCount = h.last[:0], 0
	return err
}

func (h *held[V]) each(yield func(V) error) error {
	var offset int64
	for _, c := range h.spilled {
		h.read = slices.Grow(h.read[:0], c.size)[:c.size]
		if _, err := h.file.ReadAt(h.read, offset); err != nil {
			return err
		}
		// One key of a join can take long, so notice a cancelled run.
		if err := cmp.Or(h.task.Context().Err(), h.decode(h.read, c.count, yield)); err != nil {
			return err
		}
		offset += int64(c.size)
	}
	return h.decode(h.last, h.lastCount, yield)
}

func (h *held[V]) decode(data []byte, count int, yield func(V) error) error {
	for range count {
		n, err := h.decoder.Decode(data, &h.value)
		if err != nil {
			return fmt.Errorf("a value does not decode from what its codec wrote: %w", err)
		}
		if err := yield(h.value); err != nil {
			return err
		}
		data = data[n:]
	}
	return nil
}

// clear empties the list, and gives its disk space back.
func (h *held[V]) clear() error {
	file := h.file
	h.file, h.spilled, h.last, h.lastCount = nil, h.spilled[:0], h.last[:0], 0
	if file == nil {
		return nil
	}
	return cmp.Or(file.Truncate(0), file.Close())
}
