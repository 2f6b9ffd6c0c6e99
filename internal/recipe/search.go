package recipe

import (
	"iter"
	"math"
	"slices"
)

// Need is what a kernel asks of its core.
type Need struct {
	N        int
	In, Out  Order // Along or Across: which way memory is contiguous
	Width    int   // most adjacent points that the source can move at once
	WideOut  bool  // the sink moves as many as the source
	Convolve bool
	Untangle int  // points to untangle into a real transform's bins, or 0
	Reserved int  // bytes of workgroup memory that the sink needs for each line
	Pooled   bool // the sink keeps sums in registers
}

// Candidate is a core that meets a need, with its estimated cost per point.
type Candidate struct {
	Core
	Cost float64
}

const (
	maxRadix = 32

	// The points that a thread and a workgroup can hold. More spill from the registers.
	maxPoints, maxGroupPoints = 36, 1 << 14
)

// Smooth reports whether n splits into radices that have butterflies.
func Smooth(n int) bool {
	for radix := 2; radix <= maxRadix; radix++ {
		for n%radix == 0 {
			n /= radix
		}
	}
	return n == 1
}

// splits returns every way to write n as an ordered product of count radices.
func splits(n, count int) [][]int {
	if count == 1 {
		if n > maxRadix {
			return nil
		}
		return [][]int{{n}}
	}
	var all [][]int
	for radix := 2; radix <= maxRadix && radix < n; radix++ {
		if n%radix == 0 {
			for _, rest := range splits(n/radix, count-1) {
				all = append(all, append([]int{radix}, rest...))
			}
		}
	}
	return all
}

// radixChoices returns the splits of n with the fewest passes, and with one more.
func radixChoices(n int) [][]int {
	for count := 1; count <= 4; count++ {
		if fewest := splits(n, count); len(fewest) > 0 {
			return append(fewest, splits(n, count+1)...)
		}
	}
	return nil
}

// An ending says how the points get from the source and to the sink. Staging
// them in workgroup memory lets short lines be moved in long runs. Stores gain
// more from it than loads, which the cache gathers.
type ending int

const (
	direct ending = iota
	paired
	stagedOut
	stagedBoth
)

// Candidates yields the cores that meet a need within the limits.
func (l Limits) Candidates(need Need) iter.Seq[Candidate] {
	return func(yield func(Candidate) bool) {
		if need.N > l.longestLine() {
			return
		}
		for _, radices := range radixChoices(need.N) {
			lanes := laneChoices(need.N, radices)
			for width := 1; width <= need.Width; width *= 2 {
				for end := direct; end <= stagedBoth; end++ {
					if need.allows(end, len(radices), width) && !l.shapes(need, need.passes(radices, width, end), lanes, end, yield) {
						return
					}
				}
			}
		}
	}
}

// longestLine bounds the points that one workgroup transforms.
func (l Limits) longestLine() int {
	return min(l.WorkgroupBytes/2, l.Invocations*maxPoints, maxGroupPoints)
}

// packedProduct reports whether the kernel convolves real rows, two samples to a point.
func (need Need) packedProduct() bool { return need.Convolve && need.Untangle == need.N }

func (need Need) allows(end ending, radices, width int) bool {
	stages := need.Out == Along && need.N < warp*maxPoints && need.Reserved == 0 && !need.Pooled
	if need.packedProduct() {
		return end == paired && radices > 1
	}
	switch end {
	case paired:
		return need.Untangle == need.N && radices > 1
	case stagedOut:
		return stages
	case stagedBoth:
		return stages && need.In == Along && (width == 1 || need.WideOut)
	default:
		return true
	}
}

// cheapest returns the candidate that the cost model favours. There must be one.
func (l Limits) cheapest(need Need) Candidate {
	best := Candidate{Cost: math.Inf(1)}
	for c := range l.Candidates(need) {
		if c.Cost < best.Cost {
			best = c
		}
	}
	return best
}

