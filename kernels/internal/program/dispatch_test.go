package program

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/spectro/spectro/kernels/internal/memory"
)

var limits = Limits{Bindings: 8, BufferLen: 1 << 10}

func TestParamsComeFromTheStruct(t *testing.T) {
	type inner struct{ headDim int }
	type params struct {
		inner
		start   int32
		axes    [1][4]int
		wanted  bool
		scalars []float32
		args    []memory.Span
	}
	p, temp := New(limits, nil), memory.NewTemp(100)
	k := NewKernel("test", "fn main() { args1_set(0u, args1_at(1u)); } // args0_at(0u)", nil)
	err := Dispatch(&p, k, 3, params{inner{7}, -1, [1][4]int{{1, 2, 3, -4}}, true, []float32{1, 2}, []memory.Span{temp, temp.Slice(9, 20)}})
	if err != nil {
		t.Fatal(err)
	}
	pass := p.Passes[0]
	want := []uint32{7, math.MaxUint32, 0, 0, 1, 2, 3, math.MaxUint32 - 3, 1, math.Float32bits(1), math.Float32bits(2), 0, 9}
	if !slices.Equal(pass.Params, want) || !slices.Equal(pass.Buffers, []memory.Span{temp}) {
		t.Errorf("the pass is %+v", pass)
	}
	source := strings.Join(strings.Fields(pass.Shader.Source.Value()), " ")
	const declared = "{ head_dim: u32, start: i32, axes: array<vec4u, 1>, wanted: u32, scalars0: f32, scalars1: f32, args0: u32, args1: u32, }"
	if !strings.Contains(source, declared) || !strings.Contains(source, "fn args1_get1(") || strings.Contains(source, "fn args0") {
		t.Errorf("the shader is %s", source)
	}
}

type pair struct{ dst, src memory.Span }

func TestBindingsOverlapOnlyIfMixed(t *testing.T) {
	a, b, x := memory.NewTemp(100), memory.NewTemp(100), memory.Wrap(make([]float32, 100))
	for name, c := range map[string]struct {
		params pair
		width  int // of dst; src has 4
		want   []memory.Span
		last   string
	}{
		"apart":    {pair{a, b}, 1, []memory.Span{a, b}, "binding2: array<vec4u>"},
		"in place": {pair{a, a}, 4, []memory.Span{a}, "binding1: array<vec4u>"},
		"slices":   {pair{a.Slice(1, 5), a.Slice(8, 12)}, 2, []memory.Span{a}, "binding1: array<vec2u>"},
		"wrapped":  {pair{x.Slice(1, 5), x.Slice(8, 12)}, 1, []memory.Span{x}, "binding1: array<u32>"},
		"absent":   {pair{}, 1, []memory.Span{{}, {}}, "binding2: array<vec4u>"},
		"mixed":    {pair{a, b}, Mixed, []memory.Span{a, b, a}, "@binding(3) var<storage, read_write> twin1: array<vec4u>"},
	} {
		p := New(limits, []Use{{Span: x}})
		if err := Dispatch(&p, NewKernel(name, "dst_set(0u, src_at(0u))", map[string]int{"dst": c.width, "src": 4}), 1, c.params); err != nil {
			t.Fatal(err)
		}
		if pass := p.Passes[0]; !slices.Equal(pass.Buffers, c.want) || pass.Shader.Bindings != len(c.want) || !strings.Contains(pass.Shader.Source.Value(), c.last) {
			t.Errorf("%s: the pass binds %v to\n%s", name, pass.Buffers, pass.Shader.Source.Value())
		}
	}
}

func TestBadPassesAreErrors(t *testing.T) {
	p := New(Limits{Bindings: 1, BufferLen: 10}, nil)
	kernel := func() *Kernel { return NewKernel("test", "dst_set(0u, src_at(0u))", nil) }
	used := kernel()
	type list struct{ values []int }
	if err := Dispatch(&p, used, 1, list{[]int{1}}); err != nil {
		t.Fatal(err)
	}
	for phrase, err := range map[string]error{
		"no type for":       Dispatch(&p, kernel(), 1, struct{ x float64 }{}),
		"limit of 64 words": Dispatch(&p, kernel(), 1, list{make([]int, 65)}),
		"fit in 32 bits":    Dispatch(&p, used, 1, list{[]int{math.MinInt}}),
		"changed length":    Dispatch(&p, used, 1, list{}),
		"not a program":     Dispatch(&p, used, 1, pair{}),
		"out of range":      Dispatch(&p, kernel(), -1, pair{}),
		"binds 2 buffers":   Dispatch(&p, kernel(), 1, pair{}),
		"did not declare":   Dispatch(&p, kernel(), 1, pair{dst: memory.Wrap([]float32{1})}),
		"in one buffer":     Dispatch(&p, kernel(), 1, pair{dst: memory.NewTemp(11).Slice(0, 1)}),
		"has the width":     Dispatch(&p, NewKernel("test", "", map[string]int{"other": 4}), 1, pair{}),
	} {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %v; want an error with %q", err, phrase)
		}
	}
}
