package kernels

import (
	"math/rand/v2"
	"slices"
)

// A checkCase is one line of [Device.SelfCheck]. op must write all of dst.
type checkCase struct {
	name      string
	limit     float64
	outputLen int
	op        func(dst Buffer) Op
}

// The limits on the difference between the back ends. A miscompiled kernel is
// off by far more than any of them.
const (
	exactly = 0
	// Sums and products: each back end is within a few times float32's epsilon.
	rounding = 2e-6
	// WGSL lets exp, log and inverseSqrt be a few units in the last place off, and more for large arguments.
	functions = 2e-5
)

func checkCases() []checkCase {
	return slices.Concat(transformChecks(), frameChecks(), filterChecks(), formulaChecks(), tensorChecks())
}

// checkNoise returns n values in [-1, 1), which depend on seed alone.
func checkNoise(seed, n int) []float32 {
	rng, x := rand.New(rand.NewPCG(uint64(seed), 0)), make([]float32, n)
	for i := range x {
		x[i] = 2*rng.Float32() - 1
	}
	return x
}

func checkInput(seed, n int) Buffer { return Wrap(checkNoise(seed, n)) }

func formulaChecks() []checkCase {
	formula := func(name, expr string, width int) checkCase {
		return checkCase{name, rounding, 6 * width, func(dst Buffer) Op {
			return Map{Dst: dst, Expr: expr, Width: width, Args: []Arg{ComplexArg("z", checkInput(1, 6*width)), RowArg("g", checkInput(2, 3))}}
		}}
	}
	reduce := func(name string, kind ReduceKind, limit float64) checkCase {
		return checkCase{name, limit, 5, func(dst Buffer) Op { return Reduce{Dst: dst, Src: checkInput(1, 5*9001), Width: 9001, Kind: kind} }}
	}
	return []checkCase{
		formula("map, functions", "exp(g + 1i*(col*col)) + complex(log(abs(z)), phase(z))", 513),
		formula("map, NaN and infinity", "where(g/0 - g/0 != 0 && 0*log(0*g) != 0, z, 1/abs(g/0)) * floor(col/7)", 512),
		reduce("reduce, sum", ReduceSum, rounding),
		reduce("reduce, arg max", ReduceArgMax, exactly),
	}
}

// probeCheck is the one case that Auto waits for. It compiles quickly, and still
// needs a table, workgroup memory and barriers.
func probeCheck() checkCase {
	const n = 2 * 2 * 64
	return checkCase{"probe", rounding, n, func(dst Buffer) Op { return FFT{Dst: dst, Src: checkInput(1, n), N: 64, Radix2: true} }}
}

// largestWorkgroupCopy is a Copy that a GPU makes with the most invocations and
// workgroup memory that any plan may use.
type largestWorkgroupCopy struct{ Copy }

func (op largestWorkgroupCopy) onGPU(g *gpuPlan) error {
	words := g.Limits.WorkgroupBytes / 4
	k := loadKernel("fill_workgroup", define("THREADS", g.Limits.Invocations), define("WORDS", words))
	dispatch(g, k, ceilDiv(op.Src.Len(), words), copyParams{dst: op.Dst, src: op.Src, n: op.Src.Len()})
	return nil
}

