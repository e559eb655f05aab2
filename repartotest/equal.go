package repartotest

import (
	"reflect"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// sameness overlooks what the derived codecs do not keep. A type's Equal method decides for it.
var sameness = cmp.Options{
	cmp.Exporter(func(reflect.Type) bool { return true }),
	cmpopts.EquateEmpty(),
	cmpopts.EquateNaNs(),
	cmp.FilterPath(isAbsentValue, cmp.Ignore()),
}

func equal[T any](a, b T) bool { return cmp.Equal(a, b, sameness) }

func diff[T any](a, b T) string { return cmp.Diff(a, b, sameness) }

// isAbsentValue reports whether a path ends at the Value of two Nulls that are not Valid.
func isAbsentValue(path cmp.Path) bool {
	if field, ok := path.Last().(cmp.StructField); !ok || field.Index() != 0 {
		return false
	}
	parent := path.Index(-2)
	if t := parent.Type(); t.NumField() != 2 || t.Field(1).Tag.Get("codec") != "null" {
		return false
	}
	a, b := parent.Values()
	return !a.Field(1).Bool() && !b.Field(1).Bool()
}
