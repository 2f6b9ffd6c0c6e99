package kernels

import (
	"math/bits"

	"github.com/spectro/spectro/internal/vec"
	"github.com/spectro/spectro/kernels/internal/program"
)

// This file holds what the tensor ops share.

const (
	// tensorThreads is the workgroup of kernels that use no workgroup memory.
	tensorThreads = 256
	// sharingThreads is the workgroup of those that do. WebGPU zeroes that memory
	// before a workgroup starts, and the less there is the better it hides: on an
	// H200, a transpose reaches 94% of the copy rate with 64 threads and 80% with 256.
	sharingThreads = 64
	// busyGroups is the workgroups that keep a large GPU, of some 130 cores, busy.
	busyGroups = 256
	// moveCost is the flops that take as long as moving a float to or from memory.
	moveCost = 8
)

// wideDefine tells tensor.wgsl whether every quad that its kernel touches is whole and aligned.
func wideDefine(wide bool) setting { return define("WIDE", flag(wide)) }

// storeView binds buffers that are stored in quads, or unless wide, in quads where those are whole and aligned.
func storeView(wide bool, buffers ...string) setting {
	if wide {
		return view(4, buffers...)
	}
	return view(program.Mixed, buffers...)
}

// peekView binds buffers that are only peeked at, which is by quads if wide and otherwise by words.
func peekView(wide bool, buffers ...string) setting { return view(1+3*flag(wide), buffers...) }

// teamKernel loads a tensor kernel that also calls team.wgsl. It returns the
// workgroups that hold the given number of teams.
func teamKernel(name string, team, teams int, settings ...setting) (k *program.Kernel, groups int) {
	threads := max(team, sharingThreads)
	k = loadKernel("tensor team "+name, append(settings, define("THREADS", threads), define("LEAST_THREADS", sharingThreads))...)
	return k, ceilDiv(teams, threads/team)
}

// teamSize returns the least power of two of threads that covers n values at
// each apiece, but no more than most.
func teamSize(n, each, most int) int {
	return min(1<<bits.Len(uint(max(1, ceilDiv(n, each))-1)), most)
}

// readsOptional is reads for a buffer that may be absent.
func (c *checker) readsOptional(name string, b Buffer, n int) {
	if b.present() {
		c.reads(name, b, n)
	}
}

// A field is an integer setting of an op, with its name for messages.
type field struct {
	name  string
	value int
}

// counts requires that no field is negative, or too large to add to another.
func (c *checker) counts(fields ...field) error {
	for _, f := range fields {
		if f.value < 0 {
			return c.failf("%s is %d; it cannot be negative", f.name, f.value)
		}
		c.size(f.value)
	}
	return c.err()
}

// dense returns x as a matrix with no gaps between its rows.
func dense(x []float32, rows, cols int) vec.Matrix {
	return vec.Matrix{Data: x, Rows: rows, Cols: cols, Stride: cols}
}

// fewRows is the least rows of a that repay transposing b in addProductT.
const fewRows = 8

// addProductT is dst += a·bᵀ. From fewRows rows on, it needs scratch as large as b.
func addProductT(dst, a, b vec.Matrix, scratch []float32) {
	if a.Rows < fewRows {
		for j := range b.Rows {
			for i := range a.Rows {
				dst.Data[i*dst.Stride+j] += vec.Dot(a.Row(i), b.Row(j))
			}
		}
		return
	}
	bt := dense(scratch, b.Cols, b.Rows)
	vec.Transpose(bt, b)
	vec.MatMulAdd(dst, a, bt)
}
