package pattern

import (
	"bytes"
	"cmp"
	"fmt"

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
	return best("top", n, false, in)
}

// TopWithTies is [Top], but also returns every value that ties with the n'th.
func TopWithTies[I, G, R, V any](n int, in Keyed[I, Ranked[G, R], V]) reparto.Source[V] {
	return best("top", n, true, in)
}

// Distinct returns the first value of each key, in key order.
func Distinct[I, K, V any](in Keyed[I, K, V]) reparto.Source[V] {
	type unranked = Ranked[K, struct{}]
	return best("distinct", 1, false, Keyed[I, unranked, V]{
		Source: in.Source, Sides: in.Sides,
		SetupMap: func(task *reparto.Task, emit func(unranked, V)) (func(I) error, error) {
			return in.SetupMap(task, func(key K, value V) { emit(unranked{Group: key}, value) })
		},
	})
}

// best returns the first n values of each group.
func best[I, G, R, V any](name string, n int, ties bool, in Keyed[I, Ranked[G, R], V]) reparto.Source[V] {
	if n < 1 {
		return reparto.Failed[V](fmt.Errorf("the top %d: the number must be at least 1", n))
	}
	groups, groupErr := codec.ForKey[G]()
	ranks, rankErr := codec.ForKey[R]()
	if err := cmp.Or(groupErr, rankErr); err != nil {
		return reparto.Failed[V](fmt.Errorf("job %s: the key: %w", name, err))
	}
	values, err := codec.ForValue[V]()
	if err != nil {
		return reparto.Failed[V](fmt.Errorf("job %s: the value: %w", name, err))
	}
	r := &ranking[G, R, V]{n, ties, groups, ranks, values}
	return reparto.Job[I, placed[G, R], V, V]{
		Name: name,
		SetupMap: func(out *reparto.Emitter[placed[G, R], V]) (func(I) error, error) {
			return in.SetupMap(&out.Task, r.newEmit(out))
		},
		AnyOrder: true, // no two keys are equal
		GroupBy:  []string{"Group"},
		Reduce:   r.reduce,
		Sides:    in.Sides,
	}.From(in.Source)
}

// A placed key keeps its order among equal ones, however long a sieve held it.
type placed[G, R any] struct {
	Group G
	Rank  R `key:"desc"`
	At    place
}

type ranking[G, R, V any] struct {
	n      int
	ties   bool
	groups *codec.Codec[G]
	ranks  *codec.Codec[R]
	values *codec.Codec[V]
}

func (r *ranking[G, R, V]) newEmit(out *reparto.Emitter[placed[G, R], V]) func(Ranked[G, R], V) {
	groups, ranks, values := r.groups.NewDecoder(), r.ranks.NewDecoder(), r.values.NewDecoder()
	var failure error
	s := newSieve(r.n, r.ties, out.Memory(), func(group []byte, c contender) {
		key, value := placed[G, R]{At: c.at}, *new(V)
		_, groupErr := groups.Decode(group, &key.Group)
		_, rankErr := ranks.Decode(c.rank(), &key.Rank)
		_, valueErr := values.Decode(c.pair[c.rankLen:], &value)
		if failure = cmp.Or(failure, groupErr, rankErr, valueErr); failure == nil {
			out.Emit(key, value)
		}
	})
	out.Cleanup(func() error {
		s.sift()
		s.empty()
		return failure
	})
	var last place
	return func(key Ranked[G, R], value V) {
		if at := out.Position(); at == last.Record {
			last.Nth++
		} else {
			last.Record, last.Nth = at, 0
		}
		s.batch.Keys = r.groups.Append(s.batch.Keys, &key.Group)
		s.pairs = r.ranks.Append(s.pairs, &key.Rank)
		rankEnd := len(s.pairs)
		s.pairs = r.values.Append(s.pairs, &value)
		s.wait(rankEnd, &last)
	}
}

func (r *ranking[G, R, V]) reduce(group *reparto.Group[placed[G, R], V], out *reparto.Output[V]) error {
	var nth, later []byte
	written := 0
	for key, value := range group.All() {
		if written++; written > r.n {
			if later = r.ranks.Append(later[:0], &key.Rank); !bytes.Equal(later, nth) {
				break
			}
		}
		if out.Write(value); written == r.n {
			if !r.ties {
				break
			}
			nth = r.ranks.Append(nil, &key.Rank)
		}
	}
	return nil
}
