package repartotest

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/reparto/reparto"
	"github.com/reparto/reparto/partition"
)

// checkCombine combines each key's values in several orders. It judges them by
// the job's results, since one accumulator may have many forms that mean the same.
func (s *shuffled[I, K, V, O]) checkCombine(t testing.TB) error {
	if s.job.Combine == nil {
		return nil
	}
	if !slices.ContainsFunc(s.all, func(e *entry[K, V]) bool { return len(e.values) >= 3 }) {
		return errors.New("no key has three values, which it takes to check a Combine; add records")
	}
	job := withoutMap(s.job)
	job.Partitioner = partition.Hash[K, V]() // the job's own may not expect a combined value
	results := func(combine func([]V) V) ([]O, error) {
		var pairs []reparto.Pair[K, V]
		for _, e := range s.all {
			pairs = append(pairs, reparto.Pair[K, V]{Key: e.key, Value: combine(e.values)})
		}
		return collect(t, job.From(reparto.Slice(pairs)), reparto.Options{})
	}
	want, err := results(s.fold)
	if err != nil {
		return err
	}
	orders := []func([]V) V{s.foldBackward, s.foldAtRandom, s.foldAtRandom, s.foldAtRandom, s.foldAtRandom}
	for _, order := range orders {
		got, err := results(order)
		if err != nil {
			return fmt.Errorf("the job fails when values are combined in another order: %w", err)
		}
		if !equal(want, got) {
			return fmt.Errorf("the results depend on the order of combining: %s\n(-in input order +in another)\n%s", s.brokenLaw(), diff(want, got))
		}
	}
	return nil
}

// fold combines copies of the values from left to right.
func (s *shuffled[I, K, V, O]) fold(values []V) V {
	acc := s.values.Clone(&values[0])
	for i := range values[1:] {
		s.job.Combine(&acc, s.values.Clone(&values[i+1]))
	}
	return acc
}

func (s *shuffled[I, K, V, O]) foldBackward(values []V) V {
	values = slices.Clone(values)
	slices.Reverse(values)
	return s.fold(values)
}

func (s *shuffled[I, K, V, O]) foldAtRandom(values []V) V {
	if len(values) == 1 {
		return values[0]
	}
	values = sample(s.random, values, len(values))
	cut := 1 + s.random.IntN(len(values)-1)
	return s.fold([]V{s.foldAtRandom(values[:cut]), s.foldAtRandom(values[cut:])})
}

// brokenLaw looks for two or three values that show what is wrong with Combine.
func (s *shuffled[I, K, V, O]) brokenLaw() string {
	const triesPerKey = 20
	both := func(a, b V) V { return s.fold([]V{a, b}) }
	for _, e := range s.all {
		for range min(triesPerKey, triesPerKey*(len(e.values)-1)) {
			v := sample(s.random, e.values, 3)
			if ab, ba := both(v[0], v[1]), both(v[1], v[0]); !equal(ab, ba) {
				return fmt.Sprintf("Combine is not commutative. For the key %+v, %+v then %+v gives %+v, and the other way round %+v. "+
					"To keep the first or the last value, carry its Position", e.key, v[0], v[1], ab, ba)
			}
			if len(v) < 3 {
				break
			}
			if left, right := s.fold(v), both(v[0], both(v[1], v[2])); !equal(left, right) {
				return fmt.Sprintf("Combine is not associative. For the key %+v and the values %+v, starting with the first two gives %+v, and with the last two %+v. "+
					"An average of averages does this, and so does a sum of floats: carry an exact sum and a count, as package agg does", e.key, v, left, right)
			}
		}
	}
	return "Combine must be associative and commutative"
}
