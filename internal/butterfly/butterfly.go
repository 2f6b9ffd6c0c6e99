// Package butterfly describes small forward DFTs as straight-line programs.
//
// It is the only place that knows the arithmetic of a butterfly. The WGSL,
// assembly and plain Go generators each print these programs in their own
// language. There is no inverse form: an inverse transform is a forward one
// with the real and imaginary parts exchanged on the way in and on the way out.
package butterfly

import "math"

// None stands in Step.A for a step that has no addend.
const None = -1

// Step defines one complex value from earlier ones: A + K·B, or A + i·K·B when
// Turn is set. It costs two real additions when K is ±1, and two fused
// multiply-adds otherwise.
type Step struct {
	A, B int
	K    float64
	Turn bool
}

// Program is an unscaled DFT of Radix points with the sign exp(−2πi·jk/Radix).
// Values 0 to Radix−1 are its inputs, and Steps[s] defines value Radix+s.
// Steps come depth first, so that few values are live at a time.
type Program struct {
	Radix int
	Steps []Step
	Out   []int // the value that holds each bin
}

// New returns the butterfly of a radix of 1 or more.
func New(radix int) Program {
	p := Program{Radix: radix}
	in := make([]int, radix)
	for j := range in {
		in[j] = j
	}
	p.Out = p.dft(in)
	return p
}

func (p *Program) step(a int, k float64, b int, turn bool) int {
	p.Steps = append(p.Steps, Step{A: a, B: b, K: k, Turn: turn})
	return p.Radix + len(p.Steps) - 1
}

func (p *Program) dft(x []int) []int {
	n := len(x)
	if n == 1 {
		return x
	}
	prime := 2
	for n%prime != 0 {
		prime++
	}
	power := prime
	for n%(power*prime) == 0 {
		power *= prime
	}
	switch {
	case power < n:
		return p.coprime(x, power, n/power)
	case prime == 2:
		return p.halves(x)
	case prime == n:
		return p.oddPrime(x)
	default:
		return p.cooleyTukey(x, prime, n/prime)
	}
}

// every returns count values of x, from start on, stride apart and wrapping round.
func every(x []int, start, stride, count int) []int {
	out := make([]int, count)
	for j := range out {
		out[j] = x[(start+j*stride)%len(x)]
	}
	return out
}

// rotate writes x·exp(−2πi·j/n) as k·v, or i·k·v when turn is set, and leaves
// the last product to the caller, who can fuse it with an addition. Taking out
// the larger of cosine and sine keeps the other factor within ±1.
func (p *Program) rotate(x, j, n int) (k float64, v int, turn bool) {
	w := Root(j, n)
	c, s := real(w), imag(w)
	switch {
	case s == 0:
		return c, x, false
	case c == 0:
		return s, x, true
	case math.Abs(c) >= math.Abs(s):
		return c, p.step(x, s/c, x, true), false
	default:
		return s, p.step(x, -c/s, x, true), true
	}
}

// halves is one radix-2 step, by decimation in time.
func (p *Program) halves(x []int) []int {
	half := len(x) / 2
	even, odd := p.dft(every(x, 0, 2, half)), p.dft(every(x, 1, 2, half))
	out := make([]int, len(x))
	for j := range half {
		k, v, turn := p.rotate(odd[j], j, len(x))
		out[j] = p.step(even[j], k, v, turn)
		out[j+half] = p.step(even[j], -k, v, turn)
	}
	return out
}

// oddPrime is the DFT's definition, halved by pairing inputs j and n−j.
func (p *Program) oddPrime(x []int) []int {
	n := len(x)
	sum, diff, out := make([]int, n/2+1), make([]int, n/2+1), make([]int, n)
	out[0] = x[0]
	for j := 1; j <= n/2; j++ {
		sum[j] = p.step(x[j], 1, x[n-j], false)
		diff[j] = p.step(x[j], -1, x[n-j], false)
		out[0] = p.step(out[0], 1, sum[j], false)
	}
	for k := 1; k <= n/2; k++ {
		cos, sin := x[0], None
		for j := 1; j <= n/2; j++ {
			w := Root(j*k, n)
			cos = p.step(cos, real(w), sum[j], false)
			sin = p.step(sin, imag(w), diff[j], false)
		}
		out[k] = p.step(cos, 1, sin, true)
		out[n-k] = p.step(cos, -1, sin, true)
	}
	return out
}

// coprime is Good and Thomas's split, which needs no twiddles.
func (p *Program) coprime(x []int, a, b int) []int {
	grid := make([]int, 0, len(x))
	for j := range a {
		grid = append(grid, p.dft(every(x, j*b, a, b))...)
	}
	out := make([]int, len(x))
	for kb := range b {
		column := p.dft(every(grid, kb, b, a))
		for k := kb; k < len(x); k += b {
			out[k] = column[k%a]
		}
	}
	return out
}

// cooleyTukey does a transforms of b points, twiddles, then b of a points.
func (p *Program) cooleyTukey(x []int, a, b int) []int {
	grid := make([]int, 0, len(x))
	for j := range a {
		for kb, v := range p.dft(every(x, j, a, b)) {
			if j*kb != 0 {
				k, u, turn := p.rotate(v, j*kb, len(x))
				v = p.step(None, k, u, turn)
			}
			grid = append(grid, v)
		}
	}
	out := make([]int, len(x))
	for kb := range b {
		for ka, v := range p.dft(every(grid, kb, b, a)) {
			out[kb+ka*b] = v
		}
	}
	return out
}
