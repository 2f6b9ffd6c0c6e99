//go:build !purego

package vec

import "golang.org/x/sys/cpu"

// AVX2 says whether the AVX2+FMA assembly runs, here and in the CPU's FFT.
// Only tests may clear it.
var AVX2 = cpu.X86.HasAVX2 && cpu.X86.HasFMA
