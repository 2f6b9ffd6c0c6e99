package recipe

import (
	"cmp"
	"iter"
	"math"
	"slices"
)

// Limits is what a device allows a workgroup.
type Limits struct {
	WorkgroupBytes, Invocations int
	// Software marks a processor that imitates a GPU. It takes seconds to compile a long kernel, so it gets short ones.
	Software bool
}

// Planner plans transforms within limits no lower than WebGPU's defaults.
type Planner struct {
	Limits
}

// Plan returns the kernels of a transform: the cheapest of its Outlines, each kernel
// with its cheapest core. Planes, packed convolutions, and Pooled, Banded and Overlapped
// sinks exist only in plans of one kernel: for them it returns nil if no workgroup will do.
func (p Planner) Plan(t Transform) Plan {
	cores := shortlists{}
	var best Plan
	least := math.Inf(1)
	for outline := range p.Outlines(t) {
		if cost := cores.cost(p.Limits, outline, least); cost < least {
			best, least = outline, cost
		}
	}
	return cores.complete(p.Limits, best)
}

// Complete gives each kernel of an outline its cheapest core. It returns nil if one has none.
func (p Planner) Complete(outline Plan) Plan {
	cores := shortlists{}
	if math.IsInf(cores.cost(p.Limits, outline, math.Inf(1)), 1) {
		return nil
	}
	return cores.complete(p.Limits, outline)
}

// shortlists holds the searches made so far, which outlines have in common.
type shortlists map[Need][]Candidate

// cost returns an outline's, or any that is no less than bound.
func (s shortlists) cost(l Limits, outline Plan, bound float64) (cost float64) {
	for _, k := range outline {
		if k.N == 0 {
			cost += untangleCost * float64(k.Points)
			continue
		}
		list, ok := s[k.Need]
		if !ok && cost < bound {
			list = l.shortlist(k.Need)
			s[k.Need] = list
		}
		if len(list) == 0 {
			return math.Inf(1)
		}
		cost += list[0].Cost * float64(k.N*k.LinesPerRow())
	}
	return cost
}

func (s shortlists) complete(l Limits, outline Plan) Plan {
	for i, k := range outline {
		if k.N > 0 {
			outline[i] = l.cheapest(k, s[k.Need])
		}
	}
	return outline
}

// Outlines yields the ways to share a transform among kernels. Each kernel has its
// Need, which no core may meet, and of its core only N.
func (p Planner) Outlines(t Transform) iter.Seq[Plan] {
	whole := Kernel{Points: t.N, Size: t.N, Stride: 1, Adjacent: 1, Source: t.Source, Sink: t.Sink, Bank: t.Bank}
	if t.Source.Form == Columns {
		for whole.Adjacent < min(t.Source.Width*t.Source.Inner, warp) {
			whole.Adjacent *= 2
		}
	}
	return func(yield func(Plan) bool) {
		plans := p.single(whole, t)
		// Only the longest lines of one kernel can lose to several kernels.
		easy := slices.ContainsFunc(plans, func(plan Plan) bool {
			need := plan[0].Need
			return need.N*need.fewestLines() <= easyPoints && p.fits(need)
		})
		if form := t.Sink.Form; !easy && t.Plane == 0 && form != Pooled && form != Banded && form != Overlapped && (!t.Convolve || !t.Untangle) {
			plans = append(plans, p.several(whole, t)...)
		}
		for _, plan := range plans {
			plan[0].SwapIn, plan[len(plan)-1].SwapOut = t.Inverse, t.Inverse
			if !yield(plan) {
				return
			}
		}
	}
}

// easyPoints in a workgroup are always quicker than another trip through memory.
const easyPoints = maxGroupPoints

// fits reports whether any core meets a need.
func (p Planner) fits(need Need) bool {
	for range p.Candidates(need) {
		return true
	}
	return false
}

