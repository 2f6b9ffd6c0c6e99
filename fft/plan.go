package fft

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/spectro/spectro/kernels"
)

// MaxLen is the greatest length of a transform along one axis.
const MaxLen = kernels.MaxFFT

// maxPoints bounds a whole array, so that its size in bytes fits an int with room to spare.
const maxPoints = 1 << min(40, bits.UintSize-5)

// A Plan is a transform of one kind and shape on one device, and its inverse.
// It is immutable, safe for concurrent use and needs no Close.
type Plan struct {
	dev     *kernels.Device
	kind    kind
	scaling Scaling
	radix2  bool
	shape   []int // of the signal
	bins    []int // the shape of the spectrum
	axes    []int // last first; a real transform halves axes[0]

	// By direction.
	srcLen [2]int     // the float32s of a source of the plan's shape
	rowLen [2]int     // of a row of it: all that lies from the first transformed axis on
	scale  [2]float32 // the factor on the result
}

type kind int

const (
	complexKind kind = iota
	realKind
	cosineKind
)

func (k kind) String() string { return [...]string{"complex FFT", "real FFT", "DCT"}[k] }

type direction int

const (
	forward direction = iota
	inverse
)

// New plans the complex transform of split rows of n points, for any n from 1
// to [MaxLen]. A nil device is the CPU. A row that cannot fit in the device's
// arena is refused with [kernels.ErrArenaFull].
func New(dev *kernels.Device, n int, opts ...Option) (*Plan, error) {
	return newPlan(dev, complexKind, []int{n}, settingsOf(opts))
}

// NewReal plans the transform of rows of n reals, even or odd, to split rows of
// n/2+1 bins. The inverse ignores the imaginary parts of bin 0 and, for even n,
// of bin n/2. Neither direction works in place. The rest is as for [New].
func NewReal(dev *kernels.Device, n int, opts ...Option) (*Plan, error) {
	return newPlan(dev, realKind, []int{n}, settingsOf(opts))
}

// NewND plans the complex transform of arrays of the given shape, along every
// axis or those of [WithAxes]. An array takes the place of a row in all that
// is said of plans, but only its part from the first transformed axis on need
// fit in the arena.
func NewND(dev *kernels.Device, shape []int, opts ...Option) (*Plan, error) {
	return newPlan(dev, complexKind, shape, settingsOf(opts))
}

// NewRealND is [NewND] for arrays of reals. As in numpy's rfftn, the spectrum
// is a complex array in which the last transformed axis has n/2+1 bins.
// Neither direction works in place.
func NewRealND(dev *kernels.Device, shape []int, opts ...Option) (*Plan, error) {
	return newPlan(dev, realKind, shape, settingsOf(opts))
}

// NewDCT plans the cosine transform of rows of n reals. Forward is the DCT-II,
//
//	X[k] = 2·Σ x[j]·cos(π·k·(2j+1)/2n)
//
// and Inverse is the DCT-III divided by 2n; they equal scipy.fft's dct and idct
// under each of its scalings, so [ScaleOrtho] also divides X[0] by √2. With
// [ScaleNone], Inverse is scipy's dct of type 3. The rest is as for [New].
func NewDCT(dev *kernels.Device, n int, opts ...Option) (*Plan, error) {
	return newPlan(dev, cosineKind, []int{n}, settingsOf(opts))
}

func newPlan(dev *kernels.Device, k kind, shape []int, s settings) (*Plan, error) {
	if len(shape) == 0 {
		return nil, errors.New("fft: the shape is empty; want at least one length")
	}
	axes, err := s.axesOf(len(shape))
	if err != nil {
		return nil, err
	}
	p := &Plan{dev: dev, kind: k, scaling: s.scaling, radix2: s.radix2,
		shape: slices.Clone(shape), bins: slices.Clone(shape), axes: axes}
	if err := p.validate(); err != nil {
		return nil, err
	}

	size := 1
	for _, axis := range axes {
		size *= shape[axis]
	}
	switch points := product(shape); k {
	case complexKind:
		p.srcLen = [2]int{2 * points, 2 * points}
	case realKind:
		p.bins[axes[0]] = shape[axes[0]]/2 + 1
		p.srcLen = [2]int{forward: points, inverse: 2 * product(p.bins)}
	case cosineKind:
		p.srcLen = [2]int{points, points}
		size *= 2
	}
	rows := product(shape[:axes[len(axes)-1]])
	p.rowLen = [2]int{p.srcLen[0] / rows, p.srcLen[1] / rows}
	p.scale = s.scaling.factors(size)
	if err := p.fit(); err != nil {
		return nil, err
	}
	return p, nil
}

