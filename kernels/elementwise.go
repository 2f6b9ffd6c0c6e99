package kernels

import "github.com/spectro/spectro/internal/vec"

// Add is an Op that sets Dst[i] = A[i] + B[i]. The three must have the same
// length. Dst may be A or B.
type Add struct {
	Dst, A, B Buffer
}

func (op Add) check(c *checker) error { return checkBinary(c, op.Dst, op.A, op.B) }
func (op Add) onCPU(c *cpuRun) error {
	return runElementwise(c, vec.Add, op.Dst, op.A, op.B, op.Dst.Len())
}
func (op Add) onGPU(g *gpuPlan) error { return lowerFlat(g, op.Dst, "a + b", op.A, op.B) }

// Mul is an Op that sets Dst[i] = A[i] · B[i]. The three must have the same
// length. Dst may be A or B.
type Mul struct {
	Dst, A, B Buffer
}

func (op Mul) check(c *checker) error { return checkBinary(c, op.Dst, op.A, op.B) }
func (op Mul) onCPU(c *cpuRun) error {
	return runElementwise(c, vec.Mul, op.Dst, op.A, op.B, op.Dst.Len())
}
func (op Mul) onGPU(g *gpuPlan) error { return lowerFlat(g, op.Dst, "a * b", op.A, op.B) }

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

func (op SiLU) onCPU(c *cpuRun) error {
	return runElementwise(c, func(dst, a, _ []float32) { vec.SiLU(dst, a) }, op.Dst, op.Src, op.Src, op.Dst.Len())
}

func (op SiLU) onGPU(g *gpuPlan) error {
	n := op.Dst.Len()
	wide := n%4 == 0 && g.aligned(4, op.Dst, op.Src)
	k := loadKernel("tensor silu", wideDefine(wide), define("THREADS", tensorThreads), view(4, "src"), storeView(wide, "dst"))
	dispatch(g, k, ceilDiv(n, 4*tensorThreads), copyParams{dst: op.Dst, src: op.Src, n: n})
	return nil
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

func (op SwiGLU) onCPU(c *cpuRun) error {
	src := op.Src.Slice(0, 2*op.Rows*op.Width)
	return runElementwise(c, func(dst, a, b []float32) {
		vec.SiLU(dst, a)
		vec.Mul(dst, dst, b)
	}, op.Dst.Slice(0, op.Rows*op.Width), src, src.Slice(min(op.Width, src.Len()), src.Len()), op.Width)
}

// onGPU takes the two halves of a row as the parts of a split row.
func (op SwiGLU) onGPU(g *gpuPlan) error {
	n := op.Rows * op.Width
	return g.lower(Map{Dst: op.Dst.Slice(0, n), Width: max(op.Width, 1), Args: []Arg{ComplexArg("z", op.Src.Slice(0, 2*n))},
		Expr: "where(real(z) < -87, 0, real(z) / (1 + exp(-real(z)))) * imag(z)"})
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

// lowerFlat lowers a formula of the reals a and b. The last few values go apart,
// since they would keep all the others from moving in vectors.
func lowerFlat(g *gpuPlan, dst Buffer, expr string, a, b Buffer) error {
	part := func(from, to int) Op {
		return Map{Dst: dst.Slice(from, to), Width: 1, Expr: expr, Args: []Arg{RealArg("a", a.Slice(from, to)), RealArg("b", b.Slice(from, to))}}
	}
	return g.lower(Sequence{part(0, dst.Len()&^3), part(dst.Len()&^3, dst.Len())})
}

// An elementwiseTask is a loop over rows of width values. Those of a and b are 2·width apart.
type elementwiseTask struct {
	loop      func(dst, a, b []float32)
	dst, a, b []float32
	width     int
}

func runElementwise(c *cpuRun, loop func(dst, a, b []float32), dst, a, b Buffer, width int) error {
	return spread(c, elementwiseTask{loop, c.floats(dst), c.floats(a), c.floats(b), width}, dst.Len(), 2*moveCost, elementwiseTask.run)
}

func (t elementwiseTask) run(_ *worker, from, to int) {
	for from < to {
		row, column := from/t.width, from%t.width
		n := min(to-from, t.width-column)
		t.loop(t.dst[from:][:n], t.a[from+row*t.width:][:n], t.b[from+row*t.width:][:n])
		from += n
	}
}
