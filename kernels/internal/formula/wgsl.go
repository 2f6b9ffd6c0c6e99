package formula

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// wgslNames holds the function of shaders/map_steps.wgsl that does each op.
var wgslNames = [...]string{
	opCopy: "", opAdd: "add", opSub: "sub", opMul: "mul", opDiv: "div", opSqrt: "root", opHypot: "hypot", opFloor: "floor",
	opMulAdd: "fma", opMulAddNow: "mul_add", opCopySign: "copy_sign", opIfLess: "if_less", opIfAtMost: "if_at_most",
	opUnit: "unit", opExponent: "exponent", opPower2: "power2", opWrap: "wrap",
}

// WGSL prints the steps as statements on vec4f values, and returns them with
// the names of the result's parts. load spells a part of an argument, and the
// text round the statements declares row and col as vec4u.
func (p *Program) WGSL(load func(arg, part int) string) (statements string, results []string) {
	var text strings.Builder
	name := func(r ref) string { return "v" + strconv.Itoa(int(r)) }
	// Loads go first, so that all are in flight together.
	for i, s := range p.steps {
		if s.op == opArg {
			fmt.Fprintf(&text, "    let %s = %s;\n", name(ref(i)), load(s.arg, s.part))
		}
	}
	for i, s := range p.steps {
		var value string
		switch s.op {
		case opArg:
			continue
		case opConstant:
			value = wgslConstant(float32(s.constant()))
		case opRow:
			value = "vec4f(row)"
		case opCol:
			value = "vec4f(col)"
		default:
			var in []string
			for _, r := range s.in {
				if r != absent {
					in = append(in, name(r))
				}
			}
			value = wgslNames[s.op] + "(" + strings.Join(in, ", ") + ")"
		}
		fmt.Fprintf(&text, "    let %s = %s;\n", name(ref(i)), value)
	}
	for _, r := range p.results {
		results = append(results, name(r))
	}
	return text.String(), results
}

// wgslConstant hides the values that WGSL cannot spell, or that a compiler
// would simplify with: it takes 0·x for 0, whatever x is.
func wgslConstant(v float32) string {
	if size := math.Abs(float64(v)); !(size >= 0x1p-126 && size < 0x1p127) {
		return fmt.Sprintf("from_bits(%#xu)", math.Float32bits(v))
	}
	return "splat(" + strconv.FormatFloat(float64(v), 'e', -1, 32) + "f)"
}
