//go:build !purego

#include "textflag.h"

#define window AX // the next bits, at the top
#define held   CX // how many of them are counted; more of the stream may follow them
#define before R14 // held, at the start of this group
#define src    SI // the first byte that is not counted
#define out    DI
#define srcEnd R8 // the last place with eight bytes
#define outEnd R9 // the last place with room for a group
#define low    R10 // k
#define tail   R11 // k + 1: the stop bit and the low bits
#define down   R12 // 63 - k
#define stride R13 // bytes of a group

// CODE takes one from the window. If it does not fit, held goes below zero.
#define CODE(at) \
	LZCNTQ window, BX       \
	SHLXQ  BX, window, DX   \
	SHLXQ  tail, DX, window \
	SUBQ   BX, held         \
	SUBQ   tail, held       \
	SHRXQ  down, DX, DX     \
	DECQ   BX               \
	SHLXQ  low, BX, BX      \
	ADDQ   BX, DX           \
	SHRQ   $1, DX           \
	SBBQ   BX, BX           \
	XORQ   BX, DX           \
	MOVQ   DX, at(out)

// func riceAssembly(dst []int64, b []byte, pos, k, group uint) (done int, end uint)
TEXT ·riceAssembly(SB), NOSPLIT, $0-88
	MOVQ group+64(FP), stride
	SHLQ $3, stride
	MOVQ dst_base+0(FP), out
	MOVQ dst_len+8(FP), outEnd
	MOVQ pos+48(FP), CX
	MOVQ CX, end+80(FP)
	MOVQ $0, done+72(FP)
	MOVQ CX, src
	SHRQ $3, src
	MOVQ b_len+32(FP), srcEnd
	SUBQ $8, srcEnd
	SHLQ $3, outEnd
	SUBQ stride, outEnd
	JLT  none
	CMPQ src, srcEnd
	JGE  none
	ADDQ out, outEnd
	ADDQ b_base+24(FP), src
	ADDQ b_base+24(FP), srcEnd
	MOVQ k+56(FP), low
	LEAQ 1(low), tail
	MOVQ $63, down
	SUBQ low, down

	// The window starts with the rest of one byte.
	MOVBQZX (src), window
	INCQ    src
	ANDQ    $7, CX
	SHLQ    $56, window
	SHLXQ   CX, window, window
	NEGQ    held
	ADDQ    $8, held

next:
	// Whole bytes fill it to 56 bits or more. Their address does not wait for the last group's lengths.
	MOVQ   (src), DX
	BSWAPQ DX
	SHRXQ  held, DX, DX
	ORQ    DX, window
	MOVQ   held, DX
	XORQ   $63, DX
	SHRQ   $3, DX
	ADDQ   DX, src
	ORQ    $56, held
	MOVQ   held, before
	CODE(0)
	CODE(8)
	CMPQ   stride, $16
	JEQ    check
	CODE(16)

check:
	TESTQ held, held
	JMI   misfit
	ADDQ  stride, out
	CMPQ  out, outEnd
	JHI   finish
	CMPQ  src, srcEnd
	JLS   next
	JMP   finish

misfit:
	MOVQ before, held

finish:
	SUBQ dst_base+0(FP), out
	SHRQ $3, out
	MOVQ out, done+72(FP)
	SUBQ b_base+24(FP), src
	SHLQ $3, src
	SUBQ held, src
	MOVQ src, end+80(FP)

none:
	RET
