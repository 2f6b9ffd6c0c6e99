package kernels

import (
	"fmt"
	"strings"

	"github.com/spectro/spectro/internal/cpufft"
)

// These give Program.String the passes that a transform takes on the CPU.

func (op FFT) cpuPasses() string {
	if op.Width > 0 {
		return cpufft.Complex(op.N).ColumnString()
	}
	return cpufft.Complex(op.N).String()
}

func (op RealFFT) cpuPasses() string {
	return strings.TrimPrefix(cpufft.Real(op.N).String(), "real ")
}

func (op DCT) cpuPasses() string { return fmt.Sprintf("reorder, %v, twiddle", cpufft.Real(op.N)) }
