package fft_test

import (
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/spectro/spectro/fft"
	"github.com/spectro/spectro/internal/devtest"
)

// These are the equivalences that docs/gonum.md lists.
func TestNamesFromGonum(t *testing.T) {
	const bound = 3e-7
	none := fft.WithScaling(fft.ScaleNone)
	for _, n := range []int{15, 16} {
		row := devtest.Noise(n, 2*n)
		x, z := row[:n], got(fft.Join[complex64](nil, row, n))(t)
		seq, cseq := got(fft.Convert[float64](nil, x))(t), got(fft.Join[complex128](nil, row, n))(t)
		same := func(what string, have []complex64, want []complex128) {
			near(t, what, got(fft.Split(nil, have, len(have)))(t), got(fft.Split(nil, want, len(want)))(t), bound)
		}

		c, r, q := fourier.NewCmplxFFT(n), fourier.NewFFT(n), fourier.NewQuarterWaveFFT(n)
		same("Forward", got(fft.Forward(z, none))(t), c.Coefficients(nil, cseq))
		same("Inverse", got(fft.Inverse(z, none))(t), c.Sequence(nil, cseq))
		same("ForwardReal", got(fft.ForwardReal(x, none))(t), r.Coefficients(nil, seq))
		near(t, "InverseReal", got(fft.InverseReal(z[:n/2+1], n, none))(t), r.Sequence(nil, cseq[:n/2+1]), bound)
		near(t, "InverseDCT", got(fft.InverseDCT(x, none))(t), q.CosCoefficients(nil, seq), bound)
		twice := got(fft.ForwardDCT(x, none))(t)
		for i := range twice {
			twice[i] *= 2
		}
		near(t, "ForwardDCT", twice, q.CosSequence(nil, seq), bound)

		shifted, want := got(fft.Frequencies(n, 1))(t), make([]float64, n)
		fft.Shift(shifted)
		for i := range want {
			want[i] = c.Freq(c.ShiftIdx(i))
		}
		if e := devtest.RelErr(shifted, want); e > 1e-15 {
			t.Errorf("the shifted frequencies are %v; want %v", shifted, want)
		}
	}
}