func transformChecks() []checkCase {
	fft := func(name string, rows int, shape FFT) checkCase {
		n := rows * 2 * shape.N * max(shape.Width, 1)
		return checkCase{name, rounding, n, func(dst Buffer) Op {
			op := shape
			op.Dst, op.Src = dst, checkInput(1, n)
			return op
		}}
	}
	return []checkCase{
		{"copy", exactly, 4099, func(dst Buffer) Op { return Copy{Dst: dst, Src: checkInput(1, 4099)} }},
		{"largest workgroup", exactly, 1 << 16, func(dst Buffer) Op { return largestWorkgroupCopy{Copy{Dst: dst, Src: checkInput(1, 1<<16)}} }},
		fft("FFT, short rows", 301, FFT{N: 16}),
		fft("FFT, power of two", 5, FFT{N: 1024}),
		fft("FFT, mixed radix, inverse", 9, FFT{N: 420, Inverse: true}),
		fft("FFT, prime", 3, FFT{N: 251}),
		fft("FFT, long rows", 2, FFT{N: 1 << 14}), // as many registers as a workgroup can have
		fft("FFT, several passes", 2, FFT{N: 1 << 16}),
		fft("FFT, across rows", 2, FFT{N: 64, Width: 40}),
		fft("FFT, planes", 3, FFT{N: 24, Width: 32, Planes: true}),
		fft("FFT, radix 2", 3, FFT{N: 256, Radix2: true}),
		{"real FFT", rounding, 5 * 2 * 257, func(dst Buffer) Op { return RealFFT{Dst: dst, Src: checkInput(1, 5*512), N: 512} }},
		{"real FFT, inverse", rounding, 5 * 512, func(dst Buffer) Op {
			return RealFFT{Dst: dst, Src: checkInput(1, 5*2*257), N: 512, Inverse: true}
		}},
		{"DCT", rounding, 5 * 512, func(dst Buffer) Op { return DCT{Dst: dst, Src: checkInput(1, 5*512), N: 512} }},
		{"analytic signal", rounding, 5 * 512, func(dst Buffer) Op {
			return Analytic{Dst: dst, Src: checkInput(1, 5*512), N: 512, Envelope: true}
		}},
	}
}

func frameChecks() []checkCase {
	const n, hop, frames, bins, bands = 512, 128, 40, 257, 20
	taper := checkNoise(2, n)
	for i := range taper {
		taper[i] += 2
	}
	stft := func(dst Buffer, op STFT) Op {
		op.Dst, op.Src, op.Window = dst, checkInput(1, frames*hop), Wrap(taper)
		op.N, op.Hop, op.Frames, op.Start = n, hop, frames, -n/2
		return op
	}
	list := make([]Band, bands)
	for i := range list {
		list[i] = Band{Start: 10 * i, Weights: taper[i : 3*i+5]}
	}
	bank, _ := NewBank(bins, list) // the ops refuse a nil one
	spectra := func(seed int) Buffer { return checkInput(seed, frames*2*bins) }
	decibels := Log{Factor: 10, Floor: 1e-10}
	return []checkCase{
		{"STFT", rounding, frames * 2 * bins, func(dst Buffer) Op { return stft(dst, STFT{Reflect: true}) }},
		{"STFT, pooled", functions, frames / 8 * bins, func(dst Buffer) Op {
			return stft(dst, STFT{Output: OutputPower, Pool: 8, Max: true, Log: decibels})
		}},
		{"STFT, filter bank", functions, frames * bands, func(dst Buffer) Op {
			return stft(dst, STFT{Output: OutputPower, Bank: bank, Log: decibels})
		}},
		{"STFT, detrended", rounding, frames * bins, func(dst Buffer) Op { return stft(dst, STFT{Output: OutputMagnitude, Detrend: 2}) }},
		{"STFT, emphasised", rounding, frames * bins, func(dst Buffer) Op {
			return stft(dst, STFT{Output: OutputMagnitude, Detrend: 1, Emphasis: 0.97})
		}},
		{"STFT, unequal lengths", rounding, 12 * bins, func(dst Buffer) Op {
			o := STFT{Dst: dst, Src: checkInput(1, 3001), Window: Constant(taper), N: n, Hop: hop, Start: -n / 2, Output: OutputMagnitude}
			return STFTBatch{STFT: o, Lengths: []int{701, 2300}, Frames: []int{3, 9}}
		}},
		{"gather", rounding, 3 * 3000, func(dst Buffer) Op {
			return Gather{Dst: dst, Src: checkInput(1, 9000), Cuts: []Cut{{0, 2000, -9, 2500}, {2000, 700, 300, 500}}, Width: 3, Edge: EdgeReflect}
		}},
		{"STFT, inverse", rounding, frames * hop, func(dst Buffer) Op {
			return ISTFT{Dst: dst, Src: spectra(1), Window: Wrap(taper), N: n, Hop: hop, Start: -n / 2}
		}},
		{"bands, pooling, range", rounding, frames / 4 * bands, func(dst Buffer) Op {
			banded := Temp(2 * frames * bands)
			return Sequence{
				Bands{Dst: banded, Src: spectra(1), Bank: bank},
				Pool{Dst: dst, Src: banded, Width: bands, Group: 8},
				LimitRange{Dst: dst, Src: dst, Range: 70},
			}
		}},
		{"cross power", rounding, 4 * bins, func(dst Buffer) Op {
			return CrossPower{Dst: dst, X: spectra(1), Y: spectra(2), Bins: bins}
		}},
		{"phase recovery", functions, frames * 2 * bins, func(dst Buffer) Op {
			return Rephase{Dst: dst, Magnitude: checkInput(3, frames*bins), Src: spectra(1), Prev: spectra(2), Bins: bins, Momentum: 0.5}
		}},
	}
}

