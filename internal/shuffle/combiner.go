package shuffle

import "github.com/reparto/reparto/codec"

// growthSample is how seldom a value that holds pointers is measured.
const growthSample = 64

// A Combiner gathers one worker's output, merging the values of each key.
type Combiner[V any] struct {
	table[V]
	// Busy is the index in the batch of the value being combined, or -1.
	// After a panic it tells which Add was at fault.
	Busy int

	store   *Store
	writer  runWriter
	codec   *codec.Codec[V]
	combine func(acc *V, value V)
	values  [BatchLen]V
	shares  bool
	encoded []byte
	added   int
	growth  int64 // an estimate of the memory that the values point to
}

// NewCombiner returns a Combiner whose runs go to store.
func NewCombiner[V any](store *Store, values *codec.Codec[V], combine func(*V, V)) *Combiner[V] {
	c := &Combiner[V]{Busy: -1, store: store, codec: values, combine: combine, shares: values.Shares()}
	c.init()
	c.writer.slabLimit = store.slabLimit()
	return c
}

// Add takes the value of the key last appended to Keys.
// If it returns true, Flush must be called before anything else.
func (c *Combiner[V]) Add(value V) bool {
	c.values[c.pending%BatchLen] = value
	// Memory that the value shares with the caller may change once Add returns.
	return c.endKey() || c.shares
}

// Flush combines the pending values, and seals the table if it is full.
func (c *Combiner[V]) Flush() error {
	if c.pending == 0 {
		return nil
	}
	if !c.codec.Fixed() {
		c.measure()
	}
	for i, id := range c.resolve() {
		e := c.entry(id)
		switch e.weight++; {
		case e.weight > 1:
			c.Busy = i
			c.combine(&e.value, c.values[i])
		case c.shares:
			e.value = c.codec.Clone(&c.values[i])
		default:
			e.value = c.values[i]
		}
	}
	c.Busy = -1
	c.endBatch()
	if c.size()+c.growth > c.store.config.TableMemory {
		return c.Seal()
	}
	return nil
}

// measure assumes that Combine keeps all that it is given. If it keeps less,
// the table is only sealed sooner than it had to be.
func (c *Combiner[V]) measure() {
	if c.added += c.pending; c.added < growthSample && !c.shares {
		return
	}
	c.encoded = c.codec.Append(c.encoded[:0], &c.values[0])
	c.growth += int64(c.added) * int64(len(c.encoded))
	c.added = 0
}

// Seal moves the table's content to the store. Nothing may be pending.
func (c *Combiner[V]) Seal() error {
	c.seal(&c.writer, &c.store.config, func(key []byte, e *entry[V]) {
		c.encoded = c.codec.Append(c.encoded[:0], &e.value)
		c.writer.add(key, c.encoded, e.weight, 0)
		e.value = *new(V)
	})
	c.reset()
	c.growth = 0
	return c.store.add(c.writer.finish(), 0)
}
