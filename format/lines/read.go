package lines

import "github.com/reparto/reparto"

// Read returns the lines of UTF-8 files. It is the short form of [reparto.Read] with [Format].
func Read(paths ...string) reparto.Source[string] {
	return reparto.Read(Format{}, paths...)
}
