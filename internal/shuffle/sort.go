package shuffle

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
)

const (
	prefixLen     = 7 // key bytes in an item; the eighth counts those that remain
	insertionMax  = 12
	maxDigitBits  = 16
	maxRadixDepth = 1 << 10 // bounds the recursion on very long keys
)

// An item stands for one entry of a table while its keys are sorted.
type item struct {
	prefix    uint64
	id        uint32
	partition uint32
}

// prefixAt orders as key[depth:] does. Equal prefixes whose last byte is at
// most prefixLen belong to equal keys.
func prefixAt(key []byte, depth int) uint64 {
	rest := key[depth:]
	n := uint64(min(len(rest), prefixLen+1))
	if cap(rest) < 8 {
		var padded [8]byte
		copy(padded[:], rest)
		return binary.BigEndian.Uint64(padded[:]) | n
	}
	return binary.BigEndian.Uint64(rest[:8])&^(^uint64(0)>>(8*min(n, prefixLen))) | n
}

// A sorter is a stable most-significant-digit radix sort, and its scratch space.
type sorter struct {
	items, spare []item
	counts       []uint32 // a stack: each level of recursion has its own stretch
	key          func(id uint32) []byte
}

// sort orders items by partition, then by key. Each item's prefix is at depth 0.
func (s *sorter) sort(items []item, partitions int, order Order) {
	groups := []uint32{uint32(len(items))}
	if partitions > 1 {
		groups = make([]uint32, partitions)
		s.distribute(items, groups, func(it *item) uint64 { return uint64(it.partition) })
	}
	start := uint32(0)
	for _, end := range groups {
		if order.Custom != nil {
			s.byComparison(items[start:end], order)
		} else {
			s.byPrefix(items[start:end], 0)
		}
		start = end
	}
}

func (s *sorter) byComparison(items []item, order Order) {
	slices.SortFunc(items, func(a, b item) int {
		return cmp.Or(order.Compare(s.key(a.id), s.key(b.id)), cmp.Compare(a.id, b.id))
	})
}

// byPrefix sorts items whose keys agree on their first depth bytes.
func (s *sorter) byPrefix(items []item, depth int) {
	if len(items) <= insertionMax {
		s.byInsertion(items, depth)
		return
	}
	low, high := items[0].prefix, items[0].prefix
	for i := range items {
		low, high = min(low, items[i].prefix), max(high, items[i].prefix)
	}
	if low == high {
		s.byRest(items, depth)
		return
	}
	// Text uses few of a byte's values, so take more buckets than items.
	shift := uint(max(bits.Len64(high-low)-min(bits.Len(uint(len(items)))+1, maxDigitBits), 0)) % 64
	base := len(s.counts)
	s.counts = append(s.counts, make([]uint32, (high-low)>>shift+1)...)
	ends := s.counts[base:]
	s.distribute(items, ends, func(it *item) uint64 { return (it.prefix - low) >> shift })
	for start := uint32(0); int(start) < len(items); {
		end := ends[(items[start].prefix-low)>>shift]
		if end-start > 1 {
			s.byPrefix(items[start:end], depth)
		}
		start = end
	}
	s.counts = s.counts[:base]
}

// distribute orders items by digit, and leaves the end of each bucket in ends.
func (s *sorter) distribute(items []item, ends []uint32, digit func(*item) uint64) {
	for i := range items {
		ends[digit(&items[i])]++
	}
	var sum uint32
	for i, n := range ends {
		ends[i], sum = sum, sum+n
	}
	spare := s.spare[:len(items)]
	for i := range items {
		end := &ends[digit(&items[i])]
		spare[*end] = items[i]
		*end++
	}
	copy(items, spare)
}

func (s *sorter) byInsertion(items []item, depth int) {
	for i := 1; i < len(items); i++ {
		it, j := items[i], i
		for ; j > 0 && items[j-1].prefix > it.prefix; j-- {
			items[j] = items[j-1]
		}
		items[j] = it
	}
	for start := 0; start < len(items); {
		end := start + 1
		for end < len(items) && items[end].prefix == items[start].prefix {
			end++
		}
		if end-start > 1 {
			s.byRest(items[start:end], depth)
		}
		start = end
	}
}

// byRest sorts items with one prefix by the bytes after it.
func (s *sorter) byRest(items []item, depth int) {
	if byte(items[0].prefix) <= prefixLen {
		return
	}
	if depth += prefixLen; depth > maxRadixDepth {
		s.byComparison(items, Order{})
		return
	}
	for i := range items {
		items[i].prefix = prefixAt(s.key(items[i].id), depth)
	}
	s.byPrefix(items, depth)
}
