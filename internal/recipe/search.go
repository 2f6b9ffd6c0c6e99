package recipe

import (
	"cmp"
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

// Candidates returns the cores that meet a need within the limits, cheapest first.
func (l Limits) Candidates(need Need) []Candidate {
	if 4*need.N > l.WorkgroupBytes {
		return nil
	}
	var all []Candidate
	for _, radices := range radixChoices(need.N) {
		for _, lanes := range laneChoices(need.N, radices) {
			for width := 1; width <= need.Width; width *= 2 {
				for _, staged := range []bool{false, true} {
					if staged && (lanes >= warp || need.In == Across && need.Out == Across) {
						continue
					}
					core := Core{N: need.N, Lanes: lanes, Turns: 1, Passes: need.passes(radices, width, staged)}
					if core.sound() {
						all = l.appendShapes(all, need, core)
					}
				}
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Candidate) int { return cmp.Compare(a.Cost, b.Cost) })
	return all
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

// passes lays out the passes for some radices. Staged ends go through
// workgroup memory, which lets short lines be moved in long runs.
func (need Need) passes(radices []int, width int, staged bool) []Pass {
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
	if staged && out == Along {
		out = Flat
	}
	if staged && need.In == Along {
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

// appendShapes adds the core with each number of lines and kind of exchange that fits.
func (l Limits) appendShapes(all []Candidate, need Need, c Core) []Candidate {
	lines := []int{4, 8, 16, 32, 64, 128}
	if need.In == Along && need.Out == Along {
		lines = lines[:0]
		for _, threads := range []int{32, 64, 96, 128, 160, 192, 256} {
			lines = append(lines, max(threads/c.Lanes, 1))
		}
		lines = slices.Compact(lines)
	}
	for _, c.Lines = range lines {
		for _, c.Halved = range []bool{true, false} {
			bytes := c.Lines * need.Reserved
			if len(c.Passes) > 1 {
				bytes += c.Lines * c.N * c.elementBytes()
			}
			if c.Threads() <= l.Invocations && bytes <= l.WorkgroupBytes && c.Threads()*c.registers() <= registerFile {
				all = append(all, Candidate{c, l.cost(need, c, bytes)})
			}
		}
	}
	return all
}

// finish completes the chosen core.
func (l Limits) finish(need Need, c Core) Core {
	c.Passes = slices.Clone(c.Passes)
	c.arrange(l.WorkgroupBytes - c.Lines*need.Reserved)
	return c
}
