package formula

import (
	"fmt"
	"go/ast"
	"maps"
	"math"
	"slices"
	"strings"
)

// ofOneNumber holds the functions that take one real or complex number.
var ofOneNumber = map[string]func(*builder, number) number{
	"abs":   (*builder).modulus,
	"conj":  (*builder).conj,
	"phase": (*builder).phase,
	"sqrt":  (*builder).sqrtOf,
	"exp":   (*builder).expOf,
	"tanh":  (*builder).tanhOf,
	"real":  func(b *builder, z number) number { return realNumber(b.present(z.re)) },
	"imag":  func(b *builder, z number) number { return realNumber(b.present(z.im)) },
	"log":   func(b *builder, z number) number { return b.logOf(z, 1) },
	"log10": func(b *builder, z number) number { return b.logOf(z, math.Log10E) },
	"sin":   func(b *builder, z number) number { sin, _ := b.sinCosOf(z); return sin },
	"cos":   func(b *builder, z number) number { _, cos := b.sinCosOf(z); return cos },
}

// argumentCounts holds the other functions. min and max also take more.
var argumentCounts = map[string]int{"floor": 1, "complex": 2, "pow": 2, "min": 2, "max": 2, "where": 3}

// call looks a name up among the functions alone, so an argument may be named floor or phase.
func (w *walker) call(e *ast.CallExpr) number {
	name := w.p.text[e.Fun.Pos()-w.base : min(int(e.Fun.End()-w.base), len(w.p.text))]
	f, count := ofOneNumber[name], argumentCounts[name]
	if f != nil {
		count = 1
	}
	switch {
	case count == 0:
		names := slices.AppendSeq(slices.Collect(maps.Keys(ofOneNumber)), maps.Keys(argumentCounts))
		slices.Sort(names)
		return w.fail(e.Pos(), fmt.Sprintf("unknown function %.40q; the functions are %s", name, strings.Join(names, ", ")))
	case e.Ellipsis.IsValid():
		return w.fail(e.Ellipsis, "a formula has no ...")
	case len(e.Args) < count || len(e.Args) > count && name != "min" && name != "max":
		return w.fail(e.Pos(), fmt.Sprintf("%s takes %s, and has %d", name, [...]string{1: "one argument", "two arguments", "three arguments"}[count], len(e.Args)))
	}

	switch name {
	case "floor":
		return realNumber(w.do(opFloor, w.real(e.Args[0], name)))
	case "complex":
		return number{w.real(e.Args[0], name), w.real(e.Args[1], name)}
	case "pow":
		return w.power(w.number(e.Args[0]), w.number(e.Args[1]))
	case "where":
		return w.where(w.condition(e.Args[0]), w.number(e.Args[1]), w.number(e.Args[2]))
	case "min", "max":
		x := w.real(e.Args[0], name)
		for _, arg := range e.Args[1:] {
			x = w.extreme(x, w.real(arg, name), name == "max")
		}
		return realNumber(x)
	}
	return f(&w.builder, w.number(e.Args[0]))
}
