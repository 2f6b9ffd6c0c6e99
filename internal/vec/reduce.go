package vec

import "math"

// Dot returns the sum of a[i] * b[i]. The order of the sum depends on the length alone.
func Dot(a, b []float32) float32 {
	mustMatch(len(a), len(b))
	var sum float64
	whole := vectorised(len(a))
	for i := 0; i < whole; i += piece {
		sum += float64(dotAVX2(&a[i], &b[i], min(piece, whole-i)))
	}
	for i := whole; i < len(a); i++ {
		sum += float64(a[i] * b[i])
	}
	return float32(sum)
}

// MaxOf returns the largest value: NaN if there is one, and −Inf for no values.
func MaxOf(x []float32) float32 {
	largest := float32(math.Inf(-1))
	whole := vectorised(len(x))
	for i := 0; i < whole; i += piece {
		largest = max(largest, maxOfAVX2(&x[i], min(piece, whole-i)))
	}
	for _, v := range x[whole:] {
		largest = max(largest, v)
	}
	return largest
}