// laneChoices returns the thread counts that keep some pass fully busy.
func laneChoices(n int, radices []int) []int {
	var choices []int
	for _, radix := range radices {
		for slots := 1; slots*radix <= maxPoints; slots++ {
			lanes := ceilDiv(n/radix, slots)
			if !slices.Contains(choices, lanes) && lanes*maxPoints >= n {
				choices = append(choices, lanes)
			}
		}
	}
	return choices
}

// passes lays out the passes for some radices.
func (need Need) passes(radices []int, width int, end ending) []Pass {
	passes := make([]Pass, 0, 2*len(radices)+2)
	twiddles := 0
	add := func(role Role, radix, stride int, order Order) {
		p := Pass{Role: role, Radix: radix, Stride: stride, Count: need.N / radix, Order: order, Width: 1, Twiddles: twiddles}
		twiddles += p.twiddleLen()
		passes = append(passes, p)
	}
	transform := func(role Role, radices []int) {
		stride := 1
		for _, radix := range radices {
			add(role, radix, stride, need.In)
			role, stride = Plain, stride*radix
		}
	}
	out := need.Out
	if end >= stagedOut {
		out = Flat
	}
	if end == stagedBoth {
		add(Plain, 1, 1, Flat)
	}
	transform(Plain, radices)
	if end == paired {
		passes[len(passes)-1].Role = Paired
	}
	if need.Convolve {
		back := slices.Clone(radices)
		slices.Reverse(back)
		transform(Product, back)
	}
	switch {
	case end == paired:
	case need.Untangle > 0:
		add(Mirror, 2, 1, out)
		passes[len(passes)-1].Count = need.Untangle/2 + 1
	case out == Flat || out != need.In && len(radices) == 1:
		add(Plain, 1, need.N, out)
	}
	first, last := &passes[0], &passes[len(passes)-1]
	if first.Width, last.Order = width, out; need.WideOut {
		last.Width = width
	}
	return passes
}

// sound reports whether the widths divide the passes and the points fit the registers.
func (c Core) sound() bool {
	for _, p := range c.Passes {
		if p.Count%p.Width != 0 {
			return false
		}
	}
	return c.points() <= maxPoints
}

// points returns the most points that a thread holds.
func (c Core) points() int {
	most := 0
	for _, p := range c.Passes {
		most = max(most, c.Slots(p)*p.Radix)
	}
	return most
}

// shapes yields the passes in each shape of workgroup that fits, until yield returns false.
func (l Limits) shapes(need Need, passes []Pass, lanes []int, end ending, yield func(Candidate) bool) bool {
	c := Core{N: need.N, Passes: passes}
	for _, c.Lanes = range lanes {
		if !c.sound() || end >= stagedOut && c.Lanes >= warp {
			continue
		}
		fewer := 0
		for _, threads := range [...]int{32, 64, 96, 128, 160, 192, 256} {
			c.Lines = max(threads/c.Lanes, 1)
			if need.In == Across {
				c.Lines = max(8, 2*fewer) // 32 bytes of each row
			}
			if c.Lines == fewer || c.Threads() > l.Invocations || c.Lines*c.N > maxGroupPoints {
				continue
			}
			fewer = c.Lines
			for c.Rounds = 1; c.Rounds == 1 || c.Rounds == 2 && c.halves(); c.Rounds++ {
				bytes := c.Lines*need.Reserved + 4*c.tileFloats()
				if bytes <= l.WorkgroupBytes && !yield(Candidate{c, l.cost(need, c, bytes)}) {
					return false
				}
			}
		}
	}
	return true
}

// halves reports whether the tile is large, and every reader can take its points in two rounds.
func (c Core) halves() bool {
	for i, p := range c.Passes {
		if p.Role == Mirror || p.Role == Paired && i < len(c.Passes)-1 || p.Order == Flat || c.Exchanges(i) && p.Radix%2 == 1 {
			return false
		}
	}
	return c.exchanges() && c.Lines*c.N >= 4096
}

// finish completes the chosen core.
func (l Limits) finish(need Need, c Core) Core {
	c.Passes = slices.Clone(c.Passes)
	c.arrange(l.WorkgroupBytes - c.Lines*need.Reserved)
	return c
}
