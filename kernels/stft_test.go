package kernels_test

import (
	"cmp"
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/stat"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
)

// An stftCase is an STFT without its buffers.
type stftCase struct {
	kernels.STFT
	samples int
	complex bool
	bands   []kernels.Band
}

// testBands returns overlapping bands of growing width, the first empty.
func testBands(bins, count int) []kernels.Band {
	bands := make([]kernels.Band, count)
	for i := range bands {
		start := i * bins / count
		bands[i] = kernels.Band{Start: start, Weights: positiveNoise(i, min(i, bins-start))}
	}
	return bands
}

func positiveNoise(seed, n int) []float32 {
	x := devtest.Noise(seed, n)
	for i := range x {
		x[i] = 0.6 + x[i]/2
	}
	return x
}

func toFloat64s(x []float32) []float64 {
	y := make([]float64, len(x))
	for i, v := range x {
		y[i] = float64(v)
	}
	return y
}

// frame returns one part of a frame, padded, detrended and emphasised.
func (c stftCase) frame(x []float32, start int) []float64 {
	frame, times := make([]float64, c.N), make([]float64, c.N)
	for k := range frame {
		at := start + k
		for c.Reflect && len(x) > 1 && (at < 0 || at >= len(x)) {
			at = min(max(at, -at), 2*(len(x)-1)-max(at, -at))
		}
		if c.Reflect && len(x) == 1 {
			at = 0
		}
		if times[k] = float64(k); at >= 0 && at < len(x) {
			frame[k] = float64(x[at])
		}
	}
	var offset, slope float64
	switch n := cmp.Or(c.DetrendLen, c.N); c.Detrend {
	case 1:
		offset = stat.Mean(frame[:n], nil)
	case 2:
		offset, slope = stat.LinearRegression(times[:n], frame[:n], nil, false)
	}
	for k := range frame {
		frame[k] -= offset + slope*times[k]
	}
	for k := range slices.Backward(frame) {
		frame[k] -= float64(c.Emphasis) * frame[max(k-1, 0)]
	}
	return frame
}

// row returns a frame's output, before the bank, pooling and the logarithm.
func (c stftCase) row(fft *fourier.CmplxFFT, re, im, window []float32, start int) []float64 {
	z, a, b := make([]complex128, c.N), c.frame(re, start), c.frame(im, start)
	for k := range z {
		z[k] = complex(a[k]*float64(window[k]), b[k]*float64(window[k]))
	}
	if z = fft.Coefficients(nil, z); !c.complex {
		z = z[:c.N/2+1]
	}
	var row, imaginary []float64
	for k, v := range z {
		gain := float64(cmp.Or(c.Gain, 1))
		if !c.complex && (k == 0 || 2*k == c.N) {
			gain = cmp.Or(float64(c.EdgeGain), gain)
		}
		if c.Output == kernels.OutputComplex {
			row, imaginary = append(row, gain*real(v)), append(imaginary, gain*imag(v))
		} else {
			row = append(row, gain*math.Pow(cmplx.Abs(v), float64(c.Output)))
		}
	}
	return append(row, imaginary...)
}

func (c stftCase) reference(re, im, window []float32) []float64 {
	var want []float64
	fft := fourier.NewCmplxFFT(c.N)
	for at := 0; at < len(re); at += c.samples {
		var rows [][]float64
		for f := range c.Frames {
			row := c.row(fft, re[at:][:c.samples], im[at:][:c.samples], window, c.Start+f*c.Hop)
			if c.bands != nil {
				row = bandsReference(row, c.bands, false)
			}
			rows = append(rows, row)
		}
		want = append(want, poolReference(rows, max(1, c.Pool), c.Max)...)
	}
	return logReference(want, c.Log)
}

