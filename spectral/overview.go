package spectral

import (
	"cmp"
	"fmt"
	"math"

	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral/window"
)

// OverviewConfig holds the settings of an [Overview].
type OverviewConfig struct {
	// Rate is the sample rate in Hz, and Columns and Rows are the size of the
	// grid. All three are required.
	Rate          float64
	Columns, Rows int

	// Length is the number of samples to expect, or 0 if that is unknown. It only
	// guides the defaults: whatever arrives is drawn.
	Length int64

	// N is the FFT size. The default is a power of two: up to 33 ms and 1024
	// samples, less for a very short signal, and up to 16 ms for one of over 30 s,
	// so that a burst of 10 ms keeps its level. It is larger on a log or mel axis,
	// for a narrow range of frequencies, and where a Hop would leave samples out.
	N int

	// Hop is the distance between frames. The default gives each column the same
	// number of frames. It is at most a quarter of the window or, if that is under
	// 12 ms and the signal over 30 s, a third.
	Hop int

	// WindowLen, Window, Pad, Detrend and IQ are as in [STFTConfig].
	WindowLen int
	Window    window.Window
	Pad       Padding
	Detrend   Detrend
	IQ        bool

	// The rows divide MinFreq to MaxFreq evenly along the Axis. A zero MaxFreq is
	// half the rate, and a zero MinFreq on a log axis is about 20 Hz. With IQ on a
	// linear axis both may be negative, and only if both are zero do they default,
	// to the whole spectrum.
	Axis             Axis
	MinFreq, MaxFreq float64

	// Pooling applies to the power of the frames in a column. Bins that share a
	// row are always pooled by their maximum.
	Pooling Pooling

	// Waveform asks for the least and the greatest sample of each column.
	Waveform bool
}

// An Overview reduces a signal of any length to a [Grid] of levels in dBFS, for
// a picture. Every frame counts towards a column, and a full-scale sine on a
// bin reads 0 dBFS at any size of grid. Frames are pooled on the device, as they
// are transformed. An Overview is safe for concurrent use.
type Overview struct {
	dev    *kernels.Device
	asked  OverviewConfig
	config OverviewConfig // with the defaults filled in
	stft   *STFT
	span   int64 // frames in a column, if the hop was made to fit; else 1
	group  int   // frames that the device pools at first; divides span
	edges  []float64
	rows   rowMap
}

// NewOverview returns a plan that runs on dev, or on the CPU if dev is nil.
func NewOverview(dev *kernels.Device, cfg OverviewConfig) (*Overview, error) {
	p := &Overview{dev: dev, asked: cfg, span: 1, group: 1}
	if err := cfg.check(); err != nil {
		return nil, err
	}
	if err := cfg.fillRange(); err != nil {
		return nil, err
	}
	if cfg.N == 0 {
		cfg.N = max(cfg.defaultN(), cfg.WindowLen)
	}
	if cfg.Hop == 0 {
		cfg.Hop = cfg.longestHop()
		if cfg.Length > 0 {
			cfg.Hop, p.group, p.span = fitHop(cfg.Length, cfg.Columns, cfg.Hop)
		}
	}
	var err error
	p.stft, err = NewSTFT(dev, STFTConfig{
		Rate: cfg.Rate, N: cfg.N, WindowLen: cfg.WindowLen, Hop: cfg.Hop, Window: cfg.Window, Pad: cfg.Pad, Detrend: cfg.Detrend, Scale: ScaleDBFS, IQ: cfg.IQ,
	})
	if err != nil {
		return nil, err
	}
	cfg.WindowLen = p.stft.Config().WindowLen
	p.config, p.edges = cfg, cfg.Axis.Edges(cfg.MinFreq, cfg.MaxFreq, cfg.Rows)
	frequencies := make([]float64, p.stft.Bins())
	for i := range frequencies {
		frequencies[i] = float64(i-p.negativeBins()) * cfg.Rate / float64(cfg.N)
	}
	p.rows = newRowMap(frequencies, p.edges)
	return p, nil
}

func (p *Overview) negativeBins() int {
	if p.config.IQ {
		return p.config.N / 2
	}
	return 0
}

