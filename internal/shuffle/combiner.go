package shuffle

import (
	"math"
	"math/rand/v2"
	"reflect"
	"unsafe"

	"github.com/reparto/reparto/codec"
)

// growthSample is how seldom a value that holds pointers is measured.
const growthSample = 64

// A Combiner gathers one worker's output, merging the values of each key.
type Combiner[K, V any] struct {
	Batch
	table[V]
	// Busy is the index in the batch of the pair being encoded or combined, or -1.
	// After a panic it tells which was at fault.
	Busy int
	// Limit, if not 0, is the most values that are merged into one entry.
	Limit int64

	store   *Store
	writer  runWriter
	keys    *codec.Codec[K]
	values  *codec.Codec[V]
	combine func(acc *V, value V)
	bare    bool // a key is a string, and so its own encoding
	recent  recent[K, V]
	encoded []byte
	// unmeasured is how many values to pass over. It is random, so that no rhythm of Map hides the large ones.
	unmeasured int
	growth     int64 // an estimate of the memory that the values point to
}

// NewCombiner returns a Combiner whose runs go to store.
func NewCombiner[K, V any](store *Store, keys *codec.Codec[K], values *codec.Codec[V], combine func(*V, V)) *Combiner[K, V] {
	c := &Combiner[K, V]{Busy: -1, store: store, keys: keys, values: values, combine: combine}
	_, hasOwnCodec := any(new(K)).(codec.Key)
	c.bare = reflect.TypeFor[K]().Kind() == reflect.String && !hasOwnCodec
	c.init()
	c.writer.slabLimit = store.slabLimit()
	return c
}

// Add takes up to BatchLen pairs that share no memory that may change.
func (c *Combiner[K, V]) Add(keys []K, values []V) error {
	c.makeRoom(len(keys))
	if c.recent.resting == 0 {
		return c.merge(c.recall(keys), values)
	}
	c.recent.resting--
	if c.bare {
		return c.merge(c.resolve(unsafe.Slice((*string)(unsafe.Pointer(&keys[0])), len(keys))), values)
	}
	for i := range keys {
		c.encode(keys, i)
	}
	return c.merge(c.resolve(c.take()), values)
}

func (c *Combiner[K, V]) encode(keys []K, i int) {
	c.Busy = i
	c.Keys = c.keys.Append(c.Keys, &keys[i])
	c.EndKey()
}

// AddEncoded takes the values of the keys in the Batch.
func (c *Combiner[K, V]) AddEncoded(values []V) error {
	c.makeRoom(len(values))
	return c.merge(c.resolve(c.take()), values)
}

// merge combines each value into its entry, and seals the table if it is full.
func (c *Combiner[K, V]) merge(entries []*entry[V], values []V) error {
	values, limit := values[:len(entries)], min(uint64(c.Limit)-1, math.MaxInt64)
	if !c.values.Fixed() {
		c.measure(values)
	}
	for i, e := range entries {
		if uint64(e.weight)-1 < limit { // so neither new nor full
			e.weight++
			c.Busy = i
			c.combine(&e.value, values[i])
			continue
		}
		if e.weight > 0 {
			c.retire(e)
		}
		e.value, e.weight = values[i], 1
	}
	c.Busy = -1
	if c.size()+c.growth > c.store.config.TableMemory {
		return c.Seal()
	}
	return nil
}

// retire copies a full entry to one that no slot leads to.
func (c *Combiner[K, V]) retire(e *entry[V]) { *c.entry(c.add(0, 0)) = *e }

// measure assumes that Combine keeps all that it is given. If it keeps less,
// the table is only sealed sooner than it had to be.
func (c *Combiner[K, V]) measure(values []V) {
	for ; c.unmeasured < len(values); c.unmeasured += 1 + rand.IntN(2*growthSample-1) {
		c.encoded = c.values.Append(c.encoded[:0], &values[c.unmeasured])
		c.growth += growthSample * int64(len(c.encoded))
	}
	c.unmeasured -= len(values)
}

// Seal moves the table's content to the store.
func (c *Combiner[K, V]) Seal() error {
	c.seal(&c.writer, &c.store.config, func(key []byte, e *entry[V]) {
		c.encoded = c.values.Append(c.encoded[:0], &e.value)
		c.writer.add(key, c.encoded, e.weight, 0)
	})
	if !c.values.Fixed() {
		for i := 0; i*chunkLen < c.count; i++ {
			clear(c.chunks[i][:min(c.count-i*chunkLen, chunkLen)][max(1-i, 0):])
		}
	}
	c.reset()
	c.growth = 0
	return c.store.add(c.writer.finish(), 0)
}
