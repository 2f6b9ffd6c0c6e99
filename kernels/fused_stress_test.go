package kernels_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
)

// drawFused returns the i-th of the ops that have an FFT between ends of their own, of up to about 2^bits points.
func drawFused(i int, bits float64) drawnPlan {
	rng := rand.New(rand.NewPCG(uint64(i), 17))
	n := drawLength(rng, 4, bits)
	if rng.IntN(2) == 0 {
		n += n % 2
	}
	hop := []int{n / 4, n / 2, 1 + rng.IntN(n), 4 * (1 + rng.IntN(n/4))}[rng.IntN(4)]
	switch i % 8 {
	case 0:
		return inversePlan(n, min(hop, n/2))
	case 1:
		return convolvePlan(rng, n)
	case 2:
		return resamplePlan(rng)
	}
	op := kernels.STFT{N: n, Hop: hop, Start: -n / 2, Reflect: rng.IntN(2) == 0, Output: kernels.OutputPower}
	switch rng.IntN(5) {
	case 0:
		op.Output = kernels.OutputComplex
	case 1:
		op.Pool, op.Max = 2+rng.IntN(5), rng.IntN(2) == 0
	case 2:
		op.Output = kernels.OutputMagnitude
	case 3:
		op.Detrend, op.Emphasis = 1, 0.97
	}
	return framesPlan(op, [...]framed{plainFrames, plainFrames, bandedFrames, complexFrames, clipFrames}[i%8-3])
}

type framed string

const (
	plainFrames   framed = "STFT"
	bandedFrames  framed = "Banded"
	complexFrames framed = "IQ"
	clipFrames    framed = "Clips"
)

// framesPlan returns op on two signals, with frames at both ends and between them.
func framesPlan(op kernels.STFT, kind framed) drawnPlan {
	length, width := 4*((op.N+5*op.Hop)/4), op.N/2+1
	frames, srcLen := 1+length/op.Hop, 2*length
	op.Window, op.Signals, op.Frames = kernels.Constant(devtest.Noise(1, op.N)), 2, frames
	var rounding float64
	switch kind {
	case complexFrames:
		width, srcLen, op.Emphasis = op.N, 2*srcLen, 0
	case bandedFrames:
		bands := make([]kernels.Band, 1+op.N%40)
		for b := range bands {
			bands[b].Start = b * width / (len(bands) + 1)
			bands[b].Weights = slices.Repeat([]float32{0.5}, min(1+2*width/(len(bands)+1), width-bands[b].Start))
		}
		rounding = 0x1p-25 * math.Sqrt(float64(len(bands[0].Weights)))
		op.Bank, _ = kernels.NewBank(width, bands) // a nil one gives a wrong length
		width, op.Pool, op.Max, op.Output = len(bands), 0, false, kernels.OutputPower
	case clipFrames:
		op.Signals, op.Frames, op.Pool, op.Max = 0, 0, 0, false
	case plainFrames:
	}
	if op.Output == kernels.OutputComplex {
		width *= 2
	}
	name := fmt.Sprintf("%s %d hop=%d %v pool=%d reflect=%t emphasis=%g", kind, op.N, op.Hop, op.Output, op.Pool, op.Reflect, op.Emphasis)
	rows := (frames-1)/max(op.Pool, 1) + 1
	return drawnPlan{name, 2 * rows * width, srcLen, func(dst, src kernels.Buffer) kernels.Op {
		op.Dst, op.Src = dst, src
		switch kind {
		case complexFrames:
			op.Src, op.Imag = src.Slice(0, srcLen/2), src.Slice(srcLen/2, srcLen)
		case clipFrames:
			return kernels.STFTBatch{STFT: op, Lengths: []int{length - 3, length + 3}, Frames: []int{frames - 1, frames + 1}}
		case plainFrames, bandedFrames:
		}
		return op
	}, rounding}
}

func inversePlan(n, hop int) drawnPlan {
	window := devtest.Noise(1, n)
	for i := range window {
		window[i] = 1 + window[i]/8
	}
	length := n + 5*hop
	return drawnPlan{fmt.Sprintf("ISTFT %d hop=%d", n, hop), 2 * length, 2 * (1 + length/hop) * 2 * (n/2 + 1), func(dst, src kernels.Buffer) kernels.Op {
		return kernels.ISTFT{Dst: dst, Src: src, Window: kernels.Constant(window), Signals: 2, N: n, Hop: hop, Start: -n / 2}
	}, 0}
}

func convolvePlan(rng *rand.Rand, taps int) drawnPlan {
	op := kernels.Convolve{N: taps, Len: taps, Circular: rng.IntN(3) == 0}
	if !op.Circular {
		op.N = 1 + rng.IntN(12*taps)
		op.Len = op.N + taps - 1
	}
	parts := 1 + rng.IntN(2)
	op.Filter, _ = [...]func([]float32, int) (*kernels.Filter, error){kernels.NewFilter, kernels.NewComplexFilter}[parts-1](devtest.Noise(1, parts*taps), taps)
	name := fmt.Sprintf("Convolve %d on %d parts=%d circular=%t", taps, op.N, parts, op.Circular)
	return drawnPlan{name, 2 * parts * op.Len, 2 * parts * op.N, func(dst, src kernels.Buffer) kernels.Op {
		op.Dst, op.Src = dst, src
		return op
	}, 0}
}

func resamplePlan(rng *rand.Rand) drawnPlan {
	factor := func() int { return []int{1, 1 + rng.IntN(8), 1 + rng.IntN(200)}[rng.IntN(3)] }
	op := kernels.Resample{Up: factor(), Down: factor(), Taps: 8 * (1 + rng.IntN(12)), Len: 1 + rng.IntN(3000)}
	op.N, op.Offset = 1+op.Len*op.Down/op.Up, -int64(op.Up*op.Taps/2)
	op.Table = kernels.Constant(devtest.Noise(1, (op.Up+1)*op.Taps))
	return drawnPlan{fmt.Sprintf("Resample %d up=%d down=%d", op.Len, op.Up, op.Down), 2 * op.Len, 2 * op.N, func(dst, src kernels.Buffer) kernels.Op {
		op.Dst, op.Src = dst, src
		return op
	}, 0}
}
