package vec

import "math"

// Dot returns the sum of a[i] * b[i]. The order of the sum depends on the length alone.
func Dot(a, b []float32) float32 {
	mustMatch(len(a), len(b))
	var sum float64
	if Active == Plain {
		for i, v := range a {
			sum += float64(v * b[i])
		}
		return float32(sum)
	}
	for i := 0; i < len(a); i += piece {
		var part float32
		dotVector(&part, &a[i], &b[i], min(piece, len(a)-i))
		sum += float64(part)
	}
	return float32(sum)
}

// MaxOf returns the largest value: NaN if there is one, and −Inf for no values.
func MaxOf(x []float32) float32 {
	largest := float32(math.Inf(-1))
	whole := vectorised(len(x))
	for i := 0; i < whole; i += piece {
		var part float32
		maxOfVector(&part, &x[i], min(piece, whole-i))
		largest = max(largest, part)
	}
	for _, v := range x[whole:] {
		largest = max(largest, v)
	}
	return largest
}
