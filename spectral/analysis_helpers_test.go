package spectral_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
)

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

func transform(dev *kernels.Device, cfg spectral.STFTConfig, x []float32) []float32 {
	p := must(spectral.NewSTFT(dev, cfg))
	dst := devtest.NaNs(p.OutputLen(len(x)))
	return must(dst, p.Forward(dst, x))
}

func stftForms(p *spectral.STFT, inputLen int) forms {
	return forms{p.OutputLen(inputLen), p.Forward, p.ForwardOp, p.NewStream()}
}

// cosine returns n samples of amplitude·cos(2π·cycles·i + phase).
func cosine(n int, amplitude, cycles, phase float64) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(amplitude * math.Cos(2*math.Pi*cycles*float64(i)+phase))
	}
	return x
}

// checkAllForms checks that every form makes want of x.
func checkAllForms(t *testing.T, dev *kernels.Device, name string, f forms, x, want []float32, tolerance float64) {
	t.Helper()
	for form, got := range f.results(t, dev, x, false) {
		if e := devtest.RelErr(got, want); e > tolerance {
			t.Errorf("%s, %s: relative error %.2g, with %d values for %d", name, form, e, len(got), len(want))
		}
	}
}
