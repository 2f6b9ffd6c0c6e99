package formula

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A walker checks a formula's syntax tree and lowers it. After an error it goes
// on with stand-ins, and only the first error counts.
type walker struct {
	builder
	p     *Program
	base  token.Pos // of the first byte
	depth int
	err   error
}

func compile(text string, args []Arg) (*Program, error) {
	if len(text) > MaxLen {
		return nil, fmt.Errorf("the formula has %d bytes; the limit is %d", len(text), MaxLen)
	}
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("the formula is empty; want a Go expression, such as x * conj(y)")
	}
	if err := checkNames(args); err != nil {
		return nil, err
	}
	files := token.NewFileSet()
	base := token.Pos(files.Base())
	tree, err := parser.ParseExprFrom(files, "", text, parser.SkipObjectResolution)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		return nil, errorAt(text, list[0].Pos.Offset, strings.ReplaceAll(list[0].Msg, "'EOF'", "the end of the formula"))
	} else if err != nil {
		return nil, err
	}

	p := &Program{text: text, args: args, firstAt: slices.Repeat([]int{-1}, len(args))}
	w := &walker{builder: builder{known: map[step]ref{}, absOf: map[ref]number{}}, p: p, base: base}
	z := w.number(tree)
	if w.err != nil {
		return nil, w.err
	}
	if z.isReal() {
		w.finish(p, z.re)
	} else {
		w.finish(p, z.re, z.im)
	}
	return p, nil
}

// fail records an error and returns a stand-in.
func (w *walker) fail(at token.Pos, message string) number {
	if w.err == nil {
		w.err = errorAt(w.p.text, int(at-w.base), message)
	}
	return realNumber(w.k(0))
}

// enter counts a level of nesting round e, and reports whether to go on. Call leave either way.
func (w *walker) enter(e ast.Expr) bool {
	if w.depth++; w.depth > MaxDepth {
		w.fail(e.Pos(), fmt.Sprintf("the formula is nested deeper than the limit of %d", MaxDepth))
	}
	return w.err == nil
}

func (w *walker) leave() { w.depth-- }

// isCondition reports whether e gives a truth value, which its syntax settles.
func isCondition(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		return e.Op == token.NOT
	case *ast.BinaryExpr:
		return e.Op.Precedence() <= token.EQL.Precedence()
	}
	return false
}

func (w *walker) number(e ast.Expr) number {
	if isCondition(e) {
		return w.fail(e.Pos(), "this is a condition, and a number is needed; write where(condition, 1, 0)")
	}
	z := w.term(e)
	if len(w.steps) > MaxSteps {
		w.fail(e.Pos(), fmt.Sprintf("the formula takes more than the limit of %d steps; split it over two Maps", MaxSteps))
	}
	return z
}

func (w *walker) term(e ast.Expr) number {
	switch e := e.(type) {
	case *ast.BasicLit:
		return w.literal(e)
	case *ast.Ident:
		return w.name(e)
	case *ast.BinaryExpr:
		return w.binary(e)
	}
	defer w.leave()
	if !w.enter(e) {
		return w.fail(e.Pos(), "")
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return w.number(e.X)
	case *ast.CallExpr:
		return w.call(e)
	case *ast.UnaryExpr:
		switch e.Op {
		case token.ADD:
			return w.number(e.X)
		case token.SUB:
			return w.difference(number{absent, absent}, w.number(e.X))
		}
		return w.fail(e.OpPos, "a formula has no operator "+e.Op.String())
	case *ast.StarExpr:
		return w.fail(e.Star, "a number is missing before this *; for a power write pow(x, y)")
	case *ast.IndexExpr:
		return w.fail(e.Lbrack, "a formula has no indexing: it sees one point of each argument")
	}
	return w.fail(e.Pos(), "a formula has only numbers, names, operators and calls")
}

// real lowers an operand of what, which takes no complex numbers.
func (w *walker) real(e ast.Expr, what string) ref {
	z := w.number(e)
	if !z.isReal() {
		return w.fail(e.Pos(), "this is complex, and "+what+" takes reals; use abs, real or imag").re
	}
	return z.re
}

