package pattern

import (
	"bytes"
	"cmp"
	"container/heap"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/reparto/reparto"
)

// A sieve keeps out of the shuffle the pairs that a task has already seen n
// others beat. It is a cache of fixed size: what it forgets only lets more through.
type sieve struct {
	n     int
	ties  bool // an equal rank is enough
	slots []slot
	room  int64 // bytes that the slots may still grow by
}

type slot struct {
	group []byte
	best  contenders
}

type contender struct {
	rank []byte // the rest of the encoded key
	at   reparto.Position
}

func (c contender) beats(d contender) bool {
	return cmp.Or(bytes.Compare(c.rank, d.rank), c.at.Compare(d.at)) < 0
}

func newSieve(n int, ties bool, memory int64) *sieve {
	const mostSlots, bytesPerSlot = 1 << 14, 256
	slots := make([]slot, min(max(memory/bytesPerSlot, 1), mostSlots))
	return &sieve{n, ties, slots, memory - int64(len(slots))*int64(unsafe.Sizeof(slot{}))}
}

// admits reports whether c may be among the first n of its group.
func (s *sieve) admits(group []byte, c contender) bool {
	slot := &s.slots[xxh3.Hash(group)>>32*uint64(len(s.slots))>>32]
	if !bytes.Equal(slot.group, group) {
		if !s.store(&slot.group, group) {
			return true
		}
		slot.best = slot.best[:0]
	}
	if len(slot.best) < s.n {
		s.add(&slot.best, c)
		return true
	}
	worst := &slot.best[0]
	if !c.beats(*worst) {
		return s.ties && bytes.Equal(c.rank, worst.rank)
	}
	if s.store(&worst.rank, c.rank) {
		worst.at = c.at
		heap.Fix(&slot.best, 0)
	}
	return true
}

// add reuses the memory of the contenders that the slot's last group had.
func (s *sieve) add(best *contenders, c contender) {
	n := len(*best)
	if n == cap(*best) {
		if s.room <= 0 {
			return
		}
		*best = append(*best, contender{})[:n]
		s.room -= int64(cap(*best)-n) * int64(unsafe.Sizeof(c))
	}
	if next := &(*best)[:n+1][n]; s.store(&next.rank, c.rank) {
		next.at = c.at
		if *best = (*best)[:n+1]; n+1 == s.n {
			heap.Init(best)
		}
	}
}

// store copies src to *dst, if there is room.
func (s *sieve) store(dst *[]byte, src []byte) bool {
	had := cap(*dst)
	if len(src) > had && int64(len(src)) > s.room {
		return false
	}
	*dst = append((*dst)[:0], src...)
	s.room -= int64(cap(*dst) - had)
	return true
}

// contenders is a heap with the worst on top, once it is full.
type contenders []contender

func (h *contenders) Len() int           { return len(*h) }
func (h *contenders) Less(i, j int) bool { return (*h)[j].beats((*h)[i]) }
func (h *contenders) Swap(i, j int)      { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }
func (h *contenders) Push(c any)         { *h = append(*h, c.(contender)) }

func (h *contenders) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
