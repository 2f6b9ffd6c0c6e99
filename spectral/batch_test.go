package spectral_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
)

type batchPlan interface {
	OutputLen(inputLen int) int
	Apply(dst, src []float32) error
	ApplyBatch(ctx context.Context, dst, src [][]float32) error
	ApplyBatchOp(dst, src kernels.Buffer, lengths []int) kernels.Op
}

// forwardPlan gives an STFT the method names of the other plans.
type forwardPlan struct{ *spectral.STFT }

func (p forwardPlan) Apply(dst, src []float32) error { return p.Forward(dst, src) }

func (p forwardPlan) ApplyBatch(ctx context.Context, dst, src [][]float32) error {
	return p.ForwardBatch(ctx, dst, src)
}

func (p forwardPlan) ApplyBatchOp(dst, src kernels.Buffer, lengths []int) kernels.Op {
	return p.ForwardBatchOp(dst, src, lengths)
}

// batchClips returns quiet clips, but for the second, which is loud, and the fourth, which is all NaN.
func batchClips(lengths []int) [][]float32 {
	clips := make([][]float32, len(lengths))
	for i, n := range lengths {
		clips[i] = devtest.Noise(i, n)
		for j, v := range clips[i] {
			if clips[i][j] = 1e-2 * (v + 1) / float32(1+j%256); i == 1 {
				clips[i][j] = 1e4 * (v + 1)
			}
		}
	}
	if len(clips) > 3 {
		clips[3] = devtest.NaNs(lengths[3])
	}
	return clips
}

func resultsFor(p batchPlan, clips [][]float32) [][]float32 {
	results := make([][]float32, len(clips))
	for i, x := range clips {
		results[i] = devtest.NaNs(p.OutputLen(len(x)))
	}
	return results
}

// checkBatch checks both forms of a batch against each clip alone on the CPU.
func checkBatch(t *testing.T, dev *kernels.Device, name string, plan func(*kernels.Device) batchPlan, lengths []int) {
	t.Helper()
	p, alone, clips := plan(dev), plan(nil), batchClips(lengths)
	sliced := resultsFor(p, clips)
	if err := p.ApplyBatch(t.Context(), sliced, clips); err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	dst := devtest.Poisoned(t, dev, len(slices.Concat(sliced...)))
	devtest.Run(t, dev, p.ApplyBatchOp(dst, devtest.Guarded(t, dev, slices.Concat(clips...)), lengths))
	joined := devtest.Read(t, dst)
	for i, want := range resultsFor(p, clips) {
		must(want, alone.Apply(want, clips[i]))
		if e, f := devtest.RelErr(sliced[i], want), devtest.RelErr(joined[:len(want)], want); i != 3 && max(e, f) > 1e-5 {
			t.Errorf("%s, clip %d of %v: relative error %.2g on slices and %.2g on buffers", name, i, lengths, e, f)
		}
		joined = joined[len(want):]
	}
}

func countOps(op kernels.Op) int {
	ops, ok := op.(kernels.Sequence)
	if !ok {
		return 1
	}
	n := 0
	for _, op := range ops {
		n += countOps(op)
	}
	return n
}

func TestEachClipOfABatchIsAsIfAlone(t *testing.T) {
	type device = *kernels.Device
	stft := func(cfg spectral.STFTConfig) func(device) batchPlan {
		return func(dev device) batchPlan { return forwardPlan{must(spectral.NewSTFT(dev, cfg))} }
	}
	kaldi := func(cfg spectral.KaldiConfig) func(device) batchPlan {
		cfg.Rate, cfg.Bands = 2000, 8
		return func(dev device) batchPlan { return must(spectral.NewKaldi(dev, cfg)) }
	}
	resampler := func(from, to int) func(device) batchPlan {
		return func(dev device) batchPlan { return newResampler(dev, from, to) }
	}
	short, long := []int{1, 700, 35, 64, 2, 1501}, []int{72, 700, 91, 64, 80, 1501}
	frames := []int{36, 4400, 132, 40, 256, 44}
	cases := map[string]struct {
		plan    func(device) batchPlan
		lengths []int
	}{
		"STFT":            {stft(spectral.STFTConfig{N: 64, Hop: 20}), short},
		"reflected STFT":  {stft(spectral.STFTConfig{N: 64, Hop: 20, Pad: spectral.PadReflect}), short},
		"STFT with gaps":  {stft(spectral.STFTConfig{N: 64, Hop: 100, Pad: spectral.PadNone}), long},
		"I/Q":             {stft(spectral.STFTConfig{N: 16, Hop: 5, IQ: true}), frames},
		"Kaldi":           {kaldi(spectral.KaldiConfig{}), long},
		"reflected Kaldi": {kaldi(spectral.KaldiConfig{Reflect: true, MFCC: 5}), []int{10, 700, 35, 64, 13, 1501}},
		"decimator":       {resampler(3, 1), []int{9000, 9001, 1, 7000, 20000}},
		"resampler":       {resampler(44100, 16000), []int{9000, 9001, 1, 7000, 100}},
		"Whisper": {func(dev device) batchPlan {
			return must(spectral.NewWhisper(dev, spectral.WhisperConfig{Rate: 8000}))
		}, []int{3000, 500, 30*8000 + 900, 40, 1}},
		"MFCC": {func(dev device) batchPlan {
			return must(spectral.NewMel(dev, spectral.MelConfig{Rate: 8000, N: 64, Hop: 20, Bands: 10, MFCC: 4, TopDB: 20}))
		}, short},
		"CQT": {func(dev device) batchPlan {
			return must(spectral.NewCQT(dev, spectral.CQTConfig{Rate: 8000, Hop: 100, MinFreq: 400, Bins: 30}))
		}, short},
		"PCEN": {func(dev device) batchPlan {
			return must(spectral.NewPCEN(dev, spectral.PCENConfig{Width: 4, FrameRate: 100, FullScale: 1 << 31}))
		}, frames},
		"deltas": {func(dev device) batchPlan {
			return must(spectral.NewDeltas(dev, spectral.DeltasConfig{Width: 4, Order: 2}))
		}, frames},
		"CMVN": {func(dev device) batchPlan { return must(spectral.NewCMVN(dev, spectral.CMVNConfig{Width: 4})) }, frames},
	}
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		for name, c := range cases {
			// Software Vulkan is slow to compile, so it takes the plans that between them have every op.
			if dev.Info().Software && !slices.Contains([]string{"MFCC", "reflected Kaldi", "decimator", "PCEN", "CMVN"}, name) {
				continue
			}
			checkBatch(t, dev, name, c.plan, c.lengths)
			if !dev.Info().Software {
				checkBatch(t, dev, name, c.plan, slices.Repeat(c.lengths[1:2], 5))
			}
		}
	})
	for name, c := range cases {
		p := c.plan(nil)
		steps := func(lengths []int) int {
			clips := batchClips(lengths)
			return countOps(p.ApplyBatchOp(kernels.Temp(len(slices.Concat(resultsFor(p, clips)...))), kernels.Wrap(slices.Concat(clips...)), lengths))
		}
		if few, many := steps(c.lengths), steps(slices.Repeat(c.lengths, 5)); few != many {
			t.Errorf("%s: a batch takes %d ops, and one of five times the clips %d", name, few, many)
		}
	}
}

