package parquet

import (
	"errors"

	"github.com/reparto/reparto/internal/logical"
)

// An assembler puts nested values together from the leaves that hold their
// parts. A node's first leaf says, by its levels, whether the node is present
// and whether it repeats.
type assembler struct {
	chunks []*chunk // nil for the leaves that are not read
	limit  int
	json   []byte
	err    error
}

func (a *assembler) first(n *node) *chunk { return a.chunks[n.leaves[0].column] }

// nested returns a field of the next row as JSON, or nothing if it is null.
func (a *assembler) nested(field *node) []byte {
	for _, leaf := range field.leaves {
		if _, repetition := a.chunks[leaf.column].levels(); repetition != 0 {
			a.chunks[leaf.column].fail(errors.New("its parts disagree on where a row starts"))
		}
	}
	if a.json = a.appendField(a.json[:0], field); string(a.json) == "null" {
		return nil
	}
	return a.json
}

func (a *assembler) appendField(dst []byte, n *node) []byte {
	definition, _ := a.first(n).levels()
	present := definition >= n.definition
	if !present {
		for _, leaf := range n.leaves {
			a.chunks[leaf.column].next()
		}
	}
	if !n.repeated {
		if !present {
			return append(dst, "null"...)
		}
		return a.appendValue(dst, n)
	}

	brackets := "[]"
	if n.shape == asEntry {
		brackets = "{}"
	}
	dst = append(dst, brackets[0])
	for present && a.err == nil && len(dst) <= a.limit {
		dst = append(a.appendValue(dst, n), ',')
		_, repetition := a.first(n).levels()
		present = repetition == n.repetition
	}
	return logical.Close(dst, brackets[1])
}

// appendValue appends one value of a node that is present.
func (a *assembler) appendValue(dst []byte, n *node) []byte {
	if len(dst) > a.limit {
		return append(dst, '?') // the caller refuses the row
	}
	start := len(dst)
	switch n.shape {
	case asLeaf:
		return n.typ.ToJSON(append(dst, a.first(n).next()...), start)
	case asChild:
		return a.appendField(dst, n.children[0])
	case asEntry:
		if dst = a.appendField(dst, n.children[0]); len(dst) == start || dst[start] != '"' {
			dst = logical.Quote(dst, start)
		}
		return a.appendField(append(dst, ':'), n.children[1])
	default:
		dst = append(dst, '{')
		for _, child := range n.children {
			dst = append(logical.Quote(append(dst, child.name...), len(dst)), ':')
			dst = append(a.appendField(dst, child), ',')
		}
		return logical.Close(dst, '}')
	}
}

// finish checks that the rows have used every value.
func (a *assembler) finish() {
	for _, c := range a.chunks {
		if c != nil && c.more() {
			c.fail(errors.New("it has more values than the row group has rows"))
		}
	}
}

func (a *assembler) close() {
	for _, c := range a.chunks {
		if c != nil {
			c.close()
		}
	}
}
