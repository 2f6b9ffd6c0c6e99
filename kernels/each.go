package kernels

import "github.com/spectro/spectro/shaders"

// eachThreads is the workgroup size of the kernels that work on frames and their spectra.
const eachThreads = 256

var eachDefine = shaders.Define{Name: "THREADS", Value: eachThreads}

// dispatchEach runs the named shader, which follows each.wgsl, on a grid of items.
func dispatchEach(g *gpuPlan, name string, rows, columns int, args ...arg) {
	kernel := gpuKernel{name, shaders.Source("each", eachDefine) + shaders.Source(name)}
	g.dispatch(kernel, ceilDiv(ceilDiv(rows, 4)*columns, eachThreads), append([]arg{u32(rows), u32(columns)}, args...)...)
}

func boolArg(b bool) arg {
	if b {
		return u32(1)
	}
	return u32(0)
}
