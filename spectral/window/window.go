// Package window describes the tapers that are applied to a frame before its
// Fourier transform.
//
// A [Window] is a shape without a length. It is periodic unless made
// [Window.Symmetric]: the periodic window of n points is the symmetric one of
// n+1 without its last point, which is what overlapping frames and the DFT
// want. Filter design wants the symmetric one. The values are those of
// scipy.signal.get_window.
package window

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	gonum "gonum.org/v1/gonum/dsp/window"
)

// maxLen is the longest window, the size of the largest transform.
const maxLen = 1 << 26

// maxBeta keeps I₀(β), which grows as exp(β), inside float64.
const maxBeta = 700

// A Window is the shape of a taper. The zero Window has the values of [Hann].
type Window struct {
	shape     shape
	param     float64
	custom    *[]float64 // a pointer keeps Window comparable
	symmetric bool
}

type shape int

const (
	hann shape = iota + 1
	hamming
	blackman
	blackmanHarris
	flatTop
	rectangular
	kaiser
	tukey
	gaussian
	custom
)

// Hann returns the window 0.5 − 0.5·cos(2πk/n). Its highest side lobe is at
// −31 dB and its noise bandwidth is 1.5 bins.
func Hann() Window { return Window{shape: hann} }

// Hamming returns the window 0.54 − 0.46·cos(2πk/n). Its highest side lobe is
// at −43 dB and its noise bandwidth is 1.36 bins.
func Hamming() Window { return Window{shape: hamming} }

// Blackman returns the window 0.42 − 0.5·cos(2πk/n) + 0.08·cos(4πk/n). Its
// highest side lobe is at −58 dB and its noise bandwidth is 1.73 bins.
func Blackman() Window { return Window{shape: blackman} }

// BlackmanHarris returns the four-term cosine window whose highest side lobe
// is at −92 dB. Its noise bandwidth is 2.00 bins.
func BlackmanHarris() Window { return Window{shape: blackmanHarris} }

// FlatTop returns the five-term cosine window that reads a tone's level to
// 0.01 dB wherever it falls between bins. Its noise bandwidth is 3.77 bins.
func FlatTop() Window { return Window{shape: flatTop} }

// Rectangular returns the window that is 1 throughout. Its highest side lobe
// is at −13 dB and its noise bandwidth is 1 bin.
func Rectangular() Window { return Window{shape: rectangular} }

// Kaiser returns the window I₀(β·√(1−x²))/I₀(β) for x from −1 to 1. A beta of
// 0 is rectangular, 8.6 is close to [Blackman], and the largest is 700.
func Kaiser(beta float64) Window { return Window{shape: kaiser, param: beta} }

// Tukey returns a flat window whose ends, together the fraction alpha of its
// length, are halves of a Hann window. An alpha of 0 is rectangular and 1 is
// [Hann].
func Tukey(alpha float64) Window { return Window{shape: tukey, param: alpha} }

// Gaussian returns the window exp(−d²/2σ²), where d is the distance from the
// centre. As in scipy, sigma is in samples; 0 means an eighth of the length.
func Gaussian(sigma float64) Window { return Window{shape: gaussian, param: sigma} }

// Custom returns a window of exactly these values, which are copied. It has
// only their length, and [Window.Symmetric] does not change it.
func Custom(values []float64) Window {
	values = slices.Clone(values)
	return Window{shape: custom, custom: &values}
}

// Symmetric returns the form of w whose first and last values are equal.
func (w Window) Symmetric() Window {
	w.shape = cmp.Or(w.shape, hann)
	w.symmetric = true
	return w
}

// Len returns the length of a [Custom] window, and 0 for the others, which
// take any length.
func (w Window) Len() int {
	if w.custom == nil {
		return 0
	}
	return len(*w.custom)
}

// Values returns the n points of w in a new slice.
func (w Window) Values(n int) ([]float64, error) {
	if err := w.check(); err != nil {
		return nil, err
	}
	switch {
	case n < 1 || n > maxLen:
		return nil, fmt.Errorf("window: length is %d; want 1 to %d", n, maxLen)
	case w.shape == custom && n != w.Len():
		return nil, fmt.Errorf("window: length is %d, but the custom window has %d values", n, w.Len())
	case w.shape == custom:
		return slices.Clone(*w.custom), nil
	case n == 1:
		return []float64{1}, nil
	}
	points := n + 1
	if w.symmetric {
		points = n
	}
	return gonum.NewValues(w.taper(n, points), points)[:n], nil
}

// taper returns the function that multiplies a sequence of the given number
// of points by the symmetric form of the window of length n.
func (w Window) taper(n, points int) func([]float64) []float64 {
	switch w.shape {
	case hamming:
		return gonum.Hamming
	case blackman:
		return gonum.Blackman
	case blackmanHarris:
		return gonum.BlackmanHarris
	case flatTop:
		return gonum.FlatTop
	case rectangular:
		return gonum.Rectangular
	case kaiser:
		return kaiserTaper(w.param)
	case tukey:
		return gonum.Tukey{Alpha: w.param}.Transform
	case gaussian:
		// gonum measures sigma in half-lengths.
		return gonum.Gaussian{Sigma: 2 * cmp.Or(w.param, float64(n)/8) / float64(points-1)}.Transform
	default:
		return gonum.Hann
	}
}

// check validates the parameter. The comparisons are written to fail on NaN.
func (w Window) check() error {
	p := w.param
	switch {
	case w.shape == kaiser && !(p >= 0 && p <= maxBeta):
		return fmt.Errorf("window: Kaiser beta is %g; want 0 to %d", p, maxBeta)
	case w.shape == tukey && !(p >= 0 && p <= 1):
		return fmt.Errorf("window: Tukey alpha is %g; want 0 to 1", p)
	case w.shape == gaussian && p != 0 && !(p >= 0.5 && p <= math.MaxFloat32):
		return fmt.Errorf("window: Gaussian sigma is %g; want a number of samples, at least 0.5", p)
	case w.shape != custom:
		return nil
	case w.Len() == 0:
		return errors.New("window: the custom window has no values")
	}
	for i, v := range *w.custom {
		if !(math.Abs(v) <= math.MaxFloat32) {
			return fmt.Errorf("window: value %d of the custom window is %g; want a finite float32", i, v)
		}
	}
	return nil
}

func kaiserTaper(beta float64) func([]float64) []float64 {
	return func(seq []float64) []float64 {
		half, peak := float64(len(seq)-1)/2, besselI0(beta)
		for i := range seq {
			x := (float64(i) - half) / half
			seq[i] *= besselI0(beta*math.Sqrt((1-x)*(1+x))) / peak
		}
		return seq
	}
}

// besselI0 sums the series Σ ((x/2)^k / k!)², whose terms are all positive.
func besselI0(x float64) float64 {
	sum, term := 1.0, 1.0
	for k := 1.0; term > sum*1e-17; k++ {
		term *= x * x / (4 * k * k)
		sum += term
	}
	return sum
}
