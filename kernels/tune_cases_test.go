//go:build tune && unix

package kernels

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// A tuneFamily is one kind of work, at several sizes.
type tuneFamily struct {
	name  string
	op    func(dst, src Buffer, n int) Op
	sizes []int
}

// tuneCases returns the work to sweep, for buffers of size float32s. It takes from each
// family in turn, so that a sweep that is cut short has some of each.
func tuneCases(size int) []trial {
	families := []tuneFamily{
		{"short", tuneRows, []int{2000, 161, 2646, 104, 17, 90, 253, 120, 37, 2072, 195, 703, 1100, 60, 3125, 172, 676, 2187}},
		{"wide", tuneRows, []int{6561, 12288, 6000, 10000, 4176, 8192, 6272, 9000, 7776, 8505, 5040, 11025, 12000}},
		{"widest", tuneRows, []int{16000, 15625, 19683, 20000, 24576, 16384, 14400, 12960, 18000, 20736, 22050}},
		{"long", tuneRows, []int{1 << 21, 1 << 23, 1 << 15, 44100, 1 << 20, 1 << 22, 41984, 28000, 1 << 24, 612360, 1 << 18, 1_000_000}},
		{"prime", tuneRows, []int{1009, 2609, 10007, 4093, 16600, 131, 20011, 521, 2029, 59, 97 * 256, 6007, 239, 3067}},
		{"real", tuneReals, []int{1024, 256, 1 << 16, 243, 8192, 2187, 4096, 64, 2048, 1000, 16384, 1 << 20, 2018, 32768}},
		{"planes", tunePlanes, []int{64, 128, 4096, 32, 100, 16, 48, 150}},
		{"columns", tuneColumns, []int{256, 2048, 1024, 100, 480}},
		{"stft", tuneSTFT(false), []int{1024, 256, 512, 2048, 4096, 400}},
		{"mel", tuneSTFT(true), []int{400, 1024, 512, 2048}},
		{"istft", tuneISTFT, []int{1024, 400, 512}},
		{"dct", tuneDCT(false), []int{1024, 128, 8192}},
		{"idct", tuneDCT(true), []int{1024, 1000}},
		{"convolve", tuneConvolve, []int{65536, 255, 1025, 4096}},
	}
	var cases []trial
	for i, more := 0, true; more; i++ {
		more = false
		for _, f := range families {
			if i < len(f.sizes) {
				op := func(dst, src Buffer) Op { return f.op(dst, src.Slice(0, size), f.sizes[i]) }
				cases, more = append(cases, trial{Case: fmt.Sprint(f.name, "/", f.sizes[i]), op: op}), true
			}
		}
	}
	return cases
}

// whole cuts dst and src to as many rows as src holds.
func whole(dst, src Buffer, dstRow, srcRow int) (Buffer, Buffer) {
	rows := src.Len() / srcRow
	return dst.Slice(0, rows*dstRow), src.Slice(0, rows*srcRow)
}

func tuneRows(dst, src Buffer, n int) Op {
	dst, src = whole(dst, src, 2*n, 2*n)
	return FFT{Dst: dst, Src: src, N: n}
}

func tuneReals(dst, src Buffer, n int) Op {
	dst, src = whole(dst, src, 2*(n/2+1), n)
	return RealFFT{Dst: dst, Src: src, N: n}
}

func tunePlanes(dst, src Buffer, n int) Op {
	dst, src = whole(dst, src, 2*n*n, 2*n*n)
	return FFT{Dst: dst, Src: src, N: n, Width: n, Planes: true}
}

func tuneColumns(dst, src Buffer, n int) Op {
	width := min(n, src.Len()/(2*n))
	dst, src = whole(dst, src, 2*n*width, 2*n*width)
	return FFT{Dst: dst, Src: src, N: n, Width: width}
}

func tuneDCT(inverse bool) func(dst, src Buffer, n int) Op {
	return func(dst, src Buffer, n int) Op {
		dst, src = whole(dst, src, n, n)
		return DCT{Dst: dst, Src: src, N: n, Inverse: inverse}
	}
}

func tuneHop(n int) int {
	if n == 400 {
		return 160
	}
	return n / 4
}

func tuneSTFT(mel bool) func(dst, src Buffer, n int) Op {
	return func(dst, src Buffer, n int) Op {
		samples := src.Len() / 2
		op := STFT{Dst: dst, Src: src.Slice(0, samples), Window: Constant(tuneNoise(n)), N: n, Hop: tuneHop(n),
			Frames: samples/tuneHop(n) + 1, Start: -n / 2, Output: OutputPower}
		if mel {
			edge := func(i int) int { return n / 2 * (i*i*i/81 + 25*i) / (81*81 + 25*81) }
			bands := make([]Band, 80)
			for i := range bands {
				bands[i] = Band{Start: edge(i), Weights: slices.Repeat([]float32{1}, max(1, edge(i+2)-edge(i)))}
			}
			op.Bank, _ = NewBank(n/2+1, bands)
			op.Log = Log{10, 1e-10}
		}
		return op
	}
}

func tuneISTFT(dst, src Buffer, n int) Op {
	frames := src.Len() / (n + 2)
	return ISTFT{Dst: dst.Slice(0, frames*tuneHop(n)), Src: src.Slice(0, frames*(n+2)), Window: Constant(tuneNoise(n)), N: n, Hop: tuneHop(n), Start: -n / 2}
}

func tuneConvolve(dst, src Buffer, taps int) Op {
	samples := src.Len() / 2
	filter, _ := NewFilter(tuneNoise(taps), taps)
	return Convolve{Dst: dst, Src: src.Slice(0, samples), Filter: filter, N: samples, Len: samples}
}

func tuneNoise(n int) []float32 {
	rng, x := rand.New(rand.NewPCG(1, 1)), make([]float32, n)
	for i := range x {
		x[i] = rng.Float32() - 0.5
	}
	return x
}