// single returns the plans of one kernel.
func (p Planner) single(whole Kernel, t Transform) []Plan {
	if Smooth(t.N) {
		whole.Unswap = t.Convolve
		k := whole.sized(t.N, t.Convolve, t.Untangle)
		k.Need.Plane = t.Plane
		return []Plan{{k}}
	}
	if t.Plane > 0 || t.Sink.Form == Overlapped {
		return nil
	}
	var plans []Plan
	for _, size := range FastSizes(2*t.N - 1) {
		plans = append(plans, Plan{whole.chirped(t.N).sized(size, true, t.Untangle)})
	}
	return plans
}

// chirped returns the kernel as one that does Bluestein's algorithm on lines of n points.
func (k Kernel) chirped(n int) Kernel {
	k.Chirped, k.ChirpIn, k.ChirpOut, k.Unswap = n, true, true, true
	return k
}

// several returns the plans of more than one kernel.
func (p Planner) several(whole Kernel, t Transform) []Plan {
	if t.Convolve {
		return p.convolutions(whole)
	}
	var plans []Plan
	rough := roughPart(t.N)
	if rough == 1 {
		for _, lengths := range p.columnLengths(t.N, 2) {
			plans = append(plans, decimation(whole, t, lengths, 0))
		}
		return plans
	}
	// Bluestein's algorithm may serve the first kernel alone, if that has enough columns.
	const fewestColumns = 8
	if t.N/rough >= fewestColumns && 2*rough <= p.longestColumn() {
		for _, rest := range p.columnLengths(t.N/rough, 1) {
			for _, size := range FastSizes(2*rough - 1) {
				plans = append(plans, decimation(whole, t, append([]int{rough}, rest...), size))
			}
		}
	}
	sizes := FastSizes(2*t.N - 1)
	for _, whole.Size = range sizes[:min(len(sizes), 3)] {
		for _, plan := range p.convolutions(whole) {
			if last := &plan[len(plan)-1]; t.Untangle {
				last.Sink = End{Form: Work}
				untangle := whole
				untangle.Source, untangle.Core = last.Sink, Core{Lines: 256, Lanes: 1}
				plan = append(plan, untangle)
			}
			plans = append(plans, plan)
		}
	}
	return plans
}

// decimation is Cooley and Tukey's algorithm, in time. The first kernel reorders,
// and the others work in place. If padded is set, the first is Bluestein's, of that size.
func decimation(whole Kernel, t Transform, lengths []int, padded int) Plan {
	first := whole.part(0, len(lengths))
	first.Stride, first.Reorder = whole.Size/lengths[0], lengths[1:]
	if padded > 0 {
		first = first.chirped(lengths[0])
	}
	plan := Plan{first.sized(cmp.Or(padded, lengths[0]), padded > 0, false)}
	done := lengths[0]
	for i, n := range lengths[1:] {
		k := whole.part(i+1, len(lengths))
		k.Stride, k.Twiddle = done, Before
		done *= n
		// A sink that takes fewer bins than there are points, or more, is a real transform's.
		if k.Folded = k.Sink.Bins > 0 && (t.Untangle || k.Sink.Bins < t.N); k.Folded && t.Untangle {
			k.Unpack, n = true, 2*n
		}
		plan = append(plan, k.sized(n, false, false))
	}
	return plan
}

// convolutions returns plans that decimate in frequency on the way in and in time on
// the way out, so that nothing is reordered and the middle kernel does both ways.
// That one's lines are contiguous, and so can be long.
func (p Planner) convolutions(whole Kernel) []Plan {
	var plans []Plan
	longest := min(p.longestLine()/2, 4096, whole.Size/4)
	if whole.Adjacent > 1 {
		longest = min(longest, p.longestColumn()/4)
	}
	for middle, found := longest, 0; middle > 1 && found < 3; middle-- {
		if whole.Size%middle != 0 || !p.fits(whole.sized(middle, true, false).Need) {
			continue
		}
		for _, outer := range p.columnLengths(whole.Size/middle, 1) {
			if plan := convolution(whole, outer, middle); !slices.ContainsFunc(plan, func(k Kernel) bool { return !p.fits(k.Need) }) {
				plans, found, middle = append(plans, plan), found+1, middle/2+1
				break
			}
		}
	}
	return plans
}

