package spectral_test

import (
	"math"
	"slices"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/window"
)

func checkConfigsRefused[C, P any](t *testing.T, plan func(*kernels.Device, C) (*P, error), configs map[string]C) {
	t.Helper()
	for want, cfg := range configs {
		_, err := plan(nil, cfg)
		checkRefusal(t, err, want)
	}
}

func TestAnalysesRefuseBadSettings(t *testing.T) {
	nan := math.NaN()
	checkConfigsRefused(t, spectral.NewSTFT, map[string]spectral.STFTConfig{
		"hop is -1":                         {Hop: -1},
		"hop is 67108865":                   {Hop: 1<<26 + 1},
		"FFT size is -8":                    {N: -8},
		"FFT size is 67108865":              {N: 1<<26 + 1},
		"window length is -3":               {N: 64, WindowLen: -3},
		"65, is more than the FFT size, 64": {N: 64, WindowLen: 65},
		"3, is more than the FFT size, 2":   {N: 2, Window: window.Custom([]float64{1, 1, 1})},
		"custom window has 2 values":        {WindowLen: 8, Window: window.Custom([]float64{1, 1})},
		"zero throughout":                   {N: 2, Window: window.Hann().Symmetric()},
		"sum to 0":                          {Window: window.Custom([]float64{1, -1}), Scale: spectral.ScaleDBFS},
		"out of float32's reach":            {Window: window.Custom([]float64{1e30, 1e30}), Scale: spectral.ScaleDBFS},
		"beta is -1":                        {Window: window.Kaiser(-1)},
		"Rate is NaN":                       {Rate: nan},
		"Pad is 3":                          {Pad: 3},
		"Scale is 4":                        {Scale: 4},
	})
	checkConfigsRefused(t, spectral.NewMel, map[string]spectral.MelConfig{
		"Rate is 0":                   {},
		"Rate is 1e-320":              {Rate: 1e-320},
		"Rate is 1e+30":               {Rate: 1e30},
		"the highest, 1e-320 Hz":      {Rate: 8000, MaxFreq: 1e-320},
		"hop is -1":                   {Rate: 8000, Hop: -1},
		"4001 Hz":                     {Rate: 8000, MaxFreq: 4001},
		"Nyquist frequency, 4000 Hz":  {Rate: 8000, MaxFreq: math.Inf(1)},
		"lowest frequency is 5000 Hz": {Rate: 8000, MinFreq: 5000},
		"lowest frequency is NaN":     {Rate: 8000, MinFreq: nan},
		"-1 mel bands":                {Rate: 8000, Bands: -1},
		"4097 mel bands":              {Rate: 8000, Bands: 4097},
		"41 cepstral coefficients":    {Rate: 8000, Bands: 40, MFCC: 41},
		"TopDB is -80":                {Rate: 8000, TopDB: -80},
		"MelScale is 2":               {Rate: 8000, MelScale: 2},
	})
	checkConfigsRefused(t, spectral.NewWhisper, map[string]spectral.WhisperConfig{
		"64 mel bands": {Bands: 64}, "Rate is -1": {Rate: -1}, "Rate is 1000000000": {Rate: 1e9},
	})
	checkConfigsRefused(t, spectral.NewWelch, map[string]spectral.WelchConfig{
		"hop is -5": {Hop: -5}, "300, is more than": {N: 256, WindowLen: 300}, "Detrend is 3": {Detrend: 3},
		"Rate is -1": {Rate: -1}, "out of float32's reach": {Rate: 1e-18, Window: window.Custom([]float64{1e-5, 1e-5})},
		"Rate is 1e-30": {Rate: 1e-30},
	})
	checkConfigsRefused(t, spectral.NewCross, map[string]spectral.WelchConfig{"IQ is set": {IQ: true}, "hop is -5": {Hop: -5}})
	checkConfigsRefused(t, spectral.NewGriffinLim, map[string]spectral.GriffinLimConfig{
		"Iterations is -1": {Iterations: -1}, "Momentum is NaN": {Momentum: nan}, "hop is -1": {STFT: spectral.STFTConfig{Hop: -1}},
	})
	checkConfigsRefused(t, spectral.NewAnalytic, map[string]spectral.AnalyticConfig{"N is 0": {}})
}

func TestAnalysesRefuseBadArguments(t *testing.T) {
	ctx := t.Context()
	cfg := spectral.STFTConfig{N: 16}
	stft, iq := must(spectral.NewSTFT(nil, cfg)), must(spectral.NewSTFT(nil, spectral.STFTConfig{N: 16, IQ: true}))
	power := must(spectral.NewSTFT(nil, spectral.STFTConfig{N: 16, Scale: spectral.ScalePower}))
	mel := must(spectral.NewMel(nil, spectral.MelConfig{Rate: 8000, N: 16, Bands: 4, MFCC: 2, TopDB: 80}))
	welch, cross := must(spectral.NewWelch(nil, spectral.WelchConfig{N: 16})), must(spectral.NewCross(nil, spectral.WelchConfig{N: 16}))
	phases := must(spectral.NewGriffinLim(nil, spectral.GriffinLimConfig{STFT: cfg}))
	analytic := must(spectral.NewAnalytic(nil, spectral.AnalyticConfig{N: 16}))

	dst, src := slices.Repeat([]float32{7}, 1000), make([]float32, 1000)
	run := func(op kernels.Op) error { return devtest.CPU.Run(ctx, op) }
	errorOf := func(_ []float32, err error) error { return err }
	flushAfter := func(values, samples int) error {
		s := stft.NewInverseStream()
		must(s.Push(ctx, nil, src[:values]))
		return errorOf(s.Flush(ctx, nil, samples))
	}
	for want, err := range map[string]error{
		"dst holds 10 float32s; want 162":  stft.Forward(dst[:10], src[:32]),
		"dst holds 163 float32s; want 162": run(stft.ForwardOp(kernels.Wrap(dst[:163]), kernels.Wrap(src[:32]))),
		"buffer is missing":                run(stft.ForwardOp(kernels.Wrap(dst[:18]), kernels.Buffer{})),
		"dst overlaps":                     stft.Forward(dst[:162], dst[161:][:32]),
		"src holds 33 float32s; I/Q":       iq.Forward(dst[:160], src[:33]),
		"chunk holds 3 float32s; I/Q":      errorOf(iq.NewStream().Push(ctx, nil, src[:3])),
		"whole frames of 18":               stft.Inverse(dst[:10], src[:19]),
		"power scale has no inverse":       power.Inverse(dst[:10], src[:18]),
		"the last frame has 2 float32s":    flushAfter(20, 4),
		"the wanted length is 1;":          flushAfter(180, 1),
		"dst holds 19 float32s; want 18":   mel.Apply(dst[:19], src[:32]),
		"dst holds 8 float32s; want 9":     welch.Apply(dst[:8], src[:32]),
		"x has 32 samples and y has 33":    cross.Apply(new(spectral.CrossSpectrum), src[:32], src[:33]),
		"x has 1 samples and y has 0":      cross.NewStream().Push(ctx, src[:1], nil),
		"dst is nil":                       cross.Apply(nil, src[:32], src[:32]),
		"32 samples has 9 frames of 9":     phases.Apply(dst[:32], src[:80]),
		"whole rows of N, 16":              analytic.Apply(dst[:32], src[:17]),
	} {
		checkRefusal(t, err, want)
	}
	if slices.ContainsFunc(dst, func(v float32) bool { return v != 7 }) {
		t.Error("a call that was refused wrote to dst")
	}
}
