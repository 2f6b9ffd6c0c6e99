package spectral

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral/window"
)

// Detrend says what is removed from each segment before it is windowed.
type Detrend int

// The ways to detrend.
const (
	DetrendNone     Detrend = iota
	DetrendConstant         // the mean, which is scipy's default
	DetrendLinear           // the least-squares line
)

// String returns "none", "constant" or "linear".
func (d Detrend) String() string { return enumName("Detrend", int(d), "none", "constant", "linear") }

func (d Detrend) check() error {
	if d < DetrendNone || d > DetrendLinear {
		return fmt.Errorf("spectral: Detrend is %d; want DetrendNone, DetrendConstant or DetrendLinear", int(d))
	}
	return nil
}

// WelchConfig describes a [Welch] or a [Cross]. The zero value has the defaults
// of scipy.signal.welch, except that it does not detrend.
type WelchConfig struct {
	// Rate is the sample rate in Hz; 0 means 1.
	Rate float64
	// N is the FFT size, any from 1 to 2²⁶. 0 means the window's length if that is given, else 256.
	N int
	// WindowLen is the length of a segment, at most N; 0 means N, or the length
	// of a custom window. Zeros follow a shorter segment.
	WindowLen int
	// Hop is the samples from one segment to the next. 0 means half a segment, rounded up.
	Hop     int
	Window  window.Window // periodic Hann unless set
	Detrend Detrend
	// Spectrum asks for power, in which a tone on a bin reads its mean square.
	// Otherwise the result is power per Hz, whose integral is the mean square.
	Spectrum bool
	// IQ makes the signal complex, one split row, and the result two-sided, in
	// the order of [STFTConfig].
	IQ bool
	// Max holds each bin's greatest value over the segments, in place of their mean.
	Max bool
}

// segments is what Welch and Cross share: the settings and the transform of a segment.
type segments struct {
	cfg      WelchConfig
	template kernels.STFT // with the gains of a power
}

func newSegments(cfg WelchConfig) (segments, error) {
	cfg.Rate = cmp.Or(cfg.Rate, 1)
	if err := checkRate(cfg.Rate); err != nil {
		return segments{}, err
	}
	if err := cfg.Detrend.check(); err != nil {
		return segments{}, err
	}
	s, err := frameSizes{cfg.N, cfg.WindowLen, cfg.Hop}.resolve(cfg.Window, 256, func(n int) int { return n - n/2 })
	if err != nil {
		return segments{}, err
	}
	cfg.N, cfg.WindowLen, cfg.Hop = s.n, s.windowLen, s.hop
	t, _, err := newTaper(cfg.Window, s.windowLen, 0, s.n)
	if err != nil {
		return segments{}, err
	}
	gain := 1 / (cfg.Rate * t.squares)
	if cfg.Spectrum {
		gain, err = t.toneGain()
	}
	if err = cmp.Or(err, checkGain(gain)); err != nil {
		return segments{}, err
	}
	o := kernels.STFT{
		Window: t.frame, N: s.n, Hop: s.hop, Detrend: int(cfg.Detrend), DetrendLen: s.windowLen,
		Output: kernels.OutputPower, Gain: float32(gain), EdgeGain: float32(gain),
	}
	if !cfg.IQ {
		o.Gain *= 2 // a bin stands for its mirror image too
	}
	return segments{cfg, o}, nil
}

func (s segments) framing(paired bool) framing {
	return framing{n: s.cfg.WindowLen, hop: s.cfg.Hop, paired: paired}
}

// Config returns the plan's settings, with the defaults filled in.
func (s segments) Config() WelchConfig { return s.cfg }

// Bins returns the number of frequencies: N/2+1, or N for I/Q.
func (s segments) Bins() int { return countBins(s.cfg.N, s.cfg.IQ) }

// Frequencies returns the frequency of each bin in Hz.
func (s segments) Frequencies() []float64 { return binFrequencies(s.cfg.N, s.cfg.Rate, s.cfg.IQ) }

// Segments returns the number of whole segments in a signal of the given
// length. Samples after the last are not used.
func (s segments) Segments(samples int) int { return s.framing(false).frames(samples) }

// A Welch is a plan that estimates a power spectrum as the mean of the
// periodograms of overlapping segments. A signal shorter than one segment
// gives [ErrTooShort], and a spectrum that float32 cannot hold [ErrRange];
// [WelchStream.FlushSpectrum] gives it in float64.
type Welch struct {
	segments
	mean meanJob
}

