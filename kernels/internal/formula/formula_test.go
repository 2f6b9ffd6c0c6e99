package formula

import (
	"regexp"
	"strings"
	"testing"
)

var testArgs = []Arg{{"x", Real}, {"z", Complex}, {"g", PerRow}, {"k", Scalar}}

var mistakes = map[string]string{
	" ":                        "empty",
	"x +":                      "column 4: expected operand, found the end of the formula",
	"x; z":                     "column 2: expected the end",
	"x *\n\té + 1":             "line 2, column 2: unknown name \"é\"",
	"1 + sine(x)":              "column 5: unknown function \"sine\"",
	"math.Sin(x)":              "column 1: unknown function \"math.Sin\"",
	"1 + sin(x, x)":            "column 5: sin takes one argument, and has 2",
	"max(x)":                   "max takes two arguments, and has 1",
	"max(x, x...)":             "column 9: a formula has no ...",
	"max(x, z)":                "column 8: this is complex, and max takes reals",
	"where(z > 0, 1, 0)":       "column 7: this is complex, and > takes reals",
	"where(x, 1, 0)":           "column 7: this is not a condition",
	"where(x > 0 && k, 1, 0)":  "column 16: this is not a condition",
	"where(0 < x < 1, 1, 0)":   "column 7: this is a condition",
	"x * (x > 0)":              "column 5: this is a condition",
	"x ^ 2":                    "column 3: a formula has no operator ^; for a power write pow",
	"x ** 2":                   "column 4: a number is missing before this *",
	"x % 2":                    "column 3: a formula has no operator %",
	"x << 2":                   "column 3: a formula has no operator <<",
	"&x":                       "no operator &",
	"x[1]":                     "column 2: a formula has no indexing",
	`x + "1"`:                  "column 5: this is text",
	"x + 1e39":                 "column 5: this number is outside the range",
	"x + 1e-50":                "outside the range",
	"func() {}":                "only numbers, names",
	"/*line a:9:9*/ y":         "column 16: unknown name",
	strings.Repeat("x+", 1025): "the limit is 2048",
	nested("(", MaxDepth+1):    "column 65: the formula is nested deeper than the limit of 64",
	nested("pow(z, ", 60):      "limit of 4096 steps",
	"where(" + strings.Repeat("!", 99) + "(x > 0), 1, 0)": "nested deeper",
}

func nested(open string, depth int) string {
	return strings.Repeat(open, depth) + "x" + strings.Repeat(")", depth)
}

func TestMistakes(t *testing.T) {
	for text, want := range mistakes {
		if _, err := Compile(text, testArgs); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want an error with %q", text, err, want)
		}
	}
	for want, args := range map[string][]Arg{
		"want a Go identifier": {{"a b", Real}}, "a point's position": {{"row", Real}}, "two arguments are named x": {{"x", Real}, {"x", Scalar}},
	} {
		if _, err := Compile("1", args); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want an error with %q", args, err, want)
		}
	}
}

func TestAtTheLimits(t *testing.T) {
	for _, text := range []string{nested("(", MaxDepth), nested("sin(", MaxDepth), strings.Repeat("z+", MaxLen/2-1) + "z "} {
		if _, err := Compile(text, testArgs); err != nil {
			t.Error(err)
		}
	}
}

func TestRepeatsAreComputedOnce(t *testing.T) {
	p, err := Compile("z * abs(z)*abs(z) / (pow(abs(z), 2) + k)", testArgs)
	if err != nil {
		t.Fatal(err)
	}
	roots := 0
	for _, s := range p.steps {
		if s.op == opHypot {
			roots++
		}
	}
	if roots != 1 || p.Reads(0) || !p.Reads(1) {
		t.Errorf("%d square roots; reads x: %v, z: %v", roots, p.Reads(0), p.Reads(1))
	}
}

var statements = regexp.MustCompile(`^(    let v\d+ = (arg|vec4f\((row|col)\)|splat\(-?[\d.]+e[-+]\d+f\)|from_bits\(0x[\da-f]+u\)|[a-z_2]*\(v\d+(, v\d+)*\));\n)+$`)

// Any text is refused, or gives a program that runs and whose WGSL has none of that text.
func FuzzCompile(f *testing.F) {
	for text := range mistakes {
		f.Add(text)
	}
	f.Add("where(!(x > g) || z == 2i, pow(z, k) /* } */, min(row, col, 0x1p-3) / tanh(z)) // }")
	f.Add("log10(complex(floor(-x), phase(z))) * conj(sqrt(z)) - pow(x, 0.3)")
	f.Fuzz(func(t *testing.T, text string) {
		p, err := compile(text, testArgs)
		if err != nil {
			return
		}
		if wgsl, _ := p.WGSL(func(int, int) string { return "arg" }); !statements.MatchString(wgsl) {
			t.Fatalf("the WGSL is\n%s", wgsl)
		}
		g, data := NewGrid(2, 3), []float32{0, 1, -2, 3e38, 1e-40, 5, 6, 7, 8, 9, 10, 11}
		args := []Operand{{Data: data, Stride: 3}, {Data: data, Stride: 6}, {Data: data}, {Value: 2}}
		p.Eval(make([]float32, 6*p.Kind().Parts()), args, false, g, 0, g.Blocks(), make([]float32, p.Scratch(g)))
	})
}
