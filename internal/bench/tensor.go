package bench

import (
	"cmp"
	"math"
	"strconv"

	"github.com/spectro/spectro/internal/vec"
	"github.com/spectro/spectro/kernels"
)

// tensorValues makes a case that reads and writes each value move 1 GiB.
const tensorValues = 1 << 27

// A tensorMaker builds a case's work on buffers from in, which hold noise, and from out.
type tensorMaker func(e *Env, in, out func(n int) kernels.Buffer) Work

func init() {
	register("tensor",
		tensorCase("rope/tables", rope(kernels.RoPE{})),
		tensorCase("rope/interleaved", rope(kernels.RoPE{Interleaved: true})),
		tensorCase("rope/base", rope(kernels.RoPE{Base: 10000})),
		tensorCase("rope/float16", rope(kernels.RoPE{Float16: true})),
		tensorCase("permute/10", permute([]int{8192, 16384}, []int{1, 0})),
		tensorCase("permute/0213", permute([]int{8, 4096, 32, 128}, []int{0, 2, 1, 3})),
		tensorCase("permute/0231", permute([]int{128, 64, 128, 128}, []int{0, 2, 3, 1})),
		tensorCase("rmsnorm/512", rmsNorm(512)),
		tensorCase("rmsnorm/4096", rmsNorm(4096)),
		tensorCase("elementwise/add", binary(func(dst, a, b kernels.Buffer) kernels.Op { return kernels.Add{Dst: dst, A: a, B: b} })),
		tensorCase("elementwise/mul", binary(func(dst, a, b kernels.Buffer) kernels.Op { return kernels.Mul{Dst: dst, A: a, B: b} })),
		tensorCase("elementwise/silu", silu),
		tensorCase("elementwise/swiglu", swiGLU),
		tensorCase("linear/matvec", linear(1, 4096, 32768)),
		tensorCase("linear/4096", linear(4096, 4096, 4096)),
		tensorCase("attention/causal", attention(kernels.Attention{Seq: 2048, QHeads: 32, KVHeads: 32, HeadDim: 64})),
		tensorCase("attention/decode", attention(kernels.Attention{Seq: 1, StartPos: 1<<16 - 1, QHeads: 32, KVHeads: 8, HeadDim: 128})),
	)
}

// tensorCase counts every buffer's bytes once. Its error is the distance of the
// whole result from the CPU back end's, which the tests hold against float64.
func tensorCase(name string, build tensorMaker) Case {
	return Case{Name: name, Setup: func(e *Env) (Work, error) {
		var inputs, outputs []kernels.Buffer
		bytes := 0
		keep := func(list *[]kernels.Buffer, alloc func(int) kernels.Buffer) func(int) kernels.Buffer {
			return func(n int) kernels.Buffer {
				*list, bytes = append(*list, alloc(n)), bytes+4*n
				return (*list)[len(*list)-1]
			}
		}
		w := build(e, keep(&inputs, e.Random), keep(&outputs, e.Alloc))
		w.Bytes = bytes
		w.Error = func() (float64, error) { return tensorError(e, build, inputs, outputs) }
		return w, nil
	}}
}

func tensorError(e *Env, build tensorMaker, inputs, outputs []kernels.Buffer) (float64, error) {
	var err error
	var wants [][]float32
	read := func(list *[]kernels.Buffer) []float32 {
		x := make([]float32, (*list)[0].Len())
		err, *list = cmp.Or(err, (*list)[0].Read(x)), (*list)[1:]
		return x
	}
	onCPU := build(e, func(int) kernels.Buffer { return kernels.Wrap(read(&inputs)) }, func(n int) kernels.Buffer {
		wants = append(wants, make([]float32, n))
		return kernels.Wrap(wants[len(wants)-1])
	})
	var cpu *kernels.Device
	err = cmp.Or(err, cpu.Run(e.ctx, onCPU.Op))
	var diff, norm float64
	for _, want := range wants {
		got := read(&outputs)
		if onCPU.Params["float16"] == 1 {
			got, want = kernels.UnpackFloat16(got), kernels.UnpackFloat16(want)
		}
		vec.Sub(got, got, want)
		diff, norm = diff+float64(vec.Dot(got, got)), norm+float64(vec.Dot(want, want))
	}
	return math.Sqrt(diff / norm), err
}