func stftCases() []stftCase {
	const magnitude, power = kernels.OutputMagnitude, kernels.OutputPower
	type op = kernels.STFT
	log := kernels.Log{Factor: 10, Floor: 0.5}
	cases := []stftCase{
		{STFT: op{N: 1, Hop: 1, Frames: 5, Output: power, Gain: 2, EdgeGain: 3}, samples: 5},
		{STFT: op{N: 2, Hop: 3, Frames: 5, Start: -1, Gain: 2, EdgeGain: 3}, samples: 11},
		{STFT: op{N: 64, Hop: 16, Frames: 20, Start: -100}, samples: 70},
		{STFT: op{N: 64, Hop: 16, Frames: 20, Start: -100, Reflect: true, Signals: 2}, samples: 7},
		{STFT: op{N: 64, Hop: 16, Frames: 2, Start: -32, Reflect: true}, samples: 1},
		{STFT: op{N: 64, Hop: 3, Frames: 1500, Output: power, Pool: 700, Signals: 2, Log: log}, samples: 4600},
		{STFT: op{N: 64, Hop: 3, Frames: 150, Output: power, Pool: 100, Max: true}, samples: 600},
		{STFT: op{N: 64, Hop: 3, Frames: 10, Output: power, Pool: math.MaxInt}, samples: 600},
		{STFT: op{N: 64, Hop: 20, Frames: 9, Start: -5, Detrend: 1}, samples: 250},
		{STFT: op{N: 64, Hop: 20, Frames: 19, Start: -8, Detrend: 1, DetrendLen: 50, Emphasis: 0.9, Signals: 2}, samples: 400},
		{STFT: op{N: 64, Hop: 20, Frames: 17, Start: 8, Detrend: 1, DetrendLen: 52, Emphasis: 0.9, Signals: 2}, samples: 400},
		{STFT: op{N: 15, Hop: 4, Frames: 9, Start: -5, Emphasis: 0.5, Reflect: true}, samples: 50, complex: true},
		{STFT: op{N: 1024, Hop: 200, Frames: 3, Detrend: 2, DetrendLen: 700, Output: power}, samples: 1400},
		{STFT: op{N: 15, Hop: 4, Frames: 9, Detrend: 2, Signals: 2}, samples: 50, complex: true},
		{STFT: op{N: 64, Hop: 16, Frames: 9, Start: -32, Reflect: true, Gain: 2, EdgeGain: 3}, samples: 130, complex: true},
		{STFT: op{N: 64, Hop: 16, Frames: 90, Output: power, Pool: 4, Max: true}, samples: 1500, complex: true},
	}
	for _, n := range []int{15, 64, 400, 1024} {
		base := stftCase{STFT: op{N: n, Hop: n/4 + 1, Frames: 37, Start: -n / 2, Signals: 3}, samples: 36*(n/4+1) + 2}
		for _, change := range []func(*stftCase){
			func(c *stftCase) {},
			func(c *stftCase) { c.Reflect, c.Gain, c.EdgeGain = true, 2, 3 },
			func(c *stftCase) { c.Output, c.Gain, c.EdgeGain, c.Signals = magnitude, 2, 3, 0 },
			func(c *stftCase) { c.Output, c.Gain, c.Log, c.Hop = power, 2, log, n/4 },
			func(c *stftCase) { c.Output, c.bands, c.Log, c.Reflect = power, testBands(n/2+1, 23), log, true },
			func(c *stftCase) { c.Output, c.Pool, c.Gain, c.EdgeGain = power, 16, 2, 1 },
			func(c *stftCase) { c.Output, c.Pool, c.Max, c.Log = power, 5, true, log },
		} {
			c := base
			change(&c)
			cases = append(cases, c)
		}
	}
	return cases
}

// eachLayout runs f on both back ends at odd and at aligned offsets, and on a
// GPU so small that the general kernels must work in pieces.
func eachLayout(t *testing.T, f func(t *testing.T, dev *kernels.Device, put func([]float32) kernels.Buffer)) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		for offset := range 2 {
			f(t, dev, func(x []float32) kernels.Buffer { return devtest.GuardedAt(t, dev, offset, x) })
		}
	})
	t.Run("small gpu", func(t *testing.T) {
		f(t, devtest.GPU(t, kernels.Config{ArenaLimit: 1 << 20, DefaultLimits: true}), kernels.Wrap)
	})
}

func checkClose(t *testing.T, what string, got kernels.Buffer, want []float64, tolerance float64) {
	t.Helper()
	if err := devtest.RelErr(devtest.Read(t, got), want); err > tolerance {
		t.Errorf("%s: relative error %.3g, want at most %g", what, err, tolerance)
	}
}

func newBank(t testing.TB, bins int, bands []kernels.Band) *kernels.Bank {
	t.Helper()
	bank, err := kernels.NewBank(bins, bands)
	if err != nil {
		t.Fatal(err)
	}
	return bank
}

