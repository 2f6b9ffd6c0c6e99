package spectral_test

import (
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/spectro/spectro/fft"
	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/iir"
)

// The methods of each kind of plan, as docs/conventions.md lists them.
var (
	planMethods    = []string{"Apply", "ApplyContext", "ApplyOp", "OutputLen", "NewStream"}
	batchMethods   = slices.Concat(planMethods, []string{"ApplyBatch", "ApplyBatchOp"})
	featureMethods = slices.Concat(batchMethods, []string{"Config", "Width"})
	frameMethods   = slices.Concat(featureMethods, []string{"Frames", "Frequencies", "Time"})

	methodsOf = map[reflect.Type][]string{
		reflect.TypeFor[spectral.Mel]():            frameMethods,
		reflect.TypeFor[spectral.Whisper]():        frameMethods,
		reflect.TypeFor[spectral.Kaldi]():          frameMethods,
		reflect.TypeFor[spectral.CQT]():            frameMethods,
		reflect.TypeFor[spectral.PCEN]():           featureMethods,
		reflect.TypeFor[spectral.Deltas]():         featureMethods,
		reflect.TypeFor[spectral.CMVN]():           featureMethods,
		reflect.TypeFor[spectral.Resampler]():      batchMethods,
		reflect.TypeFor[spectral.Convolver]():      planMethods,
		reflect.TypeFor[spectral.FIR]():            planMethods,
		reflect.TypeFor[spectral.Welch]():          planMethods,
		reflect.TypeFor[spectral.Cross]():          planMethods,
		reflect.TypeFor[spectral.DelayEstimator](): planMethods,
		reflect.TypeFor[fft.CZT]():                 planMethods,

		// Those with two directions.
		reflect.TypeFor[fft.Plan](): {"Forward", "ForwardContext", "ForwardOp", "Inverse", "InverseContext", "InverseOp"},
		reflect.TypeFor[spectral.STFT](): {
			"Forward", "ForwardContext", "ForwardOp", "ForwardBatch", "ForwardBatchOp", "OutputLen", "NewStream",
			"Inverse", "InverseContext", "InverseOp", "NewInverseStream", "Config", "Frames", "Frequencies", "Time",
		},
		// Those that need all their input at once. GriffinLim's caller chooses the result's length.
		reflect.TypeFor[spectral.Analytic]():    planMethods[:4],
		reflect.TypeFor[spectral.Convolver2D](): planMethods[:4],
		reflect.TypeFor[spectral.GriffinLim]():  planMethods[:3],
		// Those whose result is a struct.
		reflect.TypeFor[spectral.Overview](): {"Config", "NewStream"},
		reflect.TypeFor[spectral.Stimulus](): {"Impulse", "NewStream"},
	}
)

// plansIn returns the types that a package's constructors make for a device.
func plansIn(dir string) (names []string) {
	for _, name := range must(filepath.Glob(dir + "/*.go")) {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file := must(parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution))
		for _, decl := range file.Decls {
			f, ok := decl.(*ast.FuncDecl)
			if ok && f.Name.IsExported() && f.Type.Params.NumFields() > 0 && types.ExprString(f.Type.Params.List[0].Type) == "*kernels.Device" {
				names = append(names, file.Name.Name+"."+strings.TrimPrefix(types.ExprString(f.Type.Results.List[0].Type), "*"))
			}
		}
	}
	return names
}

func TestPlansHaveTheSameMethods(t *testing.T) {
	made := slices.Concat(plansIn("."), plansIn("../fft"))
	for kind, methods := range methodsOf {
		if !slices.Contains(made, kind.String()) {
			t.Errorf("no constructor makes a %v", kind)
		}
		made = slices.DeleteFunc(made, func(name string) bool { return name == kind.String() })
		for _, name := range methods {
			if _, ok := reflect.PointerTo(kind).MethodByName(name); !ok {
				t.Errorf("%v has no %s", kind, name)
			}
		}
		if strings.HasPrefix(kind.String(), "spectral.") && !slices.Contains(zeroTypes, kind) {
			t.Errorf("%v is missing from zeroTypes", kind)
		}
	}
	if len(made) > 0 {
		t.Errorf("%v are missing from methodsOf", made)
	}
}

type appender interface {
	Push(ctx context.Context, dst, chunk []float32) ([]float32, error)
	Flush(ctx context.Context, dst []float32) ([]float32, error)
}

type unaryPlan[S appender] interface {
	Apply(dst, src []float32) error
	ApplyContext(ctx context.Context, dst, src []float32) error
	ApplyOp(dst, src kernels.Buffer) kernels.Op
	OutputLen(inputLen int) int
	NewStream() S
}

