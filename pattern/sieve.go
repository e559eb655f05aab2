package pattern

import (
	"bytes"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/reparto/reparto"
	"github.com/reparto/reparto/internal/mem"
	"github.com/reparto/reparto/internal/shuffle"
)

// A sieve keeps out of the shuffle the pairs that a task has seen n others of
// their group beat. It is a cache: when it is full, it releases all that it has.
type sieve struct {
	n       int
	ties    bool  // a pair whose rank equals the n'th is not beaten
	memory  int64 // at which it is full
	carved  int64
	groups  *shuffle.Index[leaders]
	release func(group []byte, c contender)

	// The pairs that wait: their groups, and their ranks and values.
	batch   shuffle.Batch
	pairs   []byte
	waiting []offer

	freeContenders []contender
	freeBytes      []byte
}

// An offer is a pair that waits, as places in the sieve's buffers.
type offer struct {
	groupEnd, rankEnd, end int
	at                     place
}

// A contender is an encoded rank and value.
type contender struct {
	pair    []byte
	rankLen int
	at      place
}

// A place orders a task's pairs as the input does.
type place struct {
	Record reparto.Position
	Nth    int // among the record's pairs
}

func (p place) before(q place) bool {
	return p.Record.Compare(q.Record) < 0 || p.Record == q.Record && p.Nth < q.Nth
}

func (c *contender) rank() []byte { return c.pair[:c.rankLen] }

func (c *contender) tiesWith(d contender) bool { return bytes.Equal(c.rank(), d.rank()) }

func (c *contender) beats(d *contender) bool {
	order := bytes.Compare(c.rank(), d.rank())
	return order > 0 || order == 0 && c.at.before(d.at)
}

// startOf orders as ranks do, as far as their first eight bytes tell.
func startOf(rank []byte) uint64 {
	first, _ := mem.Load16(rank)
	return bits.ReverseBytes64(first)
}

// contenders are those of one group. Once there are n they are a heap, with the worst first.
type contenders []contender

type leaders struct {
	best contenders
	// floor is the start of the worst rank once there are n, which turns most
	// pairs away without a look at the contenders.
	floor uint64
}

func newSieve(n int, ties bool, memory int64, release func([]byte, contender)) *sieve {
	// With more groups than this holds, few pairs would be turned away.
	const mostMemory = 128 << 20
	return &sieve{n: n, ties: ties, memory: min(memory, mostMemory), groups: shuffle.NewIndex[leaders](), release: release}
}

// wait takes the pair last appended to the buffers, whose rank ends at rankEnd.
func (s *sieve) wait(rankEnd int, at *place) {
	s.waiting = append(s.waiting, offer{})
	o := &s.waiting[len(s.waiting)-1]
	o.groupEnd, o.rankEnd, o.end = len(s.batch.Keys), rankEnd, len(s.pairs)
	o.at.Record.File, o.at.Record.Offset, o.at.Nth = at.Record.File, at.Record.Offset, at.Nth
	if s.batch.EndKey() || len(s.pairs) > 32<<10 {
		s.sift()
	}
}

// sift deals with the pairs that wait.
func (s *sieve) sift() {
	groups, groupStart, start := s.batch.Keys, 0, 0
	for i, l := range s.groups.Find(&s.batch) {
		o := &s.waiting[i]
		if startOf(s.pairs[start:o.rankEnd]) >= l.floor {
			s.add(l, groups[groupStart:o.groupEnd], &contender{s.pairs[start:o.end], o.rankEnd - start, o.at})
		}
		groupStart, start = o.groupEnd, o.end
	}
	s.pairs, s.waiting = s.pairs[:0], s.waiting[:0]
	if s.carved+s.groups.Size() > s.memory {
		s.empty()
	}
}

func (s *sieve) add(l *leaders, group []byte, c *contender) {
	switch best := l.best; {
	case len(best) < s.n:
		if len(best) == cap(best) {
			best = append(carve(s, &s.freeContenders, min(s.n, max(4, 2*len(best)))), best...)
		}
		l.best = best[:len(best)+1]
		if s.store(&l.best[len(best)], c); len(l.best) < s.n {
			return
		}
		for i := s.n / 2; i >= 0; i-- {
			l.best.sink(i)
		}
	case !c.beats(&best[0]):
		if s.ties && c.tiesWith(best[0]) {
			s.release(group, *c)
		}
	default:
		worst := &best[0]
		if s.ties && (worst.tiesWith(*c) || slices.ContainsFunc(best[1:min(len(best), 3)], worst.tiesWith)) {
			s.release(group, *worst)
		}
		s.store(worst, c)
		best.sink(0)
	}
	l.floor = startOf(l.best[0].rank())
}

func (s *sieve) store(to, c *contender) {
	pair := to.pair[:0]
	if cap(pair) < len(c.pair) {
		pair = carve(s, &s.freeBytes, len(c.pair)+len(c.pair)/4+8)
	}
	to.pair, to.rankLen, to.at = append(pair, c.pair...), c.rankLen, c.at
}

// carve returns an empty slice with room for n, which lies beside the last one.
func carve[T any](s *sieve, free *[]T, n int) []T {
	if size := int(unsafe.Sizeof(*new(T))); len(*free) < n {
		*free = make([]T, max(n, int(min(s.memory/16, 32<<10))/size))
		s.carved += int64(len(*free) * size)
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

// empty releases all that the sieve holds, and its memory.
func (s *sieve) empty() {
	s.groups.Drain(func(group []byte, l *leaders) {
		for i := range l.best {
			s.release(group, l.best[i])
		}
	})
	s.carved, s.freeContenders, s.freeBytes = 0, nil, nil
}