// Config returns the settings with their defaults filled in. If the length is
// unknown, they are those for a long signal; see [OverviewStream.Config].
func (p *Overview) Config() OverviewConfig { return p.config }

func (c OverviewConfig) check() error {
	switch {
	case c.Length < 0:
		return fmt.Errorf("spectral: a length of %d samples; want a count, or 0 if it is unknown", c.Length)
	case c.Axis < AxisLinear || c.Axis > AxisMel:
		return fmt.Errorf("spectral: unknown axis %v; want AxisLinear, AxisLog or AxisMel", c.Axis)
	}
	return cmp.Or(checkRate(c.Rate), checkGrid(c.Columns, c.Rows, c.Pooling))
}

func (c *OverviewConfig) fillRange() error {
	nyquist, least := c.Rate/2, 0.0
	twoSided := c.IQ && c.Axis == AxisLinear
	if twoSided {
		least = -nyquist
	}
	switch {
	case c.MinFreq == 0 && c.MaxFreq == 0:
		c.MinFreq, c.MaxFreq = least, nyquist
	case c.MaxFreq == 0 && !twoSided:
		c.MaxFreq = nyquist
	}
	if c.MinFreq == 0 && c.Axis == AxisLog {
		c.MinFreq = max(min(20, c.MaxFreq/100), c.MaxFreq/2400)
	}
	for _, f := range []float64{c.MaxFreq, c.MinFreq} {
		if !(f >= least && f <= nyquist) {
			return fmt.Errorf("spectral: a frequency of %g Hz; want %g to %g Hz, the Nyquist frequency", f, least, nyquist)
		}
	}
	if !(c.MaxFreq-c.MinFreq > 1e-9*nyquist) {
		return fmt.Errorf("spectral: frequencies from %g to %g Hz; want the lower one first", c.MinFreq, c.MaxFreq)
	}
	return nil
}

// longSignal returns the length past which a column spans about a window or more.
func (c OverviewConfig) longSignal() int64 { return int64(min(max(30*c.Rate, 1<<14), 1<<21)) }

func (c OverviewConfig) long() bool { return c.Length == 0 || c.Length > c.longSignal() }

// longestHop returns the limit of the default hop. A third of a Hann window still
// gives all samples the same weight in power, for three quarters of the work. It
// suits a window that a burst of 10 ms all but fills, which then reads at most
// 0.8 dB low wherever it falls.
func (c OverviewConfig) longestHop() int {
	windowLen := cmp.Or(c.WindowLen, c.N)
	if c.long() && float64(windowLen) < 0.012*c.Rate {
		return max(windowLen/3, 1)
	}
	return max(windowLen/4, 1)
}

func (c OverviewConfig) defaultN() int {
	within := func(samples float64) int { // the greatest power of two, if there is one
		return 1 << max(math.Ilogb(min(samples, 1<<16)), 0)
	}
	seconds := 0.033
	if c.long() {
		seconds = 0.016
	}
	n := min(within(seconds*c.Rate), 1024) * [...]int{AxisLinear: 1, AxisLog: 4, AxisMel: 2}[c.Axis]
	n = max(n, within(127*c.Rate/(c.MaxFreq-c.MinFreq))) // about 64 bins in view, or more
	if c.Length > 0 {
		n = min(n, max(within(float64(c.Length)/16), 64))
	}
	return max(n, within(4*float64(c.Hop)-1)) // frames overlap by half, or more
}

// largestGroup returns the most frames that the device pools into a row. It takes
// 32 in one pass, and a stream has to hold a group's samples at once.
func largestGroup(hop int) int { return min(max((1<<16)/hop, 1), 32) }

// fitHop returns a hop of at most limit, and the frames in a group and in a
// column, such that a signal all but fills the columns.
func fitHop(length int64, columns, limit int) (hop, group int, span int64) {
	share := func(n, parts int64) int64 { return (n-1)/parts + 1 }
	samples := share(min(length, 1<<60), int64(columns))
	frames := share(samples, int64(limit))
	groups := share(frames, int64(largestGroup(limit)))
	group = int(share(frames, groups))
	span = groups * int64(group)
	return int(share(samples, span)), group, span
}
