package fft_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/spectro/spectro/fft"
	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
)

// cases runs on both back ends. A software GPU takes up to a second to compile
// each kernel, so lengths are reused wherever the length is not the point.
func cases() []transform {
	var list []transform
	for n := 1; n <= 8192; n *= 2 {
		c := of(complexFFT, n).times(max(3, 2000/n+1))
		c.aligned = n != 8 && n != 64 && n != 512
		list = append(list, c)
	}
	for _, s := range []fft.Scaling{fft.ScaleInverse, fft.ScaleNone, fft.ScaleOrtho, fft.ScaleForward} {
		list = append(list, of(complexFFT, 8).scaled(s), of(realFFT, 6).scaled(s).times(20), of(dct, 6).scaled(s).times(20))
	}
	return append(list,
		of(complexFFT, 1).byRadix2(), of(complexFFT, 2).byRadix2().times(50),
		of(complexFFT, 64).byRadix2().scaled(fft.ScaleOrtho), of(complexFFT, 1024).byRadix2(),
		// Every radix, Bluestein, and several passes.
		of(complexFFT, 400).align(), of(complexFFT, 3*7).times(70), of(complexFFT, 11*13), of(complexFFT, 53).times(9),
		of(complexFFT, 44100).times(2),
		// More rows than a grid has workgroups along one side.
		of(complexFFT, 2).byRadix2().times(65537), of(complexFFT, 8).times(70001),

		of(realFFT, 1), of(realFFT, 2), of(realFFT, 15).times(70), of(realFFT, 400).align(), of(realFFT, 106),
		of(dct, 1), of(dct, 2).scaled(fft.ScaleOrtho), of(dct, 15).scaled(fft.ScaleOrtho).times(70), of(dct, 400),

		of(complexFFT, 6, 8), of(complexFFT, 6, 8).scaled(fft.ScaleOrtho).along(0), of(complexFFT, 6, 8).along(1),
		of(complexFFT, 5, 6, 8).scaled(fft.ScaleForward), of(complexFFT, 5, 6, 8).along(0), of(complexFFT, 5, 6, 8).along(1),
		of(complexFFT, 5, 6, 8).along(0, 2), of(complexFFT, 37, 1),
		of(realFFT, 6, 15), of(realFFT, 5, 6, 15).scaled(fft.ScaleOrtho), of(realFFT, 5, 6, 15).along(2),
		of(realFFT, 15, 4, 3).along(0), of(realFFT, 5, 6, 8).along(0, 1),
	)
}

func TestAgainstGonum(t *testing.T) {
	t.Parallel()
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		for _, c := range cases() {
			t.Run(c.String(), func(t *testing.T) { c.check(t, dev) })
		}
	})
}

func TestEveryLengthOnCPU(t *testing.T) {
	t.Parallel()
	for n := 1; n <= 1024; n++ {
		if testing.Short() && n > 64 && n%97 != 0 {
			continue
		}
		rows := max(1, 256/n)
		of(complexFFT, n).times(rows).checkSlices(t, nil)
		of(realFFT, n).times(rows).checkSlices(t, nil)
		if n <= 128 {
			of(dct, n).times(rows).checkSlices(t, nil)
		}
	}
}

func TestShapesOnCPU(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		c := of([]kind{complexFFT, realFFT}[rng.IntN(2)]).scaled(fft.Scaling(rng.IntN(4))).times(1 + rng.IntN(3))
		for axis := range 2 + rng.IntN(3) {
			c.shape = append(c.shape, 1+rng.IntN([]int{4, 12, 40}[(axis+c.rows)%3]))
			if rng.IntN(3) > 0 {
				c.axes = append(c.axes, axis)
			}
		}
		c.checkSlices(t, nil)
	}
}

