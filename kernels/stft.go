package kernels

import (
	"cmp"
	"fmt"
	"math"
)

// STFT cuts signals into frames and takes each through these steps:
// detrending, Emphasis, the window, the Fourier transform, Output, the gains, Bank or
// Pool, and Log. Dst is [Signals][rows][width]: a row for each frame, or for
// each group of pooled frames.
//
// A real frame has N/2+1 bins. A complex frame has N, in the order of [FFT].
//
// A GPU squares each bin in float32, so its magnitudes and logarithms are right
// only for bins from about 1e-19 to 1e19. The CPU's are right for any.
type STFT struct {
	Dst Buffer
	// Src holds Signals signals of equal length, at least 1, one after another.
	// If Imag is present they are complex, and it holds their imaginary parts.
	Src, Imag Buffer
	Window    Buffer // N values
	Signals   int    // 0 means 1

	// Frame f of each signal is the N samples from Start + f·Hop, for f below
	// Frames. Samples outside the signal are zero or, with Reflect, mirrored
	// about its first and last sample as often as it takes.
	N, Hop, Frames, Start int
	Reflect               bool

	// Detrend is the number of terms of the polynomial that is fitted to the
	// frame's first DetrendLen samples (0 means N) and subtracted: 0 for none,
	// 1 for the mean, 2 for a line.
	Detrend, DetrendLen int

	// Emphasis, from 0 to 1, subtracts from each sample of a frame that share of
	// the one before it, or from the first sample of itself.
	Emphasis float32

	Output Output
	// Gain multiplies the Output; 0 means 1. EdgeGain takes its place in the
	// bins of a real frame that have no mirror image, DC and, for even N,
	// Nyquist; 0 means Gain.
	Gain, EdgeGain float32

	// The remaining steps do not apply to OutputComplex.

	Bank *Bank // if not nil, a row holds its weighted sums in place of the bins
	// Pool, if above 1, is the number of consecutive frames that are summed
	// into a row or, with Max, whose maximum is taken. A signal's last group
	// may be short. It excludes Bank.
	Pool int
	Max  bool
	Log  Log
}

// Output says what [STFT] makes of a bin.
type Output int

// The outputs of [STFT].
const (
	OutputComplex   Output = iota // X, as split rows
	OutputMagnitude               // |X|
	OutputPower                   // |X|²
)

func (o Output) String() string {
	if o < OutputComplex || o > OutputPower {
		return fmt.Sprintf("Output(%d)", int(o))
	}
	return [...]string{"complex", "magnitude", "power"}[o]
}

// maxFrameReach bounds sample positions so that kernels can add two of them in an i32.
const maxFrameReach = 1 << 30

// frameBins returns the number of bins in a frame of n real or complex samples.
func frameBins(n int, twoSided bool) int {
	if twoSided {
		return n
	}
	return n/2 + 1
}

func (o STFT) twoSided() bool { return o.Imag != Buffer{} }
func (o STFT) signals() int   { return cmp.Or(o.Signals, 1) }
func (o STFT) samples() int   { return o.Src.Len() / o.signals() }
func (o STFT) bins() int      { return frameBins(o.N, o.twoSided()) }

// pool returns the frames in a whole group, at least 1.
func (o STFT) pool() int { return max(1, min(o.Pool, o.Frames)) }

// rows returns the rows of output for each signal.
func (o STFT) rows() int { return ceilDiv(o.Frames, o.pool()) }

// width returns the float32s in a row of output.
func (o STFT) width() int {
	switch {
	case o.Output == OutputComplex:
		return 2 * o.bins()
	case o.Bank != nil:
		return len(o.Bank.bands)
	}
	return o.bins()
}

// gains returns Gain and EdgeGain with their defaults.
func (o STFT) gains() (gain, edge float32) {
	gain = cmp.Or(o.Gain, 1)
	if o.twoSided() {
		return gain, gain
	}
	return gain, cmp.Or(o.EdgeGain, gain)
}

// checkFrames validates what STFT and ISTFT have in common.
func checkFrames(c *checker, n, hop, frames, start int) error {
	switch {
	case n < 1 || n > MaxFFT:
		c.failf("N is %d; want 1 to %d", n, MaxFFT)
	case hop < 1 || hop > maxFrameReach:
		c.failf("Hop is %d; want 1 to %d", hop, maxFrameReach)
	case frames < 0:
		c.failf("Frames is %d; want 0 or more", frames)
	case start < -maxFrameReach || start > maxFrameReach:
		c.failf("Start is %d; want at most %d either way", start, maxFrameReach)
	}
	c.size(frames, hop, 2)
	return c.err()
}

// checkSignals declares the real and, if present, imaginary parts of a batch of signals.
func checkSignals(c *checker, declare func(*checker, string, Buffer, int), name string, re, im Buffer, signals int) error {
	declare(c, name, re, re.Len())
	if im != (Buffer{}) {
		declare(c, "Imag", im, re.Len())
	}
	if signals < 1 || re.Len() == 0 || re.Len()%signals != 0 {
		c.failf("%s has %d values; want a positive multiple of Signals, %d", name, re.Len(), signals)
	}
	return c.err()
}

func (o STFT) check(c *checker) error {
	if err := checkFrames(c, o.N, o.Hop, o.Frames, o.Start); err != nil {
		return err
	}
	if err := checkSignals(c, (*checker).reads, "Src", o.Src, o.Imag, o.signals()); err != nil {
		return err
	}
	switch {
	case o.Detrend < 0 || o.Detrend > 2:
		c.failf("Detrend is %d; want 0, 1 or 2", o.Detrend)
	case o.DetrendLen < 0 || o.DetrendLen > o.N:
		c.failf("DetrendLen is %d; want 0 to N, %d", o.DetrendLen, o.N)
	case !(o.Emphasis >= 0 && o.Emphasis <= 1):
		c.failf("Emphasis is %g; want 0 to 1", o.Emphasis)
	case o.Output < OutputComplex || o.Output > OutputPower:
		c.failf("Output is %d; want OutputComplex, OutputMagnitude or OutputPower", int(o.Output))
	case !(min(o.Gain, o.EdgeGain) >= 0 && max(o.Gain, o.EdgeGain) <= math.MaxFloat32):
		c.failf("Gain is %g and EdgeGain is %g; want finite values, not negative", o.Gain, o.EdgeGain)
	case o.Pool < 0:
		c.failf("Pool is %d; want 0 or more", o.Pool)
	case o.Output == OutputComplex && (o.Bank != nil || o.Pool > 1 || o.Log != Log{}):
		c.failf("Bank, Pool and Log need OutputMagnitude or OutputPower")
	case o.Bank != nil && o.Pool > 1:
		c.failf("Bank is set and Pool is %d; want one of them, and a Bands op after pooling", o.Pool)
	case o.Bank != nil && o.Bank.bins != o.bins():
		c.failf("Bank is for %d bins; a frame has %d", o.Bank.bins, o.bins())
	}
	o.Log.check(c)
	c.reads("Window", o.Window, o.N)
	c.writes("Dst", o.Dst, c.size(o.signals(), o.rows(), o.width()))
	return c.err()
}
