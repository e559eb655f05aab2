package shuffle

import "unsafe"

const (
	recentBits = 12
	// A key of more words is quicker to encode than to compare.
	recentWords = 12
	// A trial is so many keys. If most of them are new, a rest of so many batches follows.
	recentTrial = 4 << recentBits
	recentRest  = 4096
)

// recent remembers the entries of keys by their bits in memory. Readers intern
// repeated strings, so where a job has few groups the same bits come again and
// again, and the key need not be encoded at all.
type recent[K, V any] struct {
	slots         *[1 << recentBits]remembered[K, V]
	epoch         int
	found         [BatchLen]*entry[V]
	missed        [BatchLen]uint8
	tried, misses int
	resting       int
}

type remembered[K, V any] struct {
	key   K // as a K, so that what it points to stays in place
	entry *entry[V]
}

// wordsOf returns a key's bits, or nothing if they are not a few whole words.
func wordsOf[K any](key *K) []uint64 {
	if unsafe.Alignof(*key) != 8 || unsafe.Sizeof(*key) > 8*recentWords {
		return nil
	}
	return unsafe.Slice((*uint64)(unsafe.Pointer(key)), unsafe.Sizeof(*key)/8)
}

func (r *recent[K, V]) slot(words []uint64) *remembered[K, V] {
	var hash uint64
	for _, word := range words {
		hash = (hash>>29 ^ hash ^ word) * 0x9E3779B97F4A7C15
	}
	return &r.slots[hash>>(64-recentBits)]
}

// recall returns the entry of each key.
func (c *Combiner[K, V]) recall(keys []K) []*entry[V] {
	r := &c.recent
	if r.slots == nil {
		r.slots = new([1 << recentBits]remembered[K, V])
	} else if r.epoch != c.epoch {
		clear(r.slots[:])
	}
	r.epoch = c.epoch
	missed := r.search(keys)
	for _, i := range missed {
		c.encode(keys, int(i))
	}
	for n, e := range c.resolve(c.take()) {
		key := &keys[missed[n]]
		r.found[missed[n]], *r.slot(wordsOf(key)) = e, remembered[K, V]{*key, e}
	}
	if r.tried, r.misses = r.tried+len(keys), r.misses+len(missed); r.tried >= recentTrial {
		if r.misses > r.tried/2 {
			r.resting = recentRest
		}
		r.tried, r.misses = 0, 0
	}
	return r.found[:len(keys)]
}

func (r *recent[K, V]) search(keys []K) (missed []uint8) {
	n := 0
	for i := range keys {
		words := wordsOf(&keys[i])
		slot := r.slot(words)
		var differ uint64
		for j, word := range wordsOf(&slot.key) {
			differ |= word ^ words[j]
		}
		if r.found[uint8(i)] = slot.entry; differ != 0 || slot.entry == nil || words == nil {
			r.missed[uint8(n)] = uint8(i)
			n++
		}
	}
	return r.missed[:n]
}