// Under these limits modest lengths already need each kind of plan of several
// kernels: decimation, Bluestein, and long real rows.
func TestDefaultLimits(t *testing.T) {
	t.Parallel()
	dev := devtest.GPU(t, kernels.Config{DefaultLimits: true})
	rng := rand.New(rand.NewPCG(3, 4))
	type planKind struct{ bluestein, severalKernels bool }
	reached := map[planKind]bool{}
	for _, c := range []transform{
		of(complexFFT, 4096).align(), of(complexFFT, 8192), of(complexFFT, 16384), of(complexFFT, 4801).times(2), of(realFFT, 21000),
		of(complexFFT, 1024, 7).along(0),
		of(complexFFT, smoothNear(rng, 300)), of(complexFFT, smoothNear(rng, 2000)), of(complexFFT, 53*(1+rng.IntN(10))),
	} {
		t.Run(c.String(), func(t *testing.T) { c.check(t, dev) })
		passes := c.plan(t, dev).String()
		reached[planKind{strings.Contains(passes, "Bluestein"), strings.Count(passes, "\n") > 1}] = true
	}
	if len(reached) != 4 {
		t.Errorf("the lengths reach only these kinds of plan: %+v", reached)
	}
}

func TestSlicesLargerThanTheArena(t *testing.T) {
	const arena = 1 << 20
	for _, backend := range []kernels.Backend{kernels.CPU, kernels.GPU} {
		t.Run(backend.String(), func(t *testing.T) {
			dev := devtest.Open(t, kernels.Config{Backend: backend, ArenaLimit: arena})
			for _, c := range []transform{of(complexFFT, 256), of(realFFT, 400), of(dct, 400), of(realFFT, 6, 15)} {
				c.times(arena/3/c.rowLen()).checkSlices(t, dev)
			}
			// One array that is larger than the arena, but whose rows are not.
			of(complexFFT, 600, 256).along(1).times(1).checkSlices(t, dev)
			of(realFFT, 3000, 15, 4, 3).along(1).times(1).checkSlices(t, dev)
			// One that fits only once.
			of(complexFFT, 256, 256).times(2).checkSlices(t, dev)
			// Resident arrays that take several pieces of scratch.
			of(realFFT, 6, 15).times(400).check(t, dev)
			of(dct, 400).times(50).check(t, dev)
		})
	}
}

func TestOpsChain(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		c := of(realFFT, 6, 15)
		p, x := c.plan(t, dev), c.signal()
		spectrum, back := kernels.Temp(p.OutputLen(len(x))), devtest.NaNs(len(x))
		program := got(dev.Compile(p.ForwardOp(spectrum, kernels.Wrap(x)), p.InverseOp(kernels.Wrap(back), spectrum)))(t)
		for range 2 {
			slices.Reverse(x)
			must(t, program.Run(t.Context()))
			near(t, "round trip", back, x, 2*c.bound())
		}
	})
}

func TestPlanIsSafeForConcurrentUse(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		p := of(realFFT, 6, 15).plan(t, dev)
		var wg sync.WaitGroup
		for seed := range 8 {
			x := devtest.Noise(seed, (seed+1)*6*15)
			want := forward(t, p, x)
			wg.Go(func() {
				for range 20 {
					dst := make([]float32, len(want))
					if err := p.Forward(dst, x); err != nil || !slices.Equal(dst, want) {
						t.Errorf("goroutine %d got another result (error %v)", seed, err)
					}
				}
			})
		}
		wg.Wait()
	})
}

func TestStringListsThePasses(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		lines := strings.Split(of(complexFFT, 5, 6, 8).along(0, 2).plan(t, dev).String(), "\n")
		if len(lines) != 3 || lines[0] != "complex FFT of 5×6×8 points along the axes [0 2], scaling inverse" ||
			!strings.Contains(lines[1], "8") || !strings.Contains(lines[2], "5") {
			t.Errorf("the plan prints as %q", lines)
		}
	})
}

func BenchmarkForward(b *testing.B) {
	for _, c := range []transform{of(complexFFT, 8), of(complexFFT, 1024), of(realFFT, 1024), of(dct, 1024), of(complexFFT, 256, 256)} {
		b.Run(c.String(), func(b *testing.B) {
			p, x := c.plan(b, nil), c.times(1).signal()
			dst := make([]float32, p.OutputLen(len(x)))
			b.ReportAllocs()
			for b.Loop() {
				if err := p.Forward(dst, x); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