// checkAppends holds a stream to the rule for destinations, given the right result.
func checkAppends(t *testing.T, s appender, x, want []float32) {
	t.Helper()
	roomy := slices.Grow(slices.Clone(x), 2*len(want))
	for name, c := range map[string]struct{ dst, chunk []float32 }{
		"nil": {nil, x}, "a full slice": {[]float32{7, 8}, x}, "the chunk's first part": {roomy[:100], roomy},
	} {
		kept := slices.Clone(c.dst)
		got := must(s.Flush(t.Context(), must(s.Push(t.Context(), c.dst, c.chunk))))
		if len(got) != len(kept)+len(want) || !slices.Equal(got[:len(kept)], kept) || !(devtest.RelErr(got[len(kept):], want) < 1e-5) {
			t.Errorf("%T does not append its result to %s", s, name)
		}
	}
}

func checkDestinations[S appender](t *testing.T, p unaryPlan[S], x []float32) {
	t.Helper()
	want := make([]float32, p.OutputLen(len(x)))
	for _, dst := range [][]float32{nil, want[1:], make([]float32, len(want)+1)} {
		for _, err := range []error{p.Apply(dst, x), p.ApplyContext(t.Context(), dst, x), devtest.CPU.Run(t.Context(), p.ApplyOp(kernels.Wrap(dst), kernels.Wrap(x)))} {
			if err == nil || !strings.Contains(err.Error(), "dst holds") {
				t.Errorf("%T with a dst of %d for %d: got error %v", p, len(dst), len(want), err)
			}
		}
	}
	if err := p.Apply(want, x); err != nil {
		t.Fatal(err)
	}
	checkAppends(t, p.NewStream(), x, want)
	if f, ok := p.(interface {
		Frames(samples int) int
		Width() int
	}); ok && f.Frames(len(x))*f.Width() != len(want) {
		t.Errorf("%T has %d frames of %d in %d values", p, f.Frames(len(x)), f.Width(), len(want))
	}
}

// What returns its destination takes nil, and what does not wants the exact length.
func TestDestinations(t *testing.T) {
	x := devtest.Noise(1, 4096)
	for i, v := range x {
		x[i] = max(v, -v) // for PCEN
	}
	for _, p := range []unaryPlan[*spectral.FrameStream]{
		must(spectral.NewMel(nil, spectral.MelConfig{Rate: 8000, N: 256, Bands: 20})),
		must(spectral.NewWhisper(nil, spectral.WhisperConfig{})),
		must(spectral.NewKaldi(nil, spectral.KaldiConfig{})),
		must(spectral.NewCQT(nil, spectral.CQTConfig{Rate: 8000, MinFreq: 500})),
		must(spectral.NewPCEN(nil, spectral.PCENConfig{Width: 4, FrameRate: 100})),
		must(spectral.NewDeltas(nil, spectral.DeltasConfig{Width: 4})),
		must(spectral.NewCMVN(nil, spectral.CMVNConfig{Width: 4})),
		must(spectral.NewResampler(nil, spectral.ResamplerConfig{From: 2, To: 3})),
		must(spectral.NewConvolver(nil, x[:9], spectral.ConvolverConfig{})),
		must(spectral.NewFIR(nil, spectral.FIRConfig{Rate: 8000, Lowpass: 1000})),
	} {
		checkDestinations(t, p, x)
	}
	checkDestinations(t, must(fft.NewCZT(nil, fft.CZTConfig{N: 64, Real: true})), x)

	filter, long := must(iir.Design(iir.Config{Rate: 8000, Lowpass: 1000})), devtest.Noise(2, 1<<17)
	for _, mode := range []iir.Mode{iir.FromRest, iir.Steady, iir.ZeroPhase} {
		want := make([]float32, len(long))
		if filter.Apply(nil, long, mode) == nil || filter.Apply(want, long, mode) != nil {
			t.Errorf("iir.Filter in mode %d takes a nil dst, or refuses a right one", mode)
		}
		checkAppends(t, filter.NewStream(mode), long, want)
	}
}

func TestNilStructDestinations(t *testing.T) {
	ctx, x := t.Context(), devtest.Noise(1, 4096)
	cross := must(spectral.NewCross(nil, spectral.WelchConfig{}))
	plain, aligned := cross.NewStream(), cross.NewAlignedStream(spectral.AlignConfig{})
	overview := must(spectral.NewOverview(nil, spectral.OverviewConfig{Rate: 8000, Columns: 4, Rows: 4})).NewStream()
	for _, err := range []error{plain.Push(ctx, x, x), aligned.Push(ctx, x, x), overview.Push(ctx, x)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	for i, err := range []error{cross.Apply(nil, x, x), plain.Flush(ctx, nil), aligned.Flush(ctx, nil), overview.Flush(ctx, nil)} {
		if err == nil || !strings.Contains(err.Error(), "nil") {
			t.Errorf("call %d: got error %v", i, err)
		}
	}
}
