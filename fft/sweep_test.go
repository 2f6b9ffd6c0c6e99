package fft_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spectro/spectro/fft"
	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/internal/reference"
	"github.com/spectro/spectro/kernels"
)

// TestSweep checks a numbered series of seeded transforms of every kind, of
// lengths up to 2^24 and beyond. SPECTRO_SWEEP is how many, or a range such as
// 400-450. The subtests gpu, limited (WebGPU's default limits) and cpu each have
// a series of their own.
//
// It is meant for a hardware GPU. Most of the time there goes into compiling,
// of which a process does one at a time, so give each core a range:
//
//	go test -c ./fft
//	seq 0 40 600 | xargs -P 16 -n 1 sh -c 'SPECTRO_SWEEP=$0-$(($0+40)) ./fft.test -test.run Sweep/gpu'
func TestSweep(t *testing.T) {
	setting := os.Getenv("SPECTRO_SWEEP")
	if setting == "" {
		t.Skip("set SPECTRO_SWEEP to the number of transforms to check")
	}
	if !strings.Contains(setting, "-") {
		setting = "0-" + setting
	}
	var from, to int
	if _, err := fmt.Sscanf(setting, "%d-%d", &from, &to); err != nil || from >= to {
		t.Fatalf("SPECTRO_SWEEP is %q; want a count, or a range such as 400-450", os.Getenv("SPECTRO_SWEEP"))
	}
	for seed, device := range []struct {
		name   string
		config kernels.Config
	}{
		{"gpu", kernels.Config{Backend: kernels.GPU}},
		{"limited", kernels.Config{Backend: kernels.GPU, DefaultLimits: true}},
		{"cpu", kernels.Config{Backend: kernels.CPU}},
	} {
		t.Run(device.name, func(t *testing.T) {
			dev := devtest.Open(t, device.config)
			for i := from; i < to; i++ {
				c := sweepCase(rand.New(rand.NewPCG(uint64(i), uint64(seed))), i)
				t.Run(fmt.Sprint(i, ":", c), func(t *testing.T) { c.sweep(t, dev) })
			}
		})
	}
}

func (c transform) sweep(t *testing.T, dev *kernels.Device) {
	// Races between a kernel's threads need a busy device to show.
	c.copies = max(c.copies, 1+1<<20/(c.rows*c.rowLen()))
	if info := dev.Info(); info.Software && c.copies*c.rows*c.rowLen() > info.BufferLimit/16 {
		t.Skipf("it may not fit in %d bytes", info.BufferLimit)
	}
	var worst float64
	if n := c.shape[0]; len(c.shape) == 1 && n > 2048 && (n > 1<<17 || !smooth(n, 13)) {
		worst = c.checkSampled(t, dev)
	} else {
		worst = c.check(t, dev)
	}
	if t.Logf("error %.2e, bound %g, %v on %s", worst, c.bound(), c, dev.Info().Name); t.Failed() {
		t.Log(c.plan(t, dev))
	}
}

// sweepCase returns the i-th transform of a sweep. The largest are spaced out,
// so that no range holds many.
func sweepCase(rng *rand.Rand, i int) transform {
	largest := []transform{
		of(complexFFT, 1<<20), of(complexFFT, 1<<24), of(complexFFT, 16777213), of(realFFT, 1<<24),
		of(realFFT, 1000003), of(complexFFT, 14348907), of(realFFT, 2*1000003), of(complexFFT, 1<<22),
		{kind: complexFFT, shape: []int{512}, copies: 70001}, // more workgroups than a grid has along one side
		of(complexFFT, 1024, 1024), of(realFFT, 1080, 1920), of(complexFFT, 100, 96, 128), of(complexFFT, 1_000_000),
	}
	if i%40 == 39 && i/40 < len(largest) {
		return largest[i/40].times(1).align()
	}
	length := func(fromBits, toBits float64) int {
		n := int(math.Exp2(fromBits + (toBits-fromBits)*rng.Float64()))
		if rng.IntN(3) > 0 {
			return smoothNear(rng, n)
		}
		return n
	}
	c := of([]kind{complexFFT, complexFFT, realFFT}[rng.IntN(3)], length(11, 19))
	switch i % 10 {
	case 0:
		c.shape[0] = 1 + i/10
	case 1, 4, 7: // most lengths in use fit a workgroup
		c.shape[0] = length(5, 13)
	case 3:
		c.shape, c.axes = []int{length(1, 11), length(1, 7)}, [][]int{nil, nil, {0}}[rng.IntN(3)]
	case 6:
		c.shape, c.axes = []int{length(1, 5), length(1, 6), length(1, 5)}, [][]int{nil, nil, {0}, {1}, {0, 2}}[rng.IntN(5)]
	case 8:
		c = of(dct, length(1, 11))
	}
	c.aligned, c.scaling = rng.IntN(2) == 0, fft.Scaling(rng.IntN(4))
	return c.times(1 + 4096/c.rowLen() + rng.IntN(3))
}

// smoothNear returns a random length from n/2 to n with no prime factor above 13.
func smoothNear(rng *rand.Rand, n int) int {
	m := 1
	for 2*m <= n {
		if radix := []int{2, 2, 2, 2, 2, 3, 3, 5, 5, 7, 11, 13}[rng.IntN(12)]; m*radix <= n {
			m *= radix
		}
	}
	return m
}

// checkSampled is check for rows that gonum is slow at. It measures the forward
// transform of the last row by sampled bins, and all rows by a round trip.
func (c transform) checkSampled(t *testing.T, dev *kernels.Device) float64 {
	t.Helper()
	c.scaling = fft.ScaleInverse
	p, x, n, offset := c.plan(t, dev), slices.Repeat(c.signal(), c.copies), c.shape[0], c.offset()
	src := devtest.GuardedAt(t, dev, offset, x)
	dst := devtest.GuardedAt(t, dev, offset, devtest.NaNs(p.OutputLen(len(x))))
	devtest.Run(t, dev, p.ForwardOp(dst, src))

	row, bins := x[len(x)-c.rowLen():], p.OutputLen(c.rowLen())/2
	signal := reference.Complex(row[:n])
	if c.kind == complexFFT {
		signal = got(fft.Join(signal, row, n))(t)
	}
	spectrum := got(fft.Join[complex128](nil, devtest.Read(t, dst.Slice(dst.Len()-2*bins, dst.Len())), bins))(t)
	e := reference.SampledError(spectrum, signal)
	if !(e <= c.bound()) {
		t.Errorf("the relative error of sampled bins is %.3g, over %g", e, c.bound())
	}

	must(t, src.Write(devtest.NaNs(len(x))))
	devtest.Run(t, dev, p.InverseOp(src, dst))
	near(t, "round trip", devtest.Read(t, src), x, 2*c.bound())
	return e
}
