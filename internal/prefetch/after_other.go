//go:build !amd64 || purego

package prefetch

// After does nothing, since a load that is not needed yet would only wait.
func After(*byte) {}
