package main

import (
	"math"
	"slices"

	"github.com/spectro/spectro/internal/butterfly"
)

// butterfly takes the DFT of radix inputs, each part times its weight if there are any. A nil
// part of a value is zero. It asks for each input when it is first wanted and
// hands over each bin as soon as it is ready, which keeps the fewest values live.
func (p *program) butterfly(radix int, weight weights, input func(j int) pair, output func(k int, v pair)) {
	b := butterfly.New(radix)
	in := inputs{p: p, weight: weight, read: input, raw: make([]pair, radix)}
	values := make([]pair, radix, radix+len(b.Steps))
	value := func(j int) pair {
		if j == butterfly.None {
			return pair{}
		}
		if j < radix && values[j] == (pair{}) {
			values[j] = in.scaled(j)
		}
		return values[j]
	}
	handed := 0
	hand := func() {
		for ; handed < len(values); handed++ {
			if k := slices.Index(b.Out, handed); k >= 0 {
				output(k, value(handed))
			}
		}
	}
	for s, step := range b.Steps {
		x := value(step.A)
		if weight != nil && step.B < radix && math.Abs(step.K) == 1 && !step.Turn {
			values = append(values, in.addScaled(x, step.K, step.B))
		} else if y := value(step.B); step.Turn {
			values = append(values, pair{p.addTimes(x.re, -step.K, y.im), p.addTimes(x.im, step.K, y.re)})
		} else {
			values = append(values, pair{p.addTimes(x.re, step.K, y.re), p.addTimes(x.im, step.K, y.im)})
		}
		// Two steps that read the same values free them only when both are done,
		// so bins wait for the end of such a run.
		if s+1 == len(b.Steps) || b.Steps[s+1].A != step.A || b.Steps[s+1].B != step.B {
			hand()
		}
	}
	hand()
}

// weights gives the factors for the two parts of each input.
type weights func(j int) pair

// scale weights every input by the parameter.
func (p *program) scale() weights {
	k := p.parameter("scale")
	return func(int) pair { return pair{k, k} }
}

// inputs reads a butterfly's inputs and weights them. Half of the products come
// free, fused with the first sums and differences.
type inputs struct {
	p      *program
	weight weights
	read   func(j int) pair
	raw    []pair
}

func (in inputs) get(j int) pair {
	if in.raw[j] == (pair{}) {
		in.raw[j] = in.read(j)
	}
	return in.raw[j]
}

func (in inputs) scaled(j int) pair {
	v := in.get(j)
	if in.weight == nil {
		return v
	}
	w := in.weight(j)
	return pair{in.p.mul(w.re, v.re), in.p.mul(w.im, v.im)}
}

// addScaled is x ± input j, weighted.
func (in inputs) addScaled(x pair, sign float64, j int) pair {
	v, w, fused := in.get(j), in.weight(j), in.p.mulAdd
	if sign < 0 {
		fused = in.p.mulSub
	}
	return pair{fused(x.re, w.re, v.re), fused(x.im, w.im, v.im)}
}

// addTimes is a + k·b, where nil is zero.
func (p *program) addTimes(a *node, k float64, b *node) *node {
	switch {
	case b == nil:
		return a
	case a == nil && k == 1:
		return b
	case a == nil:
		return p.mul(p.constant(k), b)
	case k == 1:
		return p.add(a, b)
	case k == -1:
		return p.sub(a, b)
	case k < 0:
		return p.mulSub(a, p.constant(-k), b)
	default:
		return p.mulAdd(a, p.constant(k), b)
	}
}
