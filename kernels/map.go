package kernels

import (
	"fmt"

	"github.com/spectro/spectro/kernels/internal/formula"
)

// Map is an Op that sets each point of Dst to a formula of the same point of
// its arguments, in one pass over memory:
//
//	kernels.Map{Dst: x, Width: bins, Expr: "x * conj(y) / (abs(x*conj(y)) + eps)",
//		Args: []kernels.Arg{kernels.ComplexArg("x", x), kernels.ComplexArg("y", y), kernels.ScalarArg("eps", 1e-12)}}
//
// Expr is a Go expression. It has + - * /, numbers (2i too), comparisons,
// && || !, the arguments' names, pi, a point's row and col from 0, and
//
//	abs real imag conj phase sqrt exp log log10 pow sin cos tanh   of reals or complex numbers
//	complex floor min max                                          of reals
//	where(condition, a, b)
//
// Every value is a float32 or a pair of them, so 1/2 is 0.5, and row and col
// are exact up to 2²⁴. A function of reals gives a real: sqrt(-1) is NaN. NaN,
// infinities and division by zero follow IEEE 754 on every device, and min and
// max pass a NaN on; a GPU may take a value below 1.2e-38 for 0. sin, cos and
// phase are good to 1e-6, and exp and log to 1e-6 of their value.
//
// Expr has at most 2048 bytes, nested at most 64 deep, and there are at most 16
// arguments. An error in it is reported with its place.
type Map struct {
	// Dst holds real rows, or split rows if Expr is complex. It may be an
	// argument of the same shape, and may not overlap one otherwise.
	Dst   Buffer
	Expr  string
	Args  []Arg
	Width int // the points in a row
}

// An Arg is a named argument of a [Map].
type Arg struct {
	formula formula.Arg
	buffer  Buffer
	value   float32
}

// RealArg names real rows: as many as Dst has, or one that is repeated.
func RealArg(name string, b Buffer) Arg {
	return Arg{formula: formula.Arg{Name: name, Kind: formula.Real}, buffer: b}
}

// ComplexArg names split rows: as many as Dst has, or one that is repeated.
func ComplexArg(name string, b Buffer) Arg {
	return Arg{formula: formula.Arg{Name: name, Kind: formula.Complex}, buffer: b}
}

// RowArg names one real for each row of Dst, such as a [Reduce] gives.
func RowArg(name string, b Buffer) Arg {
	return Arg{formula: formula.Arg{Name: name, Kind: formula.PerRow}, buffer: b}
}

// ScalarArg names a number. Unlike one written in Expr, a new value compiles nothing.
func ScalarArg(name string, v float32) Arg {
	return Arg{formula: formula.Arg{Name: name, Kind: formula.Scalar}, value: v}
}

const maxMapArgs = 16

// A mapPlan is a Map whose formula and shapes have been checked.
type mapPlan struct {
	program     *formula.Program
	rows, width int
	strides     [maxMapArgs]int // from row to row of each argument; 0 repeats a row
	inPlace     bool
}

func (op Map) plan() (mapPlan, error) {
	if len(op.Args) > maxMapArgs {
		return mapPlan{}, fmt.Errorf("there are %d arguments; the limit is %d", len(op.Args), maxMapArgs)
	}
	var names [maxMapArgs]formula.Arg
	for i, a := range op.Args {
		names[i] = a.formula
	}
	program, err := formula.Compile(op.Expr, names[:len(op.Args)])
	if err != nil {
		return mapPlan{}, err
	}
	parts := program.Kind().Parts()
	switch {
	case op.Width < 1:
		return mapPlan{}, fmt.Errorf("a row has a Width of %d; want at least one point", op.Width)
	case op.Dst.Len()%op.Width != 0 || op.Dst.Len()/op.Width%parts != 0:
		return mapPlan{}, fmt.Errorf("the formula is %s and Dst holds %d float32s; want whole rows of %d × %d", kindName(parts), op.Dst.Len(), parts, op.Width)
	}

	p := mapPlan{program: program, rows: op.Dst.Len() / op.Width / parts, width: op.Width}
	flat := parts == 1 && !program.Positional() // nothing tells one row from the next
	for i, a := range op.Args {
		kind, n := a.formula.Kind, a.buffer.Len()
		rowLen := kind.Parts() * op.Width
		switch {
		case kind == formula.Scalar:
			continue
		case kind == formula.PerRow && n != p.rows:
			return p, program.Blame(i, fmt.Sprintf("%s holds %d float32s; want one for each of Dst's %d %s rows", a.formula.Name, n, p.rows, kindName(parts)))
		case kind == formula.PerRow:
			p.strides[i] = 1
		case n == p.rows*rowLen:
			p.strides[i] = rowLen
		case n != rowLen:
			return p, program.Blame(i, fmt.Sprintf("%s holds %d float32s; want %d for one %s row of Width %d, or %d for as many as Dst's %d %s rows",
				a.formula.Name, n, rowLen, kindName(kind.Parts()), op.Width, p.rows*rowLen, p.rows, kindName(parts)))
		}
		if a.buffer.Overlaps(op.Dst) {
			if a.buffer != op.Dst || p.strides[i] != parts*op.Width {
				return p, program.Blame(i, a.formula.Name+" overlaps Dst; they must be separate, or the same span with the same shape")
			}
			p.inPlace = true
		}
		flat = flat && kind == formula.Real && p.strides[i] == op.Width
	}
	if flat && p.rows > 1 {
		p.rows, p.width = 1, op.Dst.Len()
	}
	return p, nil
}

func kindName(parts int) string { return [...]string{1: "real", 2: "complex"}[parts] }

func (op Map) check(c *checker) error {
	c.writes("Dst", op.Dst, op.Dst.Len())
	for _, a := range op.Args {
		if a.formula.Kind != formula.Scalar && a.formula.Name != "" {
			c.reads(a.formula.Name, a.buffer, a.buffer.Len())
			c.inPlace("Dst", a.formula.Name)
		}
	}
	if _, err := op.plan(); err != nil {
		c.failf("%w", err)
	}
	return c.err()
}

type mapTask struct {
	program *formula.Program
	grid    formula.Grid
	dst     []float32
	args    [maxMapArgs]formula.Operand
	inPlace bool
}

func (op Map) onCPU(c *cpuRun) error {
	p, err := op.plan()
	if err != nil || p.rows == 0 {
		return err
	}
	t := mapTask{program: p.program, grid: formula.NewGrid(p.rows, p.width), dst: c.floats(op.Dst), inPlace: p.inPlace}
	for i, a := range op.Args {
		t.args[i] = formula.Operand{Data: c.floats(a.buffer), Stride: p.strides[i], Value: a.value}
	}
	return spread(c, t, t.grid.Blocks(), t.program.Cost(t.grid), mapTask.run)
}

func (t mapTask) run(w *worker, from, to int) {
	t.program.Eval(t.dst, t.args[:], t.inPlace, t.grid, from, to, w.Scratch(t.program.Scratch(t.grid)))
}
