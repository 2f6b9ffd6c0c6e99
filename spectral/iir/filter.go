// Package iir designs and applies recursive filters, as cascades of
// second-order sections with float64 state. Designs and results are those of
// scipy.signal's iirfilter, iirnotch, sosfilt and sosfiltfilt.
//
// A recursive filter costs a few operations a sample however narrow it is, and
// can run causally, but each sample waits for the last: it runs on the CPU, on
// the calling goroutine. A sample that is not finite spoils all that follow.
package iir

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"slices"
)

// A Section has the transfer function (B0 + B1/z + B2/z²) / (1 + A1/z + A2/z²).
type Section struct{ B0, B1, B2, A1, A2 float64 }

// response works in powers of 1−1/z, which keeps its precision for poles near 0 Hz.
func (s Section) response(cycles float64) complex128 {
	sin, cos := math.Sincos(math.Pi * cycles)
	d := complex(2*sin*sin, 2*sin*cos)
	at := func(c0, c1, c2 float64) complex128 {
		return complex(c0+c1+c2, 0) + d*(complex(-c1-2*c2, 0)+d*complex(c2, 0))
	}
	return at(s.B0, s.B1, s.B2) / at(1, s.A1, s.A2)
}

// radius returns the greater magnitude of the poles.
func (s Section) radius() float64 {
	root := cmplx.Sqrt(complex(s.A1*s.A1-4*s.A2, 0))
	return cmplx.Abs(complex(math.Abs(s.A1), 0)+root) / 2
}

// A Filter is a stable cascade of sections. It is immutable, and safe for concurrent use.
type Filter struct{ sections []Section }

var errZero = errors.New("iir: this filter or stream is a zero value; make it with New, Design or Notch")

// New returns the filter that applies the sections in turn. They must be finite and stable.
func New(sections ...Section) (*Filter, error) {
	if len(sections) == 0 {
		return nil, errors.New("iir: a filter needs at least one section")
	}
	for i, s := range sections {
		if size := math.Abs(s.B0) + math.Abs(s.B1) + math.Abs(s.B2); !(size <= math.MaxFloat64 && s.A2 < 1 && math.Abs(s.A1) < 1+s.A2) {
			return nil, fmt.Errorf("iir: section %d is %+v; want finite values, with the poles inside the unit circle", i, s)
		}
	}
	return &Filter{slices.Clone(sections)}, nil
}

// Sections returns a copy of the filter's sections.
func (f *Filter) Sections() []Section { return slices.Clone(f.sections) }

// Response returns the gain and phase at a frequency in cycles a sample, which is Hz over the rate.
func (f *Filter) Response(cycles float64) complex128 {
	h := complex(1, 0)
	for _, s := range f.sections {
		h *= s.response(cycles)
	}
	return h
}

// memory returns the samples in which the filter's ringing falls by 200 dB.
func (f *Filter) memory() int {
	var radius float64
	for _, s := range f.sections {
		radius = max(radius, s.radius())
	}
	return int(min(math.Abs(10*math.Ln10/math.Log(radius)), 1<<29)) + 2*len(f.sections)
}

// A State is a filter part of the way through a float64 signal. It is for one
// goroutine. The zero State leaves a signal as it is.
type State struct {
	sections []Section    // the filter's, each divided by its B0
	gain     float64      // the product of those
	past     [][2]float64 // the last two inputs of each section, and then the last two outputs
}

// NewState returns the filter at rest.
func (f *Filter) NewState() *State {
	s := &State{f.Sections(), 1, make([][2]float64, len(f.sections)+1)}
	for i, c := range s.sections {
		if gain := s.gain * c.B0; math.Abs(gain) > 1e-200 && math.Abs(gain) < 1e20 {
			s.sections[i], s.gain = Section{1, c.B1 / c.B0, c.B2 / c.B0, c.A1, c.A2}, gain
		}
	}
	return s
}

// Settle puts the filter in the state that an input which has always been level would leave.
func (s *State) Settle(level float64) {
	for i := range s.past {
		if s.past[i] = [2]float64{level, level}; i < len(s.sections) {
			level *= real(s.sections[i].response(0))
		}
	}
}

