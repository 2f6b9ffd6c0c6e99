//go:build !purego

package vec

import "golang.org/x/sys/cpu"

func vectorSets() []Set {
	switch x := &cpu.X86; {
	case !x.HasAVX2 || !x.HasFMA:
		return nil
	case x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512BW && x.HasAVX512VL && x.HasBMI2:
		return []Set{AVX512, AVX2}
	}
	return []Set{AVX2}
}
