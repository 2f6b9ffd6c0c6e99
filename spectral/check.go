package spectral

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spectro/spectro/kernels"
)

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// saturatedProduct returns a·b for a, b ≥ 0, or the largest int if that would overflow.
func saturatedProduct(a, b int) int {
	if b > 0 && a > math.MaxInt/b {
		return math.MaxInt
	}
	return a * b
}

var errZero = errors.New("spectral: this plan or stream is a zero value; make it with its New function")

func checkLen(name string, got, want int) error {
	if got != want {
		return fmt.Errorf("spectral: %s holds %d float32s; want %d", name, got, want)
	}
	return nil
}

// checkSplit refuses a complex signal that is not a whole split row.
func checkSplit(name string, floats int, iq bool) error {
	if iq && floats%2 != 0 {
		return fmt.Errorf("spectral: %s holds %d float32s; I/Q data is n reals and then n imaginaries, an even number", name, floats)
	}
	return nil
}

// checkFrames refuses data that is not whole frames of width values.
func checkFrames(name string, floats, width int) error {
	if floats%width != 0 {
		return fmt.Errorf("spectral: %s holds %d float32s; want whole frames of %d", name, floats, width)
	}
	return nil
}

// Within these rates, a quantity per Hz and its inverse both fit a float32 with room to spare.
const minRate, maxRate = 1e-18, 1e18

func checkRate(rate float64) error {
	if !(rate >= minRate && rate <= maxRate) {
		return fmt.Errorf("spectral: Rate is %g; want the sample rate in Hz, from %g to %g", rate, minRate, maxRate)
	}
	return nil
}

// checkSlices refuses a destination that has the wrong length or overlaps the source.
func checkSlices(dst, src []float32, outputLen int) error {
	return cmp.Or(checkLen("dst", len(dst), outputLen), checkApart(dst, src))
}

// idle returns the op for no work, which still refuses a buffer that is missing or unusable.
func idle(dst, src kernels.Buffer) kernels.Op {
	if err := cmp.Or(dst.Err(), src.Err()); err != nil {
		return kernels.Fail(fmt.Errorf("spectral: %w", err))
	}
	return kernels.Sequence{}
}

var errOverlap = errors.New("spectral: dst overlaps the input; they must be separate")

// checkApart refuses a destination that shares memory with the source. An op
// sees only one block of each, and so cannot tell.
func checkApart(dst, src []float32) error {
	if overlap(dst, src) {
		return errOverlap
	}
	return nil
}

func overlap(a, b []float32) bool { return kernels.Wrap(a).Overlaps(kernels.Wrap(b)) }

// safeFrom returns chunk, or a copy if appending to dst could overwrite it.
func safeFrom(dst, chunk []float32) []float32 {
	if overlap(dst[len(dst):cap(dst)], chunk) {
		return slices.Clone(chunk)
	}
	return chunk
}

// streamError returns a stream's earlier failure, or else that of ctx. A stream
// asks even when a chunk gives the device no work.
func streamError(ctx context.Context, earlier error) error {
	if earlier != nil || ctx == nil {
		return earlier
	}
	return ctx.Err()
}

// enumName returns the name of a value of an enumeration that counts from 0.
func enumName(kind string, v int, names ...string) string {
	if v < 0 || v >= len(names) {
		return fmt.Sprintf("%s(%d)", kind, v)
	}
	return names[v]
}
