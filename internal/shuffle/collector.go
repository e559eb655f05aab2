package shuffle

import (
	"github.com/reparto/reparto/internal/hugepage"
)

// maxCollected keeps a Collector near the size of the processor's last cache,
// since sealing it reads and writes at random.
const maxCollected = 48 << 20

// A Collector gathers one worker's output and keeps every value, in order.
type Collector struct {
	table[span]
	// Values holds the encoded values. Append the next one to it, then call Add.
	Values []byte

	store   *Store
	writer  runWriter
	rank    *int64
	log     []logged
	flushed int // how much of Values belongs to keys that are not pending
}

// A span is the size of an entry's values, and then their place in the run.
type span struct{ size, offset uint32 }

// A logged value belongs to entry id, and stops at end in Values.
type logged struct{ id, end uint32 }

// NewCollector returns a Collector whose runs go to store. The values of a key
// are read back by the rank that they were sealed at, and within a rank in the
// order they were added. So Seal must be called before the rank changes.
func NewCollector(store *Store, rank *int64) *Collector {
	c := &Collector{store: store, rank: rank}
	c.init()
	c.writer.slabLimit = store.slabLimit()
	c.log = make([]logged, 0, BatchLen)
	return c
}

// Add takes the key and value last appended to Keys and Values.
// If it returns true, Flush must be called before anything else.
func (c *Collector) Add() bool {
	c.log = append(c.log, logged{end: uint32(len(c.Values))})
	return c.endKey() || len(c.Values)-c.flushed > batchBytes
}

// Flush files the pending values, and seals the table if it is full.
func (c *Collector) Flush() error {
	c.file()
	if size := c.size() + 2*int64(len(c.Values)+8*len(c.log)); size > min(c.store.config.TableMemory, maxCollected) {
		return c.Seal()
	}
	return nil
}

func (c *Collector) file() {
	if c.pending == 0 {
		return
	}
	ids := c.resolve()
	log, start := c.log[len(c.log)-len(ids):], uint32(c.flushed)
	for i, id := range ids {
		e := c.entry(id)
		if e.weight == 0 {
			e.value.size = 0
		}
		before := e.value.size
		e.weight++
		e.value.size += log[i].end - start
		log[i].id, start = id, log[i].end
		if e.value.size >= blockSize && before < blockSize {
			// A merge holds one entry of each run, so none may grow without end.
			c.renew(id, c.probes[i].hash)
		}
	}
	c.endBatch()
	c.flushed = len(c.Values)
	c.log, c.Values = hugepage.Grow(c.log, BatchLen), hugepage.Grow(c.Values, 2*batchBytes)
}

// Seal moves all that was added to the store.
func (c *Collector) Seal() error {
	if c.file(); len(c.log) == 0 {
		return nil
	}
	// The keys are written first, each with a gap that its values then fill.
	w, size := &c.writer, 0
	for id := range uint32(c.count) {
		e := c.entry(id)
		size += entryLen(len(c.keyOf(e)), int(e.value.size), e.weight)
	}
	w.reserve(size)
	c.seal(w, &c.store.config, func(key []byte, e *entry[span]) {
		e.value.offset = uint32(w.addGap(key, int(e.value.size), e.weight, 0))
	})
	slab, start := w.slab, uint32(0)
	for _, value := range c.log {
		gap := &c.entry(value.id).value
		gap.offset += uint32(copy(slab[gap.offset:], c.Values[start:value.end]))
		start = value.end
	}
	c.reset()
	c.log, c.Values, c.flushed = c.log[:0], c.Values[:0], 0
	return c.store.add(w.finish(), *c.rank)
}
