package spectral_test

import (
	"encoding/json"
	"fmt"
	"os"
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

func settings[T any](c goldenCase) T {
	var v T
	return must(v, json.Unmarshal(c.Settings, &v))
}

// caseExtras is the settings that are no field of a configuration.
type caseExtras struct {
	Taper, Part   string
	Frames, Width int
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

// forms returns the case's operation and its input.
func (c goldenCase) forms(dev *kernels.Device) (forms, []float32) {
	x := settings[testSignal](c).values()
	switch c.Kind {
	case "stft":
		return stftForms(must(spectral.NewSTFT(dev, c.stftConfig())), len(x)), x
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
	case "pcen":
		return c.frameForms(must(spectral.NewPCEN(dev, settings[spectral.PCENConfig](c))), x)
	case "deltas":
		return c.frameForms(must(spectral.NewDeltas(dev, settings[spectral.DeltasConfig](c))), x)
	case "cmvn":
		return c.frameForms(must(spectral.NewCMVN(dev, settings[spectral.CMVNConfig](c))), x)
	case "cqt":
		return formsOf(must(spectral.NewCQT(dev, settings[spectral.CQTConfig](c))), len(x)), x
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

// frameForms returns an operation on frames, and the sizes of x as its input.
func (c goldenCase) frameForms(p featurePlan, x []float32) (forms, []float32) {
	for i, v := range x {
		x[i] = max(v, -v)
	}
	return frameForms(p, len(x), settings[caseExtras](c).Width), x
}

func TestAnalysisAgreesWithScipyAndLibrosa(t *testing.T) {
	var cases []goldenCase
	if err := json.Unmarshal(must(os.ReadFile("../testdata/analysis/golden.json")), &cases); err != nil {
		t.Fatal(err)
	}
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		for i, c := range cases {
			if c.Kind == "get_window" { // package window's
				continue
			}
			// Software Vulkan takes a second to compile a kernel, and package kernels tests each. So it
			// takes one case of a kind, and none of the CQT, which has a tighter reference elsewhere.
			if last := i+1 == len(cases) || cases[i+1].Kind != c.Kind; dev.Info().Software && (!last || c.Kind == "cqt") {
				continue
			}
			t.Run(fmt.Sprintf("%s/%s", c.Kind, c.Settings), func(t *testing.T) { c.run(t, dev) })
		}
	})
}

func (c goldenCase) run(t *testing.T, dev *kernels.Device) {
	tolerance := 1e-5
	switch c.Kind {
	case "cross":
		c.runCross(t, dev)
		return
	case "stft", "istft":
		tolerance = 1e-6
	case "cqt": // librosa rounds its windows' lengths, and drops their small weights
		tolerance = 0.02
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
