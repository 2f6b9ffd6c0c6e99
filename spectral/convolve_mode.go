package spectral

import "fmt"

// Mode says which part of a convolution or correlation is wanted. The first
// three are those of scipy.signal. Below, the signal has n samples and the
// filter m taps.
type Mode int

// The modes.
const (
	ModeFull     Mode = iota // all n+m−1 outputs; the default
	ModeSame                 // n outputs, from index (m−1)/2 of the full result
	ModeValid                // the |n−m|+1 outputs for which the shorter lies wholly within the longer
	ModeCircular             // n outputs, with the signal taken as periodic; m must not exceed n
)

// modeLags gives n outputs, from the index that a deconvolver sets.
const modeLags Mode = -1

// String returns "full", "same", "valid" or "circular".
func (m Mode) String() string { return enumName("Mode", int(m), "full", "same", "valid", "circular") }

func (m Mode) check() error {
	if m < ModeFull || m > ModeCircular {
		return fmt.Errorf("spectral: Mode is %d; want ModeFull, ModeSame, ModeValid or ModeCircular", int(m))
	}
	return nil
}

// An axis is a filter's extent in one dimension, and what is wanted along it.
type axis struct {
	mode   Mode
	taps   int
	margin int // taps at each end that are applied, but that the mode does not count
	origin int // the first output's index, in the modes that do not fix it
	extra  int // outputs in those modes beyond one for each sample
}

func newAxis(mode Mode, taps, margin int, correlate bool) axis {
	if correlate {
		return axis{mode, taps, margin, taps - 1 - margin, 0}
	}
	return axis{mode, taps, margin, margin, 0}
}

// outputs returns the wanted range of the full convolution of n samples.
func (a axis) outputs(n int64) (from, to int64) {
	taps, margin := int64(a.taps), int64(a.margin)
	switch {
	case n <= 0:
		return 0, 0
	case a.mode == ModeFull:
		return margin, n + taps - 1 - margin
	case a.mode == ModeSame:
		return (taps - 1) / 2, (taps-1)/2 + n
	case a.mode == ModeValid:
		return min(n+margin, taps-margin) - 1, max(n+margin, taps-margin)
	default:
		return int64(a.origin), int64(a.origin+a.extra) + n
	}
}

// span is outputs as a start and a length, for a signal that fits in memory.
func (a axis) span(n int) (start, count int) {
	from, to := a.outputs(int64(n))
	return int(from), int(to - from)
}

func (a axis) checkPeriod(n int) error {
	if a.mode == ModeCircular && n > 0 && a.taps > n {
		return fmt.Errorf("spectral: the filter's %d taps are more than the signal's period of %d; circular mode needs a filter no longer than the signal", a.taps, n)
	}
	return nil
}
