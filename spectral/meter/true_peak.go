package meter

import (
	"math"
	"slices"

	"github.com/spectro/spectro/internal/vec"
	"github.com/spectro/spectro/spectral/window"
)

// peakTaps is the length of the windowed sinc that gives a value between two samples.
const peakTaps = 32

// A peakFinder finds the greatest magnitude of signals at 192 kHz or more, or
// at eight times their rate. It does not interpolate where the taps would reach past
// an end, since a signal that is cut there would overshoot.
type peakFinder struct {
	phases  [][]float32
	gain    float32     // the most by which a phase can raise a magnitude
	recent  [][]float32 // each signal's last peakTaps−1 samples
	peak    float32
	x, y, z [blockLen + peakTaps]float32
}

func newPeakFinder(rate float64, signals int) (*peakFinder, error) {
	factor := int(min(math.Ceil(192000/rate), 8))
	taper, err := window.Kaiser(9).Symmetric().Values(factor*peakTaps + 1)
	if err != nil {
		return nil, err
	}
	f := &peakFinder{recent: make([][]float32, signals)}
	for phase := 1; phase < factor; phase++ {
		taps, gain := make([]float32, peakTaps), 0.0
		for k := range taps {
			t := math.Pi * (float64(k*factor+phase)/float64(factor) - peakTaps/2)
			tap := taper[k*factor+phase] * math.Sin(t) / t
			taps[k], gain = float32(tap), gain+math.Abs(tap)
		}
		f.phases, f.gain = append(f.phases, taps), max(f.gain, float32(gain))
	}
	return f, nil
}

func (f *peakFinder) push(signal int, chunk []float32) {
	for block := range slices.Chunk(chunk, blockLen) {
		x := append(append(f.x[:0], f.recent[signal]...), block...)
		f.recent[signal] = append(f.recent[signal][:0], x[max(0, len(x)-peakTaps+1):]...)
		top := f.magnitude(x)
		if f.peak = max(f.peak, top); top*f.gain <= f.peak || len(x) < peakTaps {
			continue
		}
		y := f.y[:len(x)-peakTaps+1]
		for _, taps := range f.phases {
			clear(y)
			vec.FIR(y, x, taps, 1)
			f.peak = max(f.peak, f.magnitude(y))
		}
	}
}

func (f *peakFinder) magnitude(x []float32) float32 {
	negated := f.z[:len(x)]
	vec.Scale(negated, x, -1)
	return max(vec.MaxOf(x), vec.MaxOf(negated))
}

func (f *peakFinder) flush() (peak float32) {
	peak, f.peak = f.peak, 0
	clear(f.recent)
	return peak
}
