package kernels

// eachThreads is the workgroup size of the kernels that work on frames and their spectra.
const eachThreads = 256

// A grid is the items of a kernel that follows each.wgsl, whose parameters embed it.
type grid struct{ rows, columns int }

func (s grid) workgroups() int { return ceilDiv(ceilDiv(s.rows, 4)*s.columns, eachThreads) }

// dispatchEach runs the named shader, which follows each.wgsl, on its grid.
func dispatchEach[P interface{ workgroups() int }](g *gpuPlan, name string, params P) {
	dispatch(g, loadKernel("each "+name, define("THREADS", eachThreads)), params.workgroups(), params)
}