// The clips take many blocks of a small arena, and some are larger than a block.
func TestBatchesOfAnySizeGoInBlocks(t *testing.T) {
	lengths := append(slices.Repeat([]int{3000, 41, 2777}, 60), 150001, 5)
	plan := func(dev *kernels.Device) batchPlan {
		return must(spectral.NewMel(dev, spectral.MelConfig{Rate: 8000, N: 64, Hop: 20, Bands: 10, TopDB: 20}))
	}
	clips := batchClips(lengths)
	clips[3] = clips[0] // sources may overlap
	want := resultsFor(plan(nil), clips)
	for i, x := range clips {
		must(x, plan(nil).Apply(want[i], x))
	}
	for _, dev := range []*kernels.Device{devtest.Open(t, kernels.Config{Backend: kernels.CPU, Threads: 3}), devtest.GPU(t, kernels.Config{ArenaLimit: 1 << 20})} {
		got := resultsFor(plan(nil), clips)
		must(got, plan(dev).ApplyBatch(t.Context(), got, clips))
		if e := devtest.RelErr(slices.Concat(got...), slices.Concat(want...)); e > 1e-6 {
			t.Errorf("%v: relative error %.2g", dev.Info().Backend, e)
		}
	}
}

func TestBatchesRefuseBadClips(t *testing.T) {
	p := must(spectral.NewMel(nil, spectral.MelConfig{Rate: 8000, N: 16, Hop: 16, Bands: 4, Pad: spectral.PadNone}))
	deltas := must(spectral.NewDeltas(nil, spectral.DeltasConfig{Width: 2}))
	x, y := make([]float32, 100), slices.Repeat([]float32{7}, 100)
	type clips = [][]float32
	onSlices := func(dst, src clips) error { return p.ApplyBatch(t.Context(), dst, src) }
	onBuffers := func(dst, src int, lengths ...int) error {
		return devtest.CPU.Run(t.Context(), p.ApplyBatchOp(kernels.Wrap(y[:dst]), kernels.Wrap(x[:src]), lengths))
	}
	for want, err := range map[string]error{
		"clip 1 holds 0":  onSlices(clips{y[:4], nil}, clips{x[:16], nil}),
		"clip 1 holds 15": onSlices(clips{y[:4], nil}, clips{x[:16], x[:15]}),
		"clip 2 holds -1": onBuffers(8, 32, 16, 16, -1),
	} {
		if checkRefusal(t, err, want); !errors.Is(err, spectral.ErrTooShort) {
			t.Errorf("%v is not ErrTooShort", err)
		}
	}
	for want, err := range map[string]error{
		"dst has 1 slices and src has 2":                onSlices(clips{y[:4]}, clips{x[:16], x[:16]}),
		"dst[1] holds 5 float32s; clip 1 gives 4":       onSlices(clips{y[:4], y[4:9]}, clips{x[:16], x[:16]}),
		"dst[1] overlaps dst[0]":                        onSlices(clips{y[:4], y[3:7]}, clips{x[:16], x[:16]}),
		"src[0] overlaps dst[1]":                        onSlices(clips{y[:4], y[4:8]}, clips{y[7:23], x[:16]}),
		"dst[0] overlaps src[1]":                        onSlices(clips{y[60:64], y[70:82]}, clips{y[11:27], y[10:62]}),
		"clip 1, of 16 float32s from 16 on":             onBuffers(8, 31, 16, 16),
		"src holds 33 float32s; want 32":                onBuffers(8, 33, 16, 16),
		"dst holds 9 float32s; want 8":                  onBuffers(9, 32, 16, 16),
		"it has 8 frames, and deltas take 9, in clip 0": deltas.ApplyBatch(t.Context(), clips{y[:32]}, clips{x[:16]}),
	} {
		checkRefusal(t, err, want)
	}
	if slices.ContainsFunc(y, func(v float32) bool { return v != 7 }) {
		t.Error("a call that was refused wrote to dst")
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := p.ApplyBatch(cancelled, clips{y[:4]}, clips{x[:16]}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v; want context.Canceled", err)
	}
	if err := errors.Join(onSlices(nil, nil), onBuffers(0, 0)); err != nil {
		t.Errorf("no clips: %v", err)
	}
}