// validate checks the shape and the settings against the package's limits.
func (p *Plan) validate() error {
	points := 1
	for axis, n := range p.shape {
		// An axis that is not transformed is only a count of rows.
		if n < 1 || slices.Contains(p.axes, axis) {
			if err := checkLen(n); err != nil {
				return err
			}
		}
		if n > maxPoints/points {
			return fmt.Errorf("fft: the shape %v has more than the limit of %d points", p.shape, maxPoints)
		}
		points *= n
	}
	if !p.scaling.valid() {
		return fmt.Errorf("fft: unknown scaling %d; want ScaleInverse, ScaleNone, ScaleOrtho or ScaleForward", int(p.scaling))
	}
	if n := p.shape[0]; p.radix2 && (p.kind != complexKind || len(p.shape) > 1 || n&(n-1) != 0 || n > maxRadix2) {
		return fmt.Errorf("fft: WithRadix2 needs a complex FFT of one length that is a power of two up to %d; this is a %s",
			maxRadix2, p.title())
	}
	return nil
}

func checkLen(n int) error {
	if n < 1 || n > MaxLen {
		return fmt.Errorf("fft: the length %d is out of range; want 1 to %d", n, MaxLen)
	}
	return nil
}

// fit refuses a row that the device cannot hold.
func (p *Plan) fit() error {
	info := p.dev.Info()
	need, limit := p.rowLen[inverse], info.BufferLimit // a spectrum is never the shorter
	if p.kind == realKind && need <= limit/4 {         // never in place
		need, limit = need+p.rowLen[forward], info.ArenaLimit
	}
	if need > limit/4 {
		return fmt.Errorf("fft: %w: one %s needs at least %d bytes; the device's limit is %d",
			kernels.ErrArenaFull, p.title(), 4*need, limit)
	}
	return nil
}

// blockRows returns the rows in a streamed block.
func (p *Plan) blockRows() int { return max(1, p.dev.BlockLen()/(p.rowLen[forward]+p.rowLen[inverse])) }

// pieceRows returns the rows that pass through scratch at a time.
func (p *Plan) pieceRows() int { return max(1, p.dev.ScratchLen()/p.rowLen[inverse]) }

// OutputLen returns the float32s that Forward makes of inputLen float32s.
func (p *Plan) OutputLen(inputLen int) int { return p.dstLen(forward, inputLen) }

// InverseLen returns the float32s that Inverse makes of inputLen float32s.
func (p *Plan) InverseLen(inputLen int) int { return p.dstLen(inverse, inputLen) }

func (p *Plan) dstLen(dir direction, srcLen int) int {
	if p.empty() || srcLen < 0 {
		return 0
	}
	return srcLen / p.srcLen[dir] * p.srcLen[1-dir]
}

func (p *Plan) empty() bool { return p == nil || p.shape == nil }

// String describes the plan and lists the passes of one forward transform, a
// line each, with their radices. On a GPU it compiles the plan's kernels. The
// wording is for people and may change.
func (p *Plan) String() string {
	if p.empty() {
		return "empty plan"
	}
	head := fmt.Sprintf("%s, scaling %s", p.title(), p.scaling)
	src := kernels.Temp(p.rowLen[forward])
	dst := src
	if p.kind == realKind {
		dst = kernels.Temp(p.rowLen[inverse])
	}
	program, err := p.dev.Compile(new(steps).build(p, forward, dst, src)...)
	if err != nil {
		return head + "\n  " + err.Error()
	}
	return head + "\n  " + strings.ReplaceAll(strings.TrimSpace(program.String()), "\n", "\n  ")
}

// title is like "real FFT of 480×640 points".
func (p *Plan) title() string {
	title := fmt.Sprintf("%s of %s points", p.kind, strings.ReplaceAll(strings.Trim(fmt.Sprint(p.shape), "[]"), " ", "×"))
	if len(p.axes) < len(p.shape) {
		title += fmt.Sprintf(" along the axes %v", slices.Sorted(slices.Values(p.axes)))
	}
	return title
}

func product(dims []int) int {
	n := 1
	for _, d := range dims {
		n *= d
	}
	return n
}
