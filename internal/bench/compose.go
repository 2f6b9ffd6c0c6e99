package bench

import (
	"cmp"
	"context"
	"math"

	"github.com/spectro/spectro/fft"
	"github.com/spectro/spectro/internal/vec"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
)

// These cases are what a user composes from Map, Reduce and the plans.
func init() {
	register("compose",
		composed("map/scale", formula("0.5*x + 1", 4096, 1, 1)),
		composed("map/add", formula("x + y", 4096, 1, 1, 1)),
		composed("map/decibels", formula("20 * log10(abs(x))", 4096, 1, 1)),
		composed("map/sin", formula("sin(x)", 4096, 1, 1)),
		composed("map/phase", formula("phase(x)", 513, 1, 2)),
		composed("map/gate", formula(gateFormula, 513, 2, 2)),
		composed("map/whiten", formula(whitenFormula, 2049, 2, 2, 2)),
		composed("reduce/argmax", reduction(kernels.ReduceArgMax)),
		composed("reduce/sum", reduction(kernels.ReduceSum)),
		composed("compose/gate", spectralGate),
		composed("compose/gcc-phat", gccPHAT),
		composed("compose/delays", delays),
		composed("compose/zoom", zoom),
		composed("compose/mix-down", mixDown),
		Case{Name: "small/empty", Setup: smallCall(func(*fft.Plan, kernels.Buffer) kernels.Op { return kernels.Sequence{} })},
		Case{Name: "small/fft", Setup: smallCall(func(p *fft.Plan, b kernels.Buffer) kernels.Op { return p.ForwardOp(b, b) })},
		Case{Name: "small/uncompiled", Setup: smallUncompiled},
		Case{Name: "small/slices", Setup: smallSlices},
	)
}

const (
	gateFormula   = "x * (pow(abs(x), 2) / (pow(abs(x), 2) + 0.1))"
	whitenFormula = "x * conj(y) / (abs(x*conj(y)) + 1e-9)"
	composedWidth = 4096
)

// A pipeline is work on buffers of given lengths.
type pipeline struct {
	dstLen  int
	srcLens []int
	op      func(dst kernels.Buffer, src []kernels.Buffer) kernels.Op
	params  Params
}

// A pipelineMaker plans for so many samples, a multiple of composedWidth. The
// first quarter of the result must not depend on their number.
type pipelineMaker func(dev *kernels.Device, samples int) (pipeline, error)

func composed(name string, plan pipelineMaker) Case {
	const checked = 16 * composedWidth // samples
	return Case{Name: name, Setup: func(e *Env) (Work, error) {
		p, err := plan(e.Dev, max(checked, e.Fit(stftSamples)))
		if err != nil {
			return Work{}, err
		}
		dst, bytes := e.Alloc(p.dstLen), 4*p.dstLen
		var src []kernels.Buffer
		for _, n := range p.srcLens {
			src, bytes = append(src, e.Random(n)), bytes+4*n
		}
		return Work{Op: p.op(dst, src), Bytes: bytes, Params: p.params, Error: func() (float64, error) {
			start, err := plan(nil, checked)
			if err != nil {
				return 0, err
			}
			var heads []kernels.Buffer
			for i, n := range start.srcLens {
				x := make([]float32, n)
				heads, err = append(heads, kernels.Wrap(x)), cmp.Or(err, src[i].Slice(0, n).Read(x))
			}
			var cpu *kernels.Device
			got, want := make([]float32, start.dstLen/4), make([]float32, start.dstLen)
			err = cmp.Or(err, dst.Slice(0, len(got)).Read(got), cpu.Run(e.ctx, start.op(kernels.Wrap(want), heads)))
			want = want[:len(got)]
			vec.Sub(got, got, want)
			return math.Sqrt(float64(vec.Dot(got, got)) / float64(vec.Dot(want, want))), err
		}}, nil
	}}
}

