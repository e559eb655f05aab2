package shuffle

import (
	"github.com/reparto/reparto/internal/hugepage"
)

// maxCollected keeps a Collector near the size of the processor's last cache,
// since sealing it reads and writes at random.
const maxCollected = 48 << 20

// A Collector gathers one worker's output and keeps every value, in order.
type Collector struct {
	Batch
	table[span]
	// Values holds the encoded values. Append the next one to it, then call Add.
	Values []byte

	store   *Store
	writer  runWriter
	rank    *int64
	log     []logged
	flushed int // how much of Values belongs to keys that are not pending
	pile    pile
	piles   bool // the pile stands in for the table, since keys seldom repeated last time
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
	return c.EndKey() || len(c.Values)-c.flushed > batchBytes
}

// Flush files the pending values, and seals the table if it is full.
func (c *Collector) Flush() error {
	c.file()
	if size := c.size() + c.pile.size() + 2*int64(len(c.Values)+8*len(c.log)); size > min(c.store.config.TableMemory, maxCollected) {
		return c.Seal()
	}
	return nil
}

func (c *Collector) file() {
	if c.pending == 0 {
		return
	}
	if c.piles {
		start := uint32(0)
		for i, key := range c.take() {
			c.pile.add(key, c.Values[start:c.log[i].end], &c.store.config)
			start = c.log[i].end
		}
		c.log, c.Values = c.log[:0], c.Values[:0]
		return
	}
	c.makeRoom(2 * c.pending) // each key may be new, and then renewed
	entries := c.resolve(c.take())
	log, start := c.log[len(c.log)-len(entries):], uint32(c.flushed)
	for i, e := range entries {
		id := c.ids[uint8(i)]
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
	c.flushed = len(c.Values)
	c.log, c.Values = hugepage.Grow(c.log, BatchLen), hugepage.Grow(c.Values, 2*batchBytes)
}

// Seal moves all that was added to the store.
func (c *Collector) Seal() error {
	c.file()
	if n := len(c.pile.items); n > 0 {
		c.piles = c.pile.seal(&c.writer, &c.store.config) < n/2
		return c.store.add(c.writer.finish(), *c.rank)
	}
	if len(c.log) == 0 {
		return nil
	}
	// The keys are written first, each with a gap that its values then fill.
	w, size := &c.writer, 0
	for id := uint32(1); id < uint32(c.count); id++ {
		e := c.entry(id)
		size += entryLen(len(c.keyOf(e)), int(e.value.size), e.weight)
	}
	w.reserve(size)
	c.seal(w, &c.store.config, func(key []byte, e *entry[span]) {
		e.value.offset = uint32(w.addGap(key, int(e.value.size), e.weight, 0))
	})
	c.fillGaps(w.slab)
	c.piles = len(c.log) > cachedKeys && c.count > len(c.log)*3/4
	c.reset()
	c.log, c.Values, c.flushed = c.log[:0], c.Values[:0], 0
	return c.store.add(w.finish(), *c.rank)
}

func (c *Collector) fillGaps(slab []byte) {
	chunks, values, start := c.chunks, c.Values, uint32(0)
	for _, value := range c.log {
		gap := &entryIn(chunks, value.id).value
		to, n := slab[gap.offset:], value.end-start
		if gap.offset += n; n <= 8 && gap.size >= 8 { // what follows the value is still to be filled
			*(*[8]byte)(to) = [8]byte(values[start : start+8])
		} else {
			copy(to, values[start:value.end])
		}
		gap.size, start = gap.size-n, value.end
	}
}
