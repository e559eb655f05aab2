//go:build !purego

package scan

import "golang.org/x/sys/cpu"

var vector = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT

func classify(dst []class, text []byte, separator byte) bool {
	if vector {
		return classifyAVX2(dst, text[:64*len(dst)], separator)
	}
	return classifyGo(dst, text, separator)
}

func spaces(dst []uint64, text []byte) {
	if vector {
		spacesAVX2(dst, text[:64*len(dst)])
		return
	}
	spacesGo(dst, text)
}

func flatten(dst []uint32, masks []uint64, base uint32) int {
	if vector {
		return flattenAVX2(dst, masks, base)
	}
	return flattenGo(dst, masks, base)
}
