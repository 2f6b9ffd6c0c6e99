package spectral_test

import (
	"context"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
)

// zeroTypes are the plans and streams, which only their constructors can make.
var zeroTypes = []reflect.Type{
	reflect.TypeFor[spectral.AlignedStream](),
	reflect.TypeFor[spectral.Analytic](),
	reflect.TypeFor[spectral.CMVN](),
	reflect.TypeFor[spectral.CQT](),
	reflect.TypeFor[spectral.Convolver2D](),
	reflect.TypeFor[spectral.Convolver](),
	reflect.TypeFor[spectral.CrossStream](),
	reflect.TypeFor[spectral.Cross](),
	reflect.TypeFor[spectral.DelayEstimator](),
	reflect.TypeFor[spectral.DelayStream](),
	reflect.TypeFor[spectral.Deltas](),
	reflect.TypeFor[spectral.FIR](),
	reflect.TypeFor[spectral.FrameStream](),
	reflect.TypeFor[spectral.GriffinLim](),
	reflect.TypeFor[spectral.InverseStream](),
	reflect.TypeFor[spectral.Kaldi](),
	reflect.TypeFor[spectral.LiveConvolver](),
	reflect.TypeFor[spectral.Mel](),
	reflect.TypeFor[spectral.OverviewStream](),
	reflect.TypeFor[spectral.Overview](),
	reflect.TypeFor[spectral.PCEN](),
	reflect.TypeFor[spectral.PowerSpectrum](),
	reflect.TypeFor[spectral.Resampler](),
	reflect.TypeFor[spectral.STFT](),
	reflect.TypeFor[spectral.Stimulus](),
	reflect.TypeFor[spectral.TimePool](),
	reflect.TypeFor[spectral.WelchStream](),
	reflect.TypeFor[spectral.Welch](),
	reflect.TypeFor[spectral.Whisper](),
}

func TestZeroValuesReturnErrors(t *testing.T) {
	for _, kind := range zeroTypes {
		for _, n := range []int{0, 8} {
			callMethods(t, kind.Name(), reflect.New(kind), n)
		}
	}
}

// callMethods calls each method of v with arguments of length n, and those of the streams that it returns.
func callMethods(t *testing.T, path string, v reflect.Value, n int) {
	t.Helper()
	for i := range v.NumMethod() {
		method, name := v.Method(i), path+"."+v.Type().Method(i).Name
		args := make([]reflect.Value, method.Type().NumIn())
		for j := range args {
			args[j] = argumentOf(t.Context(), method.Type().In(j), n)
		}
		for _, result := range method.Call(args) {
			var err error
			switch {
			case result.Type() == reflect.TypeFor[error]():
				err, _ = reflect.TypeAssert[error](result)
			case result.Type() == reflect.TypeFor[kernels.Op]():
				op, _ := reflect.TypeAssert[kernels.Op](result)
				err = devtest.CPU.Run(t.Context(), op)
			case result.Kind() == reflect.Pointer && !result.IsNil():
				callMethods(t, name, result, n)
				continue
			default:
				continue
			}
			if err == nil || !strings.Contains(err.Error(), "zero value") {
				t.Errorf("%s with %d values: got error %v", name, n, err)
			}
		}
	}
}

func argumentOf(ctx context.Context, kind reflect.Type, n int) reflect.Value {
	switch {
	case kind == reflect.TypeFor[context.Context]():
		return reflect.ValueOf(ctx)
	case kind == reflect.TypeFor[kernels.Buffer]():
		return reflect.ValueOf(kernels.Wrap(make([]float32, n)))
	case kind.Kind() == reflect.Slice:
		return reflect.MakeSlice(kind, n, n)
	case kind.Kind() == reflect.Pointer:
		return reflect.New(kind.Elem())
	}
	if kind.Kind() == reflect.Struct {
		return reflect.Zero(kind)
	}
	return reflect.ValueOf(n).Convert(kind)
}

func TestOutputLenDoesNotOverflow(t *testing.T) {
	for name, outputLen := range map[string]func(int) int{
		"STFT":        must(spectral.NewSTFT(nil, spectral.STFTConfig{N: 16})).OutputLen,
		"Mel":         must(spectral.NewMel(nil, spectral.MelConfig{Rate: 8000, N: 16})).OutputLen,
		"Whisper":     must(spectral.NewWhisper(nil, spectral.WhisperConfig{Rate: 100})).OutputLen,
		"Convolver":   must(spectral.NewConvolver(nil, []float32{1, 2}, spectral.ConvolverConfig{})).OutputLen,
		"a batch":     must(spectral.NewConvolver(nil, []float32{1, 2}, spectral.ConvolverConfig{N: 3, Filters: 2})).OutputLen,
		"Convolver2D": must(spectral.NewConvolver2D(nil, []float32{1, 2}, spectral.Convolver2DConfig{Height: 2, Width: 2, FilterWidth: 2})).OutputLen,
		"Resampler":   newResampler(nil, 1, 2).OutputLen,
	} {
		if most, least := outputLen(math.MaxInt), outputLen(math.MinInt); most != math.MaxInt || least != 0 {
			t.Errorf("%s: the largest and least ints give %d and %d", name, most, least)
		}
	}
}
