package fft

import (
	"fmt"
	"math"
	"slices"
)

// Scaling says which direction of a transform is divided by its size: the
// product of the lengths transformed, or 2n for a cosine transform.
type Scaling int

// The scalings, with numpy's names for them.
const (
	ScaleInverse Scaling = iota // the inverse is divided by the size ("backward"); the default
	ScaleNone                   // neither is, as in gonum and FFTW
	ScaleOrtho                  // both are divided by its square root, which preserves energy ("ortho")
	ScaleForward                // the forward transform is divided by the size ("forward")
)

// String returns "inverse", "none", "ortho" or "forward".
func (s Scaling) String() string {
	if !s.valid() {
		return fmt.Sprintf("Scaling(%d)", int(s))
	}
	return [...]string{"inverse", "none", "ortho", "forward"}[s]
}

func (s Scaling) valid() bool { return s >= ScaleInverse && s <= ScaleForward }

// factors returns what each direction is multiplied by.
func (s Scaling) factors(size int) [2]float32 {
	whole, root := float32(1/float64(size)), float32(1/math.Sqrt(float64(size)))
	return [...][2]float32{
		ScaleInverse: {forward: 1, inverse: whole},
		ScaleNone:    {forward: 1, inverse: 1},
		ScaleOrtho:   {forward: root, inverse: root},
		ScaleForward: {forward: whole, inverse: 1},
	}[s]
}

// An Option changes a setting of a plan. If several change the same one, the
// last counts. A nil Option changes nothing.
type Option func(*settings)

type settings struct {
	scaling Scaling
	radix2  bool
	axes    []int // nil: all
}

func settingsOf(opts []Option) settings {
	var s settings
	for _, opt := range opts {
		if opt != nil {
			opt(&s)
		}
	}
	return s
}

// WithScaling sets the scaling, which is otherwise [ScaleInverse].
func WithScaling(scaling Scaling) Option {
	return func(s *settings) { s.scaling = scaling }
}

// WithAxes transforms only along the given axes, in any order, and not along
// all. Axes count from 0, or back from the last, which is -1.
func WithAxes(axes ...int) Option {
	axes = append([]int{}, axes...) // never nil
	return func(s *settings) { s.axes = axes }
}

// WithRadix2 runs the textbook radix-2 kernel on a GPU in place of the tuned
// ones, for study and as a baseline. It suits only a complex transform of
// rows whose length is a power of two up to 1024. The CPU runs its usual kernels.
func WithRadix2() Option {
	return func(s *settings) { s.radix2 = true }
}

const maxRadix2 = 1024

// axesOf returns the axes to transform in a shape of the given rank, last first.
func (s settings) axesOf(rank int) ([]int, error) {
	var axes []int
	if s.axes == nil {
		for axis := range rank {
			axes = append(axes, axis)
		}
	}
	for _, given := range s.axes {
		if given < -rank || given >= rank {
			return nil, fmt.Errorf("fft: axis %d is out of range; want %d to %d", given, -rank, rank-1)
		}
		axis := (given + rank) % rank
		if slices.Contains(axes, axis) {
			return nil, fmt.Errorf("fft: the axes %v name axis %d twice", s.axes, axis)
		}
		axes = append(axes, axis)
	}
	if len(axes) == 0 {
		return nil, fmt.Errorf("fft: WithAxes was given no axis; want one or more from 0 to %d", rank-1)
	}
	slices.Sort(axes)
	slices.Reverse(axes)
	return axes, nil
}
