package shuffle

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
	"slices"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/reparto/reparto/internal/hugepage"
)

const (
	// BatchLen is how many keys are looked up together. Their cache misses then
	// overlap, where one at a time each would wait for the last.
	BatchLen   = 256
	batchBytes = 32 << 10

	inlineLen  = 15   // the longest key that an entry holds itself
	longMarker = 0xFF // in place of the length of a longer one

	chunkBits   = 16
	chunkLen    = 1 << chunkBits
	minSlotBits = 8
	cachedKeys  = 1 << 12 // a table with fewer stays in the processor's cache
)

// An entry is one distinct key and what has been gathered for it.
type entry[V any] struct {
	// A short key, padded with zeros, with its length in the last byte.
	// For a long key, its offset in table.long, then its length and longMarker.
	key    [16]byte
	weight int64
	value  V
}

func (e *entry[V]) words() (lo, hi uint64) {
	return binary.LittleEndian.Uint64(e.key[:8]), binary.LittleEndian.Uint64(e.key[8:])
}

// A probe is a pending key in the form that an entry would hold it.
type probe struct {
	lo, hi, hash uint64
}

// A table numbers distinct keys in order of arrival. Entries are dense, so the
// frequent keys, which arrive first, share a few cache lines.
type table[V any] struct {
	// Keys holds the pending keys. Append the next key to it, then call Add.
	Keys    []byte
	pending int
	keyEnds [BatchLen]int
	probes  [BatchLen]probe
	ids     [BatchLen]uint32

	slots  []uint64 // the hash's top half, then id+1; 0 is empty
	shift  uint     // hash>>shift is a key's first slot
	chunks [][]entry[V]
	count  int
	long   []byte
	seed   [2]uint64
	sorter sorter
	warmed uint64 // keeps the loads of warm from being optimised away
}

func (t *table[V]) init() {
	t.slots, t.shift = make([]uint64, 1<<minSlotBits), 64-minSlotBits
	t.seed = [2]uint64{rand.Uint64(), rand.Uint64()}
}

// endKey marks the end of a pending key, and reports whether the batch is full.
func (t *table[V]) endKey() bool {
	t.keyEnds[t.pending%BatchLen] = len(t.Keys)
	t.pending++
	return t.pending == BatchLen || len(t.Keys) > batchBytes
}

// Pending is the number of keys added since the last Flush.
func (t *table[V]) Pending() int { return t.pending }

func (t *table[V]) entry(id uint32) *entry[V] {
	return &t.chunks[id>>chunkBits][id%chunkLen]
}

func (t *table[V]) keyOf(e *entry[V]) []byte {
	if n := e.key[inlineLen]; n != longMarker {
		return e.key[:n]
	}
	offset, size := e.words()
	return t.long[offset : offset+size<<8>>8]
}

// size is the memory in use, with what sorting the keys will take.
func (t *table[V]) size() int64 {
	const sorting, slots = 2 * unsafe.Sizeof(item{}), 3 * unsafe.Sizeof(uint64(0))
	return int64(t.count)*int64(unsafe.Sizeof(entry[V]{})+sorting+slots) + 2*int64(len(t.long))
}

// resolve returns the id of each pending key. A new key's entry has no weight.
func (t *table[V]) resolve() []uint32 {
	n := t.pending
	t.makeRoom(n)
	t.hashKeys()
	if t.count > cachedKeys {
		t.warm()
	}
	slots, shift := t.slots, t.shift%64
	for i := range t.probes[:n] {
		p := &t.probes[i]
		// Most keys are short, known, and in their first slot.
		if slot := slots[p.hash>>shift]; slot != 0 {
			if lo, hi := t.entry(uint32(slot) - 1).words(); lo == p.lo && hi == p.hi {
				t.ids[i] = uint32(slot) - 1
				continue
			}
		}
		t.ids[i] = t.find(i)
	}
	return t.ids[:n]
}