// formula maps the arguments x and y. The parts are 1 for real rows and 2 for complex ones.
func formula(expr string, width, dstParts int, srcParts ...int) pipelineMaker {
	return func(_ *kernels.Device, samples int) (pipeline, error) {
		rows := samples / width
		p := pipeline{dstLen: dstParts * rows * width, params: Params{"rows": rows, "width": width}}
		for _, parts := range srcParts {
			p.srcLens = append(p.srcLens, parts*rows*width)
		}
		p.op = func(dst kernels.Buffer, src []kernels.Buffer) kernels.Op {
			op := kernels.Map{Dst: dst, Expr: expr, Width: width}
			for i, parts := range srcParts {
				arg := kernels.RealArg
				if parts == 2 {
					arg = kernels.ComplexArg
				}
				op.Args = append(op.Args, arg("xy"[i:i+1], src[i]))
			}
			return op
		}
		return p, nil
	}
}

func reduction(kind kernels.ReduceKind) pipelineMaker {
	return func(_ *kernels.Device, samples int) (pipeline, error) {
		rows := samples / composedWidth
		return pipeline{rows, []int{samples}, func(dst kernels.Buffer, src []kernels.Buffer) kernels.Op {
			return kernels.Reduce{Dst: dst, Src: src[0], Width: composedWidth, Kind: kind}
		}, Params{"rows": rows, "width": composedWidth}}, nil
	}
}

func spectralGate(dev *kernels.Device, samples int) (pipeline, error) {
	stft, err := spectral.NewSTFT(dev, spectral.STFTConfig{N: 1024, Hop: 256})
	return pipeline{samples, []int{samples}, func(dst kernels.Buffer, src []kernels.Buffer) kernels.Op {
		x := kernels.Temp(stft.OutputLen(samples))
		return kernels.Sequence{
			stft.ForwardOp(x, src[0]),
			kernels.Map{Dst: x, Expr: gateFormula, Args: []kernels.Arg{kernels.ComplexArg("x", x)}, Width: stft.Bins()},
			stft.InverseOp(dst, x),
		}
	}, Params{"samples": samples, "nfft": 1024, "hop": 256}}, err
}

// gccPHAT is the plain circular method, with whole lags.
func gccPHAT(dev *kernels.Device, samples int) (pipeline, error) {
	plan, err := fft.NewReal(dev, composedWidth)
	rows := samples / composedWidth
	return pipeline{rows, []int{samples, samples}, func(dst kernels.Buffer, src []kernels.Buffer) kernels.Op {
		x, y, correlation := kernels.Temp(plan.OutputLen(samples)), kernels.Temp(plan.OutputLen(samples)), kernels.Temp(samples)
		return kernels.Sequence{
			plan.ForwardOp(x, src[0]),
			plan.ForwardOp(y, src[1]),
			kernels.Map{Dst: x, Expr: whitenFormula, Args: []kernels.Arg{kernels.ComplexArg("x", x), kernels.ComplexArg("y", y)}, Width: composedWidth/2 + 1},
			plan.InverseOp(correlation, x),
			kernels.Reduce{Dst: dst, Src: correlation, Width: composedWidth, Kind: kernels.ReduceArgMax},
		}
	}, Params{"rows": rows, "width": composedWidth}}, err
}

// delays compares each row with itself a few samples on, since rows that have nothing in common have no right answer.
func delays(dev *kernels.Device, samples int) (pipeline, error) {
	const lag = 12
	plan, err := spectral.NewDelayEstimator(dev, spectral.DelayEstimatorConfig{N: composedWidth, MaxLag: 256})
	return pipeline{samples / composedWidth, []int{samples + lag}, func(dst kernels.Buffer, src []kernels.Buffer) kernels.Op {
		return plan.ApplyOp(dst, src[0].Slice(lag, samples+lag), src[0].Slice(0, samples))
	}, Params{"rows": samples / composedWidth, "width": composedWidth}}, err
}

