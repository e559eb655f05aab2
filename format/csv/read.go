package csv

import (
	"github.com/reparto/reparto"
	"github.com/reparto/reparto/table"
)

// Read returns the rows of files as structs, which [table.Structs] describes.
// It is the short form of [reparto.Read] for files that need no options.
func Read[T any](paths ...string) reparto.Source[T] {
	return reparto.Read(table.Structs[T](table.Options{Formats: []table.Format{Format{}}}), paths...)
}
