package spectral

import (
	"fmt"
	"math"
)

func checkSmoothing(octaves float64) error {
	if !(octaves >= 0 && octaves <= 4) {
		return fmt.Errorf("spectral: the smoothing is %g octaves wide; want 0 to 4, such as 1.0/3", octaves)
	}
	return nil
}

// smoothed returns the mean of x over a band of so many octaves round each
// bin. The bins are evenly spaced from 0 Hz, and those at a band's edges count
// in part. Near the last bin the band narrows, so that it stays centred.
func smoothed[T float64 | complex128](x []T, octaves float64, times func(T, float64) T) []T {
	y, ratio, top := make([]T, len(x)), math.Exp2(octaves/2), float64(len(x))-0.5
	// The sum of x[from:to] is falling[from], that of x[from:split], and rising, that of
	// x[split:to]. A running sum would subtract, and lose a weak band that follows a strong one.
	falling := make([]T, len(x)+1)
	var rising T
	split, to := 0, 0
	for k := range x {
		centre := float64(k)
		r := min(ratio, top/centre)
		low, high := centre/r+0.5, min(centre*r, top)+0.5 // bin i covers i to i+1
		first, last := int(low), min(int(high), len(x)-1)
		if first >= last {
			y[k] = x[k]
			continue
		}
		for ; to < last; to++ {
			rising += x[to]
		}
		if from := first + 1; from > split {
			split, rising, falling[to] = to, 0, 0
			for i := to - 1; i >= from; i-- {
				falling[i] = falling[i+1] + x[i]
			}
		}
		sum := falling[first+1] + rising + times(x[first], float64(first+1)-low) + times(x[last], high-float64(last))
		y[k] = times(sum, 1/(high-low))
	}
	return y
}

func smoothedReals(x []float64, octaves float64) []float64 {
	return smoothed(x, octaves, func(v, k float64) float64 { return v * k })
}
