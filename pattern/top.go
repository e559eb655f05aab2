package pattern

import (
	"bytes"
	"cmp"
	"container/heap"
	"fmt"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/reparto/reparto"
	"github.com/reparto/reparto/codec"
)

// Ranked is the key of [Top]. To have the lowest first, make R a struct whose
// field is tagged `key:"desc"`. For one top over everything, make G struct{}.
type Ranked[G, R any] struct {
	Group G
	Rank  R `key:"desc"`
}

// Top returns the n values of each group that rank highest: groups in order, the
// best first, and ties in input order.
func Top[I, G, R, V any](n int, in Keyed[I, Ranked[G, R], V]) reparto.Source[V] {
	if n < 1 {
		return reparto.Failed[V](fmt.Errorf("the top %d: the number must be at least 1", n))
	}
	return leaders("top", n, in, "Group")
}

// Distinct returns the first value of each key, in key order.
func Distinct[I, K, V any](in Keyed[I, K, V]) reparto.Source[V] {
	return leaders("distinct", 1, in)
}

// leaders returns the first n values of each group.
func leaders[I, K, V any](name string, n int, in Keyed[I, K, V], groupBy ...string) reparto.Source[V] {
	keys, err := codec.ForKey[K]()
	if err != nil {
		return reparto.Failed[V](fmt.Errorf("job %s: the key: %w", name, err))
	}
	groupLen, err := keys.Prefix(groupBy...)
	if err != nil {
		return reparto.Failed[V](fmt.Errorf("job %s: %w", name, err))
	}
	return reparto.Job[I, K, V, V]{
		Name: name,
		SetupMap: func(out *reparto.Emitter[K, V]) (func(I) error, error) {
			sieve, encoded := newSieve(n, out.Memory()), make([]byte, 0, 128)
			return in.SetupMap(&out.Task, func(key K, value V) {
				encoded = keys.Append(encoded[:0], &key)
				cut := len(encoded)
				if groupLen != nil {
					cut = groupLen(encoded)
				}
				if sieve.admits(encoded[:cut], contender{encoded[cut:], out.Position()}) {
					out.Emit(key, value)
				}
			})
		},
		GroupBy: groupBy,
		Reduce: func(group *reparto.Group[K, V], out *reparto.Output[V]) error {
			written := 0
			for value := range group.Values() {
				out.Write(value)
				if written++; written == n {
					break
				}
			}
			return nil
		},
		Sides: in.Sides,
	}.From(in.Source)
}

// A sieve keeps out of the shuffle the pairs that a task has already seen n
// others beat. It is a cache of fixed size: what it forgets only lets more through.
type sieve struct {
	n     int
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

func newSieve(n int, memory int64) *sieve {
	const mostSlots, bytesPerSlot = 1 << 14, 256
	slots := make([]slot, min(max(memory/bytesPerSlot, 1), mostSlots))
	return &sieve{n, slots, memory - int64(len(slots))*int64(unsafe.Sizeof(slot{}))}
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
		return false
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
