package kernels

import (
	"math"

	"github.com/spectro/spectro/internal/vec"
)

// A level is made from a square, which leaves float32's range long before a
// magnitude or a logarithm does. The CPU looks at each row for signs of that,
// and makes such a row again from scaled frames, with its levels in float64.

// leastTop returns the value under which the greatest of a row shows that squares may
// have vanished, or −1 if those would not count. It reports whether rows need a look at all.
func (o *STFT) leastTop() (least float32, checked bool) {
	gain, _ := o.gains()
	switch {
	case o.Output == OutputMagnitude:
		least = 1e-11 * gain
	case gain > 1:
		least = 1e-30 * gain
	}
	if least <= o.Log.Floor {
		least = -1
	}
	return least, o.Output == OutputMagnitude || gain != 1 || o.Bank != nil || o.Log != Log{}
}

// exactRow writes the whole of an item's row, Log and all. It reports false, and
// leaves dst alone, if the item's frames are silent or not finite.
func (s *stftWorker) exactRow(dst []float32, item int) bool {
	o := &s.op
	var levels []float64
	for f := s.firstFrame(item); f < s.firstFrame(item+1); f++ {
		frame := s.loadFrame(s.frames, f)
		if s.fft.real != nil {
			vec.Mul(frame, frame, s.window)
		}
		peak := vec.MaxOf(frame)
		vec.Scale(frame, frame, -1) // the sign changes no level
		if peak = max(peak, vec.MaxOf(frame)); peak == 0 {
			continue
		} else if !(peak <= math.MaxFloat32) {
			return false
		}
		if levels == nil {
			levels = make([]float64, s.bins)
		}
		s.poolExactly(levels, frame, min(max(math.Ilogb(float64(peak)), -126), 126))
	}
	if levels == nil {
		return false
	}
	for i := range dst {
		var v float64
		if o.Bank == nil {
			v = levels[i]
		} else {
			for j, w := range o.Bank.bands[i].Weights {
				v += float64(w) * levels[o.Bank.bands[i].Start+j]
			}
		}
		if o.Log != (Log{}) {
			v = float64(o.Log.Factor) * math.Log10(max(v, float64(o.Log.Floor)))
		}
		dst[i] = float32(v)
	}
	return true
}

// poolExactly pools into levels those of a frame whose peak is about 2^exponent.
func (s *stftWorker) poolExactly(levels []float64, frame []float32, exponent int) {
	spectrum := make([]float32, 2*s.bins)
	vec.Scale(frame, frame, float32(math.Ldexp(1, -exponent)))
	s.fft.transform(spectrum, frame, false, 1, s.work)
	undo := math.Ldexp(1, 2*exponent)
	for k := range levels {
		re, im := float64(spectrum[k]), float64(spectrum[s.bins+k])
		v, gain := (re*re+im*im)*undo, s.gain
		if s.op.Output == OutputMagnitude {
			v = math.Sqrt(v)
		}
		if k == 0 || 2*k == s.op.N {
			gain = s.edge
		}
		if v *= float64(gain); s.op.Max {
			levels[k] = max(levels[k], v)
		} else {
			levels[k] += v
		}
	}
}