func rope(op kernels.RoPE) tensorMaker {
	return func(e *Env, in, out func(int) kernels.Buffer) Work {
		op := op
		op.Batch, op.Seq, op.QHeads, op.KVHeads, op.HeadDim = 6, e.Fit(4096), 32, 8, 128
		params := Params{"batch": op.Batch, "seq": op.Seq, "q_heads": op.QHeads, "kv_heads": op.KVHeads, "head_dim": op.HeadDim}
		if op.Base == 0 {
			op.Cos, op.Sin = in(op.Seq*op.HeadDim/2), in(op.Seq*op.HeadDim/2)
		}
		n := op.Batch * op.Seq * op.HeadDim
		if op.Float16 {
			n, params["float16"] = n/2, 1
			in = float16Noise(e, in)
		}
		op.Q, op.K, op.DstQ, op.DstK = in(n*op.QHeads), in(n*op.KVHeads), out(n*op.QHeads), out(n*op.KVHeads)
		return Work{Op: op, Params: params}
	}
}

// float16Noise refills the buffers of in, since the low half of a float32 may be a float16 NaN.
func float16Noise(e *Env, in func(int) kernels.Buffer) func(int) kernels.Buffer {
	packed := kernels.PackFloat16(e.noise)
	return func(n int) kernels.Buffer {
		b := in(n)
		for at := 0; at < n; at += len(packed) {
			count := min(len(packed), n-at)
			e.err = cmp.Or(e.err, b.Slice(at, at+count).Write(packed[:count]))
		}
		return b
	}
}

func permute(shape, axes []int) tensorMaker {
	return func(e *Env, in, out func(int) kernels.Buffer) Work {
		op, params, n := kernels.Permute{Axes: axes}, Params{"rank": len(shape)}, 1
		for i, size := range shape {
			if i == 1 {
				size = e.Fit(size)
			}
			op.Shape, n = append(op.Shape, size), n*size
			params["size"+strconv.Itoa(i)], params["axis"+strconv.Itoa(i)] = size, axes[i]
		}
		op.Src, op.Dst = in(n), out(n)
		return Work{Op: op, Params: params}
	}
}

func rmsNorm(width int) tensorMaker {
	return func(e *Env, in, out func(int) kernels.Buffer) Work {
		n := e.Fit(tensorValues)
		op := kernels.RMSNorm{Dst: out(n), Src: in(n), Weight: in(width), Rows: n / width, Width: width}
		return Work{Op: op, Params: Params{"values": n, "width": width}}
	}
}

func binary(op func(dst, a, b kernels.Buffer) kernels.Op) tensorMaker {
	return func(e *Env, in, out func(int) kernels.Buffer) Work {
		n := e.Fit(tensorValues / 2)
		return Work{Op: op(out(n), in(n), in(n)), Params: Params{"values": n}}
	}
}

func silu(e *Env, in, out func(int) kernels.Buffer) Work {
	n := e.Fit(tensorValues)
	return Work{Op: kernels.SiLU{Dst: out(n), Src: in(n)}, Params: Params{"values": n}}
}

func swiGLU(e *Env, in, out func(int) kernels.Buffer) Work {
	const width = 8192
	n := e.Fit(tensorValues)
	op := kernels.SwiGLU{Dst: out(n / 2), Src: in(n), Rows: n / 2 / width, Width: width}
	return Work{Op: op, Params: Params{"values": n, "width": width}}
}

func linear(rows, terms, outs int) tensorMaker {
	return func(e *Env, in, out func(int) kernels.Buffer) Work {
		outs := e.Fit(outs)
		op := kernels.Linear{Dst: out(rows * outs), Src: in(rows * terms), Weight: in(outs * terms), Rows: rows, In: terms, Out: outs}
		return Work{Op: op, Flops: 2 * rows * terms * outs, Params: Params{"rows": rows, "in": terms, "out": outs}}
	}
}

// attention is causal. A slower device gets a shorter cache if there is one, and otherwise fewer heads.
func attention(op kernels.Attention) tensorMaker {
	return func(e *Env, in, out func(int) kernels.Buffer) Work {
		op := op
		if op.Causal = true; op.StartPos > 0 {
			op.StartPos = e.Fit(op.StartPos)
		} else {
			op.QHeads, op.KVHeads = e.Fit(op.QHeads), e.Fit(op.KVHeads)
		}
		keys := op.StartPos + op.Seq
		n, cache := op.Seq*op.QHeads*op.HeadDim, keys*op.KVHeads*op.HeadDim
		op.Dst, op.Q, op.K, op.V = out(n), in(n), in(cache), in(cache)
		params := Params{"seq": op.Seq, "keys": keys, "q_heads": op.QHeads, "kv_heads": op.KVHeads, "head_dim": op.HeadDim}
		return Work{Op: op, Flops: 2 * n * (op.StartPos + 1 + keys), Params: params}
	}
}
