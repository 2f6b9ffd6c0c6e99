package main

import (
	"math/bits"

	"github.com/spectro/spectro/internal/butterfly"
)

// wholeVectors are the lengths of row, in vectors, that stay in registers: up to
// 128 points. Only AVX-512 has the shuffles.
func wholeVectors(s shape) (vectors []int) {
	for v := 2; s.set == avx512 && v*s.lanes() <= 128; v *= 2 {
		vectors = append(vectors, v)
	}
	return vectors
}

func (p *program) splitVector(v int) pair {
	return pair{p.load(in("srcRe", 0).plus(v * p.lanes())), p.load(in("srcIm", 0).plus(v * p.lanes()))}
}

func (p *program) setSplitVector(v int, x pair) {
	p.store(in("dstRe", 0).plus(v*p.lanes()), x.re)
	p.store(in("dstIm", 0).plus(v*p.lanes()), x.im)
}

func (p *program) pairVector(v int) pair {
	return p.flipped(p.loadPairs(in("srcRe", 0).plus(v * p.block())))
}

func (p *program) setPairVector(v int, x pair) {
	p.storePairs(in("dstRe", 0).plus(v*p.block()), p.flipped(x))
}

// whole keeps a row in registers through Stockham's passes. After those that
// give the first done bins, point j of the sequence for bin k lies at j·done + k.
// The passes before the last take done to a vector's lanes.
func whole(input reader, output func(p *program, v int, x pair)) func(*program, int) {
	return func(p *program, vectors int) {
		n, radix := vectors*p.lanes(), 0
		read := func(v int) pair { return input(p, v) }
		for done := 1; done < p.lanes(); done *= radix {
			if radix = min(vectors, p.lanes()/done); radix == p.lanes()/2 && radix > 4 {
				radix = 4 // 4·4 is cheaper than 8·2
			}
			var row []pair
			for v := range vectors / radix {
				bins := make([]pair, radix)
				p.butterfly(radix, nil, func(j int) pair { return read(v + j*vectors/radix) }, func(k int, x pair) {
					root := func(l int) complex128 { return butterfly.Root((v*p.lanes()+l)/done*k, n/done) }
					if bins[k] = x; k > 0 {
						bins[k] = p.complexMul(x, pair{
							p.floats(func(l int) float64 { return real(root(l)) }),
							p.floats(func(l int) float64 { return imag(root(l)) }),
						})
					}
				})
				row = append(row, p.interleave(bins, done)...)
			}
			read = func(v int) pair { return row[v] }
		}
		p.butterfly(vectors, p.scale(), read, func(k int, x pair) { output(p, k, x) })
	}
}

// interleave takes runs of so many lanes from each of the vectors in turn.
func (p *program) interleave(v []pair, run int) []pair {
	for range bits.Len(uint(len(v))) - 1 {
		next, half := make([]pair, len(v)), len(v)/2
		for i := range half {
			next[2*i].re, next[2*i+1].re = p.zip(v[i].re, v[i+half].re, run)
			next[2*i].im, next[2*i+1].im = p.zip(v[i].im, v[i+half].im, run)
		}
		v = next
	}
	return v
}
