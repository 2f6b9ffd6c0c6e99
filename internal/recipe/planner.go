package recipe

import (
	"math"
	"slices"
)

// Limits is what a device allows a workgroup.
type Limits struct {
	WorkgroupBytes, Invocations int
}

// Planner plans transforms within limits no lower than WebGPU's defaults.
type Planner struct {
	Limits

	// The rest serve the sweep that the cost model is fitted to.

	// Pick, when set, may replace the core that the model favours.
	Pick func(Need, Core) Core
	// Longest, when set, bounds the lines of a kernel that works on columns.
	Longest int
	// WorkLen, when set, is the floats of scratch that a piece of a batch may take.
	WorkLen int
	// BlockSize, when set, is the size of overlap-save's blocks.
	BlockSize int
}

// Plan returns the kernels of a transform. Pooled and Banded sinks, and packed
// convolutions, exist only in plans of one kernel: for them it returns nil if a
// row does not fit a workgroup.
func (p Planner) Plan(t Transform) Plan {
	whole := Kernel{Points: t.N, Size: t.N, Stride: 1, Adjacent: 1, Source: t.Source, Sink: t.Sink, Bank: t.Bank}
	if t.Source.Form == Columns {
		for whole.Adjacent < min(t.Source.Width*t.Source.Inner, warp) {
			whole.Adjacent *= 2
		}
	}
	bluestein := !Smooth(t.N)
	if bluestein {
		whole.Size = p.paddedSize(whole, t.Untangle)
	}
	convolve := t.Convolve || bluestein
	var plan Plan
	switch need := whole.need(whole.Size, convolve, t.Untangle); {
	case p.fits(need):
		plan = Plan{p.with(whole, need)}
	case t.Sink.Form == Pooled || t.Sink.Form == Banded || t.Convolve && t.Untangle:
		return nil
	case convolve:
		plan = p.convolution(whole)
	default:
		plan = p.decimation(whole)
	}
	first, last := &plan[0], &plan[len(plan)-1]
	first.SwapIn, first.ChirpIn = t.Inverse, bluestein
	last.SwapOut, last.ChirpOut, last.Unswap = t.Inverse, bluestein, convolve
	if t.Untangle && len(plan) > 1 {
		last.Sink = End{Form: Work}
		whole.Source, whole.Core = last.Sink, Core{Lines: 256, Lanes: 1}
		plan = append(plan, whole)
	}
	return plan
}

// need describes the core of a kernel whose lines have n points.
func (k Kernel) need(n int, convolve, untangle bool) Need {
	need := Need{N: n, Width: 1, Convolve: convolve, Pooled: k.Sink.Form == Pooled}
	if untangle {
		need.Untangle = k.Points
	}
	if k.Stride > 1 || k.Adjacent > 1 {
		need.In, need.Out = Across, Across
	}
	if k.Reorder != nil && k.Adjacent == 1 {
		need.Out = Along
	}
	if k.Source.Form == Split && k.Sink.Form == Split && k.Points == n {
		need.Width, need.WideOut = max(min(k.Source.Align, k.Sink.Align), 1), true
	}
	if k.Source.Packed && k.Source.Align == 4 && k.Points == n {
		need.Width = 2
	}
	if k.Sink.Form == Banded {
		need.Reserved = 4 * k.Sink.Bins
	}
	return need
}

// fits reports whether one workgroup should take whole lines. Columns must
// come several at a time, or most of each memory access is wasted.
func (p Planner) fits(need Need) bool {
	if need.In == Along || need.N <= p.longestColumn() {
		for range p.Candidates(need) {
			return true
		}
	}
	return false
}

func (p Planner) longestColumn() int {
	if p.Longest > 0 {
		return p.Longest
	}
	return 2 * min(p.Invocations, 1024)
}

// with returns the kernel with the best core for the need.
func (p Planner) with(k Kernel, need Need) Kernel {
	if k.Core = p.cheapest(need).Core; p.Pick != nil {
		k.Core = p.Pick(need, k.Core)
	}
	k.Core = p.finish(need, k.Core)
	return k
}

