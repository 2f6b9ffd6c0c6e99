package vec

// Sum returns the sum of x, taken pairwise, so that its error grows only with
// the logarithm of the length. It overwrites spare, which holds len(x)/2 or more.
func Sum(x, spare []float32) float32 {
	var rest float64 // the odd one out of each level, and the last few
	for len(x) >= 32 {
		half := len(x) / 2 &^ 7
		for _, v := range x[2*half:] {
			rest += float64(v)
		}
		Add(spare[:half], x[:half], x[half:2*half])
		x = spare[:half]
	}
	for _, v := range x {
		rest += float64(v)
	}
	return float32(rest)
}

// MinOf returns the least value: NaN if there is one. It overwrites spare, which is as long as x.
func MinOf(x, spare []float32) float32 {
	Scale(spare[:len(x)], x, -1)
	return -MaxOf(spare[:len(x)])
}

// ArgMax returns the index of the first largest value of x, which is not
// empty. A NaN counts as larger than any number.
func ArgMax(x []float32) int {
	// Only the stretch that holds the largest is searched a value at a time.
	const stretch = 128
	at, largest := 0, MaxOf(x[:min(stretch, len(x))])
	for i := stretch; i < len(x) && !isNaN(largest); i += stretch {
		if v := MaxOf(x[i:min(i+stretch, len(x))]); !(v <= largest) {
			at, largest = i, v
		}
	}
	for x[at] < largest || isNaN(largest) && !isNaN(x[at]) {
		at++
	}
	return at
}

func isNaN(x float32) bool { return x != x }