func TestSTFT(t *testing.T) {
	eachLayout(t, func(t *testing.T, dev *kernels.Device, put func([]float32) kernels.Buffer) {
		for i, c := range stftCases() {
			// Software Vulkan takes a second to compile a fused kernel, so its two devices share those cases out.
			if c.Detrend == 0 && dev.Info().Software && (i%2 == 0) == (dev == devtest.SharedGPU(t)) {
				continue
			}
			n := max(1, c.Signals) * c.samples
			re, im, window := devtest.Noise(1, n), make([]float32, n), positiveNoise(2, c.N)
			o := c.STFT
			if c.complex {
				im = devtest.Noise(3, n)
				o.Imag = put(im)
			}
			if c.bands != nil {
				o.Bank = newBank(t, c.N/2+1, c.bands)
			}
			want := c.reference(re, im, window)
			o.Dst, o.Src, o.Window = put(devtest.NaNs(len(want))), put(re), put(window)
			devtest.Run(t, dev, o)
			checkClose(t, fmt.Sprintf("case %d, N %d, %v, Pool %d", i, c.N, c.Output, c.Pool), o.Dst, want, 4e-7)
		}
	})
}

// istftReference inverts one signal's frames, and returns its reals and imaginaries.
func istftReference(o kernels.ISTFT, src, window []float32, bins, samples int) (re, im []float64) {
	re, im = make([]float64, samples), make([]float64, samples)
	weights, fft, start := make([]float64, samples), fourier.NewCmplxFFT(o.N), o.Start
	for row := range slices.Chunk(toFloat64s(src), 2*bins) {
		z := make([]complex128, o.N)
		for k := range bins {
			z[(o.N-k)%o.N] = cmp.Or(z[(o.N-k)%o.N], complex(row[k], -row[bins+k])) // the mirror image, unless it is given
			z[k] = complex(row[k], row[bins+k])
		}
		for k, v := range fft.Sequence(nil, z) {
			if at, w := start+k, float64(window[k]); at >= 0 && at < samples {
				re[at] += w * real(v) / float64(o.N)
				im[at] += w * imag(v) / float64(o.N)
				weights[at] += w * w
			}
		}
		start += o.Hop
	}
	for i, w := range weights {
		re[i], im[i] = re[i]/cmp.Or(w, 1), im[i]/cmp.Or(w, 1)
	}
	return re, im
}

func TestISTFT(t *testing.T) {
	cases := []struct {
		n, hop, start, signals, frames, samples int
		complex                                 bool
	}{
		{1, 1, 0, 1, 4, 4, false},
		{64, 16, -32, 3, 20, 310, false},
		{64, 16, 40, 2, 3, 200, false},
		{64, 16, -300, 1, 40, 50, false},
		{64, 100, -3, 2, 5, 9000, false},
		{64, 1, -32, 1, 700, 690, false},
		{64, 21, -32, 2, 600, 40000, false},
		{64, 16, -32, 2, 300, 4790, true},
		{15, 4, -7, 40, 30, 119, false},
		{15, 4, -7, 2, 30, 119, true},
		{400, 160, -200, 2, 31, 4801, false},
		{1024, 256, -512, 1, 150, 38200, false},
		{1024, 300, -512, 2, 9, 2500, false},
	}
	eachLayout(t, func(t *testing.T, dev *kernels.Device, put func([]float32) kernels.Buffer) {
		for _, c := range cases {
			o := kernels.ISTFT{N: c.n, Hop: c.hop, Start: c.start, Signals: c.signals}
			bins := c.n/2 + 1
			if c.complex {
				bins, o.Imag = c.n, put(devtest.NaNs(c.signals*c.samples))
			}
			src, window := devtest.Noise(1, c.signals*c.frames*2*bins), positiveNoise(2, c.n)
			o.Dst, o.Src, o.Window = put(devtest.NaNs(c.signals*c.samples)), put(src), put(window)
			devtest.Run(t, dev, o)
			var wantRe, wantIm []float64
			for frames := range slices.Chunk(src, len(src)/c.signals) {
				re, im := istftReference(o, frames, window, bins, c.samples)
				wantRe, wantIm = append(wantRe, re...), append(wantIm, im...)
			}
			checkClose(t, fmt.Sprintf("%+v", c), o.Dst, wantRe, 4e-7)
			if c.complex {
				checkClose(t, fmt.Sprintf("%+v, imaginaries", c), o.Imag, wantIm, 4e-7)
			}
		}
	})
}