func zoom(dev *kernels.Device, samples int) (pipeline, error) {
	const bins = 1024
	plan, err := fft.NewZoom(dev, fft.ZoomConfig{N: composedWidth, Bins: bins, MinFreq: 0.1, MaxFreq: 0.15})
	return pipeline{plan.OutputLen(2 * samples), []int{2 * samples}, func(dst kernels.Buffer, src []kernels.Buffer) kernels.Op {
		return plan.ApplyOp(dst, src[0])
	}, Params{"rows": samples / composedWidth, "width": composedWidth, "bins": bins}}, err
}

// mixDown moves a frequency of a complex signal to 0, filters and keeps one
// sample in 32. The oscillator is the product of a phasor for each row and one
// for each column, since a float32 cannot hold the phase of a late sample.
func mixDown(_ *kernels.Device, samples int) (pipeline, error) {
	const down, taps, cycles = 32, 641, 0.1234567 // in a sample
	phasors := func(n int, step float64) kernels.Buffer {
		row := make([]float32, 2*n)
		for i := range n {
			sin, cos := math.Sincos(-2 * math.Pi * cycles * step * float64(i))
			row[i], row[n+i] = float32(cos), float32(sin)
		}
		return kernels.Constant(row)
	}
	rows, filter := samples/composedWidth, noiseTaps(taps)
	slow, fast, table := phasors(rows, composedWidth), phasors(composedWidth, 1), kernels.Constant(append(filter, filter...))
	return pipeline{2 * samples / down, []int{samples, samples}, func(dst kernels.Buffer, src []kernels.Buffer) kernels.Op {
		args := []kernels.Arg{kernels.RealArg("i", src[0]), kernels.RealArg("q", src[1]), kernels.ComplexArg("fast", fast),
			kernels.RowArg("c", slow.Slice(0, rows)), kernels.RowArg("s", slow.Slice(rows, 2*rows))}
		mixed := kernels.Temp(2 * samples)
		return kernels.Sequence{
			kernels.Map{Dst: mixed.Slice(0, samples), Expr: "real(complex(i, q) * fast * complex(c, s))", Args: args, Width: composedWidth},
			kernels.Map{Dst: mixed.Slice(samples, 2*samples), Expr: "imag(complex(i, q) * fast * complex(c, s))", Args: args, Width: composedWidth},
			kernels.Resample{Dst: dst, Src: mixed, Table: table, Taps: taps, Up: 1, Down: down, Offset: 1 - taps, N: samples, Len: samples / down},
		}
	}, Params{"samples": samples, "down": down, "taps": taps}}, nil
}

const smallN = 1024

// smallCall times a program and its wait, one at a time.
func smallCall(op func(*fft.Plan, kernels.Buffer) kernels.Op) func(*Env) (Work, error) {
	return func(e *Env) (Work, error) {
		plan, err := fft.New(e.Dev, smallN, fft.WithScaling(fft.ScaleOrtho))
		if err != nil {
			return Work{}, err
		}
		program, err := e.Dev.Compile(op(plan, e.Random(2*smallN)))
		return Work{Run: program.Run, Bytes: 16 * smallN, Params: Params{"n": smallN}}, err
	}
}

func smallUncompiled(e *Env) (Work, error) {
	plan, err := fft.New(e.Dev, smallN)
	dst, src := e.Alloc(2*smallN), e.Random(2*smallN)
	run := func(ctx context.Context) error { return e.Dev.Run(ctx, plan.ForwardOp(dst, src)) }
	return Work{Run: run, Bytes: 16 * smallN, Params: Params{"n": smallN}}, err
}

func smallSlices(e *Env) (Work, error) {
	plan, err := fft.New(e.Dev, smallN)
	dst, src := make([]float32, 2*smallN), e.Noise(2*smallN)
	run := func(ctx context.Context) error { return plan.ForwardContext(ctx, dst, src) }
	return Work{Run: run, Bytes: 16 * smallN, Params: Params{"n": smallN}}, err
}
