//go:build !purego

package prefetch

// After asks for two cache lines a little way after p, which need not exist.
//
//go:noescape
func After(p *byte)
