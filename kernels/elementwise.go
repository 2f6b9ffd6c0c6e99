package kernels

import "github.com/spectro/spectro/internal/vec"

// Add is an Op that sets Dst[i] = A[i] + B[i]. The three must have the same
// length. Dst may be A or B.
type Add struct {
	Dst, A, B Buffer
}

func (op Add) check(c *checker) error { return checkBinary(c, op.Dst, op.A, op.B) }
func (op Add) onCPU(c *cpuRun) error  { return op.elementwise().onCPU(c) }
func (op Add) onGPU(g *gpuPlan) error { return op.elementwise().onGPU(g) }

func (op Add) elementwise() elementwise {
	return elementwise{addFunction, op.Dst, op.A, op.B, 1, op.Dst.Len()}
}

// Mul is an Op that sets Dst[i] = A[i] · B[i]. The three must have the same
// length. Dst may be A or B.
type Mul struct {
	Dst, A, B Buffer
}

func (op Mul) check(c *checker) error { return checkBinary(c, op.Dst, op.A, op.B) }
func (op Mul) onCPU(c *cpuRun) error  { return op.elementwise().onCPU(c) }
func (op Mul) onGPU(g *gpuPlan) error { return op.elementwise().onGPU(g) }

func (op Mul) elementwise() elementwise {
	return elementwise{mulFunction, op.Dst, op.A, op.B, 1, op.Dst.Len()}
}

// SiLU is an Op that sets Dst[i] = x / (1 + exp(−x)) for x = Src[i]. Very
// negative values, −Inf too, give 0. The two must have the same length. Dst may be Src.
type SiLU struct {
	Dst, Src Buffer
}

func (op SiLU) check(c *checker) error {
	c.writes("Dst", op.Dst, op.Dst.Len())
	checkOperand(c, "Src", op.Src, op.Dst)
	return c.err()
}

func (op SiLU) onCPU(c *cpuRun) error  { return op.elementwise().onCPU(c) }
func (op SiLU) onGPU(g *gpuPlan) error { return op.elementwise().onGPU(g) }

func (op SiLU) elementwise() elementwise {
	return elementwise{siluFunction, op.Dst, op.Src, op.Src, 1, op.Dst.Len()}
}

// SwiGLU is an Op that multiplies the [SiLU] of each row's first half by its
// second half. Dst may not overlap Src.
type SwiGLU struct {
	Dst         Buffer // [Rows][Width]
	Src         Buffer // [Rows][2·Width]
	Rows, Width int
}

func (op SwiGLU) check(c *checker) error {
	if err := c.counts(field{"Rows", op.Rows}, field{"Width", op.Width}); err != nil {
		return err
	}
	c.reads("Src", op.Src, c.size(op.Rows, 2, op.Width))
	c.writes("Dst", op.Dst, c.size(op.Rows, op.Width))
	return c.err()
}

func (op SwiGLU) onCPU(c *cpuRun) error  { return op.elementwise().onCPU(c) }
func (op SwiGLU) onGPU(g *gpuPlan) error { return op.elementwise().onGPU(g) }

func (op SwiGLU) elementwise() elementwise {
	src := op.Src.Slice(0, 2*op.Rows*op.Width)
	return elementwise{swigluFunction, op.Dst, src, src.Slice(min(op.Width, src.Len()), src.Len()), op.Rows, op.Width}
}

func checkBinary(c *checker, dst, a, b Buffer) error {
	c.writes("Dst", dst, dst.Len())
	checkOperand(c, "A", a, dst)
	checkOperand(c, "B", b, dst)
	return c.err()
}

func checkOperand(c *checker, name string, b, dst Buffer) {
	c.reads(name, b, b.Len())
	c.inPlace("Dst", name)
	if b.Len() != dst.Len() {
		c.failf("Dst holds %d float32s and %s %d; they must be equal", dst.Len(), name, b.Len())
	}
}

// elementFunction is numbered as in elementwise.wgsl.
type elementFunction int

const (
	addFunction elementFunction = iota
	mulFunction
	siluFunction
	swigluFunction
)

// elementwise is dst = function(a, b). Rows of a and b are 2·width apart.
type elementwise struct {
	function    elementFunction
	dst, a, b   Buffer
	rows, width int
}

type elementwiseParams struct {
	dst, a, b   Buffer
	rows, width int
}

func (e elementwise) onGPU(g *gpuPlan) error {
	aligned := g.aligned(4, e.dst, e.a, e.b)
	pass := func(p elementwiseParams) {
		wide := aligned && p.width%4 == 0
		k := loadKernel("tensor elementwise", wideDefine(wide), define("THREADS", tensorThreads), define("FUNCTION", int(e.function)),
			view(4, "a", "b"), storeView(wide, "dst"))
		dispatch(g, k, ceilDiv(p.rows*ceilDiv(p.width, 4), tensorThreads), p)
	}
	// The last few values of a single row would keep all of it from being stored in quads.
	head := e.width
	if e.rows == 1 && aligned {
		head &^= 3
	}
	pass(elementwiseParams{e.dst, e.a, e.b, e.rows, head})
	if head < e.width {
		pass(elementwiseParams{e.dst.Slice(head, e.width), e.a.Slice(head, e.width), e.b.Slice(head, e.width), 1, e.width - head})
	}
	return nil
}

func (e elementwise) onCPU(c *cpuRun) error {
	task := elementwiseTask{e.function, c.floats(e.dst), c.floats(e.a), c.floats(e.b), e.width}
	return spread(c, task, e.rows*e.width, 2*moveCost, elementwiseTask.run)
}

type elementwiseTask struct {
	function  elementFunction
	dst, a, b []float32
	width     int
}

func (t elementwiseTask) run(_ *worker, from, to int) {
	for from < to {
		row, column := from/t.width, from%t.width
		n := min(to-from, t.width-column)
		dst, a, b := t.dst[from:][:n], t.a[from+row*t.width:][:n], t.b[from+row*t.width:][:n]
		switch t.function {
		case addFunction:
			vec.Add(dst, a, b)
		case mulFunction:
			vec.Mul(dst, a, b)
		case siluFunction:
			vec.SiLU(dst, a)
		case swigluFunction:
			vec.SiLU(dst, a)
			vec.Mul(dst, dst, b)
		}
		from += n
	}
}
