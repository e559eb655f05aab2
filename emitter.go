package reparto

import (
	"fmt"

	"github.com/reparto/reparto/codec"
	"github.com/reparto/reparto/internal/route"
	"github.com/reparto/reparto/internal/shuffle"
	"github.com/reparto/reparto/internal/task"
)

// An Emitter takes the pairs of a job's Map. It belongs to one task, and must
// not be used from another goroutine.
type Emitter[K, V any] struct {
	Task

	keys   *codec.Codec[K]
	values *codec.Codec[V]

	// One of these two gathers the pairs.
	combiner  *shuffle.Combiner[V]
	collector *shuffle.Collector
	pending   *[]byte                 // its keys
	recordOf  [shuffle.BatchLen]int32 // the record that emitted each pending pair

	rule   route.Rule[K, V]
	order  shuffle.Order
	routed bool // each pair is placed, or offered to the sample, as it comes
	drawn  Position
	draws  int
}

func newEmitter[I, K, V, O any](t *task.Task, job *checkedJob[I, K, V, O]) *Emitter[K, V] {
	e := &Emitter[K, V]{Task: Task{inner: t}, keys: job.keys, values: job.values, rule: route.Rule[K, V](job.Partitioner), order: job.order}
	e.routed = t.Work.Sample != nil || t.Work.Stage.Shuffle.Tagged
	if job.Combine != nil {
		e.combiner = shuffle.NewCombiner(t.Runs(), job.values, job.Combine)
		e.pending = &e.combiner.Keys
	} else {
		e.collector = shuffle.NewCollector(t.Runs(), &t.Rank)
		e.pending = &e.collector.Keys
	}
	return e
}

// Emit adds a pair. The caller may reuse the memory of both afterwards.
func (e *Emitter[K, V]) Emit(key K, value V) {
	if e.routed {
		e.route(key, value)
	} else {
		*e.pending = e.keys.Append(*e.pending, &key)
	}
	if c := e.combiner; c != nil {
		e.recordOf[uint(c.Pending())%shuffle.BatchLen] = int32(e.inner.Record)
		if c.Add(value) {
			e.flush()
		}
		return
	}
	c := e.collector
	if c.Values = e.values.Append(c.Values, &value); c.Add() {
		e.flush()
	}
}

// route adds the key, after its partition if that depends on more than its group.
func (e *Emitter[K, V]) route(key K, value V) {
	t := e.inner
	if sample := t.Work.Sample; sample != nil {
		start := len(*e.pending)
		*e.pending = e.keys.Append(*e.pending, &key)
		if draw := e.draw(); sample.Wants(draw) {
			sample.Add(draw, e.order.Group((*e.pending)[start:]))
		}
		return
	}
	var partition int
	if reducers := t.Work.Reducers(); e.rule.Random {
		partition = route.Scale(e.draw(), reducers)
	} else if partition = e.rule.Func(key, value, reducers); partition < 0 || partition >= reducers {
		t.Abort(t.Blame(fmt.Errorf("the partitioner chose %d for the key %v, and the reducers are 0 to %d", partition, key, reducers-1)))
	}
	*e.pending = e.keys.Append(shuffle.AppendTag(*e.pending, partition), &key)
}

func (e *Emitter[K, V]) draw() uint64 {
	at := e.Position()
	if e.draws++; at != e.drawn {
		e.drawn, e.draws = at, 1
	}
	return route.Draw(e.rule.Seed, at.File, at.Offset, e.draws)
}

func (e *Emitter[K, V]) flush() {
	if e.combiner != nil {
		e.inner.Check(e.combiner.Flush())
	} else {
		e.inner.Check(e.collector.Flush())
	}
}

// endBlock keeps values in input order: a run never spans another worker's block.
func (e *Emitter[K, V]) endBlock() error {
	if e.combiner != nil {
		return nil
	}
	return e.collector.Seal()
}

func (e *Emitter[K, V]) seal() error {
	if e.combiner != nil {
		return e.combiner.Seal()
	}
	return e.collector.Seal()
}

// blame places a panic. Combine runs some pairs behind Map.
func (e *Emitter[K, V]) blame(err error) error {
	if e.combiner != nil && e.combiner.Busy >= 0 {
		e.inner.Record = int(e.recordOf[e.combiner.Busy])
	}
	return e.inner.Blame(err)
}
