package repartotest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/reparto/reparto"
	"github.com/reparto/reparto/codec"
)

// shuffled is a job with the pairs of its Map, gathered by group and by key.
type shuffled[I, K, V, O any] struct {
	job    reparto.Job[I, K, V, O]
	pairs  []reparto.Pair[K, V]
	keys   *codec.Codec[K]
	values *codec.Codec[V]
	groups [][]*entry[K, V]
	all    []*entry[K, V]
	random *rand.Rand
}

// An entry is a distinct key with its values.
type entry[K, V any] struct {
	key     K
	encoded []byte
	values  []V
}

func newShuffled[I, K, V, O any](job reparto.Job[I, K, V, O], pairs []reparto.Pair[K, V]) (_ *shuffled[I, K, V, O], err error) {
	if len(pairs) == 0 {
		return nil, errors.New("the job's Map emits nothing for these records, so there is nothing to check")
	}
	s := &shuffled[I, K, V, O]{job: job, pairs: pairs, random: rand.New(rand.NewPCG(1, 2))}
	if s.keys, err = codec.ForKey[K](); err != nil {
		return nil, err
	}
	if s.values, err = codec.ForValue[V](); err != nil {
		return nil, err
	}
	groupLen, err := s.keys.Prefix(job.GroupBy...)
	if err != nil {
		return nil, fmt.Errorf("GroupBy: %w", err)
	}
	entries, groups := map[string]*entry[K, V]{}, map[string]int{}
	for _, pair := range pairs {
		encoded := s.keys.Append(nil, &pair.Key)
		e := entries[string(encoded)]
		if e == nil {
			e = &entry[K, V]{key: pair.Key, encoded: encoded}
			entries[string(encoded)], s.all = e, append(s.all, e)
			if groupLen != nil {
				encoded = encoded[:groupLen(encoded)]
			}
			group, known := groups[string(encoded)]
			if !known {
				group = len(s.groups)
				groups[string(encoded)], s.groups = group, append(s.groups, nil)
			}
			s.groups[group] = append(s.groups[group], e)
		}
		e.values = append(e.values, pair.Value)
	}
	return s, nil
}

// following stands for the next value in a run, which a decoder must leave alone.
var following = []byte{1, 2, 3}

func roundTrip[T any](c *codec.Codec[T], role string, sent T, after []byte) error {
	encoded := c.Append(nil, &sent)
	var got T
	var fault error
	switch n, err := c.NewDecoder().Decode(append(encoded, after...), &got); {
	case err != nil:
		fault = fmt.Errorf("does not decode: %w", err)
	case n != len(encoded):
		fault = fmt.Errorf("is written as %d bytes, and decoding takes %d; an encoding must show where it ends", len(encoded), n)
	case !equal(sent, got):
		fault = fmt.Errorf("comes back as %+v\n(-sent +received)\n%s", got, diff(sent, got))
	default:
		return nil
	}
	return fmt.Errorf("the codec of %T does not round-trip: the %s %+v %w", sent, role, sent, fault)
}

func (s *shuffled[I, K, V, O]) checkCodecs() error {
	for _, pair := range s.pairs {
		if err := cmp.Or(roundTrip(s.keys, "key", pair.Key, nil), roundTrip(s.values, "value", pair.Value, following)); err != nil {
			return err
		}
	}
	if s.job.Combine != nil {
		for _, e := range s.all {
			if err := roundTrip(s.values, "combined value", s.fold(e.values), following); err != nil {
				return err
			}
		}
	}
	return nil
}

// maxCompared bounds the keys of which every three are compared.
const maxCompared = 200

func (s *shuffled[I, K, V, O]) checkCompare() error {
	if s.job.Compare == nil {
		return nil
	}
	sets := s.groups // it is asked only about keys of one group
	if groupLen, _ := s.keys.Prefix(s.job.GroupBy...); groupLen == nil {
		sets = [][]*entry[K, V]{s.all}
	}
	for _, set := range sets {
		if err := checkOrder(s.job.Compare, sample(s.random, set, maxCompared)); err != nil {
			return fmt.Errorf("the job's Compare is not a strict order: %w", err)
		}
	}
	return nil
}

func checkOrder[K, V any](compare func(a, b []byte) int, set []*entry[K, V]) error {
	sign := make([][]int, len(set))
	for i, a := range set {
		for _, b := range set {
			sign[i] = append(sign[i], cmp.Compare(compare(bytes.Clone(a.encoded), bytes.Clone(b.encoded)), 0))
		}
	}
	says := func(i, j int) string {
		return fmt.Sprintf("%+v %c %+v", set[i].key, "<=>"[sign[i][j]+1], set[j].key)
	}
	for i := range set {
		if sign[i][i] != 0 {
			return fmt.Errorf("it says that %s, and must return 0 for a key and itself", says(i, i))
		}
		for j := range i {
			if sign[i][j] != -sign[j][i] {
				return fmt.Errorf("it says that %s, but that %s", says(i, j), says(j, i))
			}
		}
	}
	for i := range set {
		for j := range set {
			for k := range set {
				if sign[i][j] <= 0 && sign[j][k] <= 0 && sign[i][k] > 0 {
					return fmt.Errorf("it is not transitive: it says that %s and %s, but that %s", says(i, j), says(j, k), says(i, k))
				}
			}
		}
	}
	return nil
}

// sample returns up to n of the items, in a random order.
func sample[T any](random *rand.Rand, items []T, n int) []T {
	var picked []T
	for _, i := range random.Perm(len(items))[:min(n, len(items))] {
		picked = append(picked, items[i])
	}
	return picked
}
