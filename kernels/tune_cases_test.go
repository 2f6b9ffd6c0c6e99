//go:build tune && unix

package kernels

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// tuneCases returns the work to sweep, for buffers of size float32s. The cores
// of a case are swept if its batch is one piece, which a WorkLen of size ensures.
func tuneCases(size int) []trial {
	var cases []trial
	add := func(name string, tr trial, op func(dst, src Buffer) Op) {
		tr.Case, tr.op = name, op
		cases = append(cases, tr)
	}
	whole := trial{WorkLen: size}
	complexFFT := func(n, width, floats int) func(dst, src Buffer) Op {
		used := floats - floats%(2*n*max(width, 1))
		return func(dst, src Buffer) Op {
			return FFT{Dst: dst.Slice(0, used), Src: src.Slice(0, used), N: n, Width: width}
		}
	}
	add("copy", trial{}, func(dst, src Buffer) Op { return Copy{dst.Slice(0, size), src} })
	for _, n := range []int{16384, 8192, 1009, 4093, 12000, 4096, 6561, 3000, 2048, 1000, 101, 441, 400, 256, 64, 16} {
		add(fmt.Sprint("fft/", n), whole, complexFFT(n, 0, size))
	}
	for _, n := range []int{1 << 20, 44100, 1 << 18, 1 << 16} {
		add(fmt.Sprint("long/", n), whole, complexFFT(n, 0, size))
	}
	add("long/1048576/three", trial{Longest: 256}, complexFFT(1<<20, 0, size))
	add("long/4194304/two", trial{Longest: 2048}, complexFFT(1<<22, 0, size))
	add("long/4194304", trial{}, complexFFT(1<<22, 0, size))
	add("long/8191", trial{}, complexFFT(8191, 0, size))
	add("long/10007", trial{}, complexFFT(10007, 0, size))
	add("long/12289", trial{}, complexFFT(12289, 0, size))
	add("columns/1024", whole, complexFFT(1024, 1024, size))
	add("columns/1024/two", trial{Longest: 256}, complexFFT(1024, 1024, size))
	for _, n := range []int{400, 1024} {
		rows := size / n
		add(fmt.Sprint("real/", n), whole, func(dst, src Buffer) Op {
			return RealFFT{Dst: dst.Slice(0, rows*(n+2)), Src: src.Slice(0, rows*n), N: n}
		})
	}
	rows := size / 1026
	add("real/inverse/1024", whole, func(dst, src Buffer) Op {
		return RealFFT{Dst: dst.Slice(0, rows*1024), Src: src.Slice(0, rows*1026), N: 1024, Inverse: true}
	})
	return append(fusedCases(size), cases...)
}

func fusedCases(size int) []trial {
	var cases []trial
	samples := size / 2
	bands := make([]Band, 80)
	for i := range bands {
		bands[i] = Band{Start: i*i/40 + i/3, Weights: slices.Repeat([]float32{1}, 2+i*i/500)}
	}
	bank, _ := NewBank(201, bands)
	for _, c := range []struct {
		name string
		op   STFT
	}{
		{"stft/1024", STFT{N: 1024, Hop: 256}},
		{"stft/400", STFT{N: 400, Hop: 160}},
		{"stft/512", STFT{N: 512, Hop: 128}},
		{"stft/2048", STFT{N: 2048, Hop: 512}},
		{"stft/mel", STFT{N: 400, Hop: 160, Bank: bank, Log: Log{10, 1e-10}}},
		{"stft/welch", STFT{N: 4096, Hop: 2048, Pool: 32}},
	} {
		c.op.Window, c.op.Frames, c.op.Start, c.op.Output = Constant(tuneNoise(c.op.N)), samples/c.op.Hop+1, -c.op.N/2, OutputPower
		cases = append(cases, trial{Case: c.name, WorkLen: size, op: func(dst, src Buffer) Op {
			op := c.op
			op.Dst, op.Src = dst, src.Slice(0, samples)
			return op
		}})
	}
	for _, c := range []struct{ taps, block, work int }{
		{255, 1024, 0}, {255, 2048, size}, {255, 4096, 0}, {1025, 4096, size}, {1025, 8192, 0}, {4096, 8192, 0}, {4096, 16384, 0},
		{65536, 1 << 18, 0}, {65536, 1 << 19, 0},
	} {
		filter, _ := NewFilter(tuneNoise(c.taps), c.taps)
		cases = append(cases, trial{Case: fmt.Sprint("convolve/", c), WorkLen: c.work, BlockSize: c.block, op: func(dst, src Buffer) Op {
			return Convolve{Dst: dst, Src: src.Slice(0, samples), Filter: filter, N: samples, Len: samples}
		}})
	}
	filter, _ := NewComplexFilter(tuneNoise(2048), 1024)
	return append(cases, trial{Case: "convolve/circular", WorkLen: size, op: func(dst, src Buffer) Op {
		return Convolve{Dst: dst, Src: src, Filter: filter, N: 1024, Len: 1024, Circular: true}
	}})
}

func tuneNoise(n int) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = rand.Float32() - 0.5
	}
	return x
}
