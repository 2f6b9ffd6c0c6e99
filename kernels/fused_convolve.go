package kernels

import (
	"github.com/spectro/spectro/internal/cpufft"
	"github.com/spectro/spectro/internal/recipe"
)

// overlapSave lowers a convolution that has work to do. If it is circular,
// Start is 0 and Len is N. A block's FFT, the product and the inverse are one
// dispatch, or three when the block is longer than a workgroup holds.
func (o Convolve) overlapSave(g *gpuPlan) error {
	filter := o.Filter
	block := g.ffts.planner.Block(filter.n, o.Len, filter.parts, g.Limits.Room/(8+4*filter.count))
	ends := recipe.End{Form: recipe.Blocks, Complex: filter.parts == 2}
	if o.Circular {
		ends.Padding = recipe.Repetition
		block = g.ffts.planner.CircularBlock(block, o.N)
	}
	p := fftParams{dst: o.Dst, src: o.Src}
	if f := o.packedPeriod(g, block); f != nil {
		p.spectrum, p.scale = filter.gpuSpectra("packed", o.N, recipe.PackedSpectrum), 1
		return g.transform(f, o.rows(), p)
	}
	if o.Circular && block.Hop == block.Size && ends.Complex && filter.count == 1 {
		ends = recipe.End{Form: recipe.Split, Align: g.alignment(o.N, o.Dst, o.Src)}
		p = splitParams(o.Dst, o.Src, o.N, false)
	}
	f := g.ffts.plan(recipe.Transform{N: block.Size, Source: ends, Sink: ends, Convolve: true, Bank: filter.count > 1})
	if err := g.checkRoom(f.plan); err != nil {
		return err
	}
	p.spectrum, p.scale = filter.gpuSpectra(f.plan.SpectrumKey(), block.Size, f.plan.Spectrum), 1
	p.length, p.outputs, p.start = o.N, o.Len, int32(o.Start-(block.Size-block.Hop))
	p.hop, p.blocks, p.filters = block.Hop, block.Count, filter.count
	return g.transform(f, o.rows()*filter.count*block.Count, p)
}

// packedPeriod plans a circular convolution whose real rows are one block each,
// as half as many complex points. It returns nil where that does not apply.
func (o Convolve) packedPeriod(g *gpuPlan, block recipe.Block) *gpuFFT {
	if !o.Circular || block.Size != o.N || block.Hop != o.N || o.N%2 == 1 || o.Filter.parts != 1 || o.Filter.count != 1 {
		return nil
	}
	ends := recipe.End{Form: recipe.Pairs, Align: g.alignment(2, o.Dst, o.Src)}
	if f := g.ffts.plan(recipe.Transform{N: o.N / 2, Source: ends, Sink: ends, Convolve: true, Untangle: true}); len(f.plan) > 0 {
		return f
	}
	return nil
}

// gpuSpectra returns the DFT of size points of each filter of the bank, in the
// arrangement that a kernel reads, which kind names.
func (f *Filter) gpuSpectra(kind string, size int, arrange func([]complex128) recipe.Table) Buffer {
	return f.derived(filterKey{kind, size}, f.count*2*size, func(dst []float32) {
		padded := make([]complex128, size)
		for i := range f.count {
			re, im := f.at(i)
			for k, tap := range re {
				padded[k] = complex(float64(tap), 0)
			}
			for k, tap := range im {
				padded[k] += complex(0, float64(tap))
			}
			arrange(cpufft.Spectrum64(padded)).Fill(dst[i*2*size:])
		}
	})
}
