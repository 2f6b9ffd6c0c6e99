package recipe

import (
	"iter"
	"math"
	"slices"
)

// Need is what a kernel asks of its core.
type Need struct {
	N        int
	Plane    int   // the length of a row, if a line is a plane
	In, Out  Order // Along or Across: which way memory is contiguous
	Width    int   // most adjacent points that the source can move at once
	WideOut  bool  // the sink moves as many as the source
	Convolve bool
	Untangle int  // points to untangle into a real transform's bins, or 0
	Reflects bool // the sink takes points k and N−1−k together
	Reserved int  // bytes of workgroup memory that the sink needs for each line
	Loops    bool // a line takes frames in turn, and the sink keeps sums in registers
	Hop      int  // a multiple of the last pass's Count, or 0

	Source, Sink Traffic
}

// Candidate is a core that meets a need, with its estimated cost per point.
type Candidate struct {
	Core
	Cost float64
}

const (
	// The points that a thread and a workgroup hold with ease.
	maxPoints, maxGroupPoints = 36, 1 << 14
	// A long line does well to take more, if that spares it a pass or a kernel.
	crowdedPoints, crowdedGroupPoints = 50, 3 << 13

	maxRounds = 4
)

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

// Candidates yields the cores that meet a need within the limits. Their passes are
// valid only until the next is yielded.
func (l Limits) Candidates(need Need) iter.Seq[Candidate] {
	return func(yield func(Candidate) bool) {
		var passes []Pass
		for _, s := range l.shapes(need) {
			for width := 1; width <= need.Width; width *= 2 {
				for end := direct; end <= stagedBoth; end++ {
					if !need.allows(end, s, width) {
						continue
					}
					passes = need.passes(passes[:0], s.radices, width, end)
					c := Core{N: need.N, Lanes: s.lanes, Passes: passes}
					if c.sound(max(l.mostPoints(need), slices.Max(s.radices)+1)) && !l.workgroups(need, c, yield) {
						return
					}
				}
			}
		}
	}
}

// fewestLines returns the lines that a workgroup must take together. Columns come
// several at a time, or most of each memory access is wasted. Loads can bear half
// a sector, since the cache keeps the rest for a neighbour; stores take three times as long.
func (need Need) fewestLines() int {
	switch {
	case need.In == Along:
		return 1
	case need.Out == Across || need.N <= maxGroupPoints/8:
		return 8
	default:
		return 4
	}
}

// mostLines bounds the lines of a workgroup. Long columns that are aligned gain nothing past 16,
// and some such kernels then take a third longer.
func (need Need) mostLines() int {
	most := max(maxGroupPoints/need.N, need.fewestLines())
	if need.In == Across && need.N >= 256 && !need.Sink.Skewed {
		return min(most, 16)
	}
	return most
}

// mostPoints returns the points that a thread may hold.
func (l Limits) mostPoints(need Need) int {
	if need.N > longLine || need.N*need.fewestLines() > maxGroupPoints {
		return crowdedPoints
	}
	return maxPoints
}

// longestLine bounds the points that one workgroup transforms.
func (l Limits) longestLine() int {
	return min(l.WorkgroupBytes*3/4, l.Invocations*maxPoints, crowdedGroupPoints)
}

func (l Limits) shapes(need Need) []shape {
	if need.N*need.fewestLines() > l.longestLine() {
		return nil
	}
	var choices [][]int
	switch {
	case need.Plane > 0:
		choices = planeChoices(need.N/need.Plane, need.Plane)
	case need.Convolve:
		choices = radixChoices(need.N, maxPasses-1) // a pass more costs twice
	default:
		choices = radixChoices(need.N, maxPasses)
	}
	if need.Hop > 0 {
		choices = slices.DeleteFunc(choices, func(r []int) bool { return need.Hop*r[len(r)-1]%need.N != 0 })
	}
	return shapes(need.N, choices, l.mostPoints(need), l.Invocations/need.fewestLines())
}

// packedProduct reports whether the kernel convolves real rows, two samples to a point.
func (need Need) packedProduct() bool { return need.Convolve && need.Untangle == need.N }

func (need Need) allows(end ending, s shape, width int) bool {
	stages := need.Out == Along && s.lanes < warp && need.Reserved == 0 && !need.Loops && need.Plane == 0
	if need.packedProduct() || need.Reflects && need.N > maxRadix {
		return end == paired && len(s.radices) > 1
	}
	switch end {
	case paired:
		return need.Untangle == need.N && len(s.radices) > 1
	case stagedOut:
		return stages
	case stagedBoth:
		return stages && need.In == Along && (width == 1 || need.WideOut)
	default:
		return true
	}
}

// shortlist returns the few candidates that the cost model favours, cheapest first.
func (l Limits) shortlist(need Need) []Candidate {
	const length = 8
	var list []Candidate
	for c := range l.Candidates(need) {
		at := len(list)
		for at > 0 && c.Cost < list[at-1].Cost {
			at--
		}
		if at < length {
			c.Passes = slices.Clone(c.Passes)
			list = slices.Insert(list[:min(len(list), length-1)], at, c)
		}
	}
	return list
}

