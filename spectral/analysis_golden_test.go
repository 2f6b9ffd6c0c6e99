package spectral_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/window"
)

// A goldenCase is an answer from scipy or librosa; testdata/analysis has the script.
type goldenCase struct {
	Kind      string
	Settings  json.RawMessage
	Len, Step int
	Want      []float64
}

// A testSignal is noise and a tone, loud at both ends. It may ride on a ramp of
// Offset, and fade by Fade decades in the middle.
type testSignal struct {
	Samples, Seed int
	Offset, Fade  float64
	IQ            bool
}

func (s testSignal) values() []float32 {
	seed, n := max(s.Seed, 1), float64(s.Samples)
	x := make([]float32, s.Samples)
	for i := range x {
		k, t := uint64(i), float64(i)
		noise := float64((k*k*2654435761+(k+1)*uint64(seed)*40503)%65521)/65521 - 0.5
		v := noise + 0.4*math.Sin(0.3*t+float64(seed)) + s.Offset*(1+t/n)
		x[i] = float32(v * math.Pow(10, -s.Fade*math.Pow(math.Sin(math.Pi*t/n), 2)))
	}
	if s.IQ {
		s.Seed, s.IQ = seed+1, false
		x = append(x, s.values()...)
	}
	return x
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func settings[T any](c goldenCase) T {
	var v T
	return must(v, json.Unmarshal(c.Settings, &v))
}

// caseExtras is the settings that are no field of a configuration.
type caseExtras struct {
	Taper, Part string
	Frames, N   int
	Symmetric   bool
}

func (c goldenCase) window() window.Window {
	if name := settings[caseExtras](c).Taper; name != "" {
		return must(window.Parse(name))
	}
	return window.Window{}
}

func (c goldenCase) stftConfig() spectral.STFTConfig {
	cfg := settings[spectral.STFTConfig](c)
	cfg.Window = c.window()
	return cfg
}

func (c goldenCase) welchConfig() spectral.WelchConfig {
	cfg := settings[spectral.WelchConfig](c)
	cfg.Window = c.window()
	return cfg
}

func checkGolden[T float32 | float64](t *testing.T, c goldenCase, form string, got []T, tolerance float64) {
	t.Helper()
	if len(got) != c.Len {
		t.Fatalf("%s: got %d values, want %d", form, len(got), c.Len)
	}
	var kept []T
	for i := 0; i < len(got); i += c.Step {
		kept = append(kept, got[i])
	}
	if err := devtest.RelErr(kept, c.Want); err > tolerance {
		t.Errorf("%s: relative error %.3g, want at most %g", form, err, tolerance)
	}
}

type chunkStream interface {
	Push(ctx context.Context, dst, chunk []float32) ([]float32, error)
	Flush(ctx context.Context, dst []float32) ([]float32, error)
}

// pushAll streams x, real or one split row, in chunks of random lengths up to longest, some empty.
func pushAll(t *testing.T, s chunkStream, x []float32, iq bool, longest int) []float32 {
	t.Helper()
	rng := rand.New(rand.NewPCG(1, uint64(longest)))
	re, im := x, []float32(nil)
	if iq {
		re, im = x[:len(x)/2], x[len(x)/2:]
	}
	var out []float32
	for len(re) > 0 {
		n := min(len(re), rng.IntN(longest+1))
		chunk := slices.Concat(re[:n], im[:min(n, len(im))])
		out = must(s.Push(t.Context(), out, chunk))
		copy(chunk, devtest.NaNs(len(chunk))) // the stream must not keep it
		re, im = re[n:], im[min(n, len(im)):]
	}
	return must(s.Flush(t.Context(), out))
}

// forms is an operation on slices, on buffers and, if it has one, as a stream.
type forms struct {
	outputLen int
	apply     func(dst, src []float32) error
	op        func(dst, src kernels.Buffer) kernels.Op
	stream    chunkStream
}

// results returns what each form makes of x.
func (f forms) results(t *testing.T, dev *kernels.Device, x []float32, iq bool) map[string][]float32 {
	t.Helper()
	got := map[string][]float32{"slices": devtest.NaNs(f.outputLen)}
	if err := f.apply(got["slices"], x); err != nil {
		t.Fatal(err)
	}
	dst := devtest.Poisoned(t, dev, f.outputLen)
	devtest.Run(t, dev, f.op(dst, devtest.Guarded(t, dev, x)))
	got["buffers"] = devtest.Read(t, dst)
	if f.stream != nil {
		got["stream"] = pushAll(t, f.stream, x, iq, 1+len(x)/4)
	}
	return got
}

// inverseStream gives an InverseStream its wanted length.
type inverseStream struct {
	*spectral.InverseStream
	samples int
}

func (s inverseStream) Flush(ctx context.Context, dst []float32) ([]float32, error) {
	return s.InverseStream.Flush(ctx, dst, s.samples)
}

// welchStream gives a WelchStream the shape of the streams that have output along the way.
type welchStream struct{ *spectral.WelchStream }

func (s welchStream) Push(ctx context.Context, dst, chunk []float32) ([]float32, error) {
	return dst, s.WelchStream.Push(ctx, chunk)
}

func welchForms(p *spectral.Welch) forms {
	return forms{p.Bins(), p.Apply, p.ApplyOp, welchStream{p.NewStream()}}
}

// forms returns the case's operation and its input.
func (c goldenCase) forms(dev *kernels.Device) (forms, []float32) {
	x := settings[testSignal](c).values()
	switch c.Kind {
	case "stft":
		p := must(spectral.NewSTFT(dev, c.stftConfig()))
		return forms{p.OutputLen(len(x)), p.Forward, p.ForwardOp, p.NewStream()}, x
	case "istft":
		p := must(spectral.NewSTFT(dev, c.stftConfig()))
		f := forms{len(x), p.Inverse, p.InverseOp, nil}
		frames := settings[caseExtras](c).Frames
		if p.Frames(len(x)) >= frames {
			f.stream = inverseStream{p.NewInverseStream(), len(x)}
		}
		return f, testSignal{Samples: frames * 2 * p.Bins()}.values()
	case "griffinlim":
		cfg := settings[spectral.GriffinLimConfig](c)
		cfg.STFT = c.stftConfig()
		cfg.STFT.Scale = spectral.ScaleMagnitude
		p := must(spectral.NewGriffinLim(dev, cfg))
		return forms{len(x), p.Apply, p.ApplyOp, nil}, transform(nil, cfg.STFT, x)
	case "mel":
		p := must(spectral.NewMel(dev, settings[spectral.MelConfig](c)))
		return forms{p.OutputLen(len(x)), p.Apply, p.ApplyOp, p.NewStream()}, x
	case "whisper":
		p := must(spectral.NewWhisper(dev, settings[spectral.WhisperConfig](c)))
		return forms{p.OutputLen(len(x)), p.Apply, p.ApplyOp, p.NewStream()}, x
	case "welch":
		return welchForms(must(spectral.NewWelch(dev, c.welchConfig()))), x
	case "periodogram":
		return welchForms(must(spectral.NewPeriodogram(dev, len(x), c.welchConfig()))), x
	case "analytic":
		p := must(spectral.NewAnalytic(dev, settings[spectral.AnalyticConfig](c)))
		return forms{p.OutputLen(len(x)), p.Apply, p.ApplyOp, nil}, x
	}
	panic("unknown kind of golden: " + c.Kind)
}

func transform(dev *kernels.Device, cfg spectral.STFTConfig, x []float32) []float32 {
	p := must(spectral.NewSTFT(dev, cfg))
	dst := devtest.NaNs(p.OutputLen(len(x)))
	return must(dst, p.Forward(dst, x))
}

func TestAnalysisAgreesWithScipyAndLibrosa(t *testing.T) {
	var cases []goldenCase
	if err := json.Unmarshal(must(os.ReadFile("../testdata/analysis/golden.json")), &cases); err != nil {
		t.Fatal(err)
	}
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		for _, c := range cases {
			t.Run(fmt.Sprintf("%s/%s", c.Kind, c.Settings), func(t *testing.T) { c.run(t, dev) })
		}
	})
}

