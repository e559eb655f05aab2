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
	slots   []slot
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

// A slot is one cache line. It has a copy of the worst key, if that is short and
// there are n contenders, which turns most pairs away without a look at them.
type slot struct {
	best     contenders
	floorLen uint8
	floor    [39]byte
}

func newSieve(n int, ties bool, memory int64, release func(*contender)) *sieve {
	const mostSlots, bytesPerSlot = 1 << 17, 256
	slots := make([]slot, min(max(memory/bytesPerSlot, 1), mostSlots))
	return &sieve{n: n, ties: ties, slots: slots, memory: memory, room: memory, release: release}
}

// slotFor returns the contenders of c's group, or nil if they beat it. It reads only c's key.
func (s *sieve) slotFor(c *contender) *slot {
	group := c.pair[:c.groupLen]
	at := &s.slots[xxh3.Hash(group)>>32*uint64(len(s.slots))>>32]
	if floor := at.floor[:at.floorLen]; len(floor) > len(group) && bytes.HasPrefix(floor, group) && bytes.Compare(c.key(), floor) > 0 {
		return nil
	}
	if len(at.best) == 0 {
		return at
	}
	switch worst := &at.best[0]; {
	case !bytes.Equal(worst.pair[:worst.groupLen], group):
		s.empty(at)
	case len(at.best) == s.n:
		if order := bytes.Compare(c.key(), worst.key()); order > 0 || order == 0 && !s.ties && !c.at.before(worst.at) {
			return nil
		}
	}
	return at
}

func (s *sieve) add(at *slot, c *contender) {
	slot := &at.best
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
	if at.floorLen = 0; len(at.best) == s.n && at.best[0].keyLen <= len(at.floor) {
		at.floorLen = uint8(copy(at.floor[:], at.best[0].key()))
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

func (s *sieve) empty(at *slot) {
	for i := range at.best {
		s.release(&at.best[i])
	}
	at.best, at.floorLen = at.best[:0], 0
}

// flush releases all that the sieve holds, and its memory.
func (s *sieve) flush() {
	for i := range s.slots {
		if s.slots[i].best != nil {
			s.empty(&s.slots[i])
			s.slots[i].best = nil
		}
	}
	s.room, s.freeContenders, s.freeBytes = s.memory, nil, nil
}
