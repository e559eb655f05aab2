package query

import (
	"slices"

	"github.com/reparto/reparto"
	"github.com/reparto/reparto/decimal"
	"github.com/reparto/reparto/internal/expr"
	"github.com/reparto/reparto/table"
)

// A sheet evaluates a batch of rows a column at a time. The usual cells are read
// in one tight loop, and the cursor takes the rest.
type sheet struct {
	*cursor
	records []table.Row
	batch   interface {
		Drop(i int, err error)
		Dropped(i int) bool
		Position(i int) reparto.Position
	}

	all, rest []int  // indexes of rows
	unusual   []bool // for each row, whether some part of its key was not plain text
	numbers   []reparto.Null[decimal.Decimal]
	values    []expr.Value
}

// byColumns returns a job's SetupBatch, which gives fill the rows that meet --where.
func byColumns[K, V any](r *rows, setup func(out *reparto.Emitter[K, V]) func(s *sheet, keys []K, values []V)) func(*reparto.Emitter[K, V]) (func(*reparto.Batch[table.Row, K, V]), error) {
	return func(out *reparto.Emitter[K, V]) (func(*reparto.Batch[table.Row, K, V]), error) {
		s, fill := &sheet{cursor: r.newCursor(&out.Task)}, setup(out)
		return func(batch *reparto.Batch[table.Row, K, V]) {
			s.records, s.batch = batch.Records, batch
			for len(s.all) < len(s.records) {
				s.all = append(s.all, len(s.all))
			}
			if s.where != nil {
				for i, row := range s.records {
					if !s.start(row) {
						batch.Drop(i, s.Err())
					}
				}
			}
			fill(s, batch.Keys, batch.Values)
		}, nil
	}
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

func (s *sheet) every() []int { return s.all[:len(s.records)] }

// each moves the cursor to some rows in turn, and drops those at which visit fails.
func (s *sheet) each(rows []int, visit func(i int)) {
	for _, i := range rows {
		if s.batch.Dropped(i) {
			continue
		}
		s.Start(s.records[i])
		if visit(i); s.Err() != nil {
			s.batch.Drop(i, s.Err())
		}
	}
}

// keys sets the key of each row, in the memory that the keys have.
func (s *sheet) keys(keys []expr.Key, terms []term) {
	const usual, mostKept = 64, 1 << 10
	var room []byte
	for i, key := range keys {
		if keys[i] = keys[i][:0]; key == nil || cap(key) > mostKept {
			room = slices.Grow(room, usual*(len(keys)-i))
			keys[i], room = room[:0:usual], room[usual:usual]
		}
	}
	s.unusual = append(s.unusual[:0], make([]bool, len(keys))...)
	for _, t := range terms {
		rest := s.every()
		if cell, isCell := t.Cell(); isCell && !t.descending {
			s.rest = table.AppendKeys(keys, s.records, cell, s.rest[:0])
			rest = s.rest
		}
		s.each(rest, func(i int) { keys[i], s.unusual[i] = s.appendKey(slices.Grow(keys[i], usual/2), t), true })
	}
}

// column returns what evaluate gives for each row, which for a cell that is a
// number must be that number. The values are valid until the next call.
func (s *sheet) column(x *expr.Expr, evaluate func(*expr.Env, *expr.Expr) expr.Value) []expr.Value {
	n, rest := len(s.records), s.every()
	s.values = resize(s.values, n)
	values := s.values
	if cell, isCell := x.Cell(); isCell {
		s.numbers = resize(s.numbers, n)
		s.rest = table.Numbers(s.numbers, s.records, cell, s.rest[:0])
		rest = s.rest
		for i, number := range s.numbers[:len(values)] {
			var kind expr.Kind
			if number.Valid {
				kind = expr.Number
			}
			values[i] = expr.Value{Kind: kind, Number: number.Value}
		}
	}
	s.each(rest, func(i int) { values[i] = evaluate(&s.Env, x) })
	return values
}