func (c goldenCase) run(t *testing.T, dev *kernels.Device) {
	tolerance := 1e-5
	switch c.Kind {
	case "get_window":
		w, extras := c.window(), settings[caseExtras](c)
		if extras.Symmetric {
			w = w.Symmetric()
		}
		got := must(w.Values(extras.N))
		if !slices.EqualFunc(got, c.Want, func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }) {
			t.Errorf("got %v, want %v", got, c.Want)
		}
		return
	case "cross":
		c.runCross(t, dev)
		return
	case "stft", "istft":
		tolerance = 1e-6
	}
	f, x := c.forms(dev)
	for form, got := range f.results(t, dev, x, settings[testSignal](c).IQ) {
		checkGolden(t, c, form, got, tolerance)
	}
}

func (c goldenCase) runCross(t *testing.T, dev *kernels.Device) {
	x := settings[testSignal](c).values()
	y := testSignal{Samples: len(x), Seed: 7}.values()
	for i := range y {
		y[i] = 0.5*x[(i+len(x)-2)%len(x)] + 0.25*y[i]
	}
	p := must(spectral.NewCross(dev, c.welchConfig()))

	var sliced, streamed spectral.CrossSpectrum
	if err := p.Apply(&sliced, x, y); err != nil {
		t.Fatal(err)
	}
	s := p.NewStream()
	for i := 0; i < len(x); i += 77 {
		if err := s.Push(t.Context(), x[i:min(i+77, len(x))], y[i:min(i+77, len(x))]); err != nil {
			t.Fatal(err)
		}
	}
	if err := s.Flush(t.Context(), &streamed); err != nil {
		t.Fatal(err)
	}
	dst := devtest.Poisoned(t, dev, p.OutputLen(len(x)))
	devtest.Run(t, dev, p.ApplyOp(dst, devtest.Guarded(t, dev, x), devtest.Guarded(t, dev, y)))
	var buffered spectral.CrossSpectrum
	rows, n := devtest.Read(t, dst), p.Bins()
	for k := range n {
		buffered.XX, buffered.YY = append(buffered.XX, float64(rows[k])), append(buffered.YY, float64(rows[n+k]))
		buffered.XY = append(buffered.XY, complex128(complex(rows[2*n+k], rows[3*n+k])))
	}

	for form, got := range map[string]spectral.CrossSpectrum{"slices": sliced, "stream": streamed, "buffers": buffered} {
		parts := map[string][]float64{
			"XY": splitRow(got.XY), "H1": splitRow(got.H1()), "H2": splitRow(got.H2()), "Coherence": must(got.Coherence()),
		}
		checkGolden(t, c, form, parts[settings[caseExtras](c).Part], 1e-5)
	}
}

func splitRow(z []complex128) []float64 {
	row := make([]float64, 2*len(z))
	for k, v := range z {
		row[k], row[len(z)+k] = real(v), imag(v)
	}
	return row
}
