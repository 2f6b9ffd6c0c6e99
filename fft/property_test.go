package fft_test

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/spectro/spectro/fft"
	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/internal/reference"
	"github.com/spectro/spectro/kernels"
)

// gonum is quadratic at primes, so these are checked by sampled bins and by
// what must hold of any DFT.
func TestLargePrime(t *testing.T) {
	t.Parallel()
	n, bound := 65537, 5e-7
	if testing.Short() {
		n = 12347
	}
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		p := of(complexFFT, n).plan(t, dev)
		dft := func(x []complex128) []complex128 {
			return got(fft.Join[complex128](nil, forward(t, p, got(fft.Split(nil, x, n))(t)), n))(t)
		}
		within := func(what string, e, bound float64) {
			if !(e <= bound) {
				t.Errorf("%s: the relative error is %.3g, over %g", what, e, bound)
			}
		}
		x, y := got(fft.Join[complex128](nil, devtest.Noise(1, 2*n), n))(t), got(fft.Join[complex128](nil, devtest.Noise(2, 2*n), n))(t)
		fx, fy := dft(x), dft(y)
		within("sampled bins", reference.SampledError(fx, x), bound)

		const delay = 12345
		impulse, mix := make([]complex128, n), make([]complex128, n)
		ramp, wantMix, wantDelayed := make([]complex128, n), make([]complex128, n), make([]complex128, n)
		impulse[delay] = 1
		var energy, binEnergy float64
		for k := range n {
			ramp[k] = cmplx.Rect(1, -2*math.Pi*float64(k*delay%n)/float64(n))
			mix[k], wantMix[k] = 2*x[k]-1i*y[k], 2*fx[k]-1i*fy[k]
			wantDelayed[k] = fx[k] * ramp[k]
			energy += real(x[k] * cmplx.Conj(x[k]))
			binEnergy += real(fx[k] * cmplx.Conj(fx[k]))
		}
		within("impulse", reference.Error(dft(impulse), ramp), bound)
		// Each side of these two has an error of its own.
		within("linearity", reference.Error(dft(mix), wantMix), math.Sqrt2*bound)
		within("shift", reference.Error(dft(slices.Concat(x[n-delay:], x[:n-delay])), wantDelayed), math.Sqrt2*bound)
		within("Parseval", math.Abs(math.Sqrt(binEnergy/float64(n)/energy)-1), bound)
	})
}

func TestRowsDoNotMix(t *testing.T) {
	const rows = 11
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		for _, c := range []transform{
			of(complexFFT, 16), of(complexFFT, 21), of(complexFFT, 37), of(complexFFT, 44100),
			of(realFFT, 15), of(realFFT, 400), of(realFFT, 74), of(dct, 15), of(realFFT, 6, 15),
		} {
			for _, d := range c.times(rows).directions(t, c.plan(t, dev)) {
				clean, dirty := make([]float32, len(d.want)), make([]float32, len(d.want))
				must(t, d.slices(clean, d.src))
				in, out := len(d.src)/rows, len(d.want)/rows
				d.src[in+1], d.src[4*in+1], d.src[8*in+1] = float32(math.NaN()), 1e30, float32(math.Inf(1))
				must(t, d.slices(dirty, d.src))
				for row := range rows {
					same := slices.Equal(dirty[row*out:][:out], clean[row*out:][:out])
					if spoiled := row == 1 || row == 4 || row == 8; same == spoiled {
						t.Errorf("%v %s: row %d was spoiled: %t; its result changed: %t", c, d.name, row, spoiled, !same)
					}
				}
			}
		}
	})
}

func TestRealEdgeBinsHaveNoImaginaryPart(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		for _, n := range []int{1, 2, 15, 74, 400} {
			c, bins := of(realFFT, n).times(1), n/2+1
			p, x := c.plan(t, dev), c.signal()
			spectrum := forward(t, p, x)
			for _, k := range []int{0, n / 2}[:2-n%2] {
				if spectrum[bins+k] != 0 {
					t.Errorf("n = %d: bin %d has the imaginary part %g", n, k, spectrum[bins+k])
				}
				spectrum[bins+k] = 1e6
			}
			back := make([]float32, n)
			must(t, p.Inverse(back, spectrum))
			near(t, c.String()+" ignoring them", back, x, 2*c.bound())
		}
	})
}
