package pattern

import (
	"bytes"
	"slices"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/reparto/reparto"
)

// A sieve keeps out of the shuffle the pairs that a task has seen n others of
// their group beat. It is a cache of fixed size: it releases what it cannot hold.
type sieve struct {
	n       int
	ties    bool // a pair whose key equals the n'th is not beaten
	slots   []contenders
	memory  int64 // what the slots may grow by
	room    int64 // what is left of that
	release func(*contender)

	freeContenders []contender
	freeBytes      []byte
}

// A contender is an encoded pair.
type contender struct {
	pair             []byte
	groupLen, keyLen int
	at               place
}

// A place orders a task's pairs as the input does.
type place struct {
	Record reparto.Position
	Nth    int // among the record's pairs
}

func (p place) before(q place) bool {
	return p.Record.Compare(q.Record) < 0 || p.Record == q.Record && p.Nth < q.Nth
}

func (c *contender) key() []byte { return c.pair[:c.keyLen] }

func (c *contender) tiesWith(d contender) bool { return bytes.Equal(c.key(), d.key()) }

func (c *contender) beats(d *contender) bool {
	order := bytes.Compare(c.key(), d.key())
	return order < 0 || order == 0 && c.at.before(d.at)
}

// contenders are those of one group. Once there are n they are a heap, with the worst first.
type contenders []contender

func newSieve(n int, ties bool, memory int64, release func(*contender)) *sieve {
	const mostSlots, bytesPerSlot = 1 << 17, 256
	slots := make([]contenders, min(max(memory/bytesPerSlot, 1), mostSlots))
	return &sieve{n: n, ties: ties, slots: slots, memory: memory, room: memory, release: release}
}

// slotFor returns the contenders of c's group, or nil if they beat it. It reads only c's key.
func (s *sieve) slotFor(c *contender) *contenders {
	group := c.pair[:c.groupLen]
	slot := &s.slots[xxh3.Hash(group)>>32*uint64(len(s.slots))>>32]
	if len(*slot) == 0 {
		return slot
	}
	switch worst := &(*slot)[0]; {
	case !bytes.Equal(worst.pair[:worst.groupLen], group):
		s.empty(slot)
	case len(*slot) == s.n:
		if order := bytes.Compare(c.key(), worst.key()); order > 0 || order == 0 && !s.ties && !c.at.before(worst.at) {
			return nil
		}
	}
	return slot
}

func (s *sieve) add(slot *contenders, c *contender) {
	switch best := *slot; {
	case len(best) < s.n:
		if len(best) == cap(best) {
			best = append(carve(s, &s.freeContenders, min(s.n, max(4, 2*len(best)))), best...)
		}
		*slot = best[:len(best)+1]
		if s.store(&(*slot)[len(best)], c); len(*slot) == s.n {
			for i := s.n / 2; i >= 0; i-- {
				slot.sink(i)
			}
		}
	case !c.beats(&best[0]):
		if s.ties {
			s.release(c)
		}
	default:
		worst := &best[0]
		if s.ties && (bytes.Equal(worst.key(), c.key()) || slices.ContainsFunc(best[1:min(len(best), 3)], worst.tiesWith)) {
			s.release(worst)
		}
		s.store(worst, c)
		best.sink(0)
	}
	if s.room < 0 {
		s.flush()
	}
}

func (s *sieve) store(to, c *contender) {
	pair := to.pair[:0]
	if cap(pair) < len(c.pair) {
		pair = carve(s, &s.freeBytes, len(c.pair)+len(c.pair)/4+8)
	}
	*to = contender{append(pair, c.pair...), c.groupLen, c.keyLen, c.at}
}

// carve returns an empty slice with room for n, which lies beside the last one.
func carve[T any](s *sieve, free *[]T, n int) []T {
	if size := int(unsafe.Sizeof(*new(T))); len(*free) < n {
		*free = make([]T, max(n, int(min(s.memory/16, 32<<10))/size))
		s.room -= int64(len(*free) * size)
	}
	carved := (*free)[:0:n]
	*free = (*free)[n:]
	return carved
}

func (h contenders) sink(i int) {
	for child := 2*i + 1; child < len(h); i, child = child, 2*child+1 {
		if child+1 < len(h) && h[child].beats(&h[child+1]) {
			child++
		}
		if !h[i].beats(&h[child]) {
			return
		}
		h[i], h[child] = h[child], h[i]
	}
}

func (s *sieve) empty(slot *contenders) {
	for i := range *slot {
		s.release(&(*slot)[i])
	}
	*slot = (*slot)[:0]
}

// flush releases all that the sieve holds, and its memory.
func (s *sieve) flush() {
	for i := range s.slots {
		if s.slots[i] != nil {
			s.empty(&s.slots[i])
			s.slots[i] = nil
		}
	}
	s.room, s.freeContenders, s.freeBytes = s.memory, nil, nil
}