func TestFrameOpsRefuseBadFields(t *testing.T) {
	buf := func(n int) kernels.Buffer { return kernels.Wrap(make([]float32, n)) }
	bank, nan := newBank(t, 9, testBands(9, 3)), float32(math.NaN())
	stft := func(change func(*kernels.STFT)) kernels.Op {
		o := kernels.STFT{Dst: buf(99), Src: buf(50), Window: buf(16), N: 16, Hop: 4, Frames: 3, Output: kernels.OutputPower}
		change(&o)
		return o
	}
	for want, op := range map[string]kernels.Op{
		"N is 0":              stft(func(o *kernels.STFT) { o.N = 0 }),
		"Hop is -1":           stft(func(o *kernels.STFT) { o.Hop = -1 }),
		"Frames is -1":        stft(func(o *kernels.STFT) { o.Frames = -1 }),
		"too large":           stft(func(o *kernels.STFT) { o.Frames = math.MaxInt }),
		"Start is":            stft(func(o *kernels.STFT) { o.Start = math.MinInt }),
		"Signals, 3":          stft(func(o *kernels.STFT) { o.Signals = 3 }),
		"Signals, -1":         stft(func(o *kernels.STFT) { o.Signals = -1 }),
		"Imag holds 49":       stft(func(o *kernels.STFT) { o.Imag = buf(49) }),
		"Window holds 15":     stft(func(o *kernels.STFT) { o.Window = buf(15) }),
		"Dst holds 26":        stft(func(o *kernels.STFT) { o.Dst = buf(26) }),
		"overlaps":            stft(func(o *kernels.STFT) { o.Dst = o.Src }),
		"Detrend is 3":        stft(func(o *kernels.STFT) { o.Detrend = 3 }),
		"DetrendLen is 17":    stft(func(o *kernels.STFT) { o.DetrendLen = 17 }),
		"Output is 3":         stft(func(o *kernels.STFT) { o.Output = 3 }),
		"Gain is NaN":         stft(func(o *kernels.STFT) { o.Gain = nan }),
		"need OutputMag":      stft(func(o *kernels.STFT) { o.Output, o.Pool = kernels.OutputComplex, 2 }),
		"Bank is set":         stft(func(o *kernels.STFT) { o.Bank, o.Pool = bank, 2 }),
		"Bank is for 9":       stft(func(o *kernels.STFT) { o.Bank, o.N = bank, 8 }),
		"Log.Floor is 0":      stft(func(o *kernels.STFT) { o.Log.Factor = 10 }),
		"a frame's 18":        kernels.ISTFT{Dst: buf(9), Src: buf(19), Window: buf(16), N: 16, Hop: 4},
		"want at least 2":     kernels.ISTFT{Dst: buf(9), Src: buf(65538), Window: buf(65536), N: 65536, Hop: 1},
		"Group is 0":          kernels.Pool{Dst: buf(9), Src: buf(9), Width: 3},
		"Width, 4":            kernels.Pool{Dst: buf(9), Src: buf(9), Width: 4, Group: 1},
		"Bank is missing":     kernels.Bands{Dst: buf(9), Src: buf(9), Bank: &kernels.Bank{}},
		"bank's 9 bins":       kernels.Bands{Dst: buf(9), Src: buf(10), Bank: bank},
		"Y holds 4":           kernels.CrossPower{Dst: buf(12), X: buf(6), Y: buf(4), Bins: 3},
		"Range is NaN":        kernels.LimitRange{Dst: buf(6), Src: buf(6), Range: nan},
		"Rows is 4":           kernels.LimitRange{Dst: buf(6), Src: buf(6), Rows: 4},
		"Src: buffer is miss": kernels.Rephase{Dst: buf(6), Magnitude: buf(3), Prev: buf(6), Bins: 3},
		"row has 0 points":    kernels.Analytic{Dst: buf(6), Src: buf(3)},
	} {
		if err := devtest.CPU.Run(t.Context(), op); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%T: got error %v, want one with %q", op, err, want)
		}
	}
	for _, band := range []kernels.Band{{Start: -1}, {Start: 8, Weights: []float32{1, 1}}, {Start: math.MaxInt, Weights: []float32{1}}} {
		if _, err := kernels.NewBank(9, []kernels.Band{band}); err == nil {
			t.Errorf("NewBank accepted %+v on 9 bins", band)
		}
	}
}
