package csv

import (
	"regexp"
	"sync"
)

// lazy compiles a pattern when it is first used. Most files need few, and a small job would notice.
func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