var inlineMasks = func() (masks [inlineLen + 1][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

func (t *table[V]) hashKeys() {
	t.Keys = slices.Grow(t.Keys, 16)
	keys, seed, start := t.Keys[:cap(t.Keys)], t.seed, 0
	for i, end := range t.keyEnds[:t.pending] {
		if n := uint64(end - start); n <= inlineLen {
			word := (*[16]byte)(keys[start:])
			lo := binary.LittleEndian.Uint64(word[:8]) & inlineMasks[n][0]
			hi := binary.LittleEndian.Uint64(word[8:])&inlineMasks[n][1] | n<<56
			a, b := bits.Mul64(lo^seed[0], hi^seed[1])
			t.probes[i] = probe{lo, hi, (a ^ b) * 0x9E3779B97F4A7C15}
		} else {
			// No entry has this offset, so only find can match a long key.
			t.probes[i] = probe{^uint64(0), longMarker<<56 | n, xxh3.HashSeed(keys[start:end], seed[0])}
		}
		start = end
	}
}

// warm loads the slots and entries that the pending keys will need. No branch
// depends on these loads, so the processor has many under way at once.
func (t *table[V]) warm() {
	slots, shift, ids := t.slots, t.shift%64, t.ids[:t.pending]
	for i := range ids {
		ids[i] = uint32(slots[t.probes[i].hash>>shift])
	}
	for i, id := range ids {
		ids[i] = max(id, 1) - 1
	}
	t.warmEntries(ids)
}

func (t *table[V]) warmEntries(ids []uint32) {
	var sum uint64
	for _, id := range ids {
		sum += uint64(t.entry(id).key[0])
	}
	t.warmed = sum
}

// find returns the id of pending key i, which it adds if it is new.
func (t *table[V]) find(i int) uint32 {
	p, start := t.probes[i], 0
	if i > 0 {
		start = t.keyEnds[i-1]
	}
	key := t.Keys[start:t.keyEnds[i]]
	for at := p.hash >> t.shift; ; at = (at + 1) & uint64(len(t.slots)-1) {
		slot := t.slots[at]
		if slot == 0 {
			if len(key) > inlineLen {
				p.lo = uint64(len(t.long))
				t.long = append(hugepage.Grow(t.long, len(key)), key...)
			}
			id := t.newEntry(p.lo, p.hi)
			t.slots[at] = p.hash>>32<<32 | uint64(id+1)
			return id
		}
		if (slot^p.hash)>>32 != 0 {
			continue
		}
		e := t.entry(uint32(slot) - 1)
		if lo, hi := e.words(); hi == p.hi && (lo == p.lo || len(key) > inlineLen && bytes.Equal(t.keyOf(e), key)) {
			return uint32(slot) - 1
		}
	}
}

func (t *table[V]) newEntry(lo, hi uint64) uint32 {
	id := uint32(t.count)
	t.count++
	switch chunk := int(id >> chunkBits); {
	case chunk == len(t.chunks) && chunk == 0:
		t.chunks = append(t.chunks, make([]entry[V], 64))
	case chunk == len(t.chunks):
		t.chunks = append(t.chunks, hugepage.Make[entry[V]](chunkLen))
	case int(id) == len(t.chunks[0]):
		t.chunks[0] = append(t.chunks[0], make([]entry[V], id)...)
	}
	e := t.entry(id)
	binary.LittleEndian.PutUint64(e.key[:8], lo)
	binary.LittleEndian.PutUint64(e.key[8:], hi)
	e.weight = 0
	return id
}

// renew gives the key of entry id a second entry, which later lookups find.
func (t *table[V]) renew(id uint32, hash uint64) {
	for at := hash >> t.shift; t.slots[at] != 0; at = (at + 1) & uint64(len(t.slots)-1) {
		if uint32(t.slots[at]) == id+1 {
			t.slots[at] = hash>>32<<32 | uint64(t.newEntry(t.entry(id).words())+1)
			return
		}
	}
}

// makeRoom keeps the slots at most half full after n more keys, and emptier
// while that is cheap, because each collision is a mispredicted branch.
func (t *table[V]) makeRoom(n int) {
	want := 2 * (t.count + n)
	want = max(want, min(4*want, 4*cachedKeys))
	if want <= len(t.slots) {
		return
	}
	size := bits.Len(uint(want - 1))
	slots, shift := hugepage.Make[uint64](1<<size), uint(64-size)
	for _, slot := range t.slots {
		if slot == 0 {
			continue
		}
		at := slot >> shift
		for slots[at] != 0 {
			at = (at + 1) & uint64(len(slots)-1)
		}
		slots[at] = slot
	}
	t.slots, t.shift = slots, shift
}

func (t *table[V]) endBatch() {
	t.Keys, t.pending = t.Keys[:0], 0
}

// reset forgets every key and keeps the memory.
func (t *table[V]) reset() {
	if len(t.slots) > 64*(t.count+BatchLen) {
		t.init() // cheaper than clearing, when small inputs follow a large one
	} else {
		clear(t.slots)
	}
	t.count, t.long = 0, t.long[:0]
}
