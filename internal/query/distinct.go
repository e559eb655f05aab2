package query

import (
	"github.com/reparto/reparto"
	"github.com/reparto/reparto/agg"
	"github.com/reparto/reparto/internal/expr"
	"github.com/reparto/reparto/table"
)

// A firstRow is the row as it was typed if it has padded cells, and otherwise
// empty, because its key says the same.
type firstRow = agg.Placed[string]

// Distinct returns the first of each different row, in key order.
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
	rows := keyed(r, func(c *cursor) (expr.Key, firstRow, bool) {
		first := firstRow{At: c.task.Position()}
		if c.isPadded(terms) {
			first.Value = string(c.record())
		}
		return c.key(terms), first, true
	})
	return r.result(reparto.Job[table.Row, expr.Key, firstRow, table.Record]{
		Name: "distinct",
		SetupMap: func(out *reparto.Emitter[expr.Key, firstRow]) (func(table.Row) error, error) {
			return rows.SetupMap(&out.Task, out.Emit)
		},
		Combine: agg.First[string],
		SetupReduce: func(out *reparto.Output[table.Record]) (func(*reparto.Group[expr.Key, firstRow]) error, error) {
			var record table.Record
			return func(group *reparto.Group[expr.Key, firstRow]) (err error) {
				if record = append(record[:0], group.Value().Value...); len(record) == 0 {
					record, err = group.Key().AppendCells(record)
				}
				out.Write(record)
				return err
			}, nil
		},
		ParallelReduce: true,
	}.From(rows.Source)), nil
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
