package kernels_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/internal/recipe"
	"github.com/spectro/spectro/kernels"
)

// A drawnPlan is a transform and the sizes of its buffers.
type drawnPlan struct {
	name           string
	dstLen, srcLen int
	op             func(dst, src kernels.Buffer) kernels.Op
	sumRounding    float64 // of a sum that follows the transform, which the back ends take in different orders
}

func complexPlan(op kernels.FFT) drawnPlan {
	size := 2 * op.N * max(op.Width, 1) * 3
	name := fmt.Sprintf("FFT %dx%d planes=%t inverse=%t", op.N, op.Width, op.Planes, op.Inverse)
	return drawnPlan{name, size, size, func(dst, src kernels.Buffer) kernels.Op {
		op.Dst, op.Src = dst, src
		return op
	}, 0}
}

// drawLength returns a length of about 2^lo to 2^hi. Three in four have only small factors.
func drawLength(rng *rand.Rand, lo, hi float64) int {
	n := int(math.Exp2(lo + (hi-lo)*rng.Float64()))
	for smooth := rng.IntN(4) > 0; smooth && !recipe.Smooth(n); {
		n++
	}
	return n
}

// drawPlan returns the i-th transform, of up to about 2^bits points.
func drawPlan(i int, bits float64) drawnPlan {
	rng := rand.New(rand.NewPCG(uint64(i), 16))
	n, inverse := drawLength(rng, 6, bits), rng.IntN(2) == 0
	switch i % 6 {
	case 0:
		dstLen, srcLen := 3*2*(n/2+1), 3*n
		if inverse {
			dstLen, srcLen = srcLen, dstLen
		}
		return drawnPlan{fmt.Sprintf("RealFFT %d inverse=%t", n, inverse), dstLen, srcLen, func(dst, src kernels.Buffer) kernels.Op {
			return kernels.RealFFT{Dst: dst, Src: src, N: n, Inverse: inverse}
		}, 0}
	case 1:
		return drawnPlan{fmt.Sprintf("DCT %d inverse=%t", n, inverse), 3 * n, 3 * n, func(dst, src kernels.Buffer) kernels.Op {
			return kernels.DCT{Dst: dst, Src: src, N: n, Inverse: inverse, Orthogonal: true}
		}, 0}
	case 2, 3:
		height := drawLength(rng, 2, bits-4)
		return complexPlan(kernels.FFT{N: height, Width: max(n/height, 2), Planes: i%6 == 3, Inverse: inverse})
	default:
		return complexPlan(kernels.FFT{N: n, Inverse: inverse})
	}
}

// Each length has kernels of its own, and a driver's compiler may get just a few of them wrong.
func TestStressDrawnPlans(t *testing.T) {
	gpu := devtest.SharedGPU(t)
	var plans []drawnPlan
	if fullStress {
		// The back ends have differed at these lengths.
		for _, n := range []int{9503, 15436, 15625, 21870} {
			plans = append(plans, complexPlan(kernels.FFT{N: n}))
		}
	}
	for i := range quickOrFull(6, 600) {
		plans = append(plans, drawPlan(i, float64(quickOrFull(8, 16))))
	}
	// Bluestein's zeros must also be there in a frame that reaches past its signal.
	plans = append(plans, framesPlan(kernels.STFT{N: 101, Hop: 33, Start: -50}, plainFrames))
	for i := range quickOrFull(0, 800) {
		plans = append(plans, drawFused(i, 13))
	}
	for _, p := range plans {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			// The slowest routes take three transforms on each back end.
			op := func(dst, src kernels.Buffer) kernels.Op { return kernels.AsOnHardware{Op: p.op(dst, src)} }
			if e := difference(t, gpu, 0, p.dstLen, p.srcLen, op); e > 6e-7+p.sumRounding {
				t.Errorf("the back ends differ by %.2g", e)
			}
		})
	}
}