// decimation is Cooley and Tukey's algorithm, in time. The first kernel
// reorders, and the others work in place.
func (p Planner) decimation(whole Kernel) Plan {
	lengths := p.columnLengths(whole.Size, 2)
	var plan Plan
	done := 1
	for i, n := range lengths {
		k := whole.part(i, len(lengths))
		k.Stride, k.Twiddle = done, Before
		if i == 0 {
			k.Stride, k.Twiddle, k.Reorder = whole.Size/n, Never, lengths[1:]
		}
		plan = append(plan, p.with(k, k.need(n, false, false)))
		done *= n
	}
	return plan
}

// convolution decimates in frequency on the way in and in time on the way out,
// so that nothing is reordered and the middle kernel does both ways.
func (p Planner) convolution(whole Kernel) Plan {
	lengths := p.convolutionLengths(whole)
	count := 2*len(lengths) - 1
	plan := make(Plan, count)
	stride := whole.Size
	for i, n := range lengths {
		stride /= n
		k := whole.part(i, count)
		k.Stride = stride
		if stride == 1 {
			plan[i] = p.with(k, k.need(n, true, false))
			break
		}
		k.Twiddle = After
		plan[i] = p.with(k, k.need(n, false, false))
		back := whole.part(count-1-i, count)
		back.Core, back.Stride, back.Twiddle = plan[i].Core, stride, Before
		plan[count-1-i] = back
	}
	return plan
}

// part returns kernel i of count, with scratch at its inner ends.
func (k Kernel) part(i, count int) Kernel {
	if i > 0 {
		k.Source = End{Form: Work}
	}
	if i < count-1 {
		k.Sink = End{Form: Work}
	}
	return k
}

// convolutionLengths ends with a long line, since the middle kernel's are contiguous.
func (p Planner) convolutionLengths(whole Kernel) []int {
	longest := min(p.WorkgroupBytes/16, 2048)
	if whole.Adjacent > 1 {
		longest = p.longestColumn() / 2
	}
	for middle := min(longest, whole.Size/8); ; middle-- {
		if whole.Size%middle == 0 && p.fits(whole.need(middle, true, false)) {
			return append(p.columnLengths(whole.Size/middle, 1), middle)
		}
	}
}

// columnLengths splits n into as few column lengths as fit, and at least count.
func (p Planner) columnLengths(n, count int) []int {
	for ; ; count++ {
		if lengths := p.evenSplit(n, count); lengths != nil {
			return lengths
		}
	}
}

// evenSplit returns count factors of n that each fit a workgroup as columns and
// are as nearly equal as can be, or nil.
func (p Planner) evenSplit(n, count int) []int {
	if count == 1 {
		if n > 1 && p.fits(Need{N: n, In: Across, Out: Across, Width: 1}) {
			return []int{n}
		}
		return nil
	}
	root := int(math.Ceil(math.Pow(float64(n), 1/float64(count)) - 1e-9))
	for length := root; length <= p.longestColumn(); length++ {
		if n%length != 0 {
			continue
		}
		rest := p.evenSplit(n/length, count-1)
		if rest != nil && p.fits(Need{N: length, In: Across, Out: Along, Width: 1}) {
			return slices.Insert(rest, 0, length)
		}
	}
	return nil
}

// paddedSize returns the cheapest size for Bluestein's convolution.
func (p Planner) paddedSize(whole Kernel, untangle bool) int {
	sizes := FastSizes(2*whole.Points - 1)
	best, least := sizes[0], math.Inf(1)
	for _, size := range sizes {
		need := whole.need(size, true, untangle)
		if !p.fits(need) {
			break
		}
		if cost := p.cheapest(need).Cost * float64(size); cost < least {
			best, least = size, cost
		}
	}
	return best
}

// FastSizes returns a few sizes of at least n that transform well, in order, up
// to the next power of two.
func FastSizes(n int) []int {
	var sizes []int
	for _, size := range []int{1, 3, 5, 7, 9, 25} {
		for size < n {
			size *= 2
		}
		if len(sizes) == 0 || size < sizes[0] {
			sizes = append(sizes, size)
		}
	}
	slices.Sort(sizes)
	return sizes
}
