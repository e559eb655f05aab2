//go:build !purego

#include "textflag.h"

// func After(p *byte)
TEXT ·After(SB), NOSPLIT, $0-8
	MOVQ       p+0(FP), AX
	PREFETCHT0 128(AX)
	PREFETCHT0 192(AX)
	RET
