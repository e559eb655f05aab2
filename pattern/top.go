package pattern

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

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
	return leaders("top", n, false, in, "Group")
}

// TopWithTies is [Top], but also returns every value that ties with the n'th.
func TopWithTies[I, G, R, V any](n int, in Keyed[I, Ranked[G, R], V]) reparto.Source[V] {
	return leaders("top", n, true, in, "Group")
}

// Distinct returns the first value of each key, in key order.
func Distinct[I, K, V any](in Keyed[I, K, V]) reparto.Source[V] {
	return leaders("distinct", 1, false, in)
}

// leaders returns the first n values of each group.
func leaders[I, K, V any](name string, n int, ties bool, in Keyed[I, K, V], groupBy ...string) reparto.Source[V] {
	if n < 1 {
		return reparto.Failed[V](fmt.Errorf("the top %d: the number must be at least 1", n))
	}
	keys, err := codec.ForKey[K]()
	if err != nil {
		return reparto.Failed[V](fmt.Errorf("job %s: the key: %w", name, err))
	}
	groupLen, err := keys.Prefix(groupBy...)
	if err != nil {
		return reparto.Failed[V](fmt.Errorf("job %s: %w", name, err))
	}
	values, err := codec.ForValue[V]()
	if err != nil {
		return reparto.Failed[V](fmt.Errorf("job %s: the value: %w", name, err))
	}
	l := &leading[K, V]{n, ties, keys, values, groupLen}
	return reparto.Job[I, placed[K], V, V]{
		Name: name,
		SetupMap: func(out *reparto.Emitter[placed[K], V]) (func(I) error, error) {
			return in.SetupMap(&out.Task, l.newEmit(out))
		},
		GroupBy: []string{strings.Join(append([]string{"Key"}, groupBy...), ".")},
		Reduce:  l.reduce,
		Sides:   in.Sides,
	}.From(in.Source)
}

// A placed key keeps its order among equal ones, however long a sieve held it.
type placed[K any] struct {
	Key K
	At  place
}

type leading[K, V any] struct {
	n        int
	ties     bool
	keys     *codec.Codec[K]
	values   *codec.Codec[V]
	groupLen func(key []byte) int
}

func (l *leading[K, V]) newEmit(out *reparto.Emitter[placed[K], V]) func(K, V) {
	keys, values := l.keys.NewDecoder(), l.values.NewDecoder()
	var failure error
	s := newSieve(l.n, l.ties, out.Memory(), func(c *contender) {
		key, value := placed[K]{At: c.at}, *new(V)
		_, keyErr := keys.Decode(c.key(), &key.Key)
		_, valueErr := values.Decode(c.pair[c.keyLen:], &value)
		if failure = cmp.Or(failure, keyErr, valueErr); failure == nil {
			out.Emit(key, value)
		}
	})
	out.Cleanup(func() error {
		s.flush()
		return failure
	})
	var c contender
	var last place
	encoded := make([]byte, 0, 256) // has the spare room that codecs are fastest with
	return func(key K, value V) {
		if at := out.Position(); at == last.Record {
			last.Nth++
		} else {
			last = place{Record: at}
		}
		encoded = l.keys.Append(encoded[:0], &key)
		c = contender{encoded, len(encoded), len(encoded), last}
		if l.groupLen != nil {
			c.groupLen = l.groupLen(encoded)
		}
		if slot := s.slotFor(&c); slot != nil {
			encoded = l.values.Append(encoded, &value)
			c.pair = encoded
			s.add(slot, &c)
		}
	}
}

func (l *leading[K, V]) reduce(group *reparto.Group[placed[K], V], out *reparto.Output[V]) error {
	var nth, later []byte
	written := 0
	for key, value := range group.All() {
		if written++; written > l.n {
			if later = l.keys.Append(later[:0], &key.Key); !bytes.Equal(later, nth) {
				break
			}
		}
		if out.Write(value); written == l.n {
			if !l.ties {
				break
			}
			nth = l.keys.Append(nil, &key.Key)
		}
	}
	return nil
}
