package query

import (
	"bytes"
	"encoding/binary"

	"github.com/reparto/reparto"
	"github.com/reparto/reparto/agg"
	"github.com/reparto/reparto/decimal"
	"github.com/reparto/reparto/internal/expr"
	"github.com/reparto/reparto/table"
)

// An itemKey with no Item brings a row to its group. With one, it brings a value
// for distinct, after that aggregate's number: the shuffle puts equal values together.
type itemKey struct{ Group, Item expr.Key }

// A streamedRow is a row's state, and its value for each quantile.
type streamedRow[S slots, P picks] struct {
	State  state[S, P]
	Ranked []byte
}

// groupStreamed is the job for aggregates that need all of a group's values.
func groupStreamed[S slots, P picks](g *grouping, newState func() state[S, P]) reparto.Source[table.Record] {
	type value = streamedRow[S, P]
	return reparto.Job[table.Row, itemKey, value, table.Record]{
		Name: "group",
		SetupMap: func(out *reparto.Emitter[itemKey, value]) (func(table.Row) error, error) {
			c, v := g.newCursor(&out.Task), value{State: newState()}
			items := make([]expr.Key, len(g.counted))
			if len(g.keys) == 0 { // there is a row of totals even for no input
				out.Emit(itemKey{}, value{})
			}
			return func(row table.Row) error {
				if !c.start(row) {
					return c.Err()
				}
				key := c.key(g.keys)
				v.State.load(&g.aggregates, c)
				v.Ranked = v.Ranked[:0]
				for _, x := range g.ranked {
					v.Ranked = c.Scalar(x).AppendBinary(v.Ranked)
				}
				for i, x := range g.counted {
					items[i] = c.AppendKey(binary.BigEndian.AppendUint16(items[i][:0], uint16(i)), x)
				}
				if c.Err() != nil {
					return c.Err()
				}
				out.Emit(itemKey{Group: key}, v)
				for _, item := range items {
					if !item[2:].IsEmpty() {
						out.Emit(itemKey{key, item}, value{})
					}
				}
				return nil
			}, nil
		},
		GroupBy: []string{"Group"},
		SetupReduce: func(out *reparto.Output[table.Record]) (func(*reparto.Group[itemKey, value]) error, error) {
			w, t := g.newRowWriter(out), newTallies(&g.aggregates, &out.Task)
			return func(group *reparto.Group[itemKey, value]) error {
				total := newState()
				t.reset()
				for key, v := range group.All() {
					if len(key.Item) > 0 {
						t.addItem(key.Item)
					} else if v.State.Rows > 0 {
						total.merge(&g.aggregates, &v.State)
						t.addRanked(v.Ranked)
					}
				}
				return total.finish(w, t, group.Key().Group)
			}, nil
		},
		ParallelReduce: true,
	}.From(g.rows.source())
}

// rankedValues are all that rows bring if the aggregates are quantiles of one value, and count().
type rankedValues struct {
	Numbers agg.Numbers
	Tally   int64 // the rows, and then two bits for the kinds of their values
}

func (v *rankedValues) merge(other rankedValues) {
	v.Numbers.Merge(other.Numbers)
	v.Tally = (v.Tally + other.Tally&^3) | other.Tally&3
}

// groupRanked is groupStreamed for that common case, in which values travel packed.
func groupRanked(g *grouping) reparto.Source[table.Record] {
	return reparto.Job[table.Row, groupKey, rankedValues, table.Record]{
		Name: "group",
		SetupMap: func(out *reparto.Emitter[groupKey, rankedValues]) (func(table.Row) error, error) {
			c := g.newCursor(&out.Task)
			if len(g.keys) == 0 { // there is a row of totals even for no input
				out.Emit("", rankedValues{})
			}
			return func(row table.Row) error {
				if !c.start(row) {
					return c.Err()
				}
				switch key, v := c.groupKey(g.keys), c.Scalar(g.ranked[0]); {
				case c.Err() != nil:
					return c.Err()
				case v.Kind == expr.Missing:
					out.Emit(key, rankedValues{Tally: 1 << 2})
				default:
					out.Emit(key, rankedValues{agg.NumberOf(v.Number), 1<<2 | int64(v.Kind)})
				}
				return nil
			}, nil
		},
		Combine:      (*rankedValues).merge,
		CombineLimit: agg.NumbersLimit,
		SetupReduce: func(out *reparto.Output[table.Record]) (func(*reparto.Group[groupKey, rankedValues]) error, error) {
			w, t := g.newRowWriter(out), newTallies(&g.aggregates, &out.Task)
			return func(group *reparto.Group[groupKey, rankedValues]) error {
				total := fixedState[[0]slot, [0]pick]()
				t.reset()
				for v := range group.Values() {
					total.Rows, t.kinds[0] = total.Rows+v.Tally>>2, t.kinds[0]|expr.Kind(v.Tally&3)
					t.quantiles[0].AddAll(v.Numbers)
				}
				return total.finish(w, t, group.Key().bytes())
			}, nil
		},
		ParallelReduce: true,
	}.From(g.rows.source())
}

// tallies are a group's quantiles and distinct counts.
type tallies struct {
	quantiles []*agg.Quantiles
	kinds     []expr.Kind
	distinct  []int64
	lastItem  []byte
}

func newTallies(a *aggregates, task *reparto.Task) *tallies {
	t := &tallies{kinds: make([]expr.Kind, len(a.ranked)), distinct: make([]int64, len(a.counted))}
	for range a.ranked {
		t.quantiles = append(t.quantiles, agg.NewQuantiles(task, task.Memory()/int64(len(a.ranked))))
	}
	return t
}

func (t *tallies) reset() {
	for _, q := range t.quantiles {
		q.Reset()
	}
	clear(t.kinds)
	clear(t.distinct)
	t.lastItem = t.lastItem[:0]
}

func (t *tallies) addItem(item []byte) {
	if !bytes.Equal(item, t.lastItem) {
		t.distinct[binary.BigEndian.Uint16(item)]++
		t.lastItem = append(t.lastItem[:0], item...)
	}
}

func (t *tallies) addRanked(values []byte) {
	for i, q := range t.quantiles {
		var v expr.Value
		if v, values = expr.CutValue(values); v.Kind != expr.Missing {
			t.kinds[i] |= v.Kind
			q.Add(v.Number)
		}
	}
}

func (t *tallies) value(c *call) (v expr.Value, err error) {
	if c.needs == allItems {
		return expr.NumberValue(decimal.FromInt(t.distinct[c.at])), nil
	}
	switch v.Kind = t.kinds[c.at]; v.Kind {
	case bothKinds:
		err = errBothKinds
	case expr.Number, expr.Date:
		v.Number, err = t.quantiles[c.at].At(c.Fraction)
	}
	return v, err
}