// blockLen samples stay in the nearest cache while all the sections pass over them.
const blockLen = 1024

// Filter replaces the next samples of the signal by the filter's output. It allocates nothing.
func (s *State) Filter(x []float64) {
	for len(x) > 0 && len(s.sections) > 0 {
		block := x[:max(min(len(x), blockLen)&^1, 1)]
		x = x[len(block):]
		var out [2]float64
		for i := 0; i < len(s.sections); i += 2 {
			c, gain := s.sections[i:], 1.0
			if len(c) <= 2 {
				gain = s.gain
			}
			switch {
			case len(c) == 1:
				s.past[i], out = oneSection(block, &c[0], s.past[i], s.past[i+1], gain)
			case c[0].plain() && c[1].plain() && len(block)%2 == 0:
				s.past[i], s.past[i+1], out = twoPlainSections(block, (*[2]Section)(c), (*[3][2]float64)(s.past[i:]), gain)
			default:
				s.past[i], s.past[i+1], out = twoSections(block, (*[2]Section)(c), (*[3][2]float64)(s.past[i:]), gain)
			}
		}
		s.past[len(s.sections)] = out
		// Ringing that decays into float64's subnormal numbers would stay there, and slow
		// some processors a hundredfold. It is dropped long after float32 has lost it.
		for i, p := range s.past {
			if math.Abs(p[0])+math.Abs(p[1]) < 1e-90 {
				s.past[i] = [2]float64{}
			}
		}
	}
}

// The sections are in direct form I, with the last output added last: a sample
// then waits for the one before it for only a product and a sum.

func oneSection(x []float64, c *Section, in, out [2]float64, gain float64) (_, _ [2]float64) {
	x1, x2, y1, y2 := in[0], in[1], out[0], out[1]
	for i, v := range x {
		y := c.B0*v + c.B1*x1 + c.B2*x2 - c.A2*y2 - c.A1*y1
		x[i], x1, x2, y1, y2 = gain*y, v, x1, y, y1
	}
	return [2]float64{x1, x2}, [2]float64{y1, y2}
}

// twoSections fills that wait with a second section's work.
func twoSections(x []float64, c *[2]Section, past *[3][2]float64, gain float64) (_, _, _ [2]float64) {
	x1, x2, m1, m2, y1, y2 := past[0][0], past[0][1], past[1][0], past[1][1], past[2][0], past[2][1]
	for i, v := range x {
		m := c[0].B2*x2 + c[0].B1*x1 + c[0].B0*v - c[0].A2*m2 - c[0].A1*m1
		y := c[1].B2*m2 + c[1].B1*m1 + c[1].B0*m - c[1].A2*y2 - c[1].A1*y1
		x[i], x1, x2, m1, m2, y1, y2 = gain*y, v, x1, m, m1, y, y1
	}
	return [2]float64{x1, x2}, [2]float64{m1, m2}, [2]float64{y1, y2}
}

// plain reports whether the section's zeros are a pair on the unit circle, as nearly all of a design's are.
func (s Section) plain() bool { return s.B0 == 1 && s.B2 == 1 }

// twoPlainSections is twoSections without the products by 1. It takes two samples
// a turn, so that the newer and the older values change roles and not places.
func twoPlainSections(x []float64, c *[2]Section, past *[3][2]float64, gain float64) (_, _, _ [2]float64) {
	x1, x2, m1, m2, y1, y2 := past[0][0], past[0][1], past[1][0], past[1][1], past[2][0], past[2][1]
	for i := 0; i < len(x)-1; i += 2 {
		u, v := x[i], x[i+1]
		m := x2 + c[0].B1*x1 + u - c[0].A2*m2 - c[0].A1*m1
		y2 = m2 + c[1].B1*m1 + m - c[1].A2*y2 - c[1].A1*y1
		n := x1 + c[0].B1*u + v - c[0].A2*m1 - c[0].A1*m
		y1 = m1 + c[1].B1*m + n - c[1].A2*y1 - c[1].A1*y2
		x[i], x[i+1], x1, x2, m1, m2 = gain*y2, gain*y1, v, u, n, m
	}
	return [2]float64{x1, x2}, [2]float64{m1, m2}, [2]float64{y1, y2}
}
