package spectral

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/spectro/spectro/internal/vec"
	"github.com/spectro/spectro/kernels"
)

// Powers are squares, so float32 holds them only for samples from about 1e-19
// to 1e19. Work is done as if the samples were of a usual size, and the little
// that shows otherwise is done again with care. So usual samples pay nothing.

// ErrRange means that a result is too large or too small for a float32.
var ErrRange = errors.New("the result is out of float32's range")

// Between these, a power has room to be summed, and 160 dB of room below.
const leastPower, mostPower = 1e-21, 1e30

// exponentOf returns the power of two that is nearest to a peak, within what a
// float32 factor can undo. It is 0 for silence, and for what is not finite.
func exponentOf(peak float32) int {
	if peak == 0 || peak > math.MaxFloat32 {
		return 0
	}
	return min(max(math.Ilogb(float64(peak)), -126), 126)
}

// scaledDown returns the job, on the CPU, for the signal whose track i is divided by 2^exponents[i].
func (j job) scaledDown(exponents [2]int) job {
	op := j.op
	j.dev, j.op = nil, func(dst, a, b kernels.Buffer, at, from int64, count int) kernels.Op {
		var ops kernels.Sequence
		for i, x := range []*kernels.Buffer{&a, &b} {
			if n := x.Len(); n > 0 {
				scaled := kernels.Temp(n)
				ops = append(ops, kernels.Pool{Dst: scaled, Src: *x, Width: n, Group: 1, Scale: float32(math.Ldexp(1, -exponents[i]))})
				*x = scaled
			}
		}
		return append(ops, op(dst, a, b, at, from, count))
	}
	return j
}

// sampleLimits say which samples an operation is wrong for on a GPU, whose squares
// are all float32. The CPU's kernel is right for any.
type sampleLimits int

const (
	anySamples sampleLimits = iota
	notHuge                 // levels have a floor, which faint samples lie under
	notHugeOrFaint
)

// run calls do with dev and then, if that is a GPU and some samples pass the
// limits, with the CPU. The host looks at them while the GPU works.
func (l sampleLimits) run(dev *kernels.Device, signals [][]float32, do func(*kernels.Device) error) error {
	if l == anySamples || dev.Info().Backend == kernels.CPU {
		return do(dev)
	}
	var passed atomic.Bool
	var looking sync.WaitGroup
	const share = 1 << 18 // samples that are worth a goroutine
	samples := 0
	for _, x := range signals {
		samples += len(x)
	}
	threads := min(1+samples/share, 4)
	for thread := range threads {
		looking.Go(func() {
			for _, x := range signals {
				if l.passedBy(x[len(x)/threads*thread:][:len(x)/threads+len(x)%threads]) {
					passed.Store(true)
				}
			}
		})
	}
	err := do(dev)
	if looking.Wait(); err == nil && passed.Load() {
		return do(nil)
	}
	return err
}

func (l sampleLimits) passedBy(x []float32) bool {
	for piece := range slices.Chunk(x, 1024) {
		energy := vec.Dot(piece, piece)
		if energy > 1e18 || l == notHugeOrFaint && energy < 1e-22 && slices.ContainsFunc(piece, func(v float32) bool { return v != 0 }) {
			return true
		}
	}
	return false
}

// peaks returns the greatest magnitude in each track of the held samples and a chunk.
func (f *framer) peaks(chunk tracks) (peaks [2]float32) {
	for i := range peaks {
		held, _ := peakOf(f.held[i])
		fresh, _ := peakOf(chunk[i])
		peaks[i] = max(held, fresh)
	}
	return peaks
}

// Narrow appends values to dst as float32s. It returns [ErrRange] if the greatest
// finite magnitude among them would overflow, or lose its precision. Lesser
// values may still become 0.
func Narrow(dst []float32, values []float64) ([]float32, error) {
	var top float64
	for _, v := range values {
		if v = math.Abs(v); v > top && v <= math.MaxFloat64 {
			top = v
		}
	}
	if top > math.MaxFloat32 || top > 0 && top < 0x1p-126 {
		return dst, fmt.Errorf("spectral: %w: its greatest value is %.3g; scale the samples nearer to 1", ErrRange, top)
	}
	for _, v := range values {
		dst = append(dst, float32(v))
	}
	return dst, nil
}
