// Transformer takes a recording through log-mel features, a linear layer and one
// transformer block with seeded weights, as one program on the device. It then
// compares the result with the CPU's.
//
//	go run ./examples/transformer [file.wav]
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"

	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/wavio"
)

const (
	bands                    = 80
	qHeads, kvHeads, headDim = 4, 2, 64
	width, kvWidth, hidden   = qHeads * headDim, kvHeads * headDim, 512
)

func main() {
	log.SetFlags(0)
	name := "testdata/speech.wav"
	if len(os.Args) > 1 {
		name = os.Args[1]
	}
	if err := run(name); err != nil {
		log.Fatal(err)
	}
}

func run(name string) error {
	audio, err := wavio.ReadFile(name)
	if err != nil {
		return err
	}
	// Any adapter will do here, a software one too.
	dev, err := kernels.Open(kernels.Config{Backend: kernels.GPU})
	if err != nil {
		log.Printf("running on the CPU instead: %v", err) // dev is nil, which is the CPU
	}
	defer dev.Close()

	got, err := encode(dev, audio)
	if err != nil {
		return err
	}
	want, err := encode(nil, audio)
	if err != nil {
		return err
	}
	var diff, norm float64
	for i, w := range want {
		diff += float64((got[i] - w) * (got[i] - w))
		norm += float64(w * w)
	}
	fmt.Printf("%d frames of %d values on %s\n", len(got)/width, width, dev.Info().Name)
	fmt.Printf("relative distance from the CPU's result: %.1e\n", math.Sqrt(diff/norm))
	return nil
}

// encode returns frames × width values. Only the samples go to the device, with
// the weights, and only the result comes back.
func encode(dev *kernels.Device, audio *wavio.Audio) ([]float32, error) {
	mel, err := spectral.NewMel(dev, spectral.MelConfig{Rate: float64(audio.Rate), N: 1024, Hop: 256, Bands: bands, TopDB: 80})
	if err != nil {
		return nil, err
	}
	samples := audio.Mono()
	frames := mel.Frames(len(samples))
	result := make([]float32, frames*width)
	features, x := kernels.Temp(frames*bands), kernels.Wrap(result)
	m := model{frames, rand.New(rand.NewPCG(1, 2))}

	program, err := dev.Compile(
		mel.ApplyOp(features, kernels.Wrap(samples)),
		m.norm(features, features, bands),
		m.linear(x, features, bands, width),
		m.attention(x),
		m.feedForward(x),
	)
	if err != nil {
		return nil, err
	}
	return result, program.Run(context.Background())
}

// A model builds layers for a sequence of frames, drawing their weights as it goes.
type model struct {
	frames int
	rng    *rand.Rand
}

// attention adds to x what each frame gathers from itself and those before it.
func (m model) attention(x kernels.Buffer) kernels.Op {
	normed, q, k, v := m.temp(width), m.temp(width), m.temp(kvWidth), m.temp(kvWidth)
	project := m.linear(x, q, width, width)
	project.Residual = x
	return kernels.Sequence{
		m.norm(normed, x, width),
		m.linear(q, normed, width, width),
		m.linear(k, normed, width, kvWidth),
		m.linear(v, normed, width, kvWidth),
		kernels.RoPE{Q: q, K: k, Base: 10000, Seq: m.frames, QHeads: qHeads, KVHeads: kvHeads, HeadDim: headDim},
		kernels.Attention{Dst: q, Q: q, K: k, V: v, Seq: m.frames, QHeads: qHeads, KVHeads: kvHeads, HeadDim: headDim, Causal: true},
		project,
	}
}

// feedForward adds a gated layer's output to x.
func (m model) feedForward(x kernels.Buffer) kernels.Op {
	normed, pairs, gated := m.temp(width), m.temp(2*hidden), m.temp(hidden)
	project := m.linear(x, gated, hidden, width)
	project.Residual = x
	return kernels.Sequence{
		m.norm(normed, x, width),
		m.linear(pairs, normed, width, 2*hidden),
		kernels.SwiGLU{Dst: gated, Src: pairs, Rows: m.frames, Width: hidden},
		project,
	}
}

func (m model) norm(dst, src kernels.Buffer, n int) kernels.Op {
	return kernels.RMSNorm{Dst: dst, Src: src, Weight: m.weights(n, 1, 0.1), Rows: m.frames, Width: n}
}

func (m model) linear(dst, src kernels.Buffer, in, out int) kernels.Linear {
	weight := m.weights(out*in, 0, 1/math.Sqrt(float64(in)))
	return kernels.Linear{Dst: dst, Src: src, Weight: weight, Rows: m.frames, In: in, Out: out}
}

func (m model) temp(n int) kernels.Buffer { return kernels.Temp(m.frames * n) }

func (m model) weights(n int, mean, deviation float64) kernels.Buffer {
	w := make([]float32, n)
	for i := range w {
		w[i] = float32(mean + deviation*m.rng.NormFloat64())
	}
	return kernels.Constant(w)
}
