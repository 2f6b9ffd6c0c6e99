package spectral

import (
	"cmp"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/spectro/spectro/fft"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral/window"
)

// frameSizes are the lengths that every framed analysis is configured by.
type frameSizes struct{ n, windowLen, hop int }

// resolve fills in the defaults and validates. N and the window's length
// default to each other.
func (s frameSizes) resolve(w window.Window, defaultN int, defaultHop func(windowLen int) int) (frameSizes, error) {
	s.n = cmp.Or(s.n, s.windowLen, w.Len(), defaultN)
	s.windowLen = cmp.Or(s.windowLen, w.Len(), s.n)
	s.hop = cmp.Or(s.hop, defaultHop(s.windowLen))
	switch {
	case s.windowLen < 1 && s.windowLen != s.n:
		return s, fmt.Errorf("spectral: the window length is %d; want 1 to the FFT size, %d", s.windowLen, s.n)
	case s.n < 1 || s.n > kernels.MaxFFT:
		return s, fmt.Errorf("spectral: the FFT size is %d; want 1 to %d", s.n, kernels.MaxFFT)
	case s.windowLen > s.n:
		return s, fmt.Errorf("spectral: the window length, %d, is more than the FFT size, %d", s.windowLen, s.n)
	case s.hop < 1 || s.hop > kernels.MaxFFT:
		return s, fmt.Errorf("spectral: the hop is %d; want 1 to %d samples", s.hop, kernels.MaxFFT)
	}
	return s, nil
}

// A taper is a window's values, placed in a frame.
type taper struct {
	frame        kernels.Buffer // n values
	sum, squares float64
}

// newTaper returns the window of the given length, offset into a frame of n
// zeros, and its values.
func newTaper(w window.Window, length, offset, n int) (taper, []float64, error) {
	values, err := w.Values(length)
	if err != nil {
		return taper{}, nil, fmt.Errorf("spectral: %w", err)
	}
	t := taper{sum: floats.Sum(values), squares: floats.Dot(values, values)}
	if t.squares < 1e-24 {
		return taper{}, nil, fmt.Errorf("spectral: the %v window of length %d is zero throughout", w, length)
	}
	frame := make([]float32, n)
	for i, v := range values {
		frame[offset+i] = float32(v)
	}
	t.frame = kernels.Constant(frame)
	return t, values, nil
}

// toneGain returns 1/(Σw)², which turns |X|² into the power of a complex tone on that bin.
func (t taper) toneGain() (float64, error) {
	if math.Abs(t.sum) < 1e-6*math.Sqrt(t.squares) {
		return 0, fmt.Errorf("spectral: the window's values sum to %g, so it gives a tone no level; use one with a positive sum", t.sum)
	}
	gain := 1 / (t.sum * t.sum)
	return gain, checkGain(gain)
}

// checkGain refuses a factor of power that leaves float32 no room to apply it, or to divide it by a count of frames.
func checkGain(gain float64) error {
	if !(gain > 1e-24 && gain < 1e24) {
		return fmt.Errorf("spectral: the window and rate scale power by %g, which is out of float32's reach; want values nearer 1", gain)
	}
	return nil
}

// countBins returns the number of bins in a transform of n real or I/Q samples.
func countBins(n int, iq bool) int {
	if iq || n == 0 {
		return n
	}
	return n/2 + 1
}

// binFrequencies returns the frequency of each of those bins. A plan has checked n and rate.
func binFrequencies(n int, rate float64, iq bool) []float64 {
	frequencies := fft.RealFrequencies
	if iq {
		frequencies = fft.Frequencies
	}
	hz, _ := frequencies(n, rate)
	return hz
}
