package query

import (
	"github.com/reparto/reparto"
	"github.com/reparto/reparto/agg"
	"github.com/reparto/reparto/internal/expr"
	"github.com/reparto/reparto/table"
)

// Distinct returns each different row, in key order.
func Distinct(in Input, options Options) (Result, error) {
	r, err := passedRows(in, options)
	if err != nil {
		return Result{}, err
	}
	terms := r.selected
	if terms == nil {
		if terms, err = columnTerms(r.scope, in.Columns); err != nil {
			return Result{}, err
		}
	}
	// The value is the row as it was typed if it has padded cells. Otherwise it is
	// empty, because the key says the same, and so is preferred.
	return r.result(reparto.Job[table.Row, expr.Key, string, table.Record]{
		Name: "distinct",
		SetupMap: func(out *reparto.Emitter[expr.Key, string]) (func(table.Row) error, error) {
			c := r.newCursor(&out.Task)
			return func(row table.Row) error {
				if !c.start(row) {
					return c.Err()
				}
				key, typed := c.key(terms), ""
				if r.typed || c.isPadded(terms) {
					typed = c.strings.Make(c.record())
				}
				if c.Err() == nil {
					out.Emit(key, typed)
				}
				return c.Err()
			}, nil
		},
		Combine: agg.Min[string],
		SetupReduce: func(out *reparto.Output[table.Record]) (func(*reparto.Group[expr.Key, string]) error, error) {
			var record table.Record
			return func(group *reparto.Group[expr.Key, string]) (err error) {
				if record = append(record[:0], group.Value()...); len(record) == 0 {
					record, err = group.Key().AppendCells(record)
				}
				out.Write(record)
				return err
			}, nil
		},
		ParallelReduce: true,
	}.From(r.source())), nil
}

func columnTerms(scope *expr.Scope, columns []string) (terms []term, err error) {
	terms = make([]term, len(columns))
	for i := 0; i < len(columns) && err == nil; i++ {
		terms[i].Expr, err = scope.Column(columns[i])
	}
	return terms, err
}

func (c *cursor) isPadded(terms []term) bool {
	for _, t := range terms {
		if i, isCell := t.Cell(); isCell && len(c.Row().Text(i)) != len(c.Row().Raw(i)) {
			return true
		}
	}
	return false
}