// cheapest returns the kernel with the core of a shortlist that is cheapest once its
// bank conflicts are known, which takes too long for every candidate.
func (l Limits) cheapest(k Kernel, shortlist []Candidate) Kernel {
	best, least := k, math.Inf(1)
	for _, c := range shortlist {
		if c.Cost >= least {
			break
		}
		k = l.Finish(k, c.Core)
		c.Conflicts = k.Conflicts
		w := c.work(&k.Need)
		if cost := l.price(&c.Core, &w, fitted.estimate(&c.Core, &k.Need, &w, copyMillis)); cost < least {
			best, least = k, cost
		}
	}
	return best
}

// passes appends the passes for some radices to an empty list.
func (need Need) passes(passes []Pass, radices []int, width int, end ending) []Pass {
	add := func(role Role, radix, stride int, order Order) {
		passes = append(passes, Pass{Role: role, Radix: radix, Stride: stride, Count: need.N / radix,
			Order: order, Width: 1, Phases: stride, PhaseStep: 1})
	}
	out := need.Out
	if end >= stagedOut {
		out = Flat
	}
	if end == stagedBoth {
		add(Plain, 1, 1, Flat)
	}
	stride := 1
	for _, radix := range radices {
		add(Plain, radix, stride, need.In)
		stride *= radix
	}
	if end == paired {
		if passes[len(passes)-1].Role = Paired; need.Reflects {
			passes[len(passes)-1].Role = Reflected
		}
	}
	for i, role, stride := len(radices)-1, Product, 1; need.Convolve && i >= 0; i-- {
		add(role, radices[i], stride, need.In)
		role, stride = Plain, stride*radices[i]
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
	if need.Plane > 0 {
		for i := 1; i < len(passes)-1; i++ {
			passes[i].Phases, passes[i].PhaseStep = passes[i].Stride/first.Radix, first.Radix
		}
		first.Turn, last.Turn, last.Phases = need.Plane, need.Plane, first.Radix
	}
	return passes
}

// sound reports whether the widths divide the passes and the points fit the registers.
func (c Core) sound(most int) bool {
	first, last := &c.Passes[0], &c.Passes[len(c.Passes)-1]
	return first.Count%first.Width == 0 && last.Count%last.Width == 0 && c.points() <= most
}

// points returns the most points that a thread holds.
func (c Core) points() int {
	most := 0
	for i := range c.Passes {
		most = max(most, c.Slots(c.Passes[i])*c.Passes[i].Radix)
	}
	return most
}

// workgroups yields the core with each number of lines and rounds that fits, until yield returns false.
func (l Limits) workgroups(need Need, c Core, yield func(Candidate) bool) bool {
	for c.Rounds = 1; c.Rounds <= maxRounds; c.Rounds++ {
		if !c.takesRounds() {
			continue
		}
		c.orient()
		w, crowded := c.work(&need), false
		c.Lines = 0
		for _, threads := range [...]int{32, 64, 96, 128, 192, 256} {
			lines := max(threads/c.Lanes, 1)
			if need.In == Across {
				lines = max(need.fewestLines(), 2*c.Lines)
			}
			if lines == c.Lines || lines*c.Lanes > l.Invocations || lines > need.mostLines() {
				continue
			}
			c.Lines, c.Conflicts = lines, 0
			bytes := lines*need.Reserved + 4*c.tileFloats()
			if withGaps(bytes) > l.WorkgroupBytes {
				c.Conflicts, crowded = 2, true // there is no room for gaps
			}
			if bytes > l.WorkgroupBytes {
				continue
			}
			e := fitted.estimate(&c, &need, &w, copyMillis)
			crowded = crowded || float64(e.byBytes) < 1.3*e.resident || e.spare < 0
			// Kernels that spill registers are no quicker than two that do not.
			if e.spare >= 0 && !yield(Candidate{c, l.price(&c, &w, e)}) {
				return false
			}
		}
		if !crowded {
			break // more rounds save only workgroup memory, and the registers of clamped indices
		}
	}
	return true
}

// takesRounds reports whether every reader can take its points in the core's rounds.
func (c Core) takesRounds() bool {
	if c.Rounds == 1 {
		return true
	}
	for i := range c.Passes {
		p := &c.Passes[i]
		if p.Role == Mirror || p.Role == Paired && i < len(c.Passes)-1 || p.Order == Flat ||
			c.Exchanges(i) && (c.Rounds-1)*c.readRadix(p) >= p.Radix {
			return false
		}
	}
	return true
}

// Finish returns the kernel with a core that meets its need, and lays out that core's twiddles and tile.
func (l Limits) Finish(k Kernel, c Core) Kernel {
	c.Passes = slices.Clone(c.Passes)
	twiddles := 0
	for i := range c.Passes {
		c.Passes[i].Twiddles = twiddles
		twiddles += c.Passes[i].twiddleLen()
	}
	// Gaps in the tile must not cost a resident workgroup.
	w := c.work(&k.Need)
	e := fitted.estimate(&c, &k.Need, &w, copyMillis)
	room := sharedBytes / min(e.byBytes, int(1.3*e.resident)) &^ (sharedUnit - 1)
	c.arrange(min(l.WorkgroupBytes, max(room, withGaps(e.bytes))) - c.Lines*k.Need.Reserved)
	k.Core = c
	return k
}
