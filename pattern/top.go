package pattern

import (
	"bytes"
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
	return reparto.Job[I, K, V, V]{
		Name: name,
		SetupMap: func(out *reparto.Emitter[K, V]) (func(I) error, error) {
			sieve, encoded := newSieve(n, ties, out.Memory()), make([]byte, 0, 128)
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
			var nth, later []byte
			written := 0
			for key, value := range group.All() {
				if written++; written > n {
					if later = keys.Append(later[:0], &key); !bytes.Equal(later, nth) {
						break
					}
				}
				if out.Write(value); written == n {
					if !ties {
						break
					}
					nth = keys.Append(nil, &key)
				}
			}
			return nil
		},
		Sides: in.Sides,
	}.From(in.Source)
}