func convolution(whole Kernel, outer []int, middle int) Plan {
	count := 2*len(outer) + 1
	plan := make(Plan, count)
	stride := whole.Size
	for i, n := range outer {
		stride /= n
		in, out := whole.part(i, count), whole.part(count-1-i, count)
		in.Stride, in.Twiddle, out.Stride, out.Twiddle = stride, After, stride, Before
		if i == 0 {
			bluestein := whole.Size > whole.Points
			in.ChirpIn, out.ChirpOut, out.Unswap = bluestein, bluestein, true
		}
		plan[i], plan[count-1-i] = in.sized(n, false, false), out.sized(n, false, false)
	}
	plan[len(outer)] = whole.part(len(outer), count).sized(middle, true, false)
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

// sized returns the kernel with lines of n points, and with what it needs of its core.
func (k Kernel) sized(n int, convolve, untangle bool) Kernel {
	k.N = n
	need := Need{N: n, Width: 1, Convolve: convolve, Hop: k.Sink.Hop, Loops: k.Sink.Form == Pooled || k.Sink.Form == Overlapped}
	need.Source, need.Sink = k.traffic()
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
	if k.Source.Form == Frames && k.Source.Packed && k.Source.Align == 4 && k.Points == n {
		need.Width = 2
	}
	need.Reflects = k.Sink.Form == Shuffled && k.Sink.Align == 4 && k.Points == n
	if k.Sink.Form == Banded {
		need.Reserved = 4 * roundUp(k.Sink.Bins, 4)
	}
	k.Need = need
	return k
}

// longestColumn bounds the lines of a kernel that works on columns.
func (p Planner) longestColumn() int { return min(p.longestLine(), maxGroupPoints) / 4 }

// HalvesColumns reports whether columns of n points are too long for one kernel to store in
// whole sectors, and half of them is not.
func (p Planner) HalvesColumns(n int) bool {
	longest := p.longestColumn() / 2
	return n > longest && n <= 2*longest && n%2 == 0 && Smooth(n)
}

// columnLengths returns ways to split n into at least count lengths of columns: some of those
// with the fewest, and a few with more, down to lengths that a workgroup is sure to hold.
func (p Planner) columnLengths(n, count int) (all [][]int) {
	const mostKernels = 7
	for ; count <= mostKernels; count++ {
		more := worthTrying(p.factorings(n, count))
		if len(all) > 0 {
			more = more[:min(len(more), 3)]
		}
		if all = append(all, more...); len(more) > 0 && slices.Max(more[0]) <= p.longestColumn()/8 {
			break
		}
	}
	return all
}

// worthTrying keeps the few most even factorings, and of the others those that align the
// kernels' runs better or that have a far shorter last column, which can be taken in longer runs.
func worthTrying(factorings [][]int) (kept [][]int) {
	const even = 4
	aligned, shortest := 0, math.MaxInt
	for i, lengths := range factorings {
		first, last := lengths[0], lengths[len(lengths)-1]
		alignment := gcd(first, 2*sector) * gcd(last, 2)
		if i < even || alignment > aligned || last <= shortest/2 && last >= warp {
			kept, aligned, shortest = append(kept, lengths), max(aligned, alignment), min(shortest, last)
		}
	}
	return kept
}

// factorings returns the ways to write n as a product of count lengths of columns, the most even first.
func (p Planner) factorings(n, count int) [][]int {
	longest := p.longestColumn()
	if count == 1 {
		if n == 1 || n > longest {
			return nil
		}
		return [][]int{{n}}
	}
	var all [][]int
	for length := 2; length <= longest; length++ {
		if n%length != 0 {
			continue
		}
		for i, rest := range p.factorings(n/length, count-1) {
			if i < 2 {
				all = append(all, slices.Insert(rest, 0, length))
			}
		}
	}
	slices.SortStableFunc(all, func(a, b []int) int {
		return cmp.Or(cmp.Compare(slices.Max(a), slices.Max(b)), cmp.Compare(slices.Min(b), slices.Min(a)))
	})
	return all
}
