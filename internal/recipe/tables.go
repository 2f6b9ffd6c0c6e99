package recipe

import (
	"fmt"
	"math"
	"math/cmplx"

	"github.com/spectro/spectro/internal/butterfly"
)

// Table is constant complex data that a kernel reads, computed in float64.
// Equal keys mean equal contents.
type Table struct {
	Key string
	Len int
	At  func(i int) complex128
}

// Fill rounds the table into dst as interleaved pairs.
func (t Table) Fill(dst []float32) {
	for i := range t.Len {
		v := t.At(i)
		dst[2*i], dst[2*i+1] = float32(real(v)), float32(imag(v))
	}
}

// TwiddleBase returns b such that a pass loads the twiddles of the inputs below
// b and of the multiples of b. Each other one is the product of two of those,
// never of other products, which bounds its error.
func (p Pass) TwiddleBase() int { return int(math.Ceil(math.Sqrt(float64(p.Radix)))) }

// twiddleLoads returns how many loads, of two twiddles each, a butterfly makes.
func (p Pass) twiddleLoads() int {
	if p.Phases == 1 || p.Radix == 1 || p.Role == Mirror {
		return 0
	}
	base := p.TwiddleBase()
	return (base + (p.Radix-1)/base) / 2
}

// twiddleLen is the length of a pass's part of the twiddle table.
func (p Pass) twiddleLen() int { return 2 * p.twiddleLoads() * p.Phases }

// Twiddles returns the factors that the passes load, two at a time. Load i of
// a butterfly is at Pass.Twiddles + 2·(i·Phases + its phase), so threads read it coalesced.
func (c Core) Twiddles() Table {
	t := Table{Key: "twiddles"}
	for _, p := range c.Passes {
		t.Key += keyOf(p.Radix, p.twiddleLen())
		t.Len += p.twiddleLen()
	}
	t.At = func(i int) complex128 {
		passes := c.Passes
		for i >= passes[0].Twiddles+passes[0].twiddleLen() {
			passes = passes[1:]
		}
		p := passes[0]
		i -= p.Twiddles
		m, base := i/(2*p.Phases)*2+i%2+1, p.TwiddleBase()
		if m > base {
			m = (m - base + 1) * base
		}
		return butterfly.Root(m*(i/2%p.Phases), p.Phases*p.Radix)
	}
	return t
}

// JoinPass returns the pass at which the kernel applies its joining twiddles.
func (k Kernel) JoinPass() Pass {
	if k.Twiddle == Before {
		return k.Passes[0]
	}
	return k.Passes[len(k.Passes)-1]
}

// Joins returns the twiddles between kernels. Point j + m·Count of the line in
// column c needs the root (j + m·Count)·c of N·Stride. That is stored as two
// factors, which is far smaller than the whole and still read coalesced. They are
// loaded two at a time: a row of Stride pairs for each two j, and then one for each two m from 1.
func (k Kernel) Joins() Table {
	p := k.JoinPass()
	shared := ceilDiv(p.Count, 2)
	return Table{
		Key: "joins" + keyOf(p.Count, p.Radix, k.Stride),
		Len: 2 * (shared + p.Radix/2) * k.Stride,
		At: func(i int) complex128 {
			point := i/2/k.Stride*2 + i%2
			if point >= 2*shared {
				point = (point - 2*shared + 1) * p.Count
			}
			return butterfly.Root(point*(i/2%k.Stride), k.N*k.Stride)
		},
	}
}

// Mirrors returns −i/2·exp(−πi·k/n), which relates the bins of 2n reals to
// the transform of the same reals taken in pairs.
func Mirrors(n int) Table {
	return Table{"mirrors" + keyOf(n), n, func(k int) complex128 { return -0.5i * butterfly.Root(k, 2*n) }}
}

// Roots returns the first half of the roots of unity, exp(−2πi·k/n).
func Roots(n int) Table {
	return Table{"roots" + keyOf(n), ceilDiv(n, 2), func(k int) complex128 { return butterfly.Root(k, n) }}
}

// Shifts returns exp(−πi·k/2n) for the bins of n reals, which turns them into a cosine transform.
func Shifts(n int) Table {
	return Table{"shifts" + keyOf(n), n/2 + 1, func(k int) complex128 { return butterfly.Root(k, 4*n) }}
}

// Unshifts returns what turns a cosine transform X of n reals into the spectrum of their
// Shuffled row. With u[k] = X[k] − i·X[n−k], point k of that is A·u[k]. If n is even the
// row is packed, point k is A·u[k] + B·conj(u[n/2−k]), and the table holds each A before its B.
func Unshifts(n int) Table {
	mirrors := Mirrors(n / 2)
	return Table{"unshifts" + keyOf(n), n, func(i int) complex128 {
		switch k := i / 2; {
		case n%2 == 1:
			return butterfly.Root(-i, 4*n)
		case i%2 == 0:
			return butterfly.Root(-k, 4*n) * (1 + 2*cmplx.Conj(mirrors.At(k)))
		default:
			return butterfly.Root(n/2-k, 4*n) * (1 - 2*cmplx.Conj(mirrors.At(k)))
		}
	}}
}

// Chirps returns Bluestein's chirp for n points.
func Chirps(n int) Table {
	return Table{"chirps" + keyOf(n), n, func(j int) complex128 { return butterfly.Chirp(j, n) }}
}

// ChirpFilter returns the circular filter of Bluestein's algorithm.
func (p Plan) ChirpFilter() []complex128 {
	n, size := p[0].Chirp()
	h := make([]complex128, size)
	for j := range n {
		w := butterfly.Chirp(j, n)
		h[j] = complex(real(w), -imag(w))
		h[(size-j)%size] = h[j]
	}
	return h
}

// SpectrumKey tells apart plans that want one filter's spectrum in different orders.
func (p Plan) SpectrumKey() string {
	key := keyOf(p[0].Chirp())
	for _, k := range p {
		if k.Twiddle == After {
			key += keyOf(k.N)
		}
	}
	return key
}

// Spectrum returns a filter's DFT as a convolving plan reads it: divided by its
// length, and in the digit-reversed order in which the first kernels leave a row.
func (p Plan) Spectrum(dft []complex128) Table {
	scale := complex(1/float64(len(dft)), 0)
	return Table{Len: len(dft), At: func(i int) complex128 {
		bin, weight := 0, 1
		for s := 0; p[s].Twiddle == After; s++ {
			bin += i / p[s].Stride * weight
			i %= p[s].Stride
			weight *= p[s].N
		}
		return dft[bin+i*weight] * scale
	}}
}

// PackedSpectrum returns what convolves 2n reals, taken in pairs, with the real
// filter whose DFT of 2n points is given. Point k of their transform Z becomes
// A·Z[k] + B·conj(Z[n−k]), and the table holds each A before its B.
func PackedSpectrum(dft []complex128) Table {
	n := len(dft) / 2
	return Table{Len: 2 * n, At: func(i int) complex128 {
		k, scale := i/2, complex(0.5/float64(n), 0)
		sum, difference, w := (dft[k]+dft[k+n])*scale, (dft[k]-dft[k+n])*scale, butterfly.Root(k, 2*n)
		if i%2 == 0 {
			return sum + difference*complex(imag(w), 0)
		}
		return difference * complex(0, real(w))
	}}
}

func keyOf(numbers ...int) string { return fmt.Sprint(numbers) }
