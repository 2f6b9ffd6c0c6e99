package recipe

import "slices"

const (
	// maxRadix bounds the prime factors that have a butterfly. Past it one no longer fits the registers.
	maxRadix = 47
	// A line past longLine has a multiprocessor to itself, or nearly.
	longLine  = 1 << 13
	maxPasses = 4
)

// Smooth reports whether n splits into radices that have butterflies.
func Smooth(n int) bool { return roughPart(n) == 1 }

// roughPart returns the product of the prime factors of n that have no butterfly.
func roughPart(n int) int {
	for radix := 2; radix <= maxRadix; radix++ {
		for n%radix == 0 {
			n /= radix
		}
	}
	return n
}

// isRadix reports whether a line of some length may have a pass of radix n. Past 32 those
// are the primes, and for long lines the few that can spare them a pass.
func isRadix(n, length int) bool {
	switch n {
	case 37, 41, 43, 47:
		return true
	case 35, 36, 40:
		return length > longLine
	default:
		return n <= 32
	}
}

// splits returns every way to write n as an ordered product of count radices.
func splits(n, count int) [][]int {
	var all [][]int
	var extend func(radices []int, rest int)
	extend = func(radices []int, rest int) {
		if len(radices) == count-1 {
			if isRadix(rest, n) {
				all = append(all, append(slices.Clip(radices), rest))
			}
			return
		}
		for radix := 2; radix <= maxRadix && radix < rest; radix++ {
			if rest%radix == 0 && isRadix(radix, n) {
				extend(append(radices, radix), rest/radix)
			}
		}
	}
	extend(make([]int, 0, count), n)
	return all
}

// radixChoices returns the splits of n with the fewest passes, and with one more if that is at most most.
func radixChoices(n, most int) [][]int {
	for count := 1; count <= maxPasses; count++ {
		if fewest := splits(n, count); len(fewest) > 0 {
			if count >= most {
				return fewest
			}
			return append(fewest, splits(n, count+1)...)
		}
	}
	return nil
}

// planeChoices returns the splits of a plane. The passes along its rows lie between
// two down its columns, so that threads go along the rows as they load and store.
func planeChoices(height, width int) [][]int {
	if width == 1 {
		return nil
	}
	var all [][]int
	for _, down := range splits(height, 2) {
		for _, along := range append(splits(width, 1), splits(width, 2)...) {
			all = append(all, slices.Concat(down[:1], along, down[1:]))
		}
	}
	return all
}

// A shape is radices with a number of threads to a line.
type shape struct {
	radices []int
	lanes   int
	work    float64 // rough instructions for a line, counting idle threads
}

// shapes returns each split of n with the thread counts that keep some pass fully busy,
// and in which no thread holds more than most points, or one larger butterfly.
// It leaves out those that take far more work than the best.
func shapes(n int, choices [][]int, most, threads int) []shape {
	const waste = 1.3
	var all []shape
	least := 0.0
	for _, radices := range choices {
		from, most := len(all), max(most, slices.Max(radices))
		for _, radix := range radices {
			for slots := 1; slots*radix <= most; slots++ {
				s := shape{radices: radices, lanes: ceilDiv(n/radix, slots)}
				if s.lanes > threads || slices.ContainsFunc(all[from:], func(o shape) bool { return o.lanes == s.lanes }) || !s.weigh(n, most) {
					continue
				}
				if least == 0 || s.work < least {
					least = s.work
				}
				if s.work <= waste*least {
					all = append(all, s)
				}
			}
		}
	}
	return slices.DeleteFunc(all, func(s shape) bool { return s.work > waste*least })
}

// weigh finds the shape's work, and reports whether a thread holds at most most points.
func (s *shape) weigh(n, most int) bool {
	const eachPoint, ends = 8, 24
	s.work = ends * float64(n)
	for _, radix := range s.radices {
		slots := ceilDiv(n/radix, s.lanes)
		if slots*radix > most {
			return false
		}
		s.work += float64(slots*s.lanes) * (butterflyOps()[radix] + eachPoint*float64(radix))
	}
	return true
}

// FastSizes returns a few sizes of at least n that transform well, in order, up to the next
// power of two: the three least, and those that are one or three times a power of two.
func FastSizes(n int) []int {
	var sizes []int
	for _, size := range []int{1, 3, 5, 7, 9, 15, 21, 25, 27, 45} {
		for size < n {
			size *= 2
		}
		if len(sizes) == 0 || size < sizes[0] {
			sizes = append(sizes, size)
		}
	}
	slices.Sort(sizes)
	third := sizes[min(2, len(sizes)-1)]
	return slices.DeleteFunc(sizes, func(size int) bool { return size > third && size/(size&-size) > 3 })
}