func (w *walker) literal(e *ast.BasicLit) number {
	if e.Kind != token.INT && e.Kind != token.FLOAT && e.Kind != token.IMAG {
		return w.fail(e.Pos(), "this is text, and a number is needed")
	}
	digits := strings.TrimSuffix(strings.ReplaceAll(e.Value, "_", ""), "i")
	v, err := strconv.ParseFloat(digits, 64)
	if whole, notWhole := strconv.ParseUint(digits, 0, 64); notWhole == nil && (e.Kind == token.INT || err != nil) {
		v, err = float64(whole), nil // in any of Go's bases
	}
	if rounded := float64(float32(v)); err != nil || math.IsInf(rounded, 0) || rounded == 0 && v != 0 {
		return w.fail(e.Pos(), "this number is outside the range of a float32")
	}
	if e.Kind == token.IMAG {
		return number{absent, w.k(v)}
	}
	return realNumber(w.k(v))
}

func (w *walker) name(e *ast.Ident) number {
	var names []string
	for i, a := range w.p.args {
		if names = append(names, a.Name); a.Name != e.Name {
			continue
		}
		if w.p.firstAt[i] < 0 {
			w.p.firstAt[i] = int(e.Pos() - w.base)
		}
		if a.Kind == Complex {
			return number{w.load(i, 0), w.load(i, 1)}
		}
		return realNumber(w.load(i, 0))
	}
	switch e.Name {
	case "row":
		return realNumber(w.do(opRow))
	case "col":
		return realNumber(w.do(opCol))
	case "pi":
		return realNumber(w.k(math.Pi))
	}
	return w.fail(e.Pos(), fmt.Sprintf("unknown name %q; the names are %s", e.Name, strings.Join(append(names, "row", "col", "pi"), ", ")))
}

func (w *walker) binary(e *ast.BinaryExpr) number {
	x, y := w.number(e.X), w.number(e.Y)
	switch e.Op {
	case token.ADD:
		return w.sum(x, y)
	case token.SUB:
		return w.difference(x, y)
	case token.MUL:
		return w.product(x, y)
	case token.QUO:
		return w.quotient(x, y)
	case token.XOR:
		return w.fail(e.OpPos, "a formula has no operator ^; for a power write pow(x, y)")
	case token.REM:
		return w.fail(e.OpPos, "a formula has no operator %; write x - y*floor(x/y)")
	}
	return w.fail(e.OpPos, "a formula has no operator "+e.Op.String())
}

func (w *walker) condition(e ast.Expr) condition {
	standIn := func(_, no ref) ref { return w.present(no) }
	if !isCondition(e) {
		w.fail(e.Pos(), "this is not a condition; want a comparison, such as x > 0")
		return standIn
	}
	if e, ok := e.(*ast.BinaryExpr); ok {
		return w.comparison(e)
	}
	defer w.leave()
	if !w.enter(e) {
		return standIn
	}
	if e, ok := e.(*ast.UnaryExpr); ok {
		return w.condition(e.X).not()
	}
	return w.condition(e.(*ast.ParenExpr).X)
}

func (w *walker) comparison(e *ast.BinaryExpr) condition {
	switch e.Op {
	case token.LAND:
		return w.condition(e.X).and(w.condition(e.Y))
	case token.LOR:
		return w.condition(e.X).or(w.condition(e.Y))
	case token.EQL:
		return w.equal(w.number(e.X), w.number(e.Y))
	case token.NEQ:
		return w.equal(w.number(e.X), w.number(e.Y)).not()
	}
	x, y := w.real(e.X, e.Op.String()), w.real(e.Y, e.Op.String())
	if e.Op == token.GTR || e.Op == token.GEQ {
		x, y = y, x
	}
	if e.Op == token.LSS || e.Op == token.GTR {
		return w.less(x, y)
	}
	return w.atMost(x, y)
}