// NewWelch returns a plan that runs on dev, or on the CPU if dev is nil.
func NewWelch(dev *kernels.Device, cfg WelchConfig) (*Welch, error) {
	s, err := newSegments(cfg)
	if err != nil {
		return nil, err
	}
	p := &Welch{segments: s}
	p.mean = newMeanJob(dev, s.framing(cfg.IQ), s.Bins(), p.sumOp)
	p.mean.byMax, p.template.Max = cfg.Max, cfg.Max
	return p, nil
}

// NewPeriodogram returns the plan whose one segment is a whole signal of the
// given length. It sets cfg's WindowLen and Hop to that length, and as in scipy
// the window is rectangular unless set.
func NewPeriodogram(dev *kernels.Device, samples int, cfg WelchConfig) (*Welch, error) {
	if samples < 1 {
		return nil, fmt.Errorf("spectral: %w: it has %d samples; want at least 1", ErrTooShort, samples)
	}
	cfg.WindowLen, cfg.Hop, cfg.Window = samples, samples, cmp.Or(cfg.Window, window.Rectangular())
	return NewWelch(dev, cfg)
}

func (p *Welch) sumOp(dst kernels.Buffer, b frameBlock, group int, scale float32) kernels.Op {
	o := b.fill(p.template, dst)
	o.Pool, o.Gain, o.EdgeGain = group, scale*o.Gain, scale*o.EdgeGain
	return o
}

// OutputLen returns the float32s in the result, which is Bins for any input.
func (p *Welch) OutputLen(int) int { return p.Bins() }

// Apply writes the spectrum of src to dst, which must hold Bins values.
func (p *Welch) Apply(dst, src []float32) error {
	return p.ApplyContext(context.Background(), dst, src)
}

// ApplyContext is Apply with a context that can cancel it.
func (p *Welch) ApplyContext(ctx context.Context, dst, src []float32) error {
	if err := cmp.Or(p.mean.check(), checkLen("dst", len(dst), p.Bins()), checkSplit("src", len(src), p.cfg.IQ)); err != nil {
		return err
	}
	_, err := p.NewStream().finish(ctx, dst[:0], p.mean.split(src))
	return err
}

// ApplyOp returns Apply as an op on buffers.
func (p *Welch) ApplyOp(dst, src kernels.Buffer) kernels.Op {
	if err := checkSplit("src", src.Len(), p.cfg.IQ); err != nil {
		return kernels.Fail(err)
	}
	re, im := p.mean.splitBuffer(src)
	return p.mean.meanOp(dst, re, im)
}

// A WelchStream estimates the spectrum of a signal that arrives in chunks, in
// constant memory. It is for one goroutine.
type WelchStream struct {
	mean     runningMean
	segments segments
}

// NewStream returns Apply as a stream.
func (p *Welch) NewStream() *WelchStream {
	return &WelchStream{runningMean{meanJob: p.mean}, p.segments}
}

// Push takes the next samples, for I/Q a split row. If the device fails or ctx
// is cancelled, the stream returns that error until it has been flushed.
func (s *WelchStream) Push(ctx context.Context, chunk []float32) error {
	if err := checkSplit("chunk", len(chunk), s.mean.paired); err != nil {
		return err
	}
	return s.mean.add(ctx, s.mean.split(chunk))
}

// Flush ends the signal and appends its spectrum to dst. The stream is then
// ready for another signal.
func (s *WelchStream) Flush(ctx context.Context, dst []float32) ([]float32, error) {
	return s.finish(ctx, dst, tracks{})
}

// FlushSpectrum is Flush for a spectrum that can be smoothed, integrated and searched for peaks.
func (s *WelchStream) FlushSpectrum(ctx context.Context) (*PowerSpectrum, error) {
	power, count, err := s.mean.finish(ctx, tracks{})
	if err != nil {
		return nil, err
	}
	return s.segments.newSpectrum(power, count)
}

func (s *WelchStream) finish(ctx context.Context, dst []float32, last tracks) ([]float32, error) {
	mean, _, err := s.mean.finish(ctx, last)
	if err != nil {
		return dst, err
	}
	return Narrow(dst, mean)
}
