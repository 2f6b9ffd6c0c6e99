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
	Width    int   // most adjacent floats that both ends can move at once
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
	maxRadix  = 32
	maxPoints = 36 // that a thread holds; more spill from the registers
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

// staging says which ends go through workgroup memory, which lets short lines
// be moved in long runs. Stores gain more than loads, which the cache gathers.
type staging int

const (
	direct staging = iota
	stagedOut
	stagedBoth
)

// Candidates yields the cores that meet a need within the limits.
func (l Limits) Candidates(need Need) iter.Seq[Candidate] {
	return func(yield func(Candidate) bool) {
		if 4*need.N > l.WorkgroupBytes {
			return
		}
		for _, radices := range radixChoices(need.N) {
			lanes := laneChoices(need.N, radices)
			for width := 1; width <= need.Width; width *= 2 {
				for staged := direct; staged <= need.mostStaging(); staged++ {
					if !l.shapes(need, need.passes(radices, width, staged), lanes, staged, yield) {
						return
					}
				}
			}
		}
	}
}

func (need Need) mostStaging() staging {
	switch {
	case need.Out == Across || need.N >= warp*maxPoints:
		return direct
	case need.In == Across:
		return stagedOut
	default:
		return stagedBoth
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
func (need Need) passes(radices []int, width int, staged staging) []Pass {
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
	if staged != direct {
		out = Flat
	}
	if staged == stagedBoth {
		add(Plain, 1, 1, Flat)
	}
	transform(Plain, radices)
	if need.Convolve {
		back := slices.Clone(radices)
		slices.Reverse(back)
		transform(Product, back)
	}
	switch {
	case need.Untangle > 0:
		add(Mirror, 2, 1, out)
		passes[len(passes)-1].Count = need.Untangle/2 + 1
	case out == Flat || out != need.In && len(radices) == 1:
		add(Plain, 1, need.N, out)
	}
	first, last := &passes[0], &passes[len(passes)-1]
	first.Width, last.Width, last.Order = width, width, out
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
func (l Limits) shapes(need Need, passes []Pass, lanes []int, staged staging, yield func(Candidate) bool) bool {
	c := Core{N: need.N, Turns: 1, Passes: passes, Derived: true}
	for _, c.Lanes = range lanes {
		if !c.sound() || staged != direct && c.Lanes >= warp {
			continue
		}
		registers, fewer := c.registers(), 0
		for _, threads := range [...]int{32, 64, 96, 128, 160, 192, 256} {
			c.Lines = max(threads/c.Lanes, 1)
			if need.In == Across {
				c.Lines = max(4, 2*fewer)
			}
			if c.Lines == fewer || c.Threads() > l.Invocations || c.Threads()*registers > registerFile {
				continue
			}
			fewer = c.Lines
			for _, c.Halved = range [...]bool{true, false} {
				bytes := c.Lines * need.Reserved
				if len(passes) > 1 {
					bytes += c.Lines * c.N * c.elementBytes()
				}
				if bytes <= l.WorkgroupBytes && !yield(Candidate{c, l.cost(need, c, bytes)}) {
					return false
				}
			}
		}
	}
	return true
}

// finish completes the chosen core.
func (l Limits) finish(need Need, c Core) Core {
	c.Passes = slices.Clone(c.Passes)
	c.arrange(l.WorkgroupBytes - c.Lines*need.Reserved)
	return c
}