func filterChecks() []checkCase {
	const n = 20000
	convolve := func(name string, taps int) checkCase {
		return checkCase{name, rounding, n + taps - 1, func(dst Buffer) Op {
			filter, err := NewFilter(checkNoise(2, taps), taps)
			if err != nil {
				return Fail(err)
			}
			return Convolve{Dst: dst, Src: checkInput(1, n), Filter: filter, N: n, Len: dst.Len()}
		}}
	}
	return []checkCase{
		convolve("convolution, short filter", 7),
		convolve("convolution, long filter", 501),
		{"decimation", rounding, n / 10, func(dst Buffer) Op {
			return Resample{Dst: dst, Src: checkInput(1, n), Table: checkInput(2, 2*93), Taps: 93, Up: 1, Down: 10, Offset: -46, N: n, Len: dst.Len()}
		}},
		{"resampling", rounding, n * 147 / 160, func(dst Buffer) Op {
			return Resample{Dst: dst, Src: checkInput(1, n), Table: checkInput(2, 148*32), Taps: 32, Up: 147, Down: 160, N: n, Len: dst.Len()}
		}},
	}
}

func tensorChecks() []checkCase {
	const seq, heads, dim = 37, 4, 32
	const width = heads * dim
	const n = seq * width
	permute := func(name string, axes ...int) checkCase {
		return checkCase{name, exactly, n, func(dst Buffer) Op {
			return Permute{Dst: dst, Src: checkInput(1, n), Shape: []int{seq, heads, dim}, Axes: axes}
		}}
	}
	linear := func(name string, rows int) checkCase {
		return checkCase{name, rounding, rows * 70, func(dst Buffer) Op {
			return Linear{Dst: dst, Src: checkInput(1, rows*width), Weight: checkInput(2, 70*width), Bias: checkInput(3, 70), Rows: rows, In: width, Out: 70}
		}}
	}
	attention := func(name string, queries, heads int) checkCase {
		return checkCase{name, functions, queries * width, func(dst Buffer) Op {
			return Attention{
				Dst: dst, Q: checkInput(1, queries*width), K: checkInput(2, n/2), V: checkInput(3, n/2),
				Seq: queries, QHeads: heads, KVHeads: heads / 2, HeadDim: width / heads, StartPos: seq - queries, Causal: true,
			}
		}}
	}
	return []checkCase{
		permute("permute, whole rows", 1, 0, 2),
		permute("permute, transposing", 2, 1, 0),
		{"RoPE", functions, n, func(dst Buffer) Op {
			return RoPE{DstQ: dst, Q: checkInput(1, n), Seq: seq, QHeads: heads, HeadDim: dim, StartPos: 1000, Base: 10000}
		}},
		{"RMS norm", functions, n, func(dst Buffer) Op {
			return RMSNorm{Dst: dst, Src: checkInput(1, n), Weight: checkInput(2, width), Rows: seq, Width: width}
		}},
		{"RMS norm, long rows", functions, 2 * 9000, func(dst Buffer) Op {
			return RMSNorm{Dst: dst, Src: checkInput(1, 2*9000), Rows: 2, Width: 9000}
		}},
		{"elementwise", functions, n, func(dst Buffer) Op {
			return Sequence{
				SwiGLU{Dst: dst, Src: checkInput(1, 2*n), Rows: seq, Width: width},
				Add{Dst: dst, A: dst, B: checkInput(2, n)},
				Mul{Dst: dst, A: dst, B: checkInput(3, n)},
				SiLU{Dst: dst, Src: dst},
			}
		}},
		linear("linear, one row", 1),
		linear("linear", seq),
		attention("attention, one query", 1, heads),
		attention("attention", seq, heads),
		attention("attention, large tiles", seq, heads/2),
	}
}
