package shaders

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// text is indented source code.
type text struct {
	strings.Builder
	depth int
}

func (t *text) linef(format string, args ...any) {
	if format != "" {
		t.WriteString(strings.Repeat("    ", t.depth))
		fmt.Fprintf(t, format, args...)
	}
	t.WriteByte('\n')
}

func (t *text) open(line string) {
	t.linef("%s", line)
	t.depth++
}

func (t *text) close() {
	t.depth--
	t.linef("}")
}

// plus returns an expression for a u32 plus a constant.
func plus(x string, n int) string {
	if n == 0 {
		return x
	}
	return fmt.Sprintf("%s + %du", x, n)
}

// literal returns the f32 nearest to x, or 0 for what is only rounding error.
func literal(x float64) string {
	if math.Abs(x) < 1e-15 {
		x = 0
	}
	return strconv.FormatFloat(x, 'g', -1, 32) + "f"
}

// An index is a u32 expression with a bound, so that needless arithmetic can be left out.
type index struct {
	text  string
	below int
}

func (x index) over(n int) index {
	if n == 1 {
		return x
	}
	return index{fmt.Sprintf("%s / %du", x.text, n), (x.below + n - 1) / n}
}

func (x index) modulo(n int) index {
	if x.below <= n {
		return x
	}
	return index{fmt.Sprintf("%s %% %du", x.text, n), n}
}

// times returns a term for sum, which is empty if it is always 0.
func (x index) times(n int) string {
	switch {
	case x.below <= 1:
		return ""
	case n == 1:
		return x.text
	default:
		return fmt.Sprintf("%s * %du", x.text, n)
	}
}

// turned returns a term for sum: x permuted as a recipe.Exchange says, times step.
func (x index) turned(turn, step int) string {
	if x.below <= 1 {
		return ""
	}
	return sum(x.modulo(turn).times(x.below/turn*step), x.over(turn).times(step))
}

func sum(terms ...string) string {
	if terms = slices.DeleteFunc(terms, func(t string) bool { return t == "" }); len(terms) == 0 {
		return "0u"
	}
	return strings.Join(terms, " + ")
}
