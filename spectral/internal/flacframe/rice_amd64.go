//go:build !purego

package flacframe

import (
	"golang.org/x/sys/cpu"

	"github.com/spectro/spectro/internal/vec"
)

// Every processor with BMI2 has LZCNT too.
func hasRiceAssembly() bool { return vec.Active != vec.Plain && cpu.X86.HasBMI2 }

// riceAssembly is riceTriples for a group of 3, and ricePairs for 2. It takes under half
// their time, since Go's compiler may not use BMI2's shifts unless every processor has them.
//
//go:noescape
func riceAssembly(dst []int64, b []byte, pos, k, group uint) (done int, end uint)
